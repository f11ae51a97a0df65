"""The judge's hold on one student process, as each way of starting one must provide it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from time import monotonic, sleep
from typing import NamedTuple

from grader.base.limits import Limits

SETUP_TIMEOUT = 600
"""Seconds of wall time for a step that runs no student code, such as importing torch."""


class Usage(NamedTuple):
    alive: bool
    busy: bool
    """Running, or waiting for a core or the disk."""
    memory: int
    tasks: int
    unlinked: int = 0
    """Bytes held in files that no longer have a name."""


class Child(ABC):
    """A running student process, however it was started."""

    user: int | None = None
    """Its user id, if it has one of its own."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.inbox = bytearray()
        self.hung_up = False
        self.printed = bytearray()
        self.printed_size = 0

    def keep_output(self, text: bytes) -> None:
        self.printed += text[: (self.limits.output_kb << 10) - len(self.printed)]
        self.printed_size += len(text)

    def take_printed(self) -> tuple[bytes, int]:
        """Return what was kept of the output since the last call, and its full size."""
        taken = bytes(self.printed), self.printed_size
        self.printed.clear()
        self.printed_size = 0
        return taken

    @abstractmethod
    def post(self, data: bytes | memoryview) -> None:
        """Start to send, without blocking."""

    @abstractmethod
    def sending(self) -> bool: ...

    @abstractmethod
    def pump(self, timeout: float) -> None:
        """Wait for something to happen, and move what bytes can be moved."""

    @abstractmethod
    def cpu(self) -> float:
        """Return the CPU seconds used so far by the process and its descendants."""

    @abstractmethod
    def usage(self) -> Usage: ...

    @abstractmethod
    def request_stack(self) -> None:
        """Ask for the stack, and give the process a moment to write it."""

    @abstractmethod
    def press_ctrl_c(self) -> None:
        """Send the signal that raises `KeyboardInterrupt`, if this system has one."""

    @abstractmethod
    def trace(self) -> bytes:
        """Return the stacks that faulthandler wrote."""

    @abstractmethod
    def is_ending(self) -> bool:
        """Say whether the process has ended or been suspended, or is about to end, without the judge's doing."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    def fatal_signal(self) -> int:
        """After `kill`: the signal that ended the process, or 0 if it left by itself."""

    def sent_own_signal(self) -> bool:
        """Say whether the process or a descendant is known to have sent the process a signal."""
        return False

    @abstractmethod
    def close(self) -> None:
        """Kill, and free everything."""

    @abstractmethod
    def join(self) -> None:
        """After `close`: wait until the process and its descendants can do nothing more."""


def wait_until(done: Callable[[], bool], seconds: float = 1) -> None:
    deadline = monotonic() + seconds
    while not done() and monotonic() < deadline:
        sleep(0.001)
