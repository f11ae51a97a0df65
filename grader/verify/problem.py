"""Tries one problem's checks on its variants and mutants, over many seeds."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from time import process_time
from typing import Any

from grader.base.causes import Cause
from grader.base.errors import CheckError
from grader.base.places import describe_error
from grader.judge.bounds import OutOfTime, memory_limit, time_limit
from grader.judge.key import Key
from grader.judge.leaks import leaks
from grader.judge.numerics import safe_numerics
from grader.judge.score import score_trial
from grader.judge.trial import Trial
from grader.sets.loading import PrivateHalf, load
from grader.sets.model import Problem
from grader.sets.modules import declared
from grader.sets.variants import Must, Variant
from grader.verify.luck import Luck
from grader.verify.mutants import mutants


@dataclass
class Survivor:
    """A mutant that earns full marks."""

    line: int
    change: str
    remark: str


@dataclass
class VerifiedProblem:
    """What was found about one problem."""

    problem: str
    seeds: int = 0
    right: int = 0
    mistakes: int = 0
    faults: dict[str, list[str]] = field(default_factory=dict)
    """For each rule that was broken, what happened on each seed that broke it."""
    tries: dict[str, int] = field(default_factory=dict)
    """For each of those rules, the number of seeds on which it was tried."""
    leaks: list[str] = field(default_factory=list)
    """Where students would be given a solution."""
    warnings: list[str] = field(default_factory=list)
    lucky: list[str] = field(default_factory=list)
    """The mistakes that lose marks on some secret which they keep in public."""
    tolerance: dict[str, float] = field(default_factory=dict)
    """For each check, the largest share of its tolerance that a right answer used."""
    seconds: dict[str, float] = field(default_factory=dict)
    """For each check, the most CPU time that a right answer took."""
    cost: float = 0
    """CPU seconds for the reference to pass every check, summed over the seeds."""
    one_answer: bool = False
    mutants: int = 0
    survivors: list[Survivor] = field(default_factory=list)

    def fault(self, rule: str, detail: str, tries: int) -> None:
        self.faults.setdefault(rule, []).append(detail)
        self.tries[rule] = min(tries, self.seeds)

    def complaints(self) -> Iterator[str]:
        yield from (f"{self.problem}: {where}, so a handout would leak a solution" for where in self.leaks)
        for rule, details in self.faults.items():
            flaky = "flaky: " if len(details) < self.tries[rule] else ""
            yield f"{self.problem}: {flaky}{rule} on {len(details)} of {self.tries[rule]} seeds; {details[0]}"


def verify_problem(spec: str, name: str, seeds: int, thorough: bool) -> VerifiedProblem:
    """Try one problem's checks on right and wrong answers.

    Seed 0 has the real public cases, and every other seed has different ones. `thorough` adds plots and mutants.
    """
    problem_set = load(spec)
    problem = problem_set.problems[name]
    assert problem_set.private
    private = problem_set.private[name]
    verified = VerifiedProblem(
        name, seeds, len(private.alternatives) + 1, len(private.mistakes), one_answer=problem.compared
    )
    verified.leaks = [where for _, where in leaks(problem_set, [name])]
    if problem.kind.by_hand:
        return VerifiedProblem(name, seeds, leaks=verified.leaks)
    for forbidden in problem.forbid:  # Importing a library can take seconds.
        if (thorough or forbidden.partition(".")[0] in sys.modules) and (why := _why_unenforceable(forbidden)):
            verified.warnings.append(f"{name}: it forbids {forbidden}, which {why}")
    verified.warnings += [
        f"{name}: {why}" for why in problem.kind.warnings(problem, problem.kind.unwrap(private.solution))
    ]
    keys = (Key(problem_set, f"verify {seed}", f"seed {seed}" if seed else "public") for seed in range(seeds))
    reference = Variant("the reference", Must.EARN_FULL_MARKS, private.solution)
    lucks = [Luck(problem, mistake) for mistake in private.mistakes]
    with safe_numerics():
        for seed, key in enumerate(keys):
            try:
                verified.cost += _try(verified, key, problem, reference, seed)
                for variant in _other_variants(problem, private):
                    if seed < variant.tries:
                        _try(verified, key, problem, variant, seed)
                for luck in lucks:
                    with (
                        suppress(OutOfTime),
                        time_limit(seconds_allowed(key, problem)),
                    ):  # `_try` reports an endless one.
                        luck.try_secret(key)
            except CheckError as error:
                verified.fault("the set is broken", f"seed {seed}: {error}", seeds)
        verified.lucky = [luck.mistake.__name__ for luck in lucks if luck.surprises]
        verified.warnings += [f"{name}: {warning}" for luck in lucks for warning in luck.warnings()]
        if thorough and not verified.faults:
            _plot(verified, Key(problem_set), problem)
            if sys.platform != "win32":
                _mutate(verified, Key(problem_set, "verify 0"), problem)
    return verified


def _other_variants(problem: Problem, private: PrivateHalf) -> Iterator[Variant]:
    yield from (Variant(each.__name__, Must.EARN_FULL_MARKS, each) for each in private.alternatives)
    yield from (Variant(each.__name__, Must.LOSE_MARKS, each) for each in private.mistakes)
    yield from problem.kind.variants(problem, problem.kind.unwrap(private.solution))


def _why_unenforceable(forbidden: str) -> str:
    """Return why forbidding that name stops nothing, or "" if it works."""
    try:
        target = resolve_name(forbidden)
    except (AttributeError, ImportError, ValueError):
        return "does not exist here"
    inner = inspect.unwrap(target.__init__ if inspect.isclass(target) else target)
    is_plain_routine = inspect.isroutine(target) and inner is target
    seen = inspect.ismodule(target) or is_plain_routine or inspect.isfunction(inner)
    return "" if seen else "is compiled code whose calls cannot be seen; check `source` instead"


def _plot(verified: VerifiedProblem, key: Key, problem: Problem) -> None:
    """Draw each plot from the reference. A report would leave out one that fails, and say nothing."""
    for plot in problem.plots:
        from grader.judge.plots import run_plot

        try:
            run_plot(Trial(key, problem, key.variant(problem)), plot)[0].draw_without_rendering()
        except Exception as error:
            verified.fault(f"the plot {plot.name} fails on the reference", describe_error(error), tries=1)


def seconds_allowed(key: Key, problem: Problem) -> float:
    """Return the CPU time that one answer gets for all its checks."""
    return 2 * len(problem.checks) * key.set.settings.limits.seconds


def _try(verified: VerifiedProblem, key: Key, problem: Problem, variant: Variant, seed: int) -> float:
    """Note whatever is wrong with a variant's score. Return the CPU time of its checks, or 0 if they never end."""
    trial = Trial(key, problem, key.variant(problem, variant.answer, watched=not seed), check_reference=False)
    start = process_time()
    try:
        with time_limit(seconds_allowed(key, problem)):
            lost = _loses(trial, stop=variant.must is Must.LOSE_MARKS and seed > 0)
    except OutOfTime:
        verified.fault(f"{variant.name} does not finish", f"seed {seed}", variant.tries)
        return 0
    seconds = process_time() - start
    if variant.must is Must.EARN_FULL_MARKS:
        _require_right(verified, trial, variant, seed)
    elif not lost:
        verified.fault(f"{variant.name} earns full marks", f"seed {seed}", variant.tries)
    elif variant.must is Must.SCORE_ZERO and (score := score_trial(trial).score):
        verified.fault(f"{variant.name} earns marks", f"seed {seed}: {score:g} points", variant.tries)
    elif variant.must is Must.LOSE_MARKS and not seed and (given := score_trial(trial).mistake) != variant.name:
        instead = f"is taken for {given}" if given else "gets no hint"
        verified.warnings.append(f"{problem.name}: on the public cases, the mistake {variant.name} {instead}")
    return seconds


def _loses(trial: Trial, stop: bool) -> bool:
    for secret in (False, True):
        for check in trial.problem.checks:
            trial.run(check, secret)
            if stop and trial.verdicts[check.name].share < 1:
                return True
    return any(verdict.share < 1 for verdict in trial.verdicts.values())


def _require_right(verified: VerifiedProblem, trial: Trial, variant: Variant, seed: int) -> None:
    measured = [check.name for check in trial.problem.checks if check.measure]
    for name, verdict in trial.verdicts.items():
        if verdict.share < 1 and verdict.case:
            case = f"{'secret case' if verdict.secret else 'case'} {verdict.case.number}"
            where = f" ({place})" if (place := getattr(verdict.failure, "where", None)) else ""
            is_forbidden = verdict.fault is not None and verdict.fault.cause is Cause.FORBIDDEN
            tries = 1 if is_forbidden else variant.tries  # Only the first seed watches for forbidden calls.
            verified.fault(f"{variant.name} fails {name}", f"seed {seed}, {case}: {verdict.failure}{where}", tries)
        elif seed and verdict.seconds > trial.key.set.settings.limits.seconds:
            verified.fault(
                f"{variant.name} is too slow for {name}", f"seed {seed}: {verdict.seconds:.1f} s", verified.seeds - 1
            )
        elif name in measured and verdict.measured is None:
            verified.fault(f"{name} reports no measure for {variant.name}", f"seed {seed}", variant.tries)
        verified.tolerance[name] = max(verified.tolerance.get(name, 0), verdict.remarks.used)
        if seed or verified.seeds == 1:  # The first seed pays for imports, and for watching forbidden calls.
            verified.seconds[name] = max(verified.seconds.get(name, 0), verdict.seconds)


def _mutate(verified: VerifiedProblem, key: Key, problem: Problem) -> None:
    assert key.set.private
    for survivor, build in _mutants(problem, key.set.private[problem.name]):
        verified.mutants += 1
        try:
            with (
                memory_limit(2 * key.set.settings.limits.memory_mb),
                time_limit(0.5 + 10 * verified.cost / verified.seeds),
            ):
                survives = not _loses(
                    Trial(key, problem, key.variant(problem, build()), check_reference=False), stop=True
                )
        except (OutOfTime, Exception):
            survives = False
        if survives:
            verified.survivors.append(survivor)


def _mutants(problem: Problem, private: PrivateHalf) -> Iterator[tuple[Survivor, Callable[[], Any]]]:
    """Yield what to say of each mutant if it survives, and how to build it."""
    for mutation in problem.kind.mutations(problem, problem.kind.unwrap(private.solution)):
        yield Survivor(0, mutation.change, ""), partial(getattr, mutation, "answer")
    for mutant in mutants(private.module, problem.name, declared(problem.origin)) if problem.kind.called else ():
        yield Survivor(mutant.line, mutant.change, mutant.remark), partial(mutant.build, private.module, problem.name)
