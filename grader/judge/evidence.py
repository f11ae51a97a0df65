"""What a diagnosis is given: a wrong answer's results beside the reference's, on the public cases."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from grader.hooks import registry
from grader.judge.cases import Drawn
from grader.judge.trial import Trial


class Diagnosis(NamedTuple):
    name: str
    """Staff see it, and students who share it are counted together."""
    hint: str


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the answer and the reference did on one case."""

    arguments: dict[str, Any]
    expected: Any
    got: Any
    """It is None if the call gave no result."""
    raised: tuple[str, ...]
    """The names of the exception's class and of its bases, if the call raised one."""
    neighbours: Callable[[], dict[tuple[str, int], Any]]
    """Returns what the reference gives with each whole-number argument moved by -1 and by 1."""


@dataclass(frozen=True)
class Evidence:
    problem: str
    outcomes: list[Outcome]
    tolerance: float
    passes_a_check: bool
    """The answer passes some other check that calls it."""


def diagnose(trial: Trial) -> Diagnosis | None:
    """Ask the plugins about the first public check that compares the answer with the reference, and fails."""
    for check in trial.problem.checks:
        verdict = trial.verdicts.get(check.name)
        if not verdict or verdict.share == 1 or verdict.secret or check.staff:
            continue
        cases = trial.key.cases(trial.problem, check, False)
        if {"got", "expected"} <= set(check.needs) and all(case in trial.got for case in cases):
            outcomes = [_outcome(trial, case) for case in cases]
            passes = any(each.share == 1 and each.replies for each in trial.verdicts.values())
            return _ask(Evidence(trial.problem.name, outcomes, trial.problem.tolerance, passes))
    return None


def _outcome(trial: Trial, case: Drawn) -> Outcome:
    reply = trial.got[case]
    raised = reply.fault.exception_types if reply.fault else ()
    return Outcome(case.arguments, trial.key.expected(case), reply.value, raised, partial(trial.key.neighbours, case))


def _ask(evidence: Evidence) -> Diagnosis | None:
    for plugin in reversed(registry.hooks("grader.diagnoses").grader_diagnose.get_hookimpls()):
        with suppress(Exception):  # A diagnosis meets all sorts of results, and a hint is never worth a grade.
            if found := plugin.function(evidence):
                return Diagnosis(*map(str, found))  # type: ignore[call-overload]
    return None
