"""Registers suites of pytest or unittest tests that import the student's modules: a file, or a folder of them."""

import re
from pathlib import Path

from grader import hookimpl
from grader.api import Assignment

_NAME = re.compile(r"test.*\.py|.*_tests?\.py")
_HAS_TESTS = re.compile(rb"(?m)^\s*(async )?def test|^class \w+\(.*Test")


def test_files(path: Path) -> list[Path]:
    """Return the suite's files. A folder's are at its top or in a folder named `tests`, as students' work is not."""
    if path.is_file():
        return [path] if path.suffix == ".py" and _HAS_TESTS.search(path.read_bytes()) else []
    folders = [path] if is_tests_folder(path) else filter(is_tests_folder, path.iterdir())
    found = {*path.glob("*.py"), *(file for folder in folders for file in folder.rglob("*.py"))}
    return [file for file in sorted(found) if _NAME.fullmatch(file.name) and _HAS_TESTS.search(file.read_bytes())]


def is_tests_folder(path: Path) -> bool:
    return path.name in ("tests", "test") and path.is_dir()


@hookimpl(trylast=True)
def grader_format(path: Path) -> Assignment | None:
    if not test_files(path):
        return None
    from .assignment import SuiteAssignment

    return SuiteAssignment(path)
