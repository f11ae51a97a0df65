"""Messages over a pair of pipes: the frame, and the student's end."""

import os
from collections.abc import Sequence
from struct import Struct

MAGIC = b"\xf7\x9aTGRD\x00\xc1"
HEADER = Struct("<8sQ")
CHUNK = 1 << 16
OWN_SIGNAL = b"The code sent a signal to its own process.\n"
"""What a student process writes among its stack traces before it does that."""


def frame(message: bytes) -> bytes:
    return HEADER.pack(MAGIC, len(message)) + message


def framed(pieces: Sequence[bytes | memoryview]) -> list[bytes | memoryview]:
    """Return what to write for a message that comes in pieces. A long one is not copied."""
    size = sum(map(len, pieces))
    header = HEADER.pack(MAGIC, size)
    return [b"".join([header, *pieces])] if size < CHUNK else [header, *filter(len, pieces)]


class Channel:
    """The student's end. It blocks, and trusts what the judge sends."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._read = open(incoming, "rb", buffering=CHUNK, closefd=False).read  # noqa: SIM115
        self._outgoing = outgoing

    def send(self, *pieces: bytes | memoryview) -> None:
        """Send one message."""
        for data in framed(pieces):
            sent = os.write(self._outgoing, data)
            while sent < len(data):
                sent += os.write(self._outgoing, memoryview(data)[sent:])

    def receive(self) -> bytes:
        header = self._read(HEADER.size)
        if len(header) < HEADER.size:
            raise EOFError
        return self._read(HEADER.unpack(header)[1])
