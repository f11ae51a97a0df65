"""Brings grades.csv and the feedback up to date behind the page, so that no mark waits for the whole class."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.classroom.publish import publish


class Publisher:
    """Works while its `with` block runs, and catches up once more when that ends. What lags outlasts a crash."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tell: Callable[[str], None] = lambda note: None
        """This is given each note for the TA."""
        self.fault = ""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def __enter__(self) -> "Publisher":
        self._thread.start()
        return self

    def __exit__(self, *details: object) -> None:
        self._stop.set()
        self._thread.join()
        self._publish()

    def _work(self) -> None:
        rest = 0.0
        while not self._stop.wait(rest):
            start = time.monotonic()
            try:
                self._publish()
                self.fault = ""
            except (GraderError, OSError) as error:
                self.fault = str(error)
            # Publishing holds the write lock, so it gets a small part of the time.
            rest = min(0.5 + 10 * (time.monotonic() - start), 20)

    def _publish(self) -> None:
        with Gradebook(self.folder) as book:
            if book.store.outputs.unpublished():
                with book.transaction():
                    notes = publish(book, book.store.outputs.unpublished())
                for note in notes:
                    self.tell(note)
