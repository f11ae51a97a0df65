"""Says how an answer differs from the reference, in any problem, when the evidence fits every public case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from grader.judge.cases import Drawn
from grader.judge.hints import alike, flat, leaves
from grader.judge.trial import Trial

Diagnosis = tuple[str, str]
"""A name, and a hint."""


@dataclass(eq=False)
class Evidence:
    case: Drawn
    got: list[Any] | None
    """None if the call gave no result."""
    expected: list[Any]

    @property
    def matrix(self) -> tuple[str, Any]:
        """The first argument that is a matrix."""
        arguments = ((name, self.case.values[name]) for name in self.case.problem.parameters)
        return next(((n, v) for n, v in arguments if isinstance(v, np.ndarray) and v.ndim == 2), ("", None))


def diagnose(trial: Trial) -> Diagnosis | None:
    for check in trial.problem.checks:
        verdict = trial.verdicts.get(check.name)
        if not verdict or verdict.share == 1 or verdict.secret or check.staff:
            continue
        cases = trial.key.cases(trial.problem, check, False)
        if {"got", "expected"} <= set(check.needs) and all(case in trial.got for case in cases):
            evidence = [
                Evidence(
                    case,
                    None if trial.got[case].fault else _outputs(_like(trial.got[case].value, trial.key.expected(case))),
                    _outputs(trial.key.expected(case)),
                )
                for case in cases
            ]
            return next(_Doctor(trial, evidence).findings(), None)
    return None


def _like(got: Any, expected: Any) -> Any:
    """Several outputs as a tuple and a vector as a list, whichever of the two holds them."""
    if isinstance(got, tuple | list) or (isinstance(got, np.ndarray) and got.ndim and isinstance(expected, tuple)):
        return tuple(got) if isinstance(expected, tuple) else list(got)
    return got


def _outputs(value: Any) -> list[Any]:
    """The leaves of a value, with a list of rows taken as one matrix."""
    if isinstance(value, tuple):
        return [part for item in value for part in _outputs(item)]
    parts = list(leaves(value))
    rows = isinstance(value, list) and len({np.shape(part) for part in parts}) == 1 and len(parts) == len(value)
    return [np.array(parts).squeeze()] if rows and not isinstance(parts[0], str) else parts


class _Doctor:
    def __init__(self, trial: Trial, evidence: list[Evidence]) -> None:
        self.trial = trial
        self.evidence = evidence
        self.tolerance = trial.problem.tolerance / 3
        self.wrong = [each for each in evidence if not self.same(each.got, each.expected)]

    def same(self, got: list[Any] | None, expected: list[Any]) -> bool:
        if got is None or [np.shape(part) for part in got] != [np.shape(part) for part in expected]:
            return False
        return alike(got, expected, self.tolerance)

    def fits(self, predict: Callable[[Evidence], list[Any]]) -> bool:
        return all(self.same(each.got, predict(each)) for each in self.evidence)

    def findings(self) -> Iterator[Diagnosis]:
        if not self.wrong or any(isinstance(part, str) for each in self.evidence for part in each.expected):
            return
        if len(self.wrong) > 1:
            yield from self.rearranged()
            yield from self.scaled()
            yield from self.miscounted()
        yield from self.overflowing()
        yield from self.shape_bound()

    def rearranged(self) -> Iterator[Diagnosis]:
        if self.fits(lambda each: [part.T for part in each.expected]):
            yield (
                "transposed",
                "Your result is the transpose of the expected one. What are its rows meant to be?",
            )
        counts = {len(each.expected) for each in self.evidence}
        for order in permutations(range(max(counts))) if counts in ({2}, {3}, {4}) else ():
            if self.fits(lambda each: [each.expected[index] for index in order]):  # noqa: B023
                yield "swapped", "The outputs are right, but in another order than the statement gives."

    def scaled(self) -> Iterator[Diagnosis]:
        first = next((each for each in self.wrong if each.got and flat(each.expected).any()), None)
        if not first or not first.got or len(first.got) != len(first.expected):
            return
        off = [not self.same([a], [b]) for a, b in zip(first.got, first.expected)]
        whole = all(off) or len({len(each.expected) for each in self.evidence}) > 1
        what = "Your result" if whole else f"Output {off.index(True) + 1} of your result"
        got, expected = (flat([p for p, o in zip(parts, off) if o]) for parts in (first.got, first.expected))
        if got.shape != expected.shape or not expected.any():
            return
        ratio = float(got @ expected / (expected @ expected))
        for label, size in _sizes(first):
            for power in (1, -1) if label else (0,):
                constant = ratio / size(first) ** power

                def predict(each: Evidence) -> list[Any]:
                    factor = constant * size(each) ** power  # noqa: B023
                    return [p * factor if whole or off[i] else p for i, p in enumerate(each.expected)]

                if np.isfinite(constant) and constant and self.fits(predict):
                    yield _factor(what, constant, label, power)

    def miscounted(self) -> Iterator[Diagnosis]:
        neighbours = self.trial.key.neighbours
        for name, step in neighbours(self.wrong[0].case):
            if self.fits(lambda each: _outputs(neighbours(each.case).get((name, step)))):  # noqa: B023
                amount = "one too few" if step < 0 else "one too many"
                yield (
                    amount.replace(" ", "_"),
                    f"Your result is the right one for `{name}` {step:+d}: {amount}.",
                )

    def overflowing(self) -> Iterator[Diagnosis]:
        def overflowed(each: Evidence) -> bool:
            fault = self.trial.got[each.case].fault
            return "OverflowError" in fault.exception_types if fault else not np.isfinite(flat(each.got or [])).all()

        right_somewhere = len(self.wrong) < len(self.evidence) or any(
            verdict.share == 1 and verdict.replies for verdict in self.trial.verdicts.values()
        )
        if right_somewhere and all(map(overflowed, self.wrong)):
            yield (
                "overflow",
                "Your result is right wherever it is finite. What overflows, or is divided by zero?",
            )

    def shape_bound(self) -> Iterator[Diagnosis]:
        if any(each.matrix[1] is None for each in self.evidence):
            return
        name = self.evidence[0].matrix[0]
        sides = {"tall": 1, "wide": -1}
        for good, bad in permutations(sides):
            lean = [(int(np.sign(np.subtract(*e.matrix[1].shape))), e in self.wrong) for e in self.evidence]
            right, wrong = ([failed for side, failed in lean if side == sides[which]] for which in (good, bad))
            if len(right) > 1 and len(wrong) > 1 and not any(right) and all(wrong):
                yield (
                    f"{good}_only",
                    f"Your answer is right whenever {name} is {good}, and wrong whenever it is {bad}.",
                )


def _sizes(sample: Evidence) -> Iterator[tuple[str, Callable[[Evidence], float]]]:
    """What a factor might vary with: nothing, a length of the first array, or a numeric argument."""
    yield "", lambda each: 1
    names = list(sample.case.problem.parameters)
    for name in [name for name in names if isinstance(sample.case.values[name], np.ndarray)][:1]:
        axes = ["n, the number of rows of", "d, the number of columns of"]
        for axis, label in enumerate(axes if sample.case.values[name].ndim == 2 else ["n, the length of"]):
            yield f"{label} {name}", lambda each: np.shape(each.case.values[name])[axis] or 1  # noqa: B023
    for name in names:
        if type(sample.case.values[name]) in (int, float):
            yield f"{name}, the argument", lambda each: each.case.values[name] or 1  # noqa: B023


def _factor(what: str, constant: float, label: str, power: int) -> Diagnosis:
    number = f"{constant:.3g}"
    if not label and number == "-1":
        return "wrong_sign", f"{what} has the right size but the wrong sign."
    symbol, _, meaning = label.partition(", ")
    factor = {0: number, 1: symbol if number == "1" else f"{number} {symbol}", -1: f"{number}/{symbol}"}[power]
    where = f", where {symbol} is {meaning}" if label and meaning != "the argument" else ""
    return f"factor {factor}", f"{what} is {factor} times the expected one on every case{where}."
