"""What a diagnosis is given: a wrong answer's results beside the reference's, on the public cases."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from grader.hooks import registry
from grader.judge.cases import DrawnCase
from grader.judge.neighbours import Neighbours
from grader.judge.trial import Trial
from grader.sets.model import Check
from grader.values.large import is_large


class Diagnosis(NamedTuple):
    """A name for what is wrong with an answer, and a hint for the student."""

    name: str
    """Staff see it, and students who share it are counted together."""
    hint: str


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the answer and the reference did on one case."""

    arguments: dict[str, Any]
    expected: Any
    """It is None if the check does not ask what the reference returns."""
    got: Any
    """It is None if the call gave no result."""
    raised: tuple[str, ...]
    """The names of the exception's class and of its bases, if the call raised one."""
    passed: tuple[bool, ...]
    """The verdict on each of the named outputs, or the one verdict on the whole result."""
    neighbours: Callable[[], Neighbours]
    """Returns what the reference gives with one argument changed, under keys such as `("lam", "2 * lam")`."""
    error: str = ""
    """What feedback says of the call, if it gave no result."""


@dataclass(frozen=True)
class Evidence:
    """What a wrong answer did on each public case of one problem."""

    problem: str
    outcomes: list[Outcome]
    tolerance: float
    outputs: tuple[str, ...]
    """The names of the outputs, if each earns points of its own."""
    one_answer: bool
    """Only the expected result is right. If not, a result that differs from it may be right too."""


def diagnose(trial: Trial) -> Diagnosis | None:
    """Ask the plugins about the first public check that judges what the answer returned, and fails.

    The checks of named outputs count as one.
    """
    parts = [check for check in trial.problem.checks if check.part is not None]
    others = [[check] for check in trial.problem.checks if check.part is None]
    for checks in [parts, *others]:
        if any(_failed_in_public(trial, check) for check in checks) and (evidence := _evidence(trial, checks)):
            found = _ask(evidence)
            if found and checks[0].suite:  # It has cases of its own, and the hint speaks of those alone.
                return Diagnosis(found.name, f'For the check "{checks[0].title}": {found.hint}')
            return found

    return None


def _failed_in_public(trial: Trial, check: Check) -> bool:
    verdict = trial.verdicts.get(check.name)
    return verdict is not None and verdict.share < 1 and not (verdict.secret or verdict.absent or check.staff)


def _evidence(trial: Trial, checks: list[Check]) -> Evidence | None:
    """Gather what the checks show on every public case, if that takes no further call of the answer.

    Large results are passed over, because a diagnosis copies them many times, and must hold of every entry.
    """
    cases = trial.key.cases(trial.problem, checks[0], False)
    if not all(trial.can_replay(check, case) for check in checks for case in cases):
        return None
    if is_large([trial.got[case].value for case in cases]) or is_large([case.cache.get("expected") for case in cases]):
        return None
    outputs = tuple(check.name for check in checks if check.part is not None)
    outcomes = [_outcome(trial, checks, case) for case in cases]
    return Evidence(trial.problem.name, outcomes, trial.problem.tolerance, outputs, trial.problem.compared)


def _outcome(trial: Trial, checks: list[Check], case: DrawnCase) -> Outcome:
    reply, has_reference = trial.got[case], "expected" in checks[0].needs
    return Outcome(
        arguments=case.arguments,
        expected=trial.key.expected(case) if has_reference else None,
        got=reply.value,
        raised=reply.fault.exception_types if reply.fault else (),
        passed=tuple(trial.replay(check, case) for check in checks),
        neighbours=partial(trial.key.neighbours, case) if has_reference else dict,
        error=str(reply.fault) if reply.fault else "",
    )


def _ask(evidence: Evidence) -> Diagnosis | None:
    for plugin in reversed(registry.hooks("grader.diagnoses").grader_diagnose.get_hookimpls()):
        with suppress(Exception):  # A diagnosis meets all sorts of results, and a hint is never worth a grade.
            if found := plugin.function(evidence):
                return Diagnosis(*map(str, found))  # type: ignore[call-overload]
    return None
