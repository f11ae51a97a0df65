"""Tries the solution of the set that this one was copied from, which students may be able to find."""

from contextlib import suppress
from typing import Any, NamedTuple

from grader.base.errors import CheckError, GraderError
from grader.judge.bounds import OutOfTime, time_limit
from grader.judge.key import Key
from grader.judge.numerics import safe_numerics
from grader.judge.score import score_trial
from grader.judge.trial import Trial
from grader.sets.assignment import Finding, Verification
from grader.sets.copying import ORIGINAL, original_of
from grader.sets.files import reference_of
from grader.sets.introductions import title_and_introduction
from grader.sets.loading import ProblemSet, load
from grader.sets.model import Problem
from grader.sets.modules import module
from grader.verify.problem import seconds_allowed

COLUMN = "Public\nsolution"
MOST_SEEDS = 3


class Outcome(NamedTuple):
    """What there is to say of the public solution to one problem."""

    passes: bool | None
    """It is None if the grader cannot tell."""
    figure: str
    warning: str = ""


def add_public_solution(verification: Verification, copy: ProblemSet, seeds: int) -> None:
    """If the set is a copy, add what the original's solution still earns on this problem."""
    reference, name = reference_of(copy.path), verification.problem
    if not (reference.exists() and (spec := getattr(module(reference), ORIGINAL, None))):
        return
    try:
        original = load(original_of(copy.path, str(spec)))
    except GraderError as error:
        outcome = Outcome(None, "not tried", f"The public solution was not tried. {error}")
    else:
        problem = copy.problems[name]
        outcome = _read(problem, copy, original) if problem.kind.by_hand else _tried(problem, copy, original, seeds)
    verification.figures[COLUMN] = outcome.figure
    verification.details["public_solution_passes"] = outcome.passes
    if outcome.warning:
        verification.findings.append(Finding("warning", outcome.warning))


def _read(problem: Problem, copy: ProblemSet, original: ProblemSet) -> Outcome:
    """Compare the text of a question that staff mark. A change to it may be anything from a word to a new theorem."""
    solution = f"the public solution of {original.name} still answers it"
    if _question(problem, copy) in (_question(each, original) for each in _counterparts(problem, copy, original)):
        return Outcome(True, "same question", f"{problem.name}: the question is unchanged, so {solution}")
    warning = f"{problem.name}: the question has changed, and only a person can tell whether {solution}"
    return Outcome(None, "ask a person", warning)


def _question(problem: Problem, problem_set: ProblemSet) -> list[str]:
    """Return the words of a statement, and of the stem and the introductions that it may refer to."""
    introductions = (title_and_introduction(home)[1] for home in dict.fromkeys([problem_set.path, *problem.homes]))
    return " ".join([*introductions, problem.stem, problem.statement]).split()


def _tried(problem: Problem, copy: ProblemSet, original: ProblemSet, seeds: int) -> Outcome:
    candidates = _counterparts(problem, copy, original)
    solutions = [each.kind.unwrap(original.private[each.name].solution) for each in candidates if original.private]
    keys = [Key(copy, f"verify {seed}") for seed in range(min(seeds, MOST_SEEDS))]
    score = max((_score(key, problem, solution) for key in keys for solution in solutions), default=0)
    if score < round(problem.possible, 6):
        return Outcome(False, f"{round(score, 2):g}/{problem.possible:g}")
    return Outcome(True, "passes", f"{problem.name}: the public solution of {original.name} still earns full marks")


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
