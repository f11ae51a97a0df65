"""Plans what to run of a submission to a native set, and tells the student's work from the starter's."""

from collections.abc import Collection
from functools import cache

from grader.base.plan import SavedAnswer
from grader.base.results import ProblemResult
from grader.execution import Files
from grader.judge.answers import UNWRITTEN
from grader.judge.written import unanswered
from grader.sets.loading import ProblemSet
from grader.sets.saved import saved_files
from grader.sets.starters import editable_files, has_own_starter, starter_files
from grader.submissions import Program, plan
from grader.submissions.saved import find_saved
from grader.submissions.starter import Starter


@cache
def starter_of(problem_set: ProblemSet) -> Starter:
    """Return what the instructor gave students to start from."""
    if not has_own_starter(problem_set):  # A bare stub says for itself that it is not written.
        return Starter()
    return Starter(starter_files(problem_set), editable_files(problem_set))


def program_for(
    problem_set: ProblemSet, files: Files, main: str | None, starter: Starter, without: Collection[str] = ()
) -> Program:
    """Plan the first run of every answer but those in `without`. Raises `Unreadable`."""
    saved = {}
    for name, file in saved_files(problem_set.problems).items():
        data = files[path] if (path := find_saved(files, file.name)) else None
        saved[name] = SavedAnswer(file, data, untouched=data is not None and data == starter.editable.get(file.name))
    problems = {name: each for name, each in problem_set.problems.items() if name not in without and name not in saved}
    wanted = {name: problem.file for name, problem in problems.items()}
    values = [name for name, problem in problems.items() if not problem.kind.called]
    return plan(files, wanted, problem_set.name, list(problem_set.files), main, values, starter, saved)


def without_scaffolds(
    problem_set: ProblemSet, results: dict[str, ProblemResult], untouched: Collection[str]
) -> dict[str, ProblemResult]:
    """Return the results with each untouched scaffold as an answer that is not written.

    A stub that earns full marks is a solution, which no release hands out. A student who has the same code wrote it.
    """
    blank = [name for name in results if name in untouched and results[name].score < results[name].possible]
    return results | {name: unanswered(problem_set.problems[name], UNWRITTEN) for name in blank}
