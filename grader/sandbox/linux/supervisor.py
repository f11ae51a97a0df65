"""The judge's rulings on the calls that the seccomp filter refers to it: new tasks, signals and groups."""

import errno
import fcntl
from contextlib import suppress
from struct import Struct

from grader.sandbox.linux import procfs
from grader.sandbox.linux.syscalls import NUMBERS

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST = Struct("=QI4xi12xi4xi36x")  # Its id, the thread, the call and the first two arguments.
_RESPONSE = Struct("=QqiI")
_SIGNALS = {NUMBERS[name] for name in ("kill", "tkill", "tgkill")}


class Supervisor:
    """Serves one template and its children. Each child's descendants stay in that child's process group."""

    def __init__(self, listener: int, template: int, most_tasks: int) -> None:
        self.listener = listener
        self._template = template
        self._most_tasks = most_tasks
        self._forking: set[int] = set()
        self.families: set[int] = set()
        """The groups that have been allowed a new task. Any other is one process."""
        self.signalled: set[int] = set()
        """The groups whose first process has been sent a signal from within the group."""

    def forget(self, group: int) -> None:
        self.families.discard(group)
        self.signalled.discard(group)

    def decide(self) -> None:
        request = bytearray(_REQUEST.size)
        with suppress(FileNotFoundError, InterruptedError):  # The caller may have been killed meanwhile.
            fcntl.ioctl(self.listener, _RECEIVE, request)
            ticket, thread, number, target, second = _REQUEST.unpack(request)
            refusal = self._refusal(thread, number, target)
            if number in _SIGNALS and second and not refusal:  # Signal 0 only asks whether a process exists.
                self._note_signal(thread, target)
            fcntl.ioctl(self.listener, _SEND, _RESPONSE.pack(ticket, 0, -refusal, not refusal))

    def _note_signal(self, thread: int, target: int) -> None:
        group = procfs.group_of(thread)
        if group and abs(target) in (0, group):
            self.signalled.add(group)

    def _refusal(self, thread: int, number: int, target: int) -> int:
        """Return an error number, or 0 to let the call go on."""
        group = procfs.group_of(thread)
        if group == self._template:  # The template, or a child that has yet to run student code.
            return 0
        if group is None or number == NUMBERS["setpgid"]:
            return errno.EPERM
        if number in _SIGNALS:
            inside = target in (0, -group) or (target > 0 and procfs.group_of(target) == group)
            return 0 if inside else errno.EPERM
        # A task that was allowed may not exist yet, so each other thread that has asked counts twice.
        live = {int(task.rpartition("/")[2]) for task in procfs.tasks(procfs.members(group))}
        self._forking = {task for task in self._forking if task != thread and procfs.group_of(task)}
        if len(live) + len(live & self._forking) >= self._most_tasks:
            return errno.EAGAIN
        self._forking.add(thread)
        self.families.add(group)
        return 0
