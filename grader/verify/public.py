"""Tries the solution of the set that this one was copied from, which students may be able to find."""

from contextlib import suppress
from typing import Any

from grader.base.errors import CheckError, GraderError
from grader.judge.bounds import OutOfTime, time_limit
from grader.judge.key import Key
from grader.judge.numerics import safe_numerics
from grader.judge.score import score_trial
from grader.judge.trial import Trial
from grader.sets.assignment import Finding, Verification
from grader.sets.copying import ORIGINAL, original_of
from grader.sets.files import reference_of
from grader.sets.loading import ProblemSet, load
from grader.sets.model import Problem
from grader.sets.modules import module
from grader.verify.problem import seconds_allowed

COLUMN = "Public\nsolution"
MOST_SEEDS = 3


def add_public_solution(verification: Verification, copy: ProblemSet, seeds: int) -> None:
    """If the set is a copy, add what the original's solution still earns on this problem."""
    reference, name = reference_of(copy.path), verification.problem
    if not (reference.exists() and (spec := getattr(module(reference), ORIGINAL, None))):
        return
    try:
        original = load(original_of(copy.path, str(spec)))
    except GraderError as error:
        verification.findings.append(Finding("warning", f"{name}: the public solution was not tried. {error}"))
        return
    problem = copy.problems[name]
    candidates = _counterparts(problem, copy, original)
    if problem.kind.by_hand:
        passes = any(each.heading().statement == problem.heading().statement for each in candidates)
        figure = "same question" if passes else ""
        warning = f"{name}: the question is unchanged, so the public solution of {original.name} still answers it"
    else:
        solutions = [each.kind.unwrap(original.private[each.name].solution) for each in candidates if original.private]
        keys = [Key(copy, f"verify {seed}") for seed in range(min(seeds, MOST_SEEDS))]
        score = max((_score(key, problem, solution) for key in keys for solution in solutions), default=0)
        passes = score >= round(problem.possible, 6)
        figure = "passes" if passes else f"{round(score, 2):g}/{problem.possible:g}"
        warning = f"{name}: the public solution of {original.name} still earns full marks"
    verification.figures[COLUMN] = figure
    verification.details["public_solution_passes"] = passes
    if passes:
        verification.findings.append(Finding("warning", warning))


def _counterparts(problem: Problem, copy: ProblemSet, original: ProblemSet) -> list[Problem]:
    """Return the original's problem of the same name or, for a new name, those that may have been renamed to it."""
    if problem.name in original.problems:
        return [original.problems[problem.name]]
    gone = [each for name, each in original.problems.items() if name not in copy.problems]
    return [each for each in gone if each.kind.name == problem.kind.name]


def _score(key: Key, problem: Problem, solution: Any) -> float:
    """Return what a solution earns.

    A solution that no longer finishes, or that a check cannot make sense of, scores nothing.
    """
    if solution is None:
        return 0
    with suppress(OutOfTime, CheckError), safe_numerics(), time_limit(seconds_allowed(key, problem)):
        trial = Trial(key, problem, key.variant(problem, solution, watched=True), check_reference=False)
        for secret in (False, True):
            for check in problem.checks:
                trial.run(check, secret)
        return score_trial(trial).score
    return 0
