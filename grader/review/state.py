"""What the requests to one server share."""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from grader.classroom.marks import Marks
from grader.review.course import course
from grader.review.ledger import Cohort, Ledger
from grader.review.publisher import Publisher

if TYPE_CHECKING:
    from grader.review.similar import Similarity

READING_TIME = 600
"""The seconds for which an open answer counts as being marked."""


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ledger, self.publisher = Ledger(folder), Publisher(folder)
        self._lock = threading.Lock()
        self._comparing: tuple[object, Future[Similarity]] | None = None
        self._open: dict[str, tuple[str, str, float]] = {}

    def similarity(self, cohort: Cohort) -> Future[Similarity]:
        """Begun when it is first wanted, and again when the work has changed."""
        work = [(entry.student.id, entry.team, entry.digest) for entry in cohort.entries]
        with self._lock:
            if not self._comparing or self._comparing[0] != work:
                self._comparing = (work, Future())
                threading.Thread(target=self._compare, args=(cohort, self._comparing[1]), daemon=True).start()
            return self._comparing[1]

    def _compare(self, cohort: Cohort, future: Future[Similarity]) -> None:
        try:
            from grader.review.similar import Similarity  # copydetect imports pyplot, which would double the start-up

            future.set_result(Similarity(self.folder, cohort.entries, course(cohort.spec)))
        except Exception as error:
            future.set_exception(error)

    def opens(self, marker: str, problem: str, row: Marks) -> None:
        self._open[marker] = (problem, row.student.id, time.monotonic() + READING_TIME)

    def taken(self, marker: str, problem: str) -> dict[str, str]:
        """The answers that other markers have open: who has, by student."""
        return {
            student: other
            for other, (name, student, until) in self._open.copy().items()
            if other != marker and name == problem and until > time.monotonic()
        }
