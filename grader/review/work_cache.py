"""Keeps the work that markers have open, and gets the next answer ready while they read this one."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from grader.base.outline import Outline
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks
from grader.documents.renderer import CannotShow, Renderer
from grader.review.work import Corrections, OpenedWork
from grader.views.typeset import typeset

MOST_KEPT = 12


class WorkCache:
    """Use it as a context manager, which ends the processes that draw pages."""

    def __init__(self, folder: Path, confined: bool, hidden: Sequence[Path]) -> None:
        self.folder = folder
        self.renderer = Renderer(confined, hidden, threads=3)
        self._kept: OrderedDict[object, OpenedWork] = OrderedDict()
        self._lock = threading.Lock()
        self._ahead = ThreadPoolExecutor(1)

    def __enter__(self) -> "WorkCache":
        return self

    def __exit__(self, *details: object) -> None:
        self._ahead.shutdown(cancel_futures=True)
        self.renderer.close()

    def open(self, row: Marks, outline: Outline) -> OpenedWork:
        digest, result = row.entry.digest, row.entry.result
        key = (digest, tuple((name, *part.figures) for name, part in result.problems.items()), repr(outline))
        with self._lock:
            work = self._kept.pop(key, None)
        if not work:
            with Gradebook(self.folder) as book:
                work = OpenedWork(digest, book.files(digest), result, outline, self.renderer)
        with self._lock:
            self._kept[key] = work
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return work

    def prepare(self, row: Marks, outline: Outline, problem: str, corrections: Corrections) -> None:
        """Start to draw and typeset what the page of this answer will show first."""
        self._ahead.submit(self._prepare, row, outline, problem, corrections)

    def _prepare(self, row: Marks, outline: Outline, problem: str, corrections: Corrections) -> None:
        typeset(row.entry.result.problems[problem].text or "")
        work = self.open(row, outline)
        first = work.start(problem, corrections).page
        for page in [*work.pictures(problem)[:3], *work.pages[first : first + 1]]:
            if not (page.html or page.fault):
                with suppress(CannotShow):
                    self.renderer.draw(page.document, page.number)
