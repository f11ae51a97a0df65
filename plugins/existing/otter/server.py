"""Runs an otter notebook in a student's process, with a stand-in for the `otter` package."""

import __future__

import doctest
import inspect
import linecache
import os
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from grader.api.formats import Channel

from ..notebooks import shell
from ..serving import Server, describe, tidy
from ..steps import ProgramStep, Remark, StepFault, StepOutcome

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
"""otter removes a test's annotations, which may name what a student has not imported."""

_NUMPY_BOOLEAN = re.compile(r"\bnp\.(True|False)_")


def warm() -> None:
    otter, test_files = ModuleType("otter"), ModuleType("otter.test_files")
    vars(test_files).update(test_case=lambda *arguments, **options: lambda function: function)
    vars(otter).update(Notebook=Notebook, test_files=test_files, __version__="7.0.0")
    sys.modules.update({"otter": otter, "otter.test_files": test_files})
    shell.warm()
    for code in (">>> 1\n1", ">>> 1\n2"):
        Grading().run_doctest(ProgramStep("doctest", "<start>", code))


def serve(channel: Channel) -> None:
    grading = Notebook.grading = Grading()
    actions = {"cell": grading.run_cell, "doctest": grading.run_doctest, "load": grading.load, "call": grading.call}
    grading.server = Server(channel, actions)
    grading.server.serve()


class Grading:
    server: Server

    def __init__(self) -> None:
        self.remarks: list[Remark] = []
        self.globals: dict[str, Any] = shell.Shell.instance().user_ns
        """What the tests see."""
        self._functions: dict[str, Any] = {}
        self._file = ""
        self._unloaded: StepFault | None = None

    def run_cell(self, step: ProgramStep) -> StepOutcome:
        self.remarks = []
        outcome, _ = shell.Shell.instance().run_step(step)
        outcome.remarks = self.remarks
        return outcome

    def run_doctest(self, step: ProgramStep) -> StepOutcome:
        """Run one doctest case. The case gets a shallow copy of the student's globals."""
        runner = FirstFailure(step.name)
        if step.cut is None:
            with shell.Shell.instance().undisplayed():
                runner.run(
                    doctest.DocTestParser().get_doctest(step.code, self.globals, step.name, None, 0),
                    LAZY_ANNOTATIONS,
                    clear_globs=False,
                )
        return StepOutcome(runner.fault, remarks=[] if runner.fault else runner.checker.remarks)

    def load(self, step: ProgramStep) -> StepOutcome:
        self._file, self._functions, self._unloaded = (
            step.name,
            {},
            StepFault("RuntimeError", "The tests did not load."),
        )
        linecache.cache[step.name] = (len(step.code), None, step.code.splitlines(keepends=True), step.name)
        try:
            if step.cut is None:
                exec(compile(step.code, step.name, "exec", dont_inherit=True), self._functions)
                self._unloaded = None
        except Exception as error:
            self._unloaded = describe(error, step.name)
        return StepOutcome()

    def call(self, step: ProgramStep) -> StepOutcome:
        """Call one test function. Each parameter gets the student's global of its name, and `env` gets them all."""
        if self._unloaded or step.cut is not None:
            return StepOutcome(self._unloaded)
        function = self._functions[step.code]
        names = inspect.signature(function).parameters
        try:
            function(**{name: self.globals if name == "env" else self.globals.get(name) for name in names})
        except BaseException as error:
            fault = describe(error, self._file)
            if undefined := [name for name in names if name != "env" and name not in self.globals]:
                fault.text = tidy(f"{fault.text}\nYour notebook has not defined {', '.join(undefined)}.")
            return StepOutcome(fault)
        return StepOutcome()


class Notebook:
    """Stands in for `otter.Notebook`. Every method but `check` does nothing, as during otter's own grading."""

    grading: Grading

    def __init__(self, nb_path: Any = None, tests_dir: Any = None, tests_url_prefix: Any = None, **older: Any) -> None:
        is_renamed = isinstance(nb_path, str) and nb_path.endswith(".ipynb") and not os.path.exists(nb_path)
        if is_renamed:
            self.grading.remarks.append(Remark.RENAMED)
        if older:
            self.grading.remarks.append(Remark.OLD_ARGUMENTS)

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> None:
        grading, before = self.grading, self.grading.globals
        grading.globals = sys._getframe(1).f_globals if global_env is None else global_env
        try:
            grading.server.request(tidy(str(question)))
        finally:
            grading.globals = before

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *arguments, **options: None


class Checker(doctest.OutputChecker):
    """Takes NumPy's booleans for Python's. How they print is left alone, because tests hash printed text."""

    def __init__(self) -> None:
        self.remarks: list[Remark] = []

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        if super().check_output(want, got, optionflags):
            return True
        self.remarks = [Remark.NUMPY_BOOLEAN]
        return super().check_output(_NUMPY_BOOLEAN.sub(r"\1", want), _NUMPY_BOOLEAN.sub(r"\1", got), optionflags)


class FirstFailure(doctest.DocTestRunner):
    """Runs every example, as otter does, and describes the first that fails."""

    def __init__(self, name: str) -> None:
        self.checker = Checker()
        self.fault: StepFault | None = None
        self._name = name
        super().__init__(self.checker, verbose=False)

    def report_failure(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        expected, got = tidy(example.want, 400) or "nothing", tidy(got, 400) or "nothing"
        self.fault = self.fault or StepFault(
            "AssertionError", f"Expected: {expected}\nGot: {got}", tidy(example.source)
        )

    def report_unexpected_exception(
        self, out: Any, test: doctest.DocTest, example: doctest.Example, exc_info: Any
    ) -> None:
        if not self.fault:
            self.fault = describe(exc_info[1], self._name)
            self.fault.statement = tidy(example.source)
