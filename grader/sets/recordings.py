"""The file that a handout carries in place of the reference. `grader.judge.recording` says what goes into it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from grader.base.errors import GraderError
from grader.sets.files import recording_of
from grader.sets.modules import module
from grader.sets.oracle import Oracle
from grader.values.wire import pack, unpack

FORMAT = 2
HEADER = b"theory-grader recording, format %d\n" % FORMAT


def write_recording(problems: dict[str, Any], refer: Callable[[Any], list[Any]]) -> bytes:
    return HEADER + pack(problems, refer)


@cache
def read_recording(public: Path) -> dict[str, Any]:
    """Return what was recorded for each problem of a handout's public module."""

    def resolve(tag: str, file: str, name: str, bound: dict[str, Any], budget: int) -> Oracle:
        return Oracle(getattr(module(public.parents[1] / file), name), bound, budget)

    content = recording_of(public).read_bytes()
    if not content.startswith(HEADER):
        raise GraderError(
            f"The handout of {public.stem} was recorded by another version of the grader. "
            "Install its wheel again, and use `grader check`."
        )
    return unpack(content.removeprefix(HEADER), resolve)
