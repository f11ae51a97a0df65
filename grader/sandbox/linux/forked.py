"""The judge's side of a template and of the processes forked from it. Linux only."""

import fcntl
import os
import select
import signal
import socket
import tempfile
import time
from contextlib import suppress
from struct import pack

from grader.base.errors import GraderError
from grader.sandbox import interpreter, prestart
from grader.sandbox.channel import CHUNK, HEADER
from grader.sandbox.child import SETUP_TIMEOUT, Child, Usage, wait_until
from grader.sandbox.confinement import user_for
from grader.sandbox.incidents import Incident, report
from grader.sandbox.linux import procfs
from grader.sandbox.linux.supervisor import Supervisor


class Template:
    """The judge's hold on a process that has the libraries imported, and forks student processes."""

    def __init__(self, setup: interpreter.InterpreterSetup) -> None:
        self.setup = setup
        self.children: set[int] = set()
        self.released: list[int] = []
        self.resident: int | None = None
        self.supervisor: Supervisor | None = None
        self._log = tempfile.TemporaryFile(dir=setup.root)  # noqa: SIM115
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = None
            if not (pid := prestart.fork_template(setup, theirs, self._log)):
                streams = {"stdin": theirs, "stdout": self._log, "stderr": self._log}
                self._process = interpreter.start("grader.sandbox.linux.template", setup, **streams)
                pid = self._process.pid
        self._pid = pid
        self._kill_switch = _kill_switch(pid)

    def start(self, scratch: str) -> Child:
        if self.resident is None:
            self._answer()
            self.resident = procfs.resident_bytes(self._pid)
        incoming, requests = os.pipe()
        replies, outgoing = os.pipe()
        trace, tracing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        output, printing = os.pipe()
        child = Forked(self, requests, replies, trace, output)
        theirs = incoming, outgoing, tracing, printing
        try:
            try:
                request = b"\0".join([os.fsencode(scratch), *(b"%d" % pid for pid in self.released)])
                self._control.sendmsg([request], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, pack("4i", *theirs))])
                self.released.clear()
            finally:
                for pipe in theirs:
                    os.close(pipe)
            child.await_greeting()
        except BaseException:
            child.close()
            raise
        return child

    def fatal_signal(self, pid: int) -> int:
        try:
            self._control.send(b"%d" % pid)
            return int(self._answer())
        except OSError as error:
            report(Incident.KILLED)
            raise GraderError("The process that starts student code was killed. Grade again.") from error

    def last_error(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace").strip().rpartition("\n")[2] or "it ended at once"

    def in_use(self) -> bool:
        return bool(self.children)

    def close(self) -> None:
        self._control.close()
        for pipe in self._kill_switch:
            os.close(pipe)
        if self._process:
            self._process.kill()
            self._process.wait()
        wait_until(lambda: procfs.state(self._pid) in b"ZX", 10)
        if self.supervisor:
            os.close(self.supervisor.listener)
        self._log.close()

    def _answer(self) -> bytes:
        self._control.settimeout(SETUP_TIMEOUT)
        answer, listeners, _, _ = socket.recv_fds(self._control, 64, 1)
        self._control.settimeout(None)
        for listener in listeners:
            os.set_inheritable(listener, False)
            self.supervisor = Supervisor(listener, self._pid, self.setup.limits.processes)
        if not answer:
            raise ChildProcessError(self.last_error())
        return answer


class Forked(Child):
    """A student process that a template has forked."""

    def __init__(self, template: Template, requests: int, replies: int, trace: int, output: int) -> None:
        super().__init__(template.setup.limits)
        self._template = template
        self._requests, self._replies, self._trace, self._output = requests, replies, trace, output
        self._descriptors = [requests, replies, trace, output]
        os.set_blocking(requests, False)
        os.set_blocking(output, False)
        self._poll = select.poll()
        self._poll.register(replies, select.POLLIN)
        self._poll.register(output, select.POLLIN)
        if template.supervisor:
            self._poll.register(template.supervisor.listener, select.POLLIN)
        self._outbox: memoryview | None = None
        self._pid = self._inspections = 0
        self._own_cpu = self._other_cpu = 0.0
        self._members: list[int] = []

    def await_greeting(self) -> None:
        """Learn the process's id. No student code has run yet, so a failure here is the grader's."""
        deadline = time.monotonic() + SETUP_TIMEOUT
        while not self.inbox:
            if self.hung_up or time.monotonic() > deadline:
                raise ChildProcessError(self._template.last_error())
            self.pump(1)
        greeting = self.inbox[HEADER.size :]
        if not greeting.isdigit():
            raise ChildProcessError(greeting.decode(errors="replace"))
        self.inbox.clear()
        self._pid = int(greeting)
        self._template.children.add(self._pid)
        self._descriptors += _kill_switch(self._pid)
        if self._template.setup.confinement == "user":
            self.user = user_for(self._pid)

    def post(self, data: bytes | memoryview) -> None:
        if (sent := self._write(data)) < len(data):
            self._outbox = memoryview(data)[sent:]
            self._poll.register(self._requests, select.POLLOUT)

    def sending(self) -> bool:
        return self._outbox is not None

    def pump(self, timeout: float) -> None:
        for descriptor, event in self._poll.poll(timeout * 1000):
            if descriptor == self._replies:
                data = os.read(descriptor, CHUNK)
                self.inbox += data
                self.hung_up = self.hung_up or not data
            elif descriptor == self._output:
                if text := _available(descriptor):
                    self.keep_output(text)
                else:
                    self._poll.unregister(descriptor)
            elif descriptor != self._requests:
                if event & select.POLLIN and self._template.supervisor:
                    self._template.supervisor.decide()
                else:
                    self._poll.unregister(descriptor)
            elif self._outbox is not None:
                self._outbox = self._outbox[self._write(self._outbox) :] or None
                if self._outbox is None:
                    self._poll.unregister(descriptor)

    def take_printed(self) -> tuple[bytes, int]:
        if self._descriptors:
            self.keep_output(_available(self._output))
        return super().take_printed()

    def cpu(self) -> float:
        with suppress(OSError):
            self._own_cpu = time.clock_gettime(~self._pid << 3 | 2)  # As clock_getcpuclockid(3) makes it.
        if len(self._members) > 1:
            self._count_descendants()
        return self._own_cpu + self._other_cpu

    def usage(self) -> Usage:
        self._count_descendants()
        pids, tasks = self._members, procfs.tasks(self._members)
        inherited = self._template.resident or 0
        memory = sum(max(procfs.resident_bytes(pid) - inherited, 0) for pid in pids)
        if len(pids) > 1 and memory > self.limits.memory_mb << 20:
            memory = sum(map(procfs.proportional_bytes, pids)) - inherited
        return Usage(
            alive=procfs.state(self._pid) not in b"ZXT",
            busy=any(procfs.state(task) in b"RD" for task in tasks),
            memory=memory,
            tasks=len(tasks),
            unlinked=procfs.deleted_file_bytes(pids) + self._mapped_only(pids),
        )

    def request_stack(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGXCPU)
        written = select.poll()
        written.register(self._trace, select.POLLIN)
        written.poll(1000)
        # The stack comes in many small writes. The handler blocks its own signal until it has done.
        wait_until(lambda: not procfs.is_handling_signal(self._pid, signal.SIGXCPU))

    def press_ctrl_c(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGINT)

    def trace(self) -> bytes:
        return _available(self._trace)

    def is_ending(self) -> bool:
        return procfs.state(self._pid) in b"ZXT" or procfs.is_exiting(self._pid)

    def sent_own_signal(self) -> bool:
        supervisor = self._template.supervisor
        return supervisor is not None and self._pid in supervisor.signalled

    def kill(self) -> None:
        if self._pid:
            with suppress(ProcessLookupError):
                os.killpg(self._pid, signal.SIGKILL)

    def fatal_signal(self) -> int:
        return self._template.fatal_signal(self._pid)

    def close(self) -> None:
        self.kill()
        while self._descriptors:
            os.close(self._descriptors.pop())
        if self._pid:
            self._template.children.discard(self._pid)
            self._template.released.append(self._pid)
            if self._template.supervisor:
                self._template.supervisor.forget(self._pid)

    def join(self) -> None:
        tasks = procfs.tasks(procfs.members(self._pid))
        wait_until(lambda: all(procfs.state(task) in b"ZX" for task in tasks), SETUP_TIMEOUT)

    def _write(self, data: bytes | memoryview) -> int:
        try:
            return os.write(self._requests, data)
        except BlockingIOError:
            return 0
        except BrokenPipeError:
            self.hung_up = True
            return 0

    def _mapped_only(self, pids: list[int]) -> int:
        """Return the size to charge for mapped files.

        A deleted file that only a mapping holds cannot be measured, so it counts as too large.
        """
        self._inspections += 1
        hiding = self._inspections % 10 == 0 and procfs.mapped_only(pids, f"{self._template.setup.root}/work/")
        return (self.limits.disk_mb + 1) << 20 if hiding else 0

    def _count_descendants(self) -> None:
        supervisor = self._template.supervisor
        if supervisor and self._pid not in supervisor.families:  # That saves a walk over all of /proc.
            self._members = [self._pid]
            return
        self._members = procfs.members(self._pid)
        self._other_cpu = max(self._other_cpu, procfs.descendants_cpu(self._pid, self._members))


def _available(pipe: int) -> bytes:
    try:
        return os.read(pipe, CHUNK)
    except BlockingIOError:
        return b""


def _kill_switch(group: int) -> tuple[int, int]:
    """Return a pipe whose closing, as when the judge is killed, makes the kernel kill a process group."""
    ends = os.pipe()
    for end in ends:
        fcntl.fcntl(end, fcntl.F_SETOWN, -group)
        fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
    return ends
