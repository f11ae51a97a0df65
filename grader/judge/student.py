"""A student's answers, in a process of their own that is started again whenever it dies."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import msgspec

from grader.base.causes import Cause
from grader.base.limits import Limits
from grader.base.plan import Report
from grader.base.results import Location
from grader.judge.answers import Answers, Fault, Request
from grader.sandbox import Launcher, Process, Stopped
from grader.submissions import Program
from grader.values.large import LARGE, Message, release_memory, stored
from grader.values.wire import Garbled, pack

STOPS = 6
"""How many top-level statements may hang or crash before the submission is given up."""


class Budget:
    """The CPU time for loading a submission, and the statements that have stopped a process within it."""

    def __init__(self, limits: Limits) -> None:
        self.seconds = 3 * limits.loading
        self.used = 0.0
        self.stopped: dict[int, str] = {}
        self.met_deadline = False
        """The deadline for the whole submission, and not this budget, has stopped some loading."""

    @property
    def is_spent(self) -> bool:
        return self.used >= self.seconds


class Raised(NamedTuple):
    """An exception from an answer."""

    kind: str
    text: str
    after_secrets: bool


class StudentAnswers(Answers):
    """One run of a student's answers.

    A later run is given the `budget` that all such runs share, and is given up once that is spent.
    The first run is never given up for that. In any run, optional statements are left out in its last third.
    """

    def __init__(self, launcher: Launcher, program: Program, limits: Limits, budget: Budget | None = None) -> None:
        super().__init__()
        self.launcher = launcher
        self.program = program
        self.limits = limits
        self.stand_ins: list[Request] = []
        """These are sent to each new process before anything else, to replace some of its answers."""
        self.report = Report()
        """How the first load went."""
        self.failures: dict[int, str] = {}
        """A sentence on each statement that failed or was left out in the latest load, by its number."""
        self.raised: set[Raised] = set()
        self._process: Process | None = None
        self._budget, self._is_later = budget or Budget(limits), bool(budget)
        self._spare = 0.0
        self._unloadable = ""
        self._printed = ""
        self.is_loaded = False
        """Some process has loaded the program to its end."""
        self.share_of_time = 1.0
        """The part of the time limit that the next check gets."""
        self.overran: Fault | None = None
        """The fault of running out of time in the latest check, if it had one."""
        self._overran_deadline = False
        self._renew = True

    def __enter__(self) -> "StudentAnswers":
        return self

    def __exit__(self, *details: object) -> None:
        self.reset()

    @property
    def is_short_of_time(self) -> bool:
        """Whether the deadline for the whole submission has stopped the latest check, or any of the loading."""
        return bool(self.overran and self._overran_deadline) or self._budget.met_deadline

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

    def _raised(self, own: str, kinds: list[Any], text: str, frames: list[Any]) -> Fault:
        self.raised.add(Raised(own[:60], text[:500], self.has_seen_secrets))
        return super()._raised(own, kinds, text, frames)

    def _exceeded(self, kind: str, text: str) -> tuple[Cause, str] | None:
        if kind == "BlockingIOError" or "can't start new thread" in text:
            return Cause.PROCESSES, f"ran more than the limit of {self.limits.processes} processes and threads"
        if kind == "MemoryError" or "t allocate memory" in text:
            return Cause.MEMORY, f"ran past the limit of {self.limits.memory_mb} MB of memory"
        if kind == "OSError" and "File too large" in text:
            return Cause.DISK, f"wrote more than the limit of {self.limits.disk_mb} MB of files"
        return None

    def _exchange(self, requests: list[Message], forbid: Sequence[str]) -> Iterator[Any]:
        process = self._process or self._load()
        if self._renew:
            process.allow(self.limits.seconds, share=self.share_of_time)
            self._renew = False
        watched = list(forbid) if forbid and _mention(tuple(forbid)).search(self.program.text) else []
        try:
            if together := sum(map(len, requests)) < LARGE:
                process.send(pack([watched, requests]))
            for number, request in enumerate(requests, 1):
                if not together:  # Each then follows alone and as it is, so that neither process needs a copy.
                    release_memory()
                    process.send(pack([watched, None]))
                    process.send(request)
                    release_memory()
                while type(message := self._read(process.receive_with(_stored_copy))) is list and message[:1] == [
                    "ask"
                ]:
                    process.send(self._answer(message))
                process.note_progress()
                if number == len(requests):
                    process.audit()
                yield message
        except Stopped as stop:
            fault = self._fatal(stop.cause, str(stop), stop.frames)
            if stop.cause is Cause.TIME:
                self.overran, self._overran_deadline = fault, process.met_deadline
            raise fault from None

    def _load(self) -> Process:
        """Start a process and load the submission, leaving out each statement that stops it."""
        while not self._unloadable:
            process = self.launcher.start(self.program.files, self.program.imports)
            announced: list[int] = []
            try:
                report = self._run_statements(process, announced)
            except (Stopped, Garbled) as stop:
                process.close()
                self._leave_out(announced[-1] if announced else None, stop, process.met_deadline)
                continue
            if not self.is_loaded:
                self.report, self.is_loaded = report, True
            self.failures = report.failures
            process.output()
            self._process, self._renew = process, True
            for reply in self.call(self.stand_ins) if self.stand_ins else ():
                if reply.fault and reply.fault.fatal:
                    raise reply.fault
            return process
        raise Fault(f"Your code {self._unloadable}.", Cause.UNLOADABLE, self._unloadable, fatal=True)

    def _leave_out(self, number: int | None, stop: Stopped | Garbled, by_deadline: bool) -> None:
        """Note the statement that stopped a process, or give the submission up."""
        skip = self._budget.stopped
        if by_deadline:
            self._budget.met_deadline = True
        elif isinstance(stop, Stopped) and stop.cause is Cause.TIME and not self.is_loaded:
            self._budget.used += self._allowance()
        if number is None or number in skip or len(skip) == STOPS or self._is_out_of_time():
            self._unloadable = f"{stop} while it was being loaded"
        else:
            skip[number] = str(stop)

    def _run_statements(self, process: Process, announced: list[int]) -> Report:
        budget, used_before = self._budget, self._budget.used
        if not self.is_loaded:
            self._spare = budget.seconds - budget.used - self.limits.loading
        process.allow(self._allowance())
        process.send(pack([self.program.payload, budget.stopped, self._spare]))
        while True:
            match self._read(process.receive()):
                case ["loaded", bytes(report), float(seconds)]:
                    process.note_progress()
                    process.audit()
                    self._charge(used_before + seconds)
                    return _checked(report)
                case ["loading", int(number), float(seconds)] if 0 <= number < self.program.step_count:
                    self._charge(used_before + seconds)
                    if number not in announced:
                        process.allow(self._allowance(), step=number)
                    announced.append(number)
                case _:
                    raise Garbled("sent a garbled reply")

    def _charge(self, used: float) -> None:
        """Loading again after a fault in a check costs nothing: it only repeats what has been paid for."""
        if not self.is_loaded:
            self._budget.used = max(self._budget.used, used)

    def _allowance(self) -> float:
        """Return the CPU time for the next statement."""
        left = self._budget.seconds - self._budget.used
        return max(min(self.limits.loading, left), 0) if self._is_later and not self.is_loaded else self.limits.loading

    def _is_out_of_time(self) -> bool:
        return self._is_later and self._budget.is_spent


def _stored_copy(message: memoryview) -> Message:
    return stored([message])


def _checked(report: bytes) -> Report:
    try:
        found = msgspec.msgpack.decode(report, type=Report)
    except (msgspec.DecodeError, UnicodeError):
        raise Garbled("sent a garbled reply") from None
    failures = {number: text[:1000] for number, text in found.failures.items()}
    return Report([note[:1000] for note in found.notes[:8]], failures, found.immutable)


@cache
def _mention(forbidden: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern for source that might reach one of these names.

    Watching slows calls, so other source is spared it.
    """
    words = {name.rpartition(".")[2] for name in forbidden}
    words |= {"getattr", "eval", "exec", "vars", "__dict__", "__import__", "import_module", "attrgetter"}
    return re.compile(rf"\b({'|'.join(map(re.escape, sorted(words)))})\b|import \*")
