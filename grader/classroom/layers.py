"""Staff marks are layers. This decides whose a mark is, which lies on top, and whether it still fits the facts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from grader.base.results import ProblemResult, Result
from grader.classroom.records import TOTAL, Mark, StudentRecord
from grader.classroom.store.marks import GivenMark

SLACK = 1e-6


def layers_of(
    student: str, team: str, digest: str, sharers: Collection[str], given: Iterable[GivenMark]
) -> dict[str, list[Mark]]:
    """Return a student's marks on each problem, from the lowest to the one on top.

    `given` holds the marks that were ever given to the student or to those who share their work now.
    """
    layers: dict[str, list[Mark]] = defaultdict(list)
    brought_along: dict[str, list[Mark]] = defaultdict(list)
    for each in given:
        mark = each.mark
        holders = [holder for holder in mark.students if each.stands_for(holder)]
        if not holders or not each.stands_for(student):
            continue
        if student in holders if mark.alone else _is_teams(mark, holders, team, digest, sharers):
            layers[each.problem].append(mark)
        elif mark.students == (student,):
            brought_along[each.problem].append(replace(mark, alone=True))
    # What a student was given before they joined a team stays theirs, unless the team has a mark there.
    return {problem: sorted(marks, key=_height) for problem, marks in (brought_along | layers).items()}


def showing(layers: Sequence[Mark]) -> list[Mark]:
    """Return the highest mark that sets a score, and the comments above it. The rest are covered."""
    scoring = [at for at, mark in enumerate(layers) if mark.sets_score]
    return list(layers[max(scoring, default=0) :])


def combined(layers: Sequence[Mark]) -> Mark:
    """Return what the layers amount to. Rubric items and pins stay visible under a later score for the same work."""
    shown = showing(layers)
    base = shown[0] if shown[0].sets_score else shown[-1]
    if len(layers) == 1:
        return base
    same_work = [mark for mark in reversed(layers) if mark.digest == base.digest]
    if base.layer != "override":
        same_work = [base]
    return replace(
        base,
        comment=next((mark.comment for mark in reversed(shown) if mark.comment), ""),
        items=next((mark.items for mark in same_work if mark.items), ()),
        pins=next((mark.pins for mark in (*reversed(shown), *same_work) if mark.pins), ()),
    )


def part_of(result: Result, problem: str) -> Result | ProblemResult | None:
    return result if problem == TOTAL else result.problems.get(problem)


def is_stale(mark: Mark, record: StudentRecord, problem: str) -> bool:
    """Tell whether the work, its automatic score or its points have changed since the mark was given."""
    part = part_of(record.result, problem)
    if part is None:
        return not mark.inherited
    if mark.digest != record.digest:
        return True
    return mark.sets_score and not (_same(mark.automatic, part.score) and _same(mark.possible, part.possible))


def is_outdone(mark: Mark, part: Result | ProblemResult) -> bool:
    """Tell whether the checks now give all that the mark was meant to add, so that it has no work left to do."""
    if mark.layer == "group" and isinstance(part, ProblemResult) and not part.failures:
        return True  # A mark for all who made one mistake says nothing of an answer that is right.
    if mark.score is None or mark.automatic is None or part.score is None:
        return False
    comparable = _same(mark.possible, part.possible) or _same(part.score, part.possible)
    raised = mark.score > mark.automatic + SLACK
    reached = part.score > mark.automatic + SLACK and part.score >= min(mark.score, part.possible) - SLACK
    return raised and comparable and reached


def without_outdone(layers: Sequence[Mark], part: Result | ProblemResult) -> list[Mark]:
    """Return the layers that are left. Those under an outdone score stay covered."""
    shown = showing(layers)
    kept = shown if is_outdone(shown[0], part) else layers
    return [mark for mark in kept if mark not in shown or not is_outdone(mark, part)]


def _is_teams(mark: Mark, holders: list[str], team: str, digest: str, sharers: Collection[str]) -> bool:
    """Say whether a mark counts for this team.

    A shared mark stays with the work that it was given for, and follows a team that hands in again.
    """
    if not any(holder in sharers for holder in holders):
        return False
    stayed_together = len(holders) > 1 and all(holder in sharers for holder in holders)
    return bool(digest and mark.digest == digest) or mark.team == team or stayed_together


def _height(mark: Mark) -> tuple[bool, bool, int]:
    """Return the key by which marks are stacked.

    A group's mark lies lowest, and a student's own marks lie above their team's. Otherwise the later is higher.
    """
    return mark.layer != "group", mark.alone, mark.id


def _same(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) <= SLACK
