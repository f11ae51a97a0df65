"""A student's answers, in a process of their own that is started again whenever it dies."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from grader.base.causes import Cause
from grader.base.limits import Limits
from grader.base.results import Location
from grader.judge.answers import Answers, Fault, Request
from grader.sandbox import Launcher, Process, Stopped
from grader.submissions import Program
from grader.values.wire import Garbled, pack

STOPS = 6
"""How many top-level statements may hang or crash before the submission is given up."""


class StudentAnswers(Answers):
    def __init__(self, launcher: Launcher, program: Program, limits: Limits) -> None:
        super().__init__()
        self.launcher = launcher
        self.program = program
        self.limits = limits
        self.stand_ins: list[Request] = []
        """Sent to each new process before anything else, to replace some of its answers."""
        self._process: Process | None = None
        self._skip: dict[int, str] = {}
        self._unloadable = ""
        self._printed = ""
        self._started = False
        self._renew = True

    def __enter__(self) -> "StudentAnswers":
        return self

    def __exit__(self, *details: object) -> None:
        self.reset()

    def allow(self) -> None:
        self._renew = True

    def output(self) -> str:
        printed, self._printed = self._printed, ""
        return printed + (self._process.output() if self._process else "")

    def source(self, name: str) -> str:
        return self.program.source(name)

    def locate(self, frames: Sequence[tuple[str, int]]) -> Location | None:
        return self.program.locate(frames)

    def reset(self) -> None:
        if self._process:
            self._printed = self._process.output() or self._printed
            self._process.close()
        self._process, self.owner = None, object()
        self._oracles.clear()

    def _exceeded(self, kind: str, text: str) -> tuple[Cause, str] | None:
        if kind == "BlockingIOError" or "can't start new thread" in text:
            return Cause.PROCESSES, f"ran more than the limit of {self.limits.processes} processes and threads"
        if kind == "MemoryError" or "t allocate memory" in text:
            return Cause.MEMORY, f"ran past the limit of {self.limits.memory_mb} MB of memory"
        if kind == "OSError" and "File too large" in text:
            return Cause.DISK, f"wrote more than the limit of {self.limits.disk_mb} MB of files"
        return None

    def _exchange(self, requests: list[bytes], forbid: Sequence[str]) -> Iterator[Any]:
        process = self._process or self._load()
        if self._renew:
            process.allow(self.limits.seconds)
            self._renew = False
        watched = list(forbid) if forbid and _mention(tuple(forbid)).search(self.program.text) else []
        try:
            process.send(pack([watched, requests]))
            for left in reversed(range(len(requests))):
                while type(message := self._read(process.receive())) is list and message[:1] == ["ask"]:
                    process.send(self._answer(message))
                if not left:
                    process.audit()
                yield message
        except Stopped as stop:
            raise self._fatal(stop.cause, str(stop), stop.frames) from None

    def _load(self) -> Process:
        """Start a process and load the submission, leaving out each statement that stops it."""
        while not self._unloadable:
            process = self.launcher.start(self.program.files, self.program.imports)
            announced: list[int] = []
            try:
                notes = self._run_statements(process, announced)
            except (Stopped, Garbled) as stop:
                process.close()
                if not announced or announced[-1] in self._skip or len(self._skip) == STOPS:
                    self._unloadable = f"{stop} while it was being loaded"
                else:
                    self._skip[announced[-1]] = str(stop)
                continue
            if not self._started:
                self.notes, self._started = [str(note)[:1000] for note in notes[:50]], True
            process.output()
            self._process, self._renew = process, True
            for reply in self.call(self.stand_ins) if self.stand_ins else ():
                if reply.fault and reply.fault.fatal:
                    raise reply.fault
            return process
        raise Fault(f"Your code {self._unloadable}.", Cause.UNLOADABLE, self._unloadable, fatal=True)

    def _run_statements(self, process: Process, announced: list[int]) -> list[Any]:
        process.allow(self.limits.loading)
        process.send(pack([self.program.payload, self._skip]))
        while True:
            match self._read(process.receive()):
                case ["loaded", list(notes)]:
                    process.audit()
                    return notes
                case ["loading", int(index)] if 0 <= index < len(self.program.text):
                    if index not in announced:
                        process.allow(self.limits.loading)
                    announced.append(index)
                case _:
                    raise Garbled("sent a garbled reply")


@cache
def _mention(forbidden: tuple[str, ...]) -> re.Pattern[str]:
    """Finds source that might reach one of these names. Watching slows calls, so other source is spared it."""
    words = {name.rpartition(".")[2] for name in forbidden}
    words |= {"getattr", "eval", "exec", "vars", "__dict__", "__import__", "import_module", "attrgetter"}
    return re.compile(rf"\b({'|'.join(map(re.escape, sorted(words)))})\b|import \*")
