"""Has documents read and drawn, each time in a new confined process, so that a bad one costs only itself."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.base.errors import GraderError
from grader.base.limits import Limits
from grader.documents.collect import Document
from grader.documents.finding import TextLine
from grader.sandbox import Launcher, Stopped

MOST_PAGES = 300
REMEMBERED = 200
"""How many answers are kept in memory. A drawn page takes about half a megabyte."""
LIMITS = Limits(seconds=8, memory_mb=1536)
DAMAGED = "It is damaged, needs a password, or is too large to draw."


class CannotShow(Exception):
    """A document cannot be opened. The message says why, without the document's name."""


class Contents(NamedTuple):
    total: int
    """The number of pages, of which `pages` has at most `MOST_PAGES`."""
    pages: list[list[TextLine]]


class Renderer:
    """Any thread may use it. `hidden` paths stay unreadable to the confined processes."""

    def __init__(self, confined: bool, hidden: Sequence[Path] = (), threads: int = 1) -> None:
        self._confined, self._hidden = confined, hidden
        self._pool = ThreadPoolExecutor(threads)
        self._launchers: dict[int, Launcher] = {}  # A launcher serves one thread.
        self._answers: OrderedDict[tuple[str, str, int], Future[bytes | None]] = OrderedDict()
        self._lock = threading.Lock()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        for launcher in self._launchers.values():
            launcher.close()

    def read(self, document: Document) -> Contents:
        """Return the pages of a document, with their text. Raises `CannotShow`."""
        try:
            return msgspec.msgpack.decode(self._ask("read", document, MOST_PAGES), type=Contents)
        except msgspec.DecodeError:
            raise CannotShow(DAMAGED) from None

    def draw(self, document: Document, page: int) -> bytes:
        """Return a page, counted from 1, as a JPEG. Raises `CannotShow`."""
        return self._ask("draw", document, page)

    def mark_up(self, arguments: bytes) -> bytes:
        """Return what `markup.mark_up` makes of these packed arguments. Raises `CannotShow`."""
        return self._ask("mark up", Document("feedback", arguments, "other"), 0)

    def _ask(self, task: str, document: Document, number: int) -> bytes:
        if not document.data:
            raise CannotShow("It is empty, or was too large to be kept.")
        key = (task, document.digest, number)
        with self._lock:
            future = self._answers.pop(key, None) or self._pool.submit(self._run, task, document.data, number)
            self._answers[key] = future
            if len(self._answers) > REMEMBERED:
                self._answers.popitem(last=False)
        try:
            answer = future.result()
        except GraderError as error:  # The fault is this machine's, so the next request tries again.
            with self._lock:
                self._answers.pop(key, None)
            raise CannotShow(str(error)) from None
        if answer is None:
            raise CannotShow(DAMAGED)
        return answer

    def _run(self, task: str, data: bytes, number: int) -> bytes | None:
        with closing(self._launcher().start({}, ())) as process:
            try:
                process.allow(LIMITS.seconds)
                process.send(msgspec.msgpack.encode((task, data, number)))
                return process.receive()
            except Stopped:
                return None

    def _launcher(self) -> Launcher:
        thread = threading.get_ident()
        if thread not in self._launchers:
            self._launchers[thread] = Launcher(
                server="grader.documents.drawing",
                preload=[],
                limits=LIMITS,
                shared={},
                hidden=self._hidden,
                confined=self._confined,
            )
        return self._launchers[thread]
