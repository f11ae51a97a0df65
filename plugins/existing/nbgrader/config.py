"""The settings in a course's `nbgrader_config.py` that bear on marks. The file is read, and never run."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.api import GraderError

CONFIG = "nbgrader_config.py"


@dataclass(frozen=True)
class Config:
    """The names, with their spelling, and the defaults are nbgrader's."""

    timeout: float | None = 30
    code_stub: str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: str = "YOUR ANSWER HERE"
    begin_solution_delimeter: str = "BEGIN SOLUTION"
    end_solution_delimeter: str = "END SOLUTION"
    begin_test_delimeter: str = "BEGIN HIDDEN TESTS"
    end_test_delimeter: str = "END HIDDEN TESTS"
    begin_mark_scheme_delimeter: str = "BEGIN MARK SCHEME"
    end_mark_scheme_delimeter: str = "END MARK SCHEME"
    header: str = ""
    footer: str = ""

    @property
    def markers(self) -> list[str]:
        """The markers that open a region."""
        return [self.begin_solution_delimeter, self.begin_test_delimeter, self.begin_mark_scheme_delimeter]


def read_config(file: Path) -> Config:
    if not file.is_file():
        return Config()
    try:
        statements = ast.parse(file.read_bytes()).body
    except SyntaxError as error:
        raise GraderError(f"{file}, line {error.lineno}, is not valid Python.") from None
    values: dict[str, Any] = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Attribute(value=ast.Attribute(), attr=name)]) if hasattr(Config, name):
                with suppress(ValueError, KeyError):
                    value = ast.literal_eval(statement.value)
                    values[name] = value["python"] if isinstance(value, dict) else value
    return Config(**values)
