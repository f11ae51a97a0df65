"""Starts pytest inside a student's process, and stands in for the gradescope-utils package."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from types import ModuleType
from typing import Any

import pytest

Decorator = Callable[[Any], Any]

_UNUSED = """
    cacheprovider doctest faulthandler junitxml pastebin stepwise setuponly setupplan terminalprogress threadexception
    unraisableexception
"""
WITHOUT_UNUSED = [f"-pno:{name}" for name in _UNUSED.split()]


def arguments(config: str, plugins: Sequence[str]) -> list[str]:
    """Return pytest's arguments.

    The course's settings apply, apart from its options for the command line, which may need absent plugins.
    """
    options = ["-c", config or os.devnull, "--rootdir=.", "--confcutdir=.", "-o", "addopts=", "-s", "--tb=no", "-q"]
    return [*options, *(f"-p{name}" for name in plugins)]


def keyed(items: Sequence[pytest.Item]) -> Iterator[tuple[str, pytest.Item]]:
    """Name each test by its place among its function's cases, since its id may be made from the student's values."""
    counts: Counter[str] = Counter()
    for item in items:
        function = item.nodeid.partition("[")[0]
        counts[function] += 1
        yield f"{function}#{counts[function]}", item


def attribute(item: pytest.Item, name: str) -> Any:
    """Return what a decorator of gradescope-utils has said of a test."""
    return getattr(getattr(item, "function", None), f"__{name}__", None)


def _setting(name: str, default: Any = None) -> Callable[..., Decorator]:
    def decorator(val: Any = default, *more: Any) -> Decorator:
        return lambda test: setattr(test, f"__{name}__", val) or test  # type: ignore[func-returns-value]

    return decorator


def _passing(keyword: str, result: str, test: Any) -> Any:
    """Give a test a function, as a keyword argument, with which it can report a result."""

    @wraps(test)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        return test(*arguments, **options, **{keyword: lambda value: setattr(wrapper, f"__{result}__", value)})

    return wrapper


def _partial_credit(weight: float) -> Decorator:
    return lambda test: _passing("set_score", "score", _setting("weight")(weight)(test))


def _leaderboard(column_name: str, sort_order: str = "desc") -> Decorator:
    return lambda test: _passing(
        "set_leaderboard_value", "leaderboard_value", _setting("leaderboard")(column_name)(test)
    )


def _check_submitted_files(paths: Sequence[str], base: str = ".") -> list[str]:
    return [path for path in paths if not os.path.isfile(os.path.join(base, path))]


def prepare() -> None:
    """Keep installed plugins from loading themselves, and provide gradescope-utils."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    decorators = {name: _setting(name) for name in ("weight", "number", "visibility", "tags")}
    decorators |= {"hide_errors": _setting("hide_errors", "Test failed")}
    modules: dict[str, dict[str, Any]] = {
        "": {},
        ".autograder_utils": {},
        ".autograder_utils.decorators": {**decorators, "partial_credit": _partial_credit, "leaderboard": _leaderboard},
        ".autograder_utils.files": {"check_submitted_files": _check_submitted_files, "SUBMISSION_BASE": "."},
        ".autograder_utils.json_test_runner": {"JSONTestRunner": None},
    }
    for path, contents in modules.items():
        module = sys.modules[f"gradescope_utils{path}"] = ModuleType(f"gradescope_utils{path}")
        vars(module).update(contents)
        package, _, name = module.__name__.rpartition(".")
        if package:
            setattr(sys.modules[package], name, module)
