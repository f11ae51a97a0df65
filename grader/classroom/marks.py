"""Each student's final marks. grades.csv, feedback, exports and the review page all take them from here."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from grader.base.results import ProblemResult, Result
from grader.classroom import lateness
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import AS_A_GROUP, TOTAL, Entry, Mark, Policy, RubricItem
from grader.platforms import Student


class Marks(Struct, frozen=True):
    entry: Entry
    result: Result
    """As the student should see it, with staff marks, comments and the penalty. Unmarked answers count 0."""
    score: float | None
    """The final score. None means that there is none yet, never zero; `waiting` says why."""
    waiting: str
    pending: list[str]
    """The problems that staff have still to mark."""
    stale: list[str]
    """The problems, or `TOTAL`, whose staff mark was given to other files. The marks still count."""
    days_late: int | None
    penalty: float

    @property
    def student(self) -> Student:
        return self.entry.student

    @property
    def raw(self) -> float | None:
        """What the checks gave."""
        return self.entry.result.score

    @property
    def attention(self) -> list[str]:
        """What staff should look at."""
        reasons = [self.waiting] if self.waiting else []
        if self.stale:
            reasons.append("changed since staff marked " + ", ".join(p or "the total" for p in self.stale))
        if (arrival := self.entry.arrival) and arrival.digest not in ("", self.entry.digest):
            reasons.append("changed since staff gave its time")
        result = self.entry.result
        for name, mark in self.entry.marks.items() if result.score is not None else ():
            part = result if name == TOTAL else result.problems.get(name)
            if part is None:
                reasons.append(f"staff marked {name}, which the set no longer has")
            elif _lapsed(self.entry, name):
                reasons.append(f"passes {name} now, so its group's mark does not count")
            elif mark.score is not None and mark.possible not in (None, part.possible):
                reasons.append(f"{name or 'the total'} was out of {number(mark.possible)} when staff marked it")
        return reasons


def final_marks(book: Gradebook, students: Iterable[str] | None = None) -> Iterator[Marks]:
    """The marks of these students by id, or of everyone in order of id."""
    policy, rubric = book.policy, book.rubric()
    return (_final(entry, policy, rubric) for entry in book.entries(students))


def number(value: float | None) -> str:
    """A score as text: empty for None, and without trailing zeros."""
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")


def _final(entry: Entry, policy: Policy, rubric: dict[int, RubricItem]) -> Marks:
    result = entry.result
    given = {name: mark for name, mark in entry.marks.items() if not _lapsed(entry, name)}
    if result.status == "error":  # the cause may quote the reference or a secret case
        result = replace(result, message="")
    if given and result.score is not None:
        problems = {name: _marked(p, given.get(name), rubric) for name, p in result.problems.items()}
        result = replace(result, problems=problems, score=round(sum(p.score for p in problems.values()), 6))
    pending = [name for name, problem in result.problems.items() if any(c.pending for c in problem.checks)]
    days = lateness.days_late(entry, policy)
    total = given.get(TOTAL)
    penalty, waiting, notes = 0.0, "", []

    if total and total.score is not None:
        notes.append(f"Staff set the total to {number(total.score)}.")
        notes += filter(None, [result.message])
        result = replace(result, status="graded", score=total.score, message="")
        pending = []
    elif result.score is None:
        waiting = f"{result.status}: {entry.result.message}"
    else:
        if pending:
            waiting = "not yet marked: " + ", ".join(pending)
        elif days is None:
            waiting = lateness.undecided(entry, policy)
        if days and (penalty := lateness.penalty(result.score, result.possible, days, policy)):
            notes.append(
                f"Handed in {days} day{'s' * (days > 1)} late: {number(penalty)} taken off "
                f"the {number(result.score)} earned."
            )
            result = replace(result, score=round(result.score - penalty, 6))
    if total and total.comment:
        notes.append(f"Staff comment: {total.comment}")
    if notes:
        result = replace(result, notes=notes + result.notes)

    stale = [problem for problem, mark in given.items() if mark.digest != entry.digest]
    return Marks(entry, result, None if waiting else result.score, waiting, pending, stale, days, penalty)


def _lapsed(entry: Entry, problem: str) -> bool:
    """A mark for all who made one mistake says nothing of an answer that is right."""
    part = entry.result.problems.get(problem)
    return entry.marks[problem].reason == AS_A_GROUP and part is not None and not part.failures


def _marked(problem: ProblemResult, mark: Mark | None, rubric: dict[int, RubricItem]) -> ProblemResult:
    if mark is None:
        return problem
    items = [rubric[id] for id in mark.items if id in rubric]
    notes = [f"{item.text} ({item.points:+g})" for item in items]
    if mark.comment:
        notes.append(f"Staff comment: {mark.comment}")
    if mark.score is None and not items:
        return replace(problem, notes=notes + problem.notes)

    score = problem.score + sum(item.points for item in items) if mark.score is None else mark.score
    score = round(min(max(score, 0.0), problem.possible), 6)
    share = min(max(score - problem.score, 0.0) / problem.pending, 1.0) if problem.pending else 0.0
    message = "" if score == problem.possible else "Marked by staff."
    checks = [
        replace(check, pending=False, score=round(share * check.possible, 6), message=message)
        if check.pending
        else check
        for check in problem.checks
    ]
    if abs(sum(check.score for check in checks) - score) > 1e-5:
        notes.insert(0, f"Staff changed this score from {number(problem.score)} to {number(score)}.")
    return replace(problem, score=score, checks=checks, notes=notes + problem.notes)
