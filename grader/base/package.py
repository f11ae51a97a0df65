"""Which files make up the grader itself."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from grader.base.folders import expanded

PACKAGE = Path(__file__).parents[1]

JUDGING = ("api", "base", "checks.py", "hooks", "judge", "runtime", "sandbox", "sets", "submissions", "values")
"""The parts that can decide a mark."""
FOR_STUDENTS = (
    *JUDGING,
    *("__init__.py", "__main__.py", "cli.py", "execution.py", "py.typed", "views"),
    *(f"commands/{name}.py" for name in ("__init__", "check", "doctor", "list", "notebook", "watch")),
)
"""The parts that a handout carries."""
FOR_STAFF = (*FOR_STUDENTS, "classroom", "documents", "platforms", "release", "verify")
"""The parts that an autograder carries."""


def core_files(parts: Iterable[str]) -> dict[str, Path]:
    """Return the files of these parts, by their paths in an installation."""
    return expanded({f"grader/{part}": PACKAGE / part for part in parts})


def plugin_files(target: str) -> dict[str, Path]:
    """Return the files of the module that an entry point names, or of its whole folder if that is a package."""
    module = target.partition(":")[0]
    try:
        spec = find_spec(module)
    except Exception:  # Its parent package is broken, which `grader doctor` reports.
        return {}
    if not spec or not spec.origin:
        return {}
    name, file = module.replace(".", "/"), Path(spec.origin)
    return expanded({name: file.parent} if spec.submodule_search_locations else {name + file.suffix: file})
