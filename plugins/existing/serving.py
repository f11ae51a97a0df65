"""The student's side: performs the judge's steps, and describes what went wrong."""

import linecache
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec

from grader.api.formats import Channel, seed

from .steps import RESUME, ProgramStep, StepFault, StepOutcome, TestRequest

Action = Callable[[ProgramStep], StepOutcome]

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_decode = msgspec.msgpack.Decoder(ProgramStep).decode


class Server:
    """Making one seeds the random generators with the judge's first message.

    `interruption` is raised in a step that runs out of time.
    """

    def __init__(
        self, channel: Channel, actions: Mapping[str, Action], interruption: type[BaseException] = KeyboardInterrupt
    ) -> None:
        self._interruption = interruption
        self._channel = channel
        self._actions = actions
        self._process = os.getpid()
        self._streams = sys.stdout, sys.stderr
        self._in_step = False
        signal.signal(signal.SIGINT, self._interrupt)
        seed(int(channel.receive()))

    def serve(self) -> None:
        """Perform steps until the judge says to resume. Raises `EOFError` when the judge hangs up."""
        while (step := _decode(self._channel.receive())).action != RESUME:
            try:
                self._in_step = True
                outcome = self._actions[step.action](step)
                self._in_step = False
            except BaseException as error:
                self._in_step = False
                outcome = StepOutcome(describe(error, step.name))
            self._send(outcome)

    def request(self, question: str) -> None:
        """Have the judge run a question's tests before the present step goes on."""
        self._in_step = False
        self._send(TestRequest(question))
        self.serve()
        self._in_step = True

    def _send(self, message: StepOutcome | TestRequest) -> None:
        if os.getpid() != self._process:  # Student code has forked, and let the copy return.
            os._exit(0)
        for stream in self._streams:
            with suppress(Exception):
                stream.flush()
        self._channel.send(msgspec.msgpack.encode(message))

    def _interrupt(self, *details: object) -> None:
        if self._in_step:
            raise self._interruption


def describe(error: BaseException, test_file: str) -> StepFault:
    """Describe an exception that was raised while the code of `test_file` ran."""
    frames = [(frame.f_code.co_filename, line or 0) for frame, line in traceback.walk_tb(error.__traceback__)][::-1]
    statement = next((linecache.getline(file, line) for file, line in frames if file == test_file), "")
    try:
        text = str(error)
    except Exception:
        text = ""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.insert(0, (str(error.filename), error.lineno))
        text = str(error.msg)
    frames = [(tidy(file), line) for file, line in frames[:50] + frames[50:][-50:]]
    return StepFault(type(error).__name__[:200], tidy(text), tidy(statement), frames)


def tidy(text: str, most: int = 1000) -> str:
    """Shorten a text, and leave out what differs from one process to the next."""
    text = _ADDRESS.sub("", text[: 4 * most].replace(os.environ.get("HOME", "\0") + os.sep, "")).strip()
    text = text.encode(errors="replace").decode()
    return text if len(text) <= most else f"{text[:most]}..."
