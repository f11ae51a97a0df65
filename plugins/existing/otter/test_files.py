"""otter's two formats of test file, which are read without running their tests or their imports."""

import ast
import pprint
from contextlib import suppress
from dataclasses import dataclass, replace
from textwrap import dedent
from typing import Any

from grader.api import GraderError

from ..source import without

Points = float | list[float | None] | None
_ARGUMENTS = ("name", "points", "hidden", "success_message", "failure_message")


@dataclass(frozen=True)
class Case:
    code: str
    """The text of a doctest, or the name of a function in the file's source."""
    hidden: bool
    points: float | None = None
    name: str = ""
    failure_message: str = ""
    success_message: str = ""


@dataclass(frozen=True)
class TestFile:
    name: str
    cases: tuple[Case, ...]
    points: Points = None
    all_or_nothing: bool = False
    source: str = ""
    """The whole file, if its cases are functions."""

    def shares(self) -> list[float]:
        """Return the points of each case, as otter shares them out."""
        total = None if isinstance(self.points, list) else self.points
        own = self.points if isinstance(self.points, list) else [case.points for case in self.cases]
        if len(own) != len(self.cases):
            raise GraderError(f"{self.name} has {len(self.cases)} cases, but a list of {len(own)} points.")
        if not all(each is None or isinstance(each, int | float) for each in (total, *own)):
            raise GraderError(f"The points of {self.name} are not numbers.")
        given = sum(points or 0 for points in own)
        if total is not None and given > total + 1e-9:
            raise GraderError(f"The cases of {self.name} have {given:g} points, but the question has only {total:g}.")
        rest = total - given if total is not None else 0 if given else 1
        return [rest / own.count(None) if points is None else points for points in own]

    def visible_source(self) -> str:
        """Return the source without its hidden functions."""
        statements = ast.parse(self.source).body
        values = _assigned(statements)
        return without(self.source, [each for each in statements if (_case_of(each, values) or Case("", False)).hidden])

    def for_students(self) -> dict[str, Any] | str:
        """Return the visible cases as a notebook's metadata holds them, each worth what it is worth in grading."""
        if self.source:
            visible = [share for case, share in zip(self.cases, self.shares()) if not case.hidden]
            return f"{self.visible_source()}\npoints = {visible!r}\n"
        cases = [
            {"code": case.code, "hidden": False, "locked": False, "points": share}
            | {key: getattr(case, key) for key in ("name", "success_message", "failure_message") if getattr(case, key)}
            for case, share in zip(self.cases, self.shares())
            if not case.hidden
        ]
        suite = {"cases": cases, "scored": True, "setup": "", "teardown": "", "type": "doctest"}
        return {"name": self.name, "points": None, "all_or_nothing": self.all_or_nothing, "suites": [suite]}

    def file_for_students(self) -> bytes:
        test = self.for_students()
        return (test if isinstance(test, str) else f"OK_FORMAT = True\n\ntest = {pprint.pformat(test)}\n").encode()


def read_test_file(stem: str, source: str) -> TestFile:
    """Read either format. Which one it is shows in the file, so it need not set `OK_FORMAT`."""
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise GraderError(f"The tests of {stem} are not valid Python, at line {error.lineno}.") from None
    values = _assigned(statements)
    if isinstance(values.get("test"), dict):
        return from_dictionary(stem, values["test"])
    try:
        cases = {case.code: case for statement in statements if (case := _case_of(statement, values))}
    except Exception as error:
        raise GraderError(f"The arguments of a test_case of {stem} cannot be read: {error}.") from None
    if not cases and "name" not in values:
        raise GraderError(f"The tests of {stem} cannot be read. They need a plain `test` dictionary or a test_case.")
    name, all_or_nothing = str(values.get("name", stem)), bool(values.get("all_or_nothing"))
    return TestFile(name, tuple(cases.values()), values.get("points"), all_or_nothing, source)


def from_dictionary(stem: str, test: dict[str, Any]) -> TestFile:
    """Older files may have several suites, each with code to run before and after every case."""
    try:
        cases = [
            replace(case_from(case, hidden_by_default=True), code=_joined(suite, case["code"]))
            for suite in test["suites"]
            if suite.get("type", "doctest") == "doctest"
            for case in suite["cases"]
        ]
    except (KeyError, TypeError, AttributeError) as error:
        raise GraderError(f"The tests of {stem} are malformed: {type(error).__name__} {error}.") from None
    return TestFile(str(test.get("name", stem)), tuple(cases), test.get("points"), bool(test.get("all_or_nothing")))


def case_from(settings: dict[str, Any], hidden_by_default: bool = False, code: str = "") -> Case:
    texts = [str(settings.get(key) or "") for key in ("name", "failure_message", "success_message")]
    return Case(code, bool(settings.get("hidden", hidden_by_default)), settings.get("points"), *texts)


def _joined(suite: dict[str, Any], code: str) -> str:
    return "\n\n".join(dedent(part) for part in (suite.get("setup"), code, suite.get("teardown")) if part)


def _assigned(statements: list[ast.stmt]) -> dict[str, Any]:
    """Return the values of the file's assignments that need nothing but each other."""
    values: dict[str, Any] = {}
    for statement in statements:
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
            with suppress(Exception):
                exec(compile(ast.Module([statement], []), "test", "exec"), values)
    return values


def _case_of(statement: ast.stmt, values: dict[str, Any]) -> Case | None:
    for decorator in statement.decorator_list if isinstance(statement, ast.FunctionDef) else ():
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func).rpartition(".")[2] == "test_case":
            arguments = dict(zip(_ARGUMENTS, decorator.args)) | {
                str(each.arg): each.value for each in decorator.keywords
            }
            settings = {name: eval(ast.unparse(value), values) for name, value in arguments.items()}
            return case_from(settings, code=statement.name)  # type: ignore[attr-defined]
    return None
