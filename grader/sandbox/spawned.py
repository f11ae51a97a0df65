"""The judge's side of a process that is started afresh, where fork is missing or unsafe. Never confined."""

import ctypes
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic, sleep
from typing import IO
from weakref import WeakSet

import psutil

from grader.sandbox import interpreter
from grader.sandbox.channel import CHUNK, HEADER, frame
from grader.sandbox.child import SETUP_TIMEOUT, Child, Usage, wait_until

_WINDOWS_FAULTS = range(0xC0000000, 0xD0000000)
_SEGMENTATION_FAULT = 11
_UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


def _cpu_seconds(process: psutil.Process) -> float:
    if _UNDER_WINE:  # Asked for the time of another process, Wine gives the caller's own.
        return sum(thread.user_time + thread.system_time for thread in process.threads())
    return sum(process.cpu_times()[:2])


def start_spares() -> None:
    """Let the next student processes import their libraries now, while there is nothing else to do."""
    for spawner in _spawners:
        spawner.start_spare()


class Spawner:
    """Starts each student process as a new interpreter."""

    def __init__(self, setup: interpreter.InterpreterSetup) -> None:
        self._setup = setup
        self._spare: Spawned | None = Spawned(setup)
        _spawners.add(self)

    def start_spare(self) -> None:
        self._spare = self._spare or Spawned(self._setup)

    def start(self, scratch: str) -> Child:
        child, self._spare = self._spare or Spawned(self._setup), None
        try:
            child.await_greeting(scratch)
        except BaseException:
            child.close()
            raise
        return child

    def in_use(self) -> bool:
        return False

    def close(self) -> None:
        _spawners.discard(self)
        if self._spare:
            self._spare.close()


_spawners: WeakSet[Spawner] = WeakSet()


class Spawned(Child):
    """Windows cannot poll pipes, so a thread serves each."""

    def __init__(self, setup: interpreter.InterpreterSetup) -> None:
        super().__init__(setup.limits)
        self._notes = Path(tempfile.mkdtemp(dir=setup.root))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._popen = interpreter.start("grader.sandbox.spawned_main", setup, **streams)
        self._leader = psutil.Process(self._popen.pid)
        self._times: dict[psutil.Process, float] = {self._leader: 0}
        self._inherited = 0
        self._last_cpu = 0.0
        self._outbox: SimpleQueue[bytes | memoryview] = SimpleQueue()
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        self._room = threading.Semaphore(16)  # Unread replies wait in the pipe, not in the judge's memory.
        self._unsent = 0
        self._printing = threading.Lock()
        self._threads = [
            threading.Thread(target=work, args=[stream], daemon=True)
            for work, stream in (
                (self._write, self._popen.stdin),
                (self._read, self._popen.stdout),
                (self._listen, self._popen.stderr),
            )
        ]
        for thread in self._threads:
            thread.start()

    def await_greeting(self, scratch: str) -> None:
        self.post(frame(os.fsencode(f"{scratch}\0{self._notes}\0{os.getpid()}")))
        deadline = monotonic() + SETUP_TIMEOUT
        while len(self.inbox) <= HEADER.size or self.sending():
            if self.hung_up or monotonic() > deadline:
                self._threads[2].join(1)
                raise ChildProcessError(self.printed.decode(errors="replace").strip().rpartition("\n")[2])
            self.pump(1)
        self.inbox.clear()
        self._inherited = self.usage().memory
        self.take_printed()

    def post(self, data: bytes | memoryview) -> None:
        self._unsent += 1
        self._outbox.put(data)

    def sending(self) -> bool:
        return self._unsent > 0

    def pump(self, timeout: float) -> None:
        with suppress(Empty):
            data = self._replies.get(timeout=timeout)
            if data is None:
                self._unsent -= 1
            else:
                self._room.release()
                self.inbox += data
                self.hung_up = not data

    def take_printed(self) -> tuple[bytes, int]:
        # What was printed before the last reply is in its pipe already: give the listener time to read it.
        for _ in range(20):
            size = self.printed_size
            sleep(0.002)
            if not self._has_unread_output() and size == self.printed_size:
                break
        with self._printing:
            return super().take_printed()

    def cpu(self) -> float:
        for process in self._times:
            with suppress(psutil.Error):
                self._times[process] = max(self._times[process], _cpu_seconds(process))
        return sum(self._times.values())

    def usage(self) -> Usage:
        memory = tasks = 0
        for process in self._family():
            with suppress(psutil.Error):
                memory += max(process.memory_info().rss - self._inherited, 0)
                tasks += 1
        before, self._last_cpu = self._last_cpu, self.cpu()
        busy = self._last_cpu - before > 0.001 or (os.name == "posix" and self._running())
        return Usage(alive=self._popen.poll() is None, busy=busy, memory=memory, tasks=tasks)

    def request_stack(self) -> None:
        asked = self._notes / "where"
        asked.touch()
        wait_until(lambda: not asked.exists())

    def press_ctrl_c(self) -> None:
        if os.name == "posix":
            self._popen.send_signal(signal.SIGINT)

    def trace(self) -> bytes:
        with suppress(OSError), open(self._notes / "trace", "rb") as file:
            return file.read(CHUNK)
        return b""

    def is_ending(self) -> bool:
        wait_until(lambda: self._popen.poll() is not None)
        return self._popen.poll() is not None

    def kill(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        self._popen.wait()

    def fatal_signal(self) -> int:
        code = self._popen.returncode
        return _SEGMENTATION_FAULT if code in _WINDOWS_FAULTS else max(-code, 0)

    def close(self) -> None:
        self.kill()
        self._outbox.put(b"")
        self._room.release(1 << 10)

    def join(self) -> None:
        psutil.wait_procs(self._times, timeout=1)

    def _has_unread_output(self) -> bool:
        """Windows cannot tell, and nor can any system once the pipe is closed."""
        with suppress(OSError, ValueError):
            if os.name == "posix" and self._popen.stderr:
                return bool(select.select([self._popen.stderr], [], [], 0)[0])
        return False

    def _running(self) -> bool:
        with suppress(psutil.Error):
            return self._leader.status() == psutil.STATUS_RUNNING
        return False

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            self._times = dict.fromkeys(self._leader.children(recursive=True), 0.0) | self._times
        return list(self._times)

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while data := memoryview(self._outbox.get()):
                while data:
                    data = data[stream.write(data[:CHUNK]) :]
                self._replies.put(None)

    def _read(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while self._room.acquire() and (data := stream.read(CHUNK)):
                self._replies.put(data)
        self._replies.put(b"")

    def _listen(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while text := stream.read(CHUNK):
                with self._printing:
                    self.keep_output(text)
