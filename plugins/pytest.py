"""The pytest plugin. Every pytest run loads this module, so the work is in `collect`, which few need."""

from collections.abc import Generator
from contextlib import ExitStack, suppress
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
        _use_shipped_code(config, submission)


def _use_shipped_code(config: pytest.Config, submission: Path) -> None:
    """For the rest of the run, `collect` is that of the handout which the submission answers."""
    from grader.api import GraderError, open_assignment
    from grader.api.frontends import guess_set, shipped_code

    stack = ExitStack()
    config.add_cleanup(stack.close)
    with suppress(GraderError):  # Collecting says what is wrong.
        stack.enter_context(shipped_code(open_assignment(config.option.grader_set or guess_set(submission)).path))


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
