"""Finds the time that staff, or a platform's sheet, gave for an attempt."""

from collections import defaultdict
from collections.abc import Iterable

from grader.classroom.records import Arrival, Attempt
from grader.classroom.store.tables import Tables
from grader.classroom.store.times import GivenTime


class Arrivals:
    """A time belongs to the attempt that it was given for, so new work never inherits one."""

    def __init__(self, store: Tables) -> None:
        self._attempts = store.attempts
        self._by_student: dict[str, list[GivenTime]] = defaultdict(list)
        self._by_attempt: dict[int | None, list[GivenTime]] = defaultdict(list)
        for time in store.times.given():
            self._by_student[time.student].append(time)
            self._by_attempt[time.attempt].append(time)

    def of_students(self, students: Iterable[str]) -> list[GivenTime]:
        return [time for student in students for time in self._by_student.get(student, ())]

    def of_attempt(self, attempt: Attempt, sharers: Iterable[str]) -> list[GivenTime]:
        """Return the times of this attempt. A repair, or a copy of which the platform says the same, shares them."""
        original = self._original(attempt)
        times = {*self._by_attempt.get(attempt.id, ()), *self._by_attempt.get(original.id, ())}
        for time in self.of_students(sharers):
            if time.attempt and time not in times:
                other = self._original(self._attempts.get(time.attempt))
                if (other.content, other.submitted, other.late) == (
                    original.content,
                    original.submitted,
                    original.late,
                ):
                    times.add(time)
        return sorted(times, key=lambda time: time.id)

    def counting(self, attempt: Attempt, student: str, sharers: Iterable[str]) -> Arrival | None:
        """Return staff's time rather than the platform's. Only format 1 can have left teammates with two."""
        times = self.of_attempt(attempt, sharers)
        best = max(times, key=lambda t: (t.arrival.source == "staff", t.student == student, t.id), default=None)
        return best.arrival if best else None

    def _original(self, attempt: Attempt) -> Attempt:
        return self._attempts.get(attempt.replaces) if attempt.replaces else attempt
