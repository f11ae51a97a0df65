"""Says how a wrong answer differs from the reference, in any problem.

A hint from here states only what the public cases show. Each output of a tuple is diagnosed on its own.
"""

from itertools import permutations

from grader import hookimpl
from grader.api.diagnoses import Diagnosis, Evidence
from grader.plugins.diagnoses import cases, entries, relations
from grader.plugins.diagnoses.outputs import Output, split

DIAGNOSES = [
    relations.rearranged,
    relations.transformed,
    relations.other_argument,
    relations.scaled,
    relations.shifted,
    relations.clipped,
    cases.not_finite,
    relations.unchanging,
    relations.right_direction,
    relations.reordered,
    entries.wrong_length,
    cases.set_apart,
    entries.partly_right,
    entries.one_sided,
    entries.nearly_right,
]
"""These are tried in order, so those that say the most come first."""


@hookimpl(trylast=True)
def grader_diagnose(evidence: Evidence) -> Diagnosis | None:
    whole, *parts = split(evidence)
    if _swapped(parts):
        return Diagnosis("swapped", "The outputs are right, but in another order than the statement gives.")
    wrong = [part for part in parts if part.wrong]
    if not wrong:
        return _diagnose(whole)
    if len(wrong) > 1 and (shared := relations.other_argument(whole)):
        return shared
    found = [diagnosis for part in wrong if (diagnosis := _diagnose(part))]
    if not found:
        return None
    return Diagnosis(", ".join(dict.fromkeys(name for name, _ in found)), " ".join(hint for _, hint in found))


def _diagnose(output: Output) -> Diagnosis | None:
    return next((found for diagnosis in DIAGNOSES if output.wrong and (found := diagnosis(output))), None)


def _swapped(parts: list[Output]) -> bool:
    def holds(part: Output, other: Output) -> bool:
        return all(part.same(ours.got, theirs.expected) for ours, theirs in zip(part.results, other.results))

    if len(parts) > 4 or not any(part.has_pattern for part in parts):
        return False
    orders = list(permutations(parts))[1:]
    return any(all(map(holds, parts, order)) for order in orders)
