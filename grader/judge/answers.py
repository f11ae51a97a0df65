"""The judge's side of a conversation with some answers. It believes nothing that they send."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.base.causes import Cause
from grader.base.errors import Failure
from grader.base.results import Location
from grader.sets.oracle import Oracle
from grader.values.large import Message, release_memory, stored
from grader.values.wire import Garbled, Remote, Tensorial, pack, pieces, unpack

DEPTH_LIMIT = 30
UNWRITTEN = "It is not written yet."
KNOWN_ERRORS = {name for name in dir(builtins) if name.endswith(("Error", "Exit", "Exception", "Interrupt"))}
KNOWN_ERRORS |= {"LinAlgError", "AxisError", "StopIteration"}


class Fault(Failure):
    """A call that gave no result."""

    def __init__(
        self,
        message: str,
        cause: Cause,
        summary: str,
        where: Location | None = None,
        fatal: bool = False,
        exception_types: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.summary = summary
        """What the code did, as in "raised KeyError". The student chose none of it, so a secret case can show it."""
        self.exception_types = tuple(exception_types)
        """The names of the raised exception's class and of its bases, nearest first. Student code chose them."""
        self.where = where
        self.fatal = fatal
        """The process is gone, or should be."""

    @property
    def label(self) -> str:
        """A word that two faults share if they are of one kind."""
        return f"{self.cause.name} {_known_error(self.exception_types)}" if self.exception_types else self.cause.name


@dataclass(frozen=True)
class Request:
    """One encoded operation, with the oracles that the answer may call while it runs."""

    data: Message
    oracles: dict[int, Oracle]


@dataclass
class Reply:
    """What came of one request: a value, or a fault."""

    value: Any = None
    arguments: Any = None
    queries: list[tuple[Any, ...]] = field(default_factory=list)
    fault: Fault | None = None

    def result(self) -> Any:
        if self.fault:
            raise self.fault
        return self.value


@dataclass(frozen=True)
class RemoteObject(Remote):
    """An object that some answers hold for the judge."""

    _owner: object
    _number: int
    _kind: str

    def __repr__(self) -> str:
        return f"<{self._kind}>"


def request(operation: str, seed: int, *details: Any, owner: object = None) -> Request:
    """Return a request for `grader.runtime.calls.RequestHandler`, whose methods are the operations."""
    oracles = {}

    def refer(thing: Any) -> list[Any]:
        remote = vars(thing).get("_remote", thing) if isinstance(thing, Remote) else None
        if isinstance(remote, RemoteObject) and remote._owner is owner:
            return ["handle", remote._number]
        if isinstance(thing, Tensorial):
            return ["tensor", thing.array]
        if isinstance(thing, type) and not thing.__module__.startswith("_course_"):
            return ["class", f"{thing.__module__}:{thing.__qualname__}"]
        if not callable(thing):
            raise TypeError(f"{thing!r} is neither plain data nor a function, so an answer cannot be given it")
        oracle = thing if isinstance(thing, Oracle) else Oracle(thing, {}, 10_000)
        oracles[oracle.number] = oracle
        return ["oracle", oracle.number]

    return Request(stored(pieces([operation, seed, *details], refer)), oracles)


class Answers:
    """Someone's answers to a set. Subclasses say how requests reach them."""

    def __init__(self) -> None:
        self.owner = object()
        """It stands for the process that holds the handles. It changes when that process does."""
        self.has_seen_secrets = False
        """Once this is set, nothing that the answers say may be shown."""
        self._oracles: dict[int, Oracle] = {}
        self._open = Reply()
        self._asked: dict[int, int] = {}

    def call(self, requests: Sequence[Request], forbid: Sequence[str] = ()) -> list[Reply]:
        """Return a reply to each request. After a fatal fault, the rest repeat it."""
        release_memory()
        replies: list[Reply] = []
        for each in requests:
            self._oracles.update(each.oracles)
        outer = self._open, self._asked
        self._open, self._asked = Reply(), {}
        try:
            for message in self._exchange([each.data for each in requests], forbid):
                replies.append(self._settle(message, forbid))
                self._open, self._asked = Reply(), {}
        except Garbled as garbled:
            replies.append(Reply(fault=self._fatal(Cause.BAD_REPLY, str(garbled))))
        except Fault as fault:
            replies.append(Reply(fault=fault))
        self._open, self._asked = outer
        release_memory()
        unanswered = len(requests) - len(replies)
        return replies + replies[-1:] * unanswered

    def allow(self) -> None:
        """Start the time limit of one check."""

    def output(self) -> str:
        """Return what was printed since the last call of this method."""
        return ""

    def source(self, name: str) -> str:
        raise NotImplementedError

    def reset(self) -> None:
        """Make sure that what has run so far can harm nothing later."""

    def locate(self, frames: Sequence[tuple[str, int]]) -> Location | None:
        return None

    def _exchange(self, requests: list[Message], forbid: Sequence[str]) -> Iterator[Any]:
        """Yield the `_read` reply to each request, passing questions on the way to `_answer`."""
        raise NotImplementedError

    def _fatal(self, cause: Cause, summary: str, frames: Sequence[tuple[str, int]] = ()) -> Fault:
        self.reset()
        return Fault(f"Your code {summary}.", cause, summary, self.locate(frames), fatal=True)

    def _read(self, data: Message) -> Any:
        return unpack(data, self._handle, trusted=False)

    def _handle(self, tag: str, number: int, kind: str) -> RemoteObject:
        return RemoteObject(self.owner, int(number), str(kind)[:60])

    def _settle(self, message: Any, forbid: Sequence[str]) -> Reply:
        reply = self._open
        match message:
            case ["value", value, list() | None as arguments]:
                _require_shallow([value, arguments])
                reply.value, reply.arguments = value, arguments
                return reply
            case ["missing", str(text)]:
                fault = Fault(_with_gpu_advice(text[:1000]), Cause.MISSING, "is missing")
            case ["forbidden", str(name), str(file), int(line)] if name in forbid:
                summary = f"uses {name}, which this problem does not allow"
                fault = Fault(f"Your code {summary}.", Cause.FORBIDDEN, summary, self.locate([(file, line)]))
            case ["raised", [str(own), *_] as kinds, str(text), list(frames)]:
                fault = self._raised(own, kinds, text, frames)
            case _:
                raise Garbled("sent a garbled reply")
        reply.fault = reply.fault or fault
        reply.fault.where = fault.where
        return reply

    def _raised(self, own: str, kinds: list[Any], text: str, frames: list[Any]) -> Fault:
        types = [kind[:60] for kind in kinds[:30] if isinstance(kind, str)]
        kind = _known_error(types)
        where = self.locate([(f[0], f[1]) for f in frames if type(f) is list and [*map(type, f)] == [str, int]])
        if kind == "NotImplementedError" and not text:
            return Fault(UNWRITTEN, Cause.UNWRITTEN, "is missing", where, exception_types=types)
        if exceeded := self._exceeded(kind, text):
            cause, summary = exceeded
            return Fault(f"Your code {summary}.", cause, summary, where, fatal=True)
        if kind == "SystemExit":
            return Fault("Your code called exit(). Return the answer instead.", Cause.EXITED, "called exit()", where)
        message = f"Your code raised {own[:60]}" + (f": {_with_gpu_advice(text[:500])}" if text else "")
        return Fault(message, Cause.RAISED, f"raised {kind}", where, exception_types=types)

    def _exceeded(self, kind: str, text: str) -> tuple[Cause, str] | None:
        """Return the limit that an exception stands for, if it does, and a summary that names it."""
        return None

    def _answer(self, message: Any) -> bytes:
        """Run an oracle for the answer that is being called."""
        match message:
            case ["ask", int(number), list(arguments), dict(named)] if number in self._oracles:
                _require_shallow([arguments, named])
                oracle, reply = self._oracles[number], self._open
            case _:
                raise Garbled("sent a garbled reply")
        self._asked[number] = self._asked.get(number, 0) + 1
        try:
            if self._asked[number] > oracle.budget:
                summary = f"called the function that it was given more than {oracle.budget:,} times"
                reply.fault = Fault(f"Your code {summary}.", Cause.OVER_BUDGET, summary)
                return pack([False, str(reply.fault)])
            admitted = oracle.admit(arguments, named)
            reply.queries.append(admitted if sum(getattr(a, "nbytes", 0) for a in admitted) < 2**16 else ())
            return pack([True, oracle(*admitted)])
        except Failure as failure:
            return pack([False, str(failure)])
        except Exception as error:
            return pack([False, f"The function that you were given failed on your argument: {error}"])


def _known_error(exception_types: Sequence[str]) -> str:
    """Return the nearest of an exception's types whose name the student did not invent."""
    return next((kind for kind in exception_types if kind in KNOWN_ERRORS), "Exception")


def _with_gpu_advice(error: str) -> str:
    """Add advice to an error about a missing GPU.

    Each library has its own words for a missing GPU, and none says that it is no use to look for one.
    """
    if re.search(r"(?i)\b_?(cuda|nvidia|mps)", error):
        return f"{error.rstrip('. ')}. Grading has no GPU, so use the CPU."
    return error


def _require_shallow(value: Any, depth: int = DEPTH_LIMIT) -> None:
    if not depth:
        raise Garbled("returned containers that are nested too deeply")
    for part in value.values() if type(value) is dict else value:
        if type(part) in (list, tuple, dict):
            _require_shallow(part, depth - 1)
