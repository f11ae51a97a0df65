"""The pytest plugin. Every pytest run loads this module, so the work is in `collect`, which few need."""

from collections.abc import Generator
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("grader", "theory-grader")
    group.addoption("--submission", type=Path, metavar="FILE", help="Run each public check on FILE as a test.")
    group.addoption("--grader-set", metavar="SET", help="The set that the submission answers, if that is unclear.")
    group.addoption("--grader-seeds", type=int, default=5, metavar="N", help="Verify sets on N seeds. Default: 5.")


def pytest_configure(config: pytest.Config) -> None:
    if submission := config.option.submission:
        if not submission.is_file():
            raise pytest.UsageError(f"There is no file {submission}: give --submission a .py, a .ipynb or a zip.")
        config.args[:] = [str(submission.resolve())]


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    """These files are taken from pytest's own collector, which would import them as tests."""
    collected = yield
    if submission := parent.config.option.submission:
        from .collect import Submission

        return [Submission.from_parent(parent, path=file_path)] if file_path == submission.resolve() else []
    if file_path.parent.name == "problems" and file_path.match("[!_]*.py") and b"from grader" in file_path.read_bytes():
        from .collect import SetFile

        return [SetFile.from_parent(parent, path=file_path)]
    return collected
