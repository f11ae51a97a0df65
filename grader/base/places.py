"""Says where in an author's code something is, or went wrong."""

import traceback
from pathlib import Path
from typing import Any


def describe_error(error: BaseException) -> str:
    """Return an error in an author's code as one line, with the innermost file and line that are theirs."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    sets = [frame for frame in frames if Path(frame.filename).parent.name in ("problems", "reference")]
    ours = (str(Path(__file__).parents[1]), "<", str(Path(traceback.__file__).parent / "importlib"))
    theirs = sets[-1:] or [frame for frame in frames if not frame.filename.startswith(ours)][:1]
    place = "".join(f"{frame.filename}:{frame.lineno}: " for frame in theirs)
    return f"{place}{type(error).__name__}: {' '.join(str(error).split())}"


def place(function: Any) -> str:
    """Return the file and line of a function or class."""
    import inspect

    return f"{inspect.getfile(function)}:{inspect.getsourcelines(function)[1]}"
