"""Says how an answer differs from the reference, in any problem, when the evidence fits every public case."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import numpy as np

from grader import hookimpl
from grader.api.diagnoses import Diagnosis, Evidence, Outcome, alike, flat, leaves


@hookimpl(trylast=True)
def grader_diagnose(evidence: Evidence) -> Diagnosis | None:
    return next((Diagnosis(*found) for found in _Doctor(evidence).findings()), None)


class Compared:
    """One case, with both results as lists of arrays."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.arguments = outcome.arguments
        self.expected = _outputs(outcome.expected)
        self.got = None if outcome.got is None else _outputs(_like(outcome.got, outcome.expected))
        """It is None if the call gave no result."""

    @property
    def matrix(self) -> tuple[str, Any]:
        """The first argument that is a matrix."""
        matrices = (each for each in self.arguments.items() if isinstance(each[1], np.ndarray) and each[1].ndim == 2)
        return next(matrices, ("", None))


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
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = [Compared(outcome) for outcome in evidence.outcomes]
        self.tolerance = evidence.tolerance / 3
        self.passes_a_check = evidence.passes_a_check
        self.wrong = [each for each in self.evidence if not self.same(each.got, each.expected)]

    def same(self, got: list[Any] | None, expected: list[Any]) -> bool:
        if got is None or [np.shape(part) for part in got] != [np.shape(part) for part in expected]:
            return False
        return alike(got, expected, self.tolerance)

    def fits(self, predict: Callable[[Compared], list[Any]]) -> bool:
        return all(self.same(each.got, predict(each)) for each in self.evidence)

    def findings(self) -> Iterator[tuple[str, str]]:
        if not self.wrong or any(isinstance(part, str) for each in self.evidence for part in each.expected):
            return
        if len(self.wrong) > 1:
            yield from self.rearranged()
            yield from self.scaled()
            yield from self.miscounted()
        yield from self.overflowing()
        yield from self.shape_bound()

    def rearranged(self) -> Iterator[tuple[str, str]]:
        if self.fits(lambda each: [part.T for part in each.expected]):
            yield (
                "transposed",
                "Your result is the transpose of the expected one. What are its rows meant to be?",
            )
        counts = {len(each.expected) for each in self.evidence}
        for order in permutations(range(max(counts))) if counts in ({2}, {3}, {4}) else ():
            if self.fits(lambda each: [each.expected[index] for index in order]):  # noqa: B023
                yield "swapped", "The outputs are right, but in another order than the statement gives."

    def scaled(self) -> Iterator[tuple[str, str]]:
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

                def predict(each: Compared) -> list[Any]:
                    factor = constant * size(each) ** power  # noqa: B023
                    return [p * factor if whole or off[i] else p for i, p in enumerate(each.expected)]

                if np.isfinite(constant) and constant and self.fits(predict):
                    yield _factor(what, constant, label, power)

    def miscounted(self) -> Iterator[tuple[str, str]]:
        for name, step in self.wrong[0].outcome.neighbours():
            if self.fits(lambda each: _outputs(each.outcome.neighbours().get((name, step)))):  # noqa: B023
                amount = "one too few" if step < 0 else "one too many"
                yield (
                    amount.replace(" ", "_"),
                    f"Your result is the right one for `{name}` {step:+d}: {amount}.",
                )

    def overflowing(self) -> Iterator[tuple[str, str]]:
        def overflowed(each: Compared) -> bool:
            return "OverflowError" in each.outcome.raised or not np.isfinite(flat(each.got or [])).all()

        right_somewhere = len(self.wrong) < len(self.evidence) or self.passes_a_check
        if right_somewhere and all(map(overflowed, self.wrong)):
            yield (
                "overflow",
                "Your result is right wherever it is finite. What overflows, or is divided by zero?",
            )

    def shape_bound(self) -> Iterator[tuple[str, str]]:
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


def _sizes(sample: Compared) -> Iterator[tuple[str, Callable[[Compared], float]]]:
    """What a factor might vary with: nothing, a length of the first array, or a numeric argument."""
    yield "", lambda each: 1
    names = list(sample.arguments)
    for name in [name for name in names if isinstance(sample.arguments[name], np.ndarray)][:1]:
        axes = ["n, the number of rows of", "d, the number of columns of"]
        for axis, label in enumerate(axes if sample.arguments[name].ndim == 2 else ["n, the length of"]):
            yield f"{label} {name}", lambda each: np.shape(each.arguments[name])[axis] or 1  # noqa: B023
    for name in names:
        if type(sample.arguments[name]) in (int, float):
            yield f"{name}, the argument", lambda each: each.arguments[name] or 1  # noqa: B023


def _factor(what: str, constant: float, label: str, power: int) -> tuple[str, str]:
    number = f"{constant:.3g}"
    if not label and number == "-1":
        return "wrong_sign", f"{what} has the right size but the wrong sign."
    symbol, _, meaning = label.partition(", ")
    factor = {0: number, 1: symbol if number == "1" else f"{number} {symbol}", -1: f"{number}/{symbol}"}[power]
    where = f", where {symbol} is {meaning}" if label and meaning != "the argument" else ""
    return f"factor {factor}", f"{what} is {factor} times the expected one on every case{where}."
