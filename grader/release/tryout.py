"""Tries a released course away from the author's folder, so that the author meets its faults before students do."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.base.errors import CheckError, GraderError
from grader.base.folders import put
from grader.execution import Files
from grader.judge.grading import examine
from grader.judge.key import Key
from grader.judge.numerics import safe_numerics
from grader.judge.recording import open_key
from grader.sets.loading import ProblemSet, load


def try_out(problem_set: ProblemSet, course: Files) -> None:
    """Require that the set loads from these files alone, and that the reference passes its checks."""
    home = Path.cwd()
    with TemporaryDirectory() as temporary, safe_numerics():
        folder = Path(temporary, "course").resolve()
        put(course, folder)
        os.chdir(temporary)
        try:
            _examine(problem_set, load(folder / "problems" / problem_set.path.name))
        except (CheckError, GraderError) as error:
            cause = " ".join(str(error).replace(f"{folder}{os.sep}", "").split()).rstrip(".")
            raise GraderError(
                f"The released set would not work: {cause}. Run `grader verify`; if that passes, "
                "name the files that the set reads in Settings(files=...), and find them from __file__."
            ) from None
        finally:
            os.chdir(home)


def _examine(original: ProblemSet, copy: ProblemSet) -> None:
    solutions, key = Key(original), open_key(copy)
    for name, problem in copy.problems.items():
        if not problem.kind.by_hand:
            answers = solutions.variant(original.problems[name])
            for check in examine(key, answers, [problem])[name].failures:
                raise CheckError(f"the reference fails {name}.{check.name}: {check.message}")
