"""Decides whether a call of a forbidden function is the student's doing, or a library's own business.

A library that names the function in its code chose to call it. A library that was handed the function, as
`np.vectorize` or a pool of threads is, calls it on behalf of the student.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from types import CellType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

WORKERS = ("threading", "concurrent", "multiprocessing", "joblib")
"""The packages that run a function in another stack than that of the code which handed it over."""
_DEPTH = 6
_BREADTH = 30


def caller_to_blame(
    name: str, called: Any, caller: FrameType | None, owns: Callable[[str], bool]
) -> tuple[str, int] | None:
    """Return the file and line of the student's call, or None if the call is a library's own.

    `called` is a function's code or a compiled function. The file is empty if no line of the student's is running,
    as when the forbidden function is itself the answer.
    """
    libraries = []
    while caller and not owns(caller.f_code.co_filename) and not _calls_answers(caller):
        libraries.append(caller)
        caller = caller.f_back
    place, strangers = ("", 0), [*libraries, *filter(None, [caller])]
    if caller and owns(caller.f_code.co_filename):
        place, strangers = (caller.f_code.co_filename, caller.f_lineno), libraries
    words = {called.co_name} if isinstance(called, CodeType) else {called.__name__, name.rpartition(".")[2]}
    if any(words.intersection(frame.f_code.co_names) for frame in strangers):
        return None
    if not libraries:
        return place
    receivers = [libraries[-1], *(frame for frame in libraries if _module(frame).partition(".")[0] in WORKERS)]
    return place if any(_holds(frame.f_locals.values(), called) for frame in receivers) else None


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _calls_answers(frame: FrameType) -> bool:
    return _module(frame) == "grader.runtime.calls"


def _holds(values: Iterable[Any], called: Any, depth: int = _DEPTH) -> bool:
    """Say whether one of the values is the function that was called, or has it close at hand."""
    for value in list(islice(values, _BREADTH)):
        if value is called or (type(value) is FunctionType and value.__code__ is called):
            return True
        if depth and _holds(_parts(value), called, depth - 1):
            return True
    return False


def _parts(value: Any) -> Iterable[Any]:
    """Return what a value may call, or pass on to be called."""
    match value:
        case ModuleType() | type():
            return []
        case MethodType():
            return [value.__func__]
        case FunctionType():
            return value.__closure__ or []
        case partial():
            return [value.func, *value.args]
        case list() | tuple():
            return value
        case dict():
            return value.values()
    try:
        return [value.cell_contents] if type(value) is CellType else object.__getattribute__(value, "__dict__").values()
    except (AttributeError, TypeError, ValueError):  # It has no attributes, or is an empty cell.
        return []
