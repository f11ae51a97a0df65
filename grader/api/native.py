"""The native format of set: `problems/NAME.py` beside `reference/NAME.py`.

Each method imports what it needs, so that a run with nothing to grade loads neither numpy nor the set.
"""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.execution import Files, Job
from grader.sets.assignment import Assignment, Judge, Verification
from grader.sets.files import is_handout, reference_of, set_files, set_fingerprint
from grader.sets.solutions import ModelSolution

if TYPE_CHECKING:
    from grader.sets.loading import ProblemSet
    from grader.submissions.excerpts import Excerpt

__all__ = ["NativeAssignment"]


class NativeAssignment(Assignment):
    """A set of the native format: `problems/NAME.py` with its reference."""

    has_seeds = True

    def __init__(self, public: Path) -> None:
        super().__init__(public, root=public.parents[1])

    @cached_property
    def problem_set(self) -> ProblemSet:
        from grader.sets.loading import load

        return load(self.path)

    @cached_property
    def files(self) -> dict[str, Path]:
        return set_files(self.path)

    @cached_property
    def fingerprint(self) -> str:
        return set_fingerprint(self.path)

    @property
    def libraries(self) -> list[str]:
        lists = re.findall(r"requires=\[(.*?)\]", self.path.read_text("latin-1"))
        return re.findall(r"[\w.]+", " ".join(lists))

    def required_modules(self) -> list[str]:
        from grader.release.handout import required_modules

        return required_modules(self.problem_set, self.files)

    def staff_copy(self) -> Files:
        from grader.release.handout import refuse_built_in_imports
        from grader.release.tryout import try_out

        self.problem_set.require()
        refuse_built_in_imports(self.files)
        try_out(self.problem_set, copy := super().staff_copy())
        return copy

    def outline(self) -> Outline:
        return self.problem_set.outline()

    def judge(self, job: Job) -> Judge:
        from grader.judge.grading import SetJudge

        return SetJudge(self.problem_set, job)

    def verify(self, problem: str, seeds: int, thorough: bool) -> Verification:
        if is_handout(self.path):
            raise GraderError(f"This is the handout of {self.name}, and verifying needs its reference.")
        from grader.verify.findings import findings
        from grader.verify.problem import verify_problem
        from grader.verify.public import add_public_solution

        self.problem_set.require()
        verification = findings(self.problem_set, verify_problem(str(self.path), problem, seeds, thorough))
        add_public_solution(verification, self.problem_set, seeds)
        return verification

    def handout(self) -> Files:
        from grader.release.handout import handout

        self.problem_set.require()
        return handout(self.problem_set)

    def starter(self) -> Files:
        from grader.sets.starters import starter_files

        helpers = {name: path.read_bytes() for name, path in self.problem_set.files.items() if path.suffix == ".py"}
        return helpers | starter_files(self.problem_set)

    def graded_code(self, files: Files) -> list[Excerpt]:
        from grader.judge.planning import program_for, starter_of
        from grader.submissions.excerpts import code_of_answers

        return code_of_answers(program_for(self.problem_set, files, None, starter_of(self.problem_set)).submission)

    def solutions(self) -> Files:
        references = [reference_of(problem.origin) for problem in self.problem_set.problems.values()]
        return {f"reference/{path.name}": path.read_bytes() for path in references if path.exists()}

    def model_solutions(self) -> dict[str, ModelSolution]:
        from grader.release.solutions import model_solutions

        return model_solutions(self.problem_set)
