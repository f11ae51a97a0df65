"""Talking to a student process while holding it to its limits."""

import re
import signal
from collections.abc import Callable, Hashable
from time import monotonic
from typing import NoReturn, TypeVar

from grader.base.causes import Cause
from grader.sandbox.channel import HEADER, MAGIC, OWN_SIGNAL, framed
from grader.sandbox.child import Child
from grader.sandbox.deadline import StepClock
from grader.sandbox.incidents import Incident, report, report_signs
from grader.sandbox.patience import SetAside, can_wait
from grader.sandbox.scratch import Scratch

T = TypeVar("T")

_INTERVAL = 0.02
_FLOOD = 1 << 18
_CRASHES = {
    "SIGSEGV": "crashed with a segmentation fault",
    "SIGBUS": "crashed with a bus error",
    "SIGABRT": "crashed (aborted)",
    "SIGFPE": "crashed with an arithmetic fault",
    "SIGILL": "crashed with an illegal instruction",
}
_SENT_SIGNALS = {
    getattr(signal, name, None) for name in ("SIGKILL", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
}
"""The signals that come only when some process sends them, and never from a fault in the code."""
_LONGEST_ERROR = 1 << 15


def sleep_limit(seconds: float) -> float:
    """Return how long code may sleep or wait, if it has that much CPU time."""
    return 2 * seconds + 3


class Stopped(Exception):
    """The process is gone. The message is a predicate for the student, and holds nothing that they chose."""

    def __init__(self, cause: Cause, message: str, frames: list[tuple[str, int]]) -> None:
        super().__init__(message)
        self.cause = cause
        self.frames = frames
        """Where the code was, as (file name, line), innermost first."""


class Process:
    """One running student process."""

    def __init__(self, child: Child, scratch: Scratch) -> None:
        self._child = child
        self._scratch = scratch
        self._limits = child.limits
        self._stopped: Stopped | None = None
        self._closed = self._heard = False
        self._unwatched = 0.0
        self._interval = _INTERVAL
        self._steps = StepClock()
        self.met_deadline = False
        """The deadline for the whole submission has stopped or interrupted it, before the set's own limit did."""
        self.allow(self._limits.loading)

    @property
    def is_past_deadline(self) -> bool:
        """Whether no time is left for the whole submission."""
        return self._steps.has_run_out

    def allow(self, seconds: float, grace: float = 0, *, share: float = 1, step: Hashable = None) -> None:
        """Give a new budget of CPU time and of sleep, from now, or only a `share` of both.

        With `grace`, code that runs out of time first gets a `KeyboardInterrupt`, and that much longer to reply.
        `step` names work that a new process would repeat, so that a deadline leaves it the time to finish again.
        """
        self.overrun = ""
        """How the code ran out of time, if it has been interrupted for that."""
        self._grace = grace
        self._steps.start(step)
        self._start_clock(seconds, share)

    def note_progress(self) -> None:
        """Tell the deadline that a call has returned. The set's own limits run on."""
        self._steps.start()

    def _start_clock(self, seconds: float, share: float = 1) -> None:
        self._seconds, self._sleep_seconds = share * seconds, share * sleep_limit(seconds)
        self._cpu_limit = self._child.cpu() + self._seconds
        self._waited = self._idle = 0.0

    def send(self, message: bytes | memoryview) -> None:
        if self._stopped:
            raise self._stopped
        for data in framed([message]):
            self._child.post(data)
            while self._child.sending():
                if len(self._child.inbox) > HEADER.size:
                    self._size()
                self._wait()

    def receive(self) -> bytes:
        return self.receive_with(bytes)

    def receive_with(self, keep: Callable[[memoryview], T]) -> T:
        """Return what `keep` makes of the next message, which it must copy."""
        if self._stopped:
            raise self._stopped
        inbox = self._child.inbox
        while len(inbox) < HEADER.size:
            if inbox and not MAGIC.startswith(inbox[: len(MAGIC)]):
                self._stop(Cause.BAD_REPLY, "sent a garbled reply")
            self._wait()
        end = self._size()
        while len(inbox) < end:
            self._wait()
        with memoryview(inbox)[HEADER.size : end] as view:
            message = keep(view)
            if len(view) < _LONGEST_ERROR and not self.overrun:
                report_signs(bytes(view))
        del inbox[:end]
        self._heard = True
        return message

    def audit(self, unlinked: int = 0) -> None:
        """Check the scratch folder now, so that a quick excess is not blamed on whatever runs next."""
        if self._scratch.exceeds((self._limits.disk_mb << 20) - unlinked):
            self._stop(Cause.DISK, f"wrote more than the limit of {self._limits.disk_mb} MB of files")
        if self._scratch.may_lack_room(self._limits.disk_mb << 20):
            report(Incident.NO_ROOM)

    def output(self) -> str:
        """Return what was printed since the last call, on stdout and stderr."""
        kept, size = self._child.take_printed()
        note = f"\n[output cut at {self._limits.output_kb} kB]" if size > len(kept) else ""
        return kept.decode(errors="replace") + note

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._stopped = self._stopped or Stopped(Cause.EXITED, "was ended by the grader", [])
            self._child.close()
            self._scratch.remove(self._child.join)

    def _size(self) -> int:
        """Return the length of the first frame in the inbox, which must be sound."""
        magic, size = HEADER.unpack_from(self._child.inbox)
        if magic != MAGIC:
            self._stop(Cause.BAD_REPLY, "sent a garbled reply")
        if max(size, len(self._child.inbox) - HEADER.size) > self._limits.reply_mb << 20:
            self._stop(Cause.BAD_REPLY, f"returned more than the limit of {self._limits.reply_mb} MB")
        return HEADER.size + size

    def _wait(self) -> None:
        if self._child.hung_up:
            self._ended()
        if self._unwatched >= self._interval:
            began = monotonic()
            self._inspect()
            self._interval = min(max(_INTERVAL, 100 * (monotonic() - began)), 0.1)
        began = monotonic()
        self._child.pump(self._interval)
        self._unwatched += min(monotonic() - began, 1)  # A longer wait means that the judge was suspended.

    def _inspect(self) -> None:
        child, limits, seconds = self._child, self._limits, self._seconds
        if not can_wait(self._unwatched):
            self.close()
            raise SetAside
        usage = child.usage()
        self._waited += self._unwatched
        self._idle += 0 if usage.busy or self._heard else self._unwatched
        self._unwatched, self._heard = 0, False
        if not usage.alive:
            self._ended()
        if self._steps.cut():  # The message has no figure, which would tell how long the secret cases took.
            self.met_deadline = True
            self._out_of_time("was stopped because the time for grading the whole submission was short")
        if child.cpu() > self._cpu_limit:
            flood = ", while flooding its output" if child.printed_size > _FLOOD else ""
            self._out_of_time(f"ran past the limit of {seconds:g} s of CPU time{flood}")
        if self._waited > 100 * seconds + 60:
            self._out_of_time(f"ran past the limit of {100 * seconds + 60:g} s of wall time")
        if self._idle > self._sleep_seconds:
            if usage.tasks > 1:  # A pool waits for ever for a worker that was killed.
                report(Incident.DISTURBED)
            self._out_of_time(f"was asleep or waiting for more than the limit of {self._sleep_seconds:g} s")
        if usage.memory > limits.memory_mb << 20:
            self._stop(Cause.MEMORY, f"used more than the limit of {limits.memory_mb} MB of memory")
        if usage.tasks > limits.processes:
            self._stop(Cause.PROCESSES, f"ran more than the limit of {limits.processes} processes and threads")
        self.audit(usage.unlinked)

    def _out_of_time(self, message: str) -> None:
        if self.overrun or not self._grace:
            self._stop(Cause.TIME, self.overrun or message)
        self.overrun = message
        self._child.press_ctrl_c()
        self._start_clock(self._grace)

    def _ended(self) -> NoReturn:
        """Find out why the process has ended or hung up."""
        child = self._child
        if not child.is_ending():
            self._stop(Cause.BAD_REPLY, "closed its channel to the grader")
        child.kill()
        number, trace = child.fatal_signal(), child.trace()
        if self._scratch.may_lack_room(self._limits.disk_mb << 20):  # A mapped file then gives a bus error.
            report(Incident.NO_ROOM)
        if not number:
            self._raise(Cause.EXITED, "ended the process (os._exit)", trace)
        if number in _SENT_SIGNALS and OWN_SIGNAL not in trace and not child.sent_own_signal():
            report(Incident.KILLED)
            self._raise(Cause.CRASHED, "was killed from outside", trace)
        known = (text for name, text in _CRASHES.items() if getattr(signal, name, None) == number)
        self._raise(Cause.CRASHED, next(known, "was ended by a signal"), trace)

    def _stop(self, cause: Cause, message: str) -> NoReturn:
        if cause != Cause.BAD_REPLY:
            self._child.request_stack()
        self._child.kill()
        self._raise(cause, message, self._child.trace())

    def _raise(self, cause: Cause, message: str, trace: bytes) -> NoReturn:
        trace = trace.partition(b"Current thread's C stack")[0]  # which Python 3.14 adds
        stack = trace.rpartition(b"(most recent call first):")[2]
        lines = re.findall(rb'^  File "(.{1,600}?)", line (\d{1,9}) in ', stack, re.MULTILINE)
        self._stopped = Stopped(cause, message, [(_unescape(name), int(line)) for name, line in lines])
        raise self._stopped


def _unescape(name: bytes) -> str:
    """faulthandler writes what is not ASCII as escapes, but leaves backslashes alone."""
    escape = r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})"
    return re.sub(escape, lambda match: chr(int(match[0][2:], 16)), name.decode("ascii", "replace"))
