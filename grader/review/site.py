"""What the requests to one server share."""

from __future__ import annotations

import hmac
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks
from grader.review.materials import materials_of
from grader.review.publisher import Publisher
from grader.review.snapshots import Cohort, Snapshots
from grader.review.work_cache import WorkCache

if TYPE_CHECKING:
    from grader.review.similar import Similarity

READING_TIME = 600
"""The seconds for which an open answer counts as being marked."""


class Site:
    """Documents are drawn under confinement, unless the class was graded without it or `unconfined` is set."""

    def __init__(self, folder: Path, unconfined: bool = False) -> None:
        self.folder = folder
        self.snapshots, self.publisher = Snapshots(folder), Publisher(folder)
        with Gradebook(folder) as book:
            self._secret = book.setup.secret.encode()
            self.works = WorkCache(folder, book.setup.confined and not unconfined, book.private)
        self._lock = threading.Lock()
        self._comparing: tuple[object, Future[Similarity]] | None = None
        self._open: dict[str, tuple[str, str, float]] = {}

    def scramble(self, text: str) -> str:
        """Return hexadecimal digits that stand for the text, outlast a restart, and that only staff can work out."""
        return hmac.digest(self._secret, f"review {text}".encode(errors="replace"), "sha256").hex()[:16]

    def similarity(self, cohort: Cohort) -> Future[Similarity]:
        """Return the comparison of the class. It begins when it is first wanted, and again when the work changes."""
        work = [(entry.student.id, entry.team, entry.digest) for entry in cohort.entries]
        with self._lock:
            if not self._comparing or self._comparing[0] != work:
                self._comparing = (work, Future())
                threading.Thread(target=self._compare, args=(cohort, self._comparing[1]), daemon=True).start()
            return self._comparing[1]

    def _compare(self, cohort: Cohort, future: Future[Similarity]) -> None:
        try:
            from grader.review.similar import Similarity  # It imports scipy, which would slow the start.

            future.set_result(Similarity(self.folder, cohort.entries, materials_of(cohort.spec)))
        except Exception as error:
            future.set_exception(error)

    def note_open(self, marker: str, problem: str, row: Marks) -> None:
        self._open[marker] = (problem, row.student.id, time.monotonic() + READING_TIME)

    def open_to_others(self, marker: str, problem: str) -> dict[str, str]:
        """Return the other markers who have an answer to this problem open, by the id of its student."""
        return {
            student: other
            for other, (name, student, until) in self._open.copy().items()
            if other != marker and name == problem and until > time.monotonic()
        }
