"""Messages over a pair of pipes: the frame, and the student's end."""

import os
from struct import Struct

MAGIC = b"\xf7\x9aTGRD\x00\xc1"
HEADER = Struct("<8sQ")
CHUNK = 1 << 16
OWN_SIGNAL = b"The code sent a signal to its own process.\n"
"""What a student process writes among its stack traces before it does that."""


def frame(message: bytes) -> bytes:
    return HEADER.pack(MAGIC, len(message)) + message


class Channel:
    """The student's end. It blocks, and trusts what the judge sends."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._read = open(incoming, "rb", buffering=CHUNK, closefd=False).read  # noqa: SIM115
        self._outgoing = outgoing

    def send(self, message: bytes) -> None:
        data = frame(message)
        sent = os.write(self._outgoing, data)
        while sent < len(data):
            sent += os.write(self._outgoing, memoryview(data)[sent:])

    def receive(self) -> bytes:
        header = self._read(HEADER.size)
        if len(header) < HEADER.size:
            raise EOFError
        return self._read(HEADER.unpack(header)[1])
