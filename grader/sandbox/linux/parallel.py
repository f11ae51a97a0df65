"""Lets `multiprocessing` and torch's workers run without sockets or /dev/shm, which all submissions would share.

Each thing is made from memory that forks inherit, or from files in the scratch folder. `grader check` does the same
on Linux. This leans on private names of both libraries, and the confinement tests show when a release changes them.
"""

import _multiprocessing  # type: ignore[import-not-found, unused-ignore]
import _posixshmem  # type: ignore[import-not-found, unused-ignore]
import ctypes
import mmap
import multiprocessing.connection
import multiprocessing.heap
import multiprocessing.util
import os
import sys
import tempfile
from multiprocessing.reduction import ForkingPickler
from typing import Any

from grader.runtime.seeding import reseed
from grader.sandbox.linux import fifos
from grader.sandbox.linux.syscalls import libc


def adapt() -> None:
    vars(_multiprocessing)["SemLock"] = _SemLock
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    vars(_posixshmem).update(shm_open=_open_shared, shm_unlink=lambda name: os.unlink(_shared_path(name)))
    vars(multiprocessing.connection).update(SocketListener=fifos.Listener, SocketClient=fifos.connect)
    vars(multiprocessing.util)["abstract_sockets_supported"] = False
    _always_fork()
    if torch := sys.modules.get("torch"):
        _adapt_torch(torch)


class _SemLock(_multiprocessing.SemLock):  # type: ignore[misc, unused-ignore]
    """A semaphore in anonymous memory, which forks inherit."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        memory = mmap.mmap(-1, 64)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        lock: Any = cls._rebuild(address, kind, maxvalue, None)
        lock.memory = memory
        return lock


def _shared_path(name: str) -> str:
    return os.path.join(tempfile.gettempdir(), f".shared-{name.lstrip('/')}")


def _open_shared(name: str, flags: int, mode: int = 0o600) -> int:
    return os.open(_shared_path(name), flags, mode)


def _always_fork() -> None:
    """Make every start method fork, as a new interpreter could not import a notebook's functions."""
    context: Any = multiprocessing.context
    context._default_context._default_context = multiprocessing.get_context("fork")
    for name in ("spawn", "forkserver"):
        type(multiprocessing.get_context(name)).Process._Popen = staticmethod(_fork_with_new_seeds)  # type: ignore[attr-defined]


def _fork_with_new_seeds(process: Any) -> Any:
    """Fork a worker with seeds of its own.

    A spawned worker would not draw the same random numbers as its siblings, so this one does not.
    """
    from multiprocessing.popen_fork import Popen

    bootstrap = process._bootstrap

    def reseed_and_bootstrap(*arguments: Any, **options: Any) -> Any:
        reseed()
        return bootstrap(*arguments, **options)

    process._bootstrap = reseed_and_bootstrap
    return Popen(process)


def _adapt_torch(torch: Any) -> None:
    """Let tensors travel to confined workers.

    A tensor reaches a worker as a copy, unless `share_memory_` has moved it to a file that both then map.
    """
    reducers = ForkingPickler._extra_reducers  # type: ignore[attr-defined]
    for kind in [kind for kind, reduce in reducers.items() if reduce.__module__.startswith("torch.")]:
        del reducers[kind]
    reducers[torch.UntypedStorage] = _reduce_storage
    reducers[torch.TypedStorage] = _reduce_typed_storage
    torch.UntypedStorage._new_shared = classmethod(lambda cls, size, **_: cls(size))
    torch.Tensor.share_memory_ = _share_tensor


def _share_tensor(tensor: Any) -> Any:
    old = tensor.untyped_storage()
    if old.nbytes() and not old.filename:
        descriptor, path = tempfile.mkstemp(prefix=".shared-")
        os.close(descriptor)
        new = _map_storage(path, old.nbytes()).copy_(old)
        tensor.data = tensor.new_empty(0).set_(new, tensor.storage_offset(), tensor.shape, tensor.stride())
    return tensor


def _map_storage(path: str, size: int) -> Any:
    return sys.modules["torch"].UntypedStorage.from_file(path, True, size)


def _reduce_storage(storage: Any) -> Any:
    return (_map_storage, (storage.filename, storage.nbytes())) if storage.filename else storage.__reduce__()


def _reduce_typed_storage(storage: Any) -> Any:
    untyped = storage._untyped_storage
    return (_typed_storage, (untyped, storage.dtype)) if untyped.filename else storage.__reduce__()


def _typed_storage(untyped: Any, dtype: Any) -> Any:
    return sys.modules["torch"].TypedStorage(wrap_storage=untyped, dtype=dtype, _internal=True)
