"""Explains a wrong result by what the reference returns when one argument is changed."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from grader.api.diagnoses import Diagnosis, flat

from .outputs import Arrays, CaseOutput, Output
from .relations import scaled

Change = tuple[str, str]
"""The name of an argument, and the expression that takes its place."""


def other_argument(output: Output) -> Diagnosis | None:
    """Give a hint if the answer matches the reference with one argument changed, as by a factor of 2 or of n."""
    if not (change := _change_that_fits(output)):
        return None
    name, value = change
    remark = {f"{name} - 1": ": one too few", f"{name} + 1": ": one too many", "0": f", as if `{name}` played no part"}
    hint = f"{output.subject} is the right one for `{value}` in place of `{name}`{remark.get(value, '')}."
    step_short = value == f"{name} - 1" and re.search("iter|step|epoch", name)
    if step_short and output.others and all(other.all_right for other in output.others):
        hint += " The rest of your result is right, so is this output worked out before the last update?"
    return Diagnosis(f"{value} for {name}", hint)


def scaled_for_other_argument(output: Output) -> Diagnosis | None:
    """Give a hint if a changed argument explains another output, and leaves this one off by a factor."""
    for change in filter(None, map(_change_that_fits, output.others if output.pairs else [])):
        results = [replace(result, expected=_varied(output, change, result)) for result in output.results]
        if found := scaled(replace(output, subject=output.name, results=results)):
            return Diagnosis(found.name, f"Even with `{change[1]}` in place of `{change[0]}`, {found.hint}")
    return None


def one_term_scaled(output: Output) -> Diagnosis | None:
    """Give a hint if the result is a sum of two terms, one weighed by an argument, and only one has a wrong factor."""
    for name, value in _changes(output) if len(output.pairs) > 2 else []:
        plain = [flat(_varied(output, (name, "0"), result)) for result in output.wrong] if value == "0" else []
        if [term.shape for term in plain] != [expected.shape for _, expected in output.pairs]:
            continue
        added = [expected - term for term, (_, expected) in zip(plain, output.pairs)]
        for wrong, terms in (f"its value for `{name}` = 0", plain), (f"what `{name}` adds", added):
            if excess := output.excess_in_units_of(terms):
                hint = (
                    f"Think of the expected value as its value for `{name}` = 0, plus what `{name}` adds. "
                    f"{output.subject} has one of the two right, but has {1 + excess:.4g} times {wrong}."
                )
                return Diagnosis("one_term_scaled", hint)
    return None


def _change_that_fits(output: Output) -> Change | None:
    """Return the change that best explains an output. Several may fit, if it hardly depends on the argument.

    Whole numbers, such as labels, often agree by chance, so there it must explain the other wrong outputs too.
    """
    whole_numbers = all((expected == np.round(expected)).all() for _, expected in output.pairs)
    witnesses = [other for other in output.others if other.wrong] if output.pairs and whole_numbers else []
    fitting = [
        change
        for change in _changes(output)
        if all(each.fits(partial(_varied, each, change)) for each in [output, *witnesses])
    ]
    return min(fitting, key=partial(_distance, output), default=None)


def _distance(output: Output, change: Change) -> float:
    gaps = [flat(result.got or []) - flat(_varied(output, change, result)) for result in output.wrong]
    return float(np.nansum(np.abs(np.concatenate(gaps))))


def _changes(output: Output) -> list[Change]:
    return list(output.wrong[0].outcome.neighbours()) if output.has_pattern else []


def _varied(output: Output, change: Change, result: CaseOutput) -> Arrays:
    return output.select(result.outcome.neighbours().get(change))
