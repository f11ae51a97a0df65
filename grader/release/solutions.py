"""The staff's answers to a set, as markers and the solutions page show them."""

import re
from pathlib import Path

from grader.base.errors import GraderError
from grader.sets.assignment import Assignment
from grader.sets.files import reference_of
from grader.sets.loading import ProblemSet
from grader.sets.model import Problem
from grader.sets.solutions import ModelSolution
from grader.submissions import cells, parse
from grader.submissions.reach import definition_of
from grader.views.render import render

REMARK = re.compile(r" *# survives:.*")
"""A remark for `grader verify`, which is of no use to a reader."""


def solutions_page(assignment: Assignment) -> str:
    """Return a self-contained page with each statement and its solution."""
    if not (solutions := assignment.model_solutions()):
        raise GraderError(f"{assignment.name} has no solutions to show: they come from a set's reference folder.")
    return render("solutions.html", set=assignment.outline(), solutions=solutions)


def model_solutions(problem_set: ProblemSet) -> dict[str, ModelSolution]:
    """Return the solution of each problem that has one. A handout has none."""
    found = {}
    for name, private in (problem_set.private or {}).items():
        problem = problem_set.problems[name]
        if not problem.kind.by_hand:
            text = problem.kind.show_solution(problem, private.solution) or _as_code(problem, problem_set)
            found[name] = ModelSolution(text)
        elif private.model:
            found[name] = private.model.scaled_to(problem.possible)
    return found


def _as_code(problem: Problem, problem_set: ProblemSet) -> str:
    """Return a solution's definition with the helpers that it uses, but for those that the page shows elsewhere."""
    reference: Path = reference_of(problem.origin)
    others = problem_set.problems.keys() - {problem.name}
    statements = parse.statements(cells({reference.name: reference.read_bytes()}))
    needed = definition_of(problem.name, [each for each in statements if others.isdisjoint(each.binds)])
    imports = "\n".join(each.source for each in needed if each.kind == "import")
    code = "\n\n\n".join(filter(None, [imports, *(each.source.strip() for each in needed if each.kind != "import")]))
    return f"````python\n{REMARK.sub('', code)}\n````"
