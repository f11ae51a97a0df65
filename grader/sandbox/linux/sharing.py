"""Lets `multiprocessing` and torch's DataLoader work without /dev/shm, which all submissions would share.

This leans on private names of both libraries. The confinement tests show when a release changes them.
"""

import _multiprocessing  # type: ignore[import-not-found, unused-ignore]
import ctypes
import mmap
import multiprocessing.heap
import sys
from multiprocessing.reduction import ForkingPickler
from typing import Any

from grader.sandbox.linux.syscalls import libc


class _SemLock(_multiprocessing.SemLock):  # type: ignore[misc, unused-ignore]
    """A semaphore in anonymous memory, which forks inherit."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        memory = mmap.mmap(-1, 64)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        lock: Any = cls._rebuild(address, kind, maxvalue, None)
        lock.memory = memory
        return lock


def avoid_dev_shm() -> None:
    vars(_multiprocessing)["SemLock"] = _SemLock
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # Fork becomes the default, and the student may still call `set_start_method`.
    multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")  # type: ignore[attr-defined]
    if torch := sys.modules.get("torch"):
        reducers = ForkingPickler._extra_reducers  # type: ignore[attr-defined]
        for kind in [kind for kind, reduce in reducers.items() if reduce.__module__.startswith("torch.")]:
            del reducers[kind]
        torch.UntypedStorage._new_shared = classmethod(lambda cls, size, **_: cls(size))
