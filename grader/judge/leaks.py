"""Finds solutions in what students are given, by grading it as a submission."""

from collections.abc import Collection, Iterator

from grader.base.errors import Unreadable
from grader.base.results import ProblemResult
from grader.execution import Files, Job
from grader.judge.follow_through import stand_in
from grader.judge.grading import SetJudge, examine
from grader.judge.numerics import safe_numerics
from grader.judge.planning import program_for
from grader.judge.runs import run_until_right
from grader.judge.student import StudentAnswers
from grader.sets.loading import ProblemSet
from grader.sets.model import Problem
from grader.sets.starters import editable_files, has_own_starter, own_notebook, scripts
from grader.submissions import cells
from grader.submissions.reach import names_in
from grader.submissions.starter import Starter


def leaks(problem_set: ProblemSet, names: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the name of each of these problems that is given away, with a phrase that says where."""
    if not has_own_starter(problem_set):
        return
    job = Job(set=str(problem_set.path), secret="starter", confined=False)
    with SetJudge(problem_set, job) as judge, safe_numerics():
        for problem in map(problem_set.problems.__getitem__, names):
            for where, files in _starters(problem_set, problem):
                if _holds_model_solution(problem_set, problem, files):
                    yield problem.name, f"{where} holds its model solution"
                elif not problem.kind.by_hand and (score := _score(judge, problem, files)):
                    yield problem.name, f"{where} earns {score:g} of its {problem.possible:g} points"


def _starters(problem_set: ProblemSet, problem: Problem) -> Iterator[tuple[str, Files]]:
    """Yield each way in which students get a problem. Its stub is one even if no starter shows it: the wheel does."""
    made, editable = scripts(problem_set), editable_files(problem_set)
    if not problem.kind.saved:
        yield "its stub", editable | made
    if problem.file in editable:
        yield str(problem.file), made | editable
    if problem_set.notebook and not problem.file:
        del made[f"{problem_set.name}.py"]
        yield problem_set.notebook.name, made | editable | own_notebook(problem_set)


def _holds_model_solution(problem_set: ProblemSet, problem: Problem, files: Files) -> bool:
    if not (problem_set.private and (model := problem_set.private[problem.name].model)):
        return False
    return " ".join(model.text.split()) in " ".join(word for cell in cells(files) for word in cell.text.split())


def _score(judge: SetJudge, problem: Problem, files: Files) -> float:
    """Return what an answer earns as it is given, once a student has solved the other problems that it calls."""
    try:
        program = program_for(judge.set, files, None, Starter())
    except Unreadable:
        return 0
    if program.is_unwritten(problem.name) and problem.kind.called:
        return 0
    called = names_in(program.source(problem.name)) - {problem.name}
    others = [each for name, each in judge.set.problems.items() if name in called and each.kind.replaceable]

    def examine_with_others(answers: StudentAnswers, names: Collection[str]) -> dict[str, ProblemResult]:
        answers.stand_ins = [stand_in(judge.key, each, answers) for each in others]
        return examine(judge.key, answers, [problem])

    first = StudentAnswers(judge.launcher, program, judge.limits)
    return run_until_right(first, [problem.name], examine_with_others).results[problem.name].score
