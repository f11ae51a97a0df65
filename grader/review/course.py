"""What the page takes from the set itself: statements, the code that everyone was given, and the reference."""

import inspect
from dataclasses import dataclass, field
from functools import cache

from grader.base.errors import GraderError
from grader.release import starters
from grader.review.listing import Excerpt, answer_in, bare
from grader.sets import loading
from grader.submissions import Cell


@dataclass(frozen=True)
class Course:
    statements: dict[str, str] = field(default_factory=dict)
    given: str = ""
    """The starter and the set's helper modules."""
    reference: list[Excerpt] = field(default_factory=list)
    """The solutions and their helpers, without the known mistakes."""
    fault: str = ""
    """Why the set cannot be loaded. Marking needs only the gradebook, so it goes on."""

    @property
    def prose(self) -> set[str]:
        """The lines of the starter's docstrings and comments, which listings leave out."""
        lines = zip(self.given.split("\n"), bare(self.given))
        return {line.strip() for line, code in lines if not code.strip()} - {""}


@cache
def course(spec: str) -> Course:
    try:
        loaded = loading.load(spec)
    except GraderError as error:
        return Course(fault=str(error))
    stubs = [starters.script(loaded, file) for file in {problem.file for problem in loaded.problems.values()}]
    helpers = [path.read_text("utf-8", "replace") for path in loaded.files.values() if path.suffix == ".py"]
    solved: dict[Cell, list[str]] = {}
    for name, private in (loaded.private or {}).items():
        if private.solution is not None:
            file = f"reference/{loaded.problems[name].origin.name}"
            solved.setdefault(Cell(file, None, inspect.getsource(private.module)), []).append(name)
    return Course(
        statements={name: problem.statement for name, problem in loaded.problems.items()},
        given="\n".join(stubs + helpers),
        reference=[excerpt for cell, names in solved.items() for excerpt in answer_in([cell], names)],
    )
