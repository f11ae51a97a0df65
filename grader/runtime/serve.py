"""The life of a student process: load a submission, then answer the judge until it hangs up."""

import os
import sys
from contextlib import suppress
from time import process_time
from types import SimpleNamespace
from typing import Any, Protocol

import msgspec
import numpy as np

from grader.base.plan import Plan
from grader.runtime.calls import RequestHandler
from grader.runtime.loader import LoadedSubmission
from grader.runtime.seeding import seed
from grader.values.large import Message
from grader.values.types import value_types
from grader.values.wire import pack, unpack

decode = msgspec.msgpack.Decoder(Plan).decode


class Channel(Protocol):
    """What this module needs of the connection to the judge."""

    def send(self, *pieces: Message) -> None: ...

    def receive(self) -> bytes: ...


def warm() -> None:
    """Do in the template what each student process would otherwise do for the first time."""
    import grader.runtime.forbidden  # noqa: F401

    value_types()  # A confined process may be unable to read the plugins.
    sys.modules["grader.reference"] = None  # type: ignore[assignment]
    answers: Any = SimpleNamespace(find=lambda name: lambda *arguments: arguments[0] if name else arguments)
    handler = RequestHandler(answers, bytes)
    for name in ("one", "") * 10:
        handler.reply(pack(["call", 2**62, name, [np.ones((2, 2)), (np.float64(1), np.int64(1))], {}, False]))


def serve(channel: Channel) -> None:
    process, streams = os.getpid(), (sys.stdout, sys.stderr)

    def send(*pieces: Message) -> None:
        if os.getpid() != process:  # a fork that student code made, and let return
            os._exit(0)
        for stream in streams:
            with suppress(Exception):
                stream.flush()
        channel.send(*pieces)

    def ask(question: bytes) -> bytes:
        channel.send(question)
        return channel.receive()

    with suppress(EOFError):
        payload, skip, spare = unpack(channel.receive())
        seed(0)
        began = process_time()
        loaded = LoadedSubmission(
            decode(payload), skip, spare, lambda step: send(pack(["loading", step, process_time() - began]))
        )
        send(pack(["loaded", msgspec.msgpack.encode(loaded.report), process_time() - began]))
        handler = RequestHandler(loaded, ask)
        while True:
            forbidden, requests = unpack(channel.receive())
            handler.forbid(forbidden)
            if requests is None:  # One large request follows.
                send(*handler.reply(channel.receive()))
            for request in requests or ():
                send(*handler.reply(request))
