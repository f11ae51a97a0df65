"""Keeps large values from filling the memory.

Large messages wait in temporary files that have no name, and take up memory only while they are being read.
Their arrays are read where they lie, a block at a time.
"""

import ctypes
import mmap
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

LARGE = 16 * 2**20
"""The bytes from which a message counts as large."""
MANY = 2_000_000
"""A value with more numbers than this counts as large. It would take about as many bytes as float64."""
BLOCK = 2**16

Message = bytes | memoryview
Blocks = Iterable[Sequence[NDArray[np.float64]]]

_mappings: WeakSet[mmap.mmap] = WeakSet()
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def stored(pieces: Sequence[Message]) -> Message:
    """Return the pieces as one read-only message. A large one stays in memory only if the disk has no room."""
    if sum(map(len, pieces)) >= LARGE:
        with suppress(OSError), tempfile.TemporaryFile() as file:
            file.writelines(pieces)
            file.flush()
            _mappings.add(mapping := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            release_memory()
            return memoryview(mapping)
    return b"".join(pieces)


def release_memory() -> None:
    """Give back the memory that reading large messages has taken. They can still be read."""
    if _mappings and hasattr(mmap, "MADV_DONTNEED"):
        for mapping in _mappings:
            mapping.madvise(mmap.MADV_DONTNEED)
        trim_heap()


def trim_heap() -> None:
    """Give back the memory of arrays that are gone. The GNU C library keeps that of small ones, however many."""
    if _malloc_trim:
        _malloc_trim(0)


def is_large(value: Any) -> bool:
    """Say whether the arrays and tables in a value hold too many numbers to be copied freely."""
    return _count(value) > MANY


def _count(value: Any) -> int:
    if isinstance(value, (list, tuple, dict)):
        return sum(map(_count, value.values() if isinstance(value, dict) else value))
    return size if isinstance(size := getattr(value, "size", 1), int) else 1


def blocks(*arrays: NDArray[Any]) -> Blocks:
    """Return real arrays of one shape as float64, a block of each at a time. The next blocks may overwrite these."""
    if arrays[0].size <= BLOCK:
        return [[np.asarray(array, float) for array in arrays]]
    release_memory()  # A result may be a long list of such arrays.
    flags: Any = ["external_loop", "buffered"]
    steps: Any = np.nditer(arrays, flags, op_dtypes=["d"] * len(arrays), order="C", buffersize=BLOCK, casting="unsafe")
    return steps if len(arrays) > 1 else zip(steps)
