"""Says how a wrong answer differs from the reference, in any problem.

A hint from here states only what the public cases show. Each output of a tuple is diagnosed on its own.
"""

from grader import hookimpl
from grader.api.diagnoses import Diagnosis, Evidence

from . import arguments, cases, entries, errors, exceptions, forms, penalties, relations
from .outputs import Output, split

DIAGNOSES = [
    relations.rearranged,
    relations.transformed,
    arguments.other_argument,
    relations.scaled,
    relations.shifted,
    relations.scaled_power,
    arguments.scaled_for_other_argument,
    penalties.extra_penalty,
    arguments.one_term_scaled,
    cases.not_finite,
    relations.unchanging,
    relations.clipped,
    relations.right_direction,
    entries.reordered,
    entries.some_signs,
    entries.wrong_length,
    entries.out_of_step,
    entries.wrong_shape,
    forms.extra_axis,
    entries.offset,
    entries.right_but_for_scales,
    cases.set_apart,
    errors.confined,
    errors.wrong_start,
    errors.one_sided,
    errors.small,
    errors.sparse,
    cases.right_on_some,
]
"""These are tried in order, so those that say the most come first."""


@hookimpl(trylast=True)
def grader_diagnose(evidence: Evidence) -> Diagnosis | None:
    whole, *parts = split(evidence)
    if plain := exceptions.well_known(whole) or forms.nothing_returned(whole) or forms.wrong_outputs(whole, parts):
        return plain
    wrong = [part for part in parts if part.wrong]
    if not wrong:
        return _diagnose(whole)
    found = [diagnosis for part in wrong if (diagnosis := _diagnose(part))]
    if not found:
        return _right_outputs(parts)
    names = list(dict.fromkeys(name for name, _ in found))
    if len(found) == len(parts) and (shared := _diagnose(whole)) and names == [shared.name]:
        return shared
    return Diagnosis(", ".join(names), " ".join(hint for _, hint in found))


def _diagnose(output: Output) -> Diagnosis | None:
    return next((found for diagnosis in DIAGNOSES if output.wrong and (found := diagnosis(output))), None)


def _right_outputs(parts: list[Output]) -> Diagnosis | None:
    """Say which outputs are right, as that narrows the search."""
    right = [f"{part.subject} is right on every public case." for part in parts if part.all_right]
    if not right:
        return None
    return Diagnosis("some_outputs", f"{' '.join(right)} Look at what only the rest of your result depends on.")
