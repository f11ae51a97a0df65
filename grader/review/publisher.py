"""Brings grades.csv and the feedback up to date behind the page, so that no mark waits for the whole class."""

import threading
import time
from collections.abc import Iterable
from pathlib import Path

import click

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.classroom.publish import one_line, publish

OWED = "unpublished"
"""The students whose files lag behind their marks. It is in the gradebook, so it outlasts a crash."""


def owe(book: Gradebook, students: Iterable[str]) -> None:
    """Call this in the transaction that changes their marks."""
    book.put(OWED, sorted({*_owed(book), *students}))


def _owed(book: Gradebook) -> list[str]:
    return book.setting(OWED, list[str]) or []


class Publisher:
    """Works while its `with` block runs, and finishes what is owed when that ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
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
            if _owed(book):
                with book.transaction():
                    notes = publish(book, set(_owed(book)))
                    book.put(OWED, [])
                for note in notes:
                    click.echo(f"Note: {one_line(note)}")
