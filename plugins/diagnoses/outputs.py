"""Splits the evidence into outputs, each of which is a list of arrays on every public case."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from grader.api.diagnoses import Evidence, Outcome, alike, flat, leaves

Arrays = list[Any]
"""One value, as the arrays that it holds. Anything that is not a number is a word."""
MOST_ENTRIES = 2_000_000
"""An argument with more is not measured, as that would take copies of it and much time."""


@dataclass(eq=False)
class CaseOutput:
    """One output on one case."""

    outcome: Outcome
    got: Arrays | None
    """It is None if the call gave no result."""
    expected: Arrays
    right: bool

    @property
    def arguments(self) -> dict[str, Any]:
        return self.outcome.arguments


@dataclass(eq=False)
class Output:
    """A whole result, or one output of a result that has several."""

    subject: str
    """The words with which a sentence about it starts."""
    results: list[CaseOutput]
    tolerance: float
    select: Callable[[Any], Arrays]
    """Takes this output from anything that the reference returns."""
    one_answer: bool
    """Only the expected result is right, so that any difference from it is an error."""
    others: list["Output"] = field(default_factory=list, repr=False)
    """The other outputs of the same result."""

    @property
    def name(self) -> str:
        """The words for it in the middle of a sentence."""
        return self.subject[0].lower() + self.subject[1:]

    @cached_property
    def wrong(self) -> list[CaseOutput]:
        return [result for result in self.results if not result.right]

    @cached_property
    def right(self) -> list[CaseOutput]:
        return [result for result in self.results if result.right]

    @property
    def all_right(self) -> bool:
        """Whether it is known to be right on every case. Words are not compared, so it must be made of numbers."""
        return self.has_numbers and not self.wrong

    @cached_property
    def has_pattern(self) -> bool:
        """Whether it is made of numbers, and wrong often enough that a rule could not fit by chance."""
        return len(self.wrong) > 1 and self.has_numbers

    @cached_property
    def has_numbers(self) -> bool:
        """Whether every case has numbers from both the answer and the reference."""
        values = [value for result in self.results for value in (result.got, result.expected)]
        return all(value and not any(isinstance(a, str) for a in value) for value in values)

    @cached_property
    def pairs(self) -> list[tuple[Any, Any]]:
        """The wrong results beside the expected ones, as vectors. It is empty unless all are finite and well shaped."""
        if not self.has_numbers or any(shapes(result.got) != shapes(result.expected) for result in self.wrong):
            return []
        pairs = [(flat(result.got or []), flat(result.expected)) for result in self.wrong]
        return pairs if all(np.isfinite(pair).all() for pair in pairs) else []

    @cached_property
    def arrays(self) -> list[tuple[Any, Any]]:
        """The wrong results beside the expected ones. It is empty unless each is one array, and they form a pattern."""
        values = [(result.got or [], result.expected) for result in self.wrong]
        single = self.has_pattern and all(len(got) == len(expected) == 1 for got, expected in values)
        return [(got[0], expected[0]) for got, expected in values] if single else []

    @property
    def wrong_arguments(self) -> dict[str, list[Any]]:
        """Each argument's values on the wrong cases, with None where a case leaves it out."""
        return {name: [result.arguments.get(name) for result in self.wrong] for name in self.wrong[0].arguments}

    @property
    def unit(self) -> str:
        """The word for one item along the first axis of the `arrays`."""
        return "row" if any(expected.ndim > 1 for _, expected in self.arrays) else "entry"

    def same(self, got: Arrays | None, expected: Arrays) -> bool:
        return got is not None and shapes(got) == shapes(expected) and alike(got, expected, self.tolerance / 3)

    def fits(self, predict: Callable[[CaseOutput], Arrays]) -> bool:
        """Say whether the answer returned what `predict` says, on every case."""
        return self.has_pattern and all(self.same(result.got, predict(result)) for result in self.wrong + self.right)

    def excess_in_units_of(self, terms: Arrays) -> float | None:
        """Return the number c, if on each wrong case the result is the expected one plus c times that case's term."""
        errors = [got - expected for got, expected in self.pairs]
        if len(errors) < 3 or shapes(errors) != shapes(terms) or not np.any(terms[0]):
            return None
        factor = float(errors[0] @ terms[0] / (terms[0] @ terms[0]))
        misses = [np.linalg.norm(error - factor * term) / np.linalg.norm(error) for error, term in zip(errors, terms)]
        return factor if all(miss < 1e-3 for miss in misses) else None

    def is_image(self, change: Callable[[Any], Any]) -> bool:
        """Say whether the answer returned each expected array with that change, on every case."""
        return self.fits(lambda result: [change(array) for array in result.expected])


def shapes(arrays: Arrays | None) -> list[tuple[int, ...]]:
    return [np.shape(array) for array in arrays or []]


def split(evidence: Evidence) -> list[Output]:
    """Return the whole result, followed by each of its outputs if it has several."""
    whole = [
        CaseOutput(each, None if each.raised else _arrays(each.got), _arrays(each.expected), all(each.passed))
        for each in evidence.outcomes
    ]
    outputs = [Output("Your result", whole, evidence.tolerance, _arrays, evidence.one_answer)]
    counts = {
        len(_items(each.expected)) if isinstance(each.expected, tuple | dict) else 0 for each in evidence.outcomes
    }
    if evidence.one_answer and len(counts) == 1 and counts != {1}:
        outputs += [_part(evidence, outputs[0], index) for index in range(*counts)]
    for part in outputs[1:]:
        part.others = [other for other in outputs[1:] if other is not part]
    return outputs


def miscounted(outcome: Outcome) -> bool:
    """Say whether the answer returned more or fewer outputs than the reference, so that they cannot be paired."""
    return not outcome.raised and len(_items(outcome.got)) != len(_items(outcome.expected))


def _part(evidence: Evidence, whole: Output, index: int) -> Output:
    def select(value: Any) -> Arrays:
        return _arrays(_items(value)[index]) if index < len(_items(value)) else []

    results = []
    for outcome in evidence.outcomes:
        got, expected = outcome.got, select(outcome.expected)
        if isinstance(got, dict) and isinstance(outcome.expected, dict):
            got = [got.get(key) for key in outcome.expected]
        agrees = all(outcome.passed) or whole.same(select(got), expected)
        right = outcome.passed[index] if evidence.outputs else agrees
        results.append(CaseOutput(outcome, None if outcome.raised else select(got), expected, right))
    subject = f"Your output `{evidence.outputs[index]}`" if evidence.outputs else f"Output {index + 1} of your result"
    return Output(subject, results, evidence.tolerance, select, evidence.one_answer)


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, tuple | list) or np.ndim(value) else [value]


def _arrays(value: Any) -> Arrays:
    """Return the arrays in a value. Several of one shape are stacked, so that a list of rows is a matrix."""
    arrays = list(leaves(value))
    if len(set(shapes(arrays))) == 1 and not any(isinstance(array, str) for array in arrays):
        return [np.array(arrays).squeeze()]
    return arrays
