"""The other end of `survey`: has pytest collect a suite, and runs none of it."""

import inspect
import os
import sys
from collections.abc import Collection, Generator
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any

import msgspec
import pytest

from grader.api.formats import Channel

from .session import WITHOUT_UNUSED, arguments, attribute, keyed, prepare
from .survey import FoundTest, Survey, SurveyRequest


def warm() -> None:
    prepare()


def serve(channel: Channel) -> None:
    asked = msgspec.msgpack.decode(channel.receive(), type=SurveyRequest)
    sys.meta_path.append(StandIns(asked.stand_ins))
    surveyor = Surveyor()
    status = pytest.main(
        [*WITHOUT_UNUSED, *arguments(asked.config, asked.plugins), "--collect-only", *asked.files], plugins=[surveyor]
    )
    if not surveyor.found.faults and status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        surveyor.found.faults.append(f"pytest ended with {status!r}. Run it by hand to see why.")
    channel.send(msgspec.msgpack.encode(surveyor.found))


class StandIns(MetaPathFinder, Loader):
    """Imports each of some absent modules as one in which every name exists."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def find_spec(self, name: str, *details: object) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in self._names else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=_stand_in, __all__=[])


def _stand_in(name: str) -> Any:
    from unittest.mock import MagicMock

    if name.startswith(("__", "pytest_", "test", "Test")):
        raise AttributeError(name)
    # It may be a library's decorator, with or without arguments, and a test must survive that.
    mock: MagicMock = MagicMock(
        side_effect=lambda *given, **_: given[0] if given and inspect.isfunction(given[0]) else mock
    )
    mock.__name__ = name
    return mock


class Surveyor:
    """A pytest plugin that notes what is collected."""

    def __init__(self) -> None:
        self.found = Survey()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except Exception as error:
            self.found.faults.append(f"conftest.py raised {error.__cause__ or error!r}.")
            raise

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        report = yield
        if not report.passed:
            error = report.call.excinfo.value
            self.found.faults.append(f"{collector.nodeid} raised {error.__cause__ or error!r}.")
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for key, item in keyed(session.items):
            if _lacks_cases(item):
                self.found.faults.append(
                    f"{item.nodeid} takes its cases from the student's code, so it needs a solution."
                )
            elif not _is_switched_off(item):
                self.found.tests.append(_found(key, item))
            if lacking := _lacking(item):
                self.found.faults.append(f"{item.nodeid} needs {lacking}. Install the pytest plugin that provides it.")
                self.found.plugins = [each.module for each in entry_points(group="pytest11") if each.name != "grader"]


def _found(key: str, item: pytest.Item) -> FoundTest:
    function: Any = inspect.unwrap(getattr(item, "function", _found))
    weight, error_message = attribute(item, "weight"), attribute(item, "hide_errors")
    return FoundTest(
        key,
        item.nodeid,
        inspect.getdoc(function) or "",
        (os.path.relpath(function.__code__.co_filename).replace(os.sep, "/"), function.__code__.co_firstlineno),
        None if weight is None else float(weight),
        attribute(item, "visibility") or getattr(getattr(item, "cls", None), "__visibility__", None),
        error_message and str(error_message),
        bool(attribute(item, "leaderboard")),
    )


def _lacks_cases(item: pytest.Item) -> bool:
    cases = (mark.args[1] for mark in item.iter_markers("parametrize") if len(mark.args) > 1)
    return any(type(each).__module__ == "unittest.mock" for each in cases)


def _is_switched_off(item: pytest.Item) -> bool:
    """Say whether the test is skipped for everyone.

    A condition may depend on the student's code, so it does not count.
    """
    if item.get_closest_marker("skip"):
        return True
    owners: list[Any] = [getattr(item, name, None) for name in ("function", "cls")]
    skipped = [owner for owner in owners if getattr(owner, "__unittest_skip__", False)]
    return any("skip(" in inspect.getsource(owner).partition("def ")[0] for owner in skipped)


def _lacking(item: pytest.Item) -> str:
    """Return what a test needs that pytest itself does not have."""
    if item.get_closest_marker("asyncio") and not item.config.pluginmanager.has_plugin("pytest_asyncio.plugin"):
        return "asyncio"
    fixtures = getattr(item, "_fixtureinfo", None)
    absent = (
        [name for name in fixtures.names_closure if name not in (*fixtures.name2fixturedefs, "request")]
        if fixtures
        else []
    )
    return f"the fixture {absent[0]}" if absent else ""
