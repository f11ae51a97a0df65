"""Large messages wait in temporary files that have no name, and take up memory only while they are being read."""

import mmap
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakSet

LARGE = 16 * 2**20
"""The bytes from which a message counts as large."""

Message = bytes | memoryview

_mappings: WeakSet[mmap.mmap] = WeakSet()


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
