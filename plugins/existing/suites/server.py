"""Runs a suite in a student's process. pytest does the work, but the judge says what to collect and run, and when."""

import os
import sys
from collections.abc import Generator
from typing import Any, cast

import msgspec
import pytest

from grader.api.formats import Channel

from ..serving import Server, describe
from ..steps import ProgramStep, StepFault, StepOutcome
from . import head_start
from .session import arguments, attribute, keyed, prepare


def warm() -> None:
    prepare()
    head_start.run_a_suite()
    head_start.hide_all_but_hooks_and_fixtures()
    head_start.build_config()


def serve(channel: Channel) -> None:
    driver = Driver()
    actions = {"start": driver.start, "collect": driver.collect, "test": driver.run}
    # A `KeyboardInterrupt` would make pytest abandon the session.
    driver.server = Server(channel, actions, interruption=pytest.fail.Exception)
    driver.server.serve()


class Driver:
    """A pytest plugin that takes the place of collection and of the main loop."""

    server: Server
    _session: pytest.Session | None = None

    def __init__(self) -> None:
        self._items: dict[str, pytest.Item] = {}
        self._fault: StepFault | None = None
        self._uncollected: StepFault | None = None
        self._file = ""
        self._is_cut = False

    def start(self, step: ProgramStep) -> StepOutcome:
        """Start pytest, which asks the judge for the other steps once it is ready. They fail if it never is."""
        config, plugins, student_modules = msgspec.json.decode(step.code)
        for name in student_modules:  # It may have the name of a module that is loaded already.
            sys.modules.pop(name, None)
        if step.cut is None:
            pytest.main(arguments(config, plugins), plugins=[self])
        return StepOutcome(self._uncollected or StepFault("RuntimeError", "pytest could not start."))

    def collect(self, step: ProgramStep) -> StepOutcome:
        assert self._session
        self._items, self._fault, self._file = {}, None, os.path.abspath(step.name)
        if step.cut is None:
            try:
                self._items = dict(keyed(self._session.perform_collect([step.name])))
            except BaseException as error:
                self._fault = self._fault or describe(error, self._file)
        self._uncollected = self._fault
        return StepOutcome(self._fault)

    def run(self, step: ProgramStep) -> StepOutcome:
        """Run one test. `step.code` names the test that comes next, whose fixtures are kept."""
        if not (item := self._items.get(step.name)):
            return StepOutcome(self._uncollected or StepFault("LookupError", "This test was not collected."))
        self._fault, self._is_cut = None, step.cut is not None
        following = self._items.get(step.code) or cast(pytest.Item, self._session)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        score = attribute(item, "score")
        return StepOutcome(self._fault, None if score is None else float(score))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except Exception as error:
            self._uncollected = describe(error.__cause__ or error, "")
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        """Keep pytest's dots out of what the student's code prints."""
        return "", "", ""

    def pytest_collection(self) -> bool:
        return True

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._session = session
        self.server.request("")
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        _spare_formatting(collector)
        report = yield
        if not report.passed and not self._fault:
            error = report.call.excinfo.value
            self._fault = describe(error.__cause__ or error, self._file)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        if self._is_cut:
            pytest.skip()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        """A test that is skipped earns nothing, unless it is marked as one that must fail and does."""
        _spare_formatting(item)
        report = yield
        is_expected = item.get_closest_marker("xfail") or attribute(item, "unittest_expecting_failure")
        if not (self._fault or report.passed or hasattr(report, "wasxfail") and is_expected):
            error = call.excinfo.value if call.excinfo else AssertionError("It was meant to fail.")
            self._fault = describe(error, str(item.path))
        return report


def _spare_formatting(node: Any) -> None:
    """pytest would format each failure for a terminal, which takes longer than most tests."""
    node.repr_failure = lambda *arguments, **options: "failed"
