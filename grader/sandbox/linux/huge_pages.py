"""Merges a template's memory into huge pages, because a fork and an exit each walk every page.

With torch, that saves about 7 ms of CPU time in each process on its data, and as much on its libraries' code.
Linux declines before 6.1, and for code it depends on the file system. Only speed depends on any of this.
"""

import ctypes
import mmap
import os
import re
from contextlib import suppress
from pathlib import Path

from grader.sandbox.linux.syscalls import libc

_SIZE = 2 << 20
_COLLAPSE = 25
_DATA_OR_CODE = re.compile(rb"(?m)^(\w+)-(\w+) (?:rw-p \w+ 00:00 0 |r-xp )")
_ENTRY = 8
"""The bytes that describe one page in `/proc/self/pagemap`. The last is zero unless the page is in use."""


def use_huge_pages() -> None:
    """Merge the parts that this process has used. A library can have gigabytes of code that nothing calls."""
    with suppress(OSError), open("/proc/self/pagemap", "rb", buffering=0) as pagemap:
        for span in _DATA_OR_CODE.findall(Path("/proc/self/maps").read_bytes()):
            start, end = (int(address, 16) for address in span)
            for page in range(start + -start % _SIZE, end - _SIZE + 1, _SIZE):
                entries = os.pread(pagemap.fileno(), _SIZE // mmap.PAGESIZE * _ENTRY, page // mmap.PAGESIZE * _ENTRY)
                if any(entries[_ENTRY - 1 :: _ENTRY]):
                    libc.madvise(ctypes.c_void_p(page), ctypes.c_size_t(_SIZE), _COLLAPSE)
