"""The judge's side of one pass through a submission. A process that dies is replaced, and its step is cut short."""

import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple, NoReturn

import msgspec
from msgspec.structs import replace

from grader.api.formats import Cause, Launcher, Process, Stopped

from .model import ExistingProgram
from .steps import RESUME, Frames, ProgramStep, StepFault, StepOutcome, TestRequest

GRACE = 1
"""The seconds that interrupted code gets to stop, before its process is killed."""
MOST_REQUESTS = 500
"""How often one step may ask for tests to be run."""

Occasion = tuple[str, int]
"""A step's name, and how often the process had performed it before."""

_decode = msgspec.msgpack.Decoder(StepOutcome | TestRequest).decode


class Stop(NamedTuple):
    """A step that hung or ended its process."""

    predicate: str
    """What it did, in the judge's own words."""
    frames: Frames
    code: str
    cut: int


@dataclass
class Record:
    """What came of one step."""

    step: ProgramStep
    outcome: StepOutcome
    printed: str = ""
    seconds: float = 0
    stop: str = ""
    """How the step hung or ended its process, if it did."""
    secret: bool = False
    """The process had seen a hidden test, so the outcome's text and figures must not be shown."""


class _Restart(Exception):
    """The program must be played again in a new process."""


class _OutOfTime(Exception):
    """A host's deadline leaves no time to play the program again, so what the earlier processes earned stands."""


class _StopProgram(Exception):
    """The rest of the program is not needed."""


@dataclass
class ProgramRun:
    launcher: Launcher
    seconds: float
    hidden: bool
    """Whether the hidden tests are run."""
    seed: int = 0
    reveal: bool = False
    """Staff are the only readers, so nothing is secret."""
    withheld: Collection[str] = ()
    """The course's files that only hidden tests need, which are as secret as they are."""
    enough: Callable[[Record], bool] = lambda record: False
    """Says whether a program can end with this record."""
    stops: dict[Occasion, Stop] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)
    """The last record of each step, by its name."""
    has_lost_a_process: bool = False
    is_short_of_time: bool = False
    """A host's deadline for the whole submission has stopped a step."""

    def play(self, program: ExistingProgram) -> None:
        self._program = program
        earlier = dict(self.records)
        reached: dict[str, Record] = {}
        while True:
            files = program.files(self.hidden)
            files = files if self.hidden else {name: files[name] for name in files if name not in self.withheld}
            self._process: Process = self.launcher.start(files, program.imports)
            self._secret = self.hidden and bool(self.withheld) and not self.reveal
            self._performed: Counter[str] = Counter()
            self.records = dict(earlier)
            try:
                self._process.send(b"%d" % self.seed)
                return program.play(self)
            except _Restart:
                reached |= self.records
            except _OutOfTime:
                self.records |= reached
                return None
            except _StopProgram:
                return None
            finally:
                self.is_short_of_time |= self._process.met_deadline
                self._process.close()

    def step(self, step: ProgramStep, on_request: Callable[[str], None] = lambda question: None) -> Record:
        """Perform a step. `on_request` performs the steps of any question that its code asks to have tested."""
        self._secret |= step.hidden and not self.reveal
        occasion = step.name, self._performed[step.name]
        self._performed[step.name] += 1
        stop = self.stops.get(occasion)
        cut = None if stop is None else stop.cut if stop.code == step.code else 0
        began = monotonic()
        try:
            outcome = self._exchange(replace(step, cut=cut, draw=step.draw and not self._secret), on_request)
        except Stopped as stopped:
            self.has_lost_a_process = True
            if self._process.is_past_deadline:
                raise _OutOfTime from None
            self._note_stop(step, occasion, str(stopped), stopped.frames)
            raise _Restart from None
        if self._process.overrun and self._note_stop(step, occasion, self._process.overrun, _frames(outcome)):
            raise _Restart
        record = Record(step, outcome, self._process.output(), monotonic() - began, secret=self._secret)
        if stop := self.stops.get(occasion):
            record.stop, record.outcome = stop.predicate, StepOutcome(StepFault("", frames=stop.frames))
        self.records[step.name] = record
        if self.enough(record):
            self.finish()
        return record

    def finish(self) -> NoReturn:
        """End the program here."""
        raise _StopProgram

    def _exchange(self, step: ProgramStep, on_request: Callable[[str], None]) -> StepOutcome:
        for _ in range(MOST_REQUESTS):
            self._process.allow(self.seconds, GRACE, step=(step.name, step.code, step.cut))
            self._process.send(msgspec.msgpack.encode(step))
            try:
                reply = _decode(self._process.receive())
            except (msgspec.DecodeError, UnicodeDecodeError):
                raise Stopped(Cause.BAD_REPLY, "sent a garbled reply", []) from None
            if isinstance(reply, StepOutcome):
                self._process.audit()
                finite = reply.credit is None or math.isfinite(reply.credit)
                return reply if finite else replace(reply, credit=0.0)
            on_request(reply.question)
            step = ProgramStep(RESUME, step.name)
        raise Stopped(Cause.TIME, f"asked for tests more than {MOST_REQUESTS} times", [])

    def _note_stop(self, step: ProgramStep, occasion: Occasion, predicate: str, frames: Frames) -> bool:
        """Make sure that the next process gets further. Return whether the program itself was changed."""
        if self._program.repair(frames, predicate):
            return True
        if earlier := self.stops.get(occasion):
            if not earlier.cut and self._process.met_deadline:
                raise _OutOfTime
            if not earlier.cut:
                raise Stopped(Cause.CRASHED, predicate, frames)  # Even the empty step failed, so no step is to blame.
            self.stops[occasion] = earlier._replace(cut=0)
        else:
            outermost = next((line for file, line in reversed(frames) if file == step.name), 0)
            self.stops[occasion] = Stop(predicate, frames, step.code, outermost)
        return False


def _frames(outcome: StepOutcome) -> Frames:
    return outcome.fault.frames if outcome.fault else []
