"""Turns the test cells of a question in an otter master notebook into a test file."""

import ast
import re
from dataclasses import replace
from typing import Any

import yaml

from grader.api import GraderError

from ..markers import misspelt
from ..notebooks.cells import NotebookCell
from .test_files import Case, TestFile, case_from, read_test_file

_CONFIG = re.compile(
    r'(?:.\s*=\s*)?"{1,3}\s*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)^"{1,3};?\s*#\s*END\s*TEST\s*CONFIG[^\n]*\n?',
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_HIDDEN = re.compile(r"\s*#[^\n]*\bhidden\b[^\n]*\n?", re.IGNORECASE)
_SETTINGS = {"points", "hidden", "success_message", "failure_message"}
_HAS_A_VALUE = re.compile(r"\b(isclose|allclose|array_equal|equals|isinstance|callable|all|any|len|round|type)$")


def read_tests(
    name: str, settings: dict[str, Any], cells: list[NotebookCell], ok_format: bool
) -> tuple[TestFile, list[str]]:
    """Return the test file, and each reason to fear that a case which is meant to be hidden is not."""
    cases, faults = [], []
    for cell in cells:
        if cell.kind == "code" and cell.text.strip():
            case, doubts = _read(cell, ok_format)
            cases.append(replace(case, hidden=case.hidden or bool(doubts)))
            faults += [f"cell {cell.number}, {doubt}" for doubt in doubts]
    points = settings.get("points")
    if isinstance(points, dict):
        points = points.get("each", 1) * len(cases)
    all_or_nothing = bool(settings.get("all_or_nothing"))
    if ok_format:
        return TestFile(name, tuple(cases), points, all_or_nothing), faults
    head = (
        f"from otter.test_files import test_case\n\nOK_FORMAT = False\n\n{name = }\n{points = }\n{all_or_nothing = }\n"
    )
    return read_test_file(name, "\n".join([head, *map(_decorated, cases)])), faults


def _read(cell: NotebookCell, ok_format: bool) -> tuple[Case, list[str]]:
    config, comment = _CONFIG.match(cell.text), _HIDDEN.match(cell.text)
    try:
        settings = dict(yaml.safe_load(config[1]) or {}) if config else {}
        statements = ast.parse(cell.text[config.end() :] if config else cell.text).body
    except (yaml.YAMLError, SyntaxError, TypeError, ValueError):
        raise GraderError(
            f"The test in cell {cell.number} is not valid Python, or its settings are not YAML."
        ) from None
    doubts = [fault for key in settings if key != "hidden" for fault in misspelt(str(key), ["HIDDEN"])]
    if not (config or comment):
        doubts += misspelt(cell.text.strip().partition("\n")[0], ["HIDDEN", "HIDDEN TEST", "BEGIN TEST CONFIG"])
    if ok_format:
        code = _doctest(statements, cell)
    elif statements and isinstance(statements[0], ast.FunctionDef):
        code = ast.unparse(statements[0])
    else:
        raise GraderError(f"The test in cell {cell.number} must begin with the definition of a function.")
    return case_from(settings, hidden_by_default=bool(comment), code=code), doubts


def _doctest(statements: list[ast.stmt], cell: NotebookCell) -> str:
    """Return a test cell as a doctest.

    The expected text is what the cell printed and showed when the staff last ran it.
    """
    outputs = cell.saved.get("outputs") or []
    texts = [
        each.get("text") or each.get("data", {}).get("text/plain", "")
        for each in outputs
        if each.get("name") != "stderr"
    ]
    expected = "".join(map("".join, texts)).rstrip("\n")
    if not expected and cell.saved.get("execution_count") is None and statements and _has_a_value(statements[-1]):
        raise GraderError(
            f"The test in cell {cell.number} has no output to compare with. Run the notebook, and save it."
        )
    examples = [">>> " + ast.unparse(statement).replace("\n", "\n... ") for statement in statements]
    return "\n".join([*examples, *(line if line.strip() else "<BLANKLINE>" for line in expected.splitlines())]) + "\n"


def _has_a_value(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=function)):
            return bool(_HAS_A_VALUE.search(ast.unparse(function)))
        case _:
            return isinstance(statement, ast.Expr)


def _decorated(case: Case) -> str:
    arguments = ", ".join(f"{key}={getattr(case, key)!r}" for key in sorted(_SETTINGS) if getattr(case, key) != "")
    return f"@test_case({arguments})\n{case.code}\n"
