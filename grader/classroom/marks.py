"""Each student's final marks. grades.csv, feedback, exports and the review page all take them from here."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.base.results import ProblemResult, Result
from grader.base.words import plural
from grader.classroom import lateness, layers
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import TOTAL, Mark, Policy, RubricItem, StudentRecord
from grader.platforms import Student

Status = Literal["graded", "pending", "unreadable", "error", "absent", "excused"]


class Marks(Struct, frozen=True, kw_only=True):
    """One student's final standing: the checks' result, with staff's marks and lateness laid over it."""

    entry: StudentRecord
    status: Status
    result: Result
    """What the student should see, with staff marks, comments and the penalty. Unmarked answers count 0."""
    untimed: str = ""
    """Why the score waits for a time, if it does."""
    pending: list[str] = []
    """The problems that staff have still to mark."""
    stale: list[str] = []
    """The problems, or `TOTAL`, whose mark was given for other facts. It does not count until it is confirmed."""
    outdone: list[str] = []
    """The problems, or `TOTAL`, where the checks now give all that a mark added, so that they count in its place."""
    inherited: list[str] = []
    """The problems, or `TOTAL`, whose mark was stale in format 1. It counts as it did, but is not exported."""
    days_late: int | None = None
    """The days begun after the student's own deadline, before any slip days."""
    slip_days: int = 0
    """The slip days that were spent here."""
    penalty: float = 0

    @property
    def student(self) -> Student:
        return self.entry.student

    @property
    def score(self) -> float | None:
        """The final score. None means that there is none, never zero, and `waiting` then says why."""
        return self.result.score if self.status == "graded" else None

    @property
    def raw(self) -> float | None:
        """What the checks gave."""
        return self.entry.result.score

    @property
    def unconfirmed(self) -> list[str]:
        return self.stale + self.inherited

    @property
    def exportable(self) -> bool:
        arrival = self.entry.arrival
        return self.score is not None and not self.inherited and not (arrival and arrival.inherited)

    @property
    def waiting(self) -> str:
        """Why there is no score to export, or "" if there is one."""
        if self.exportable:
            return ""
        return "excused" if self.status == "excused" else "; ".join(self.attention)

    @property
    def attention(self) -> list[str]:
        """All that staff have to do or should look at."""
        unmarked = [problem for problem in self.pending if problem not in self.stale]
        return [f"not yet marked: {', '.join(unmarked)}", *self.concerns] if unmarked else self.concerns

    @property
    def concerns(self) -> list[str]:
        """What staff should look at. An answer that waits for its mark is routine, and is not among these."""
        entry, result = self.entry, self.entry.result
        if self.status == "excused":
            return []
        if self.status == "absent":
            return ["handed in nothing"]
        reasons = [f"{self.status}: {result.message}"] if self.status in ("unreadable", "error") else []
        reasons += [f"confirm or remove a mark: {self._what_changed(problem)}" for problem in self.unconfirmed]
        reasons += [f"the checks have outdone the mark on {problem or 'the total'}" for problem in self.outdone]
        if self.untimed:
            reasons.append(self.untimed)
        if entry.arrival and entry.arrival.inherited:
            reasons.append("changed since staff gave its time: give it again")
        if entry.arrival and entry.arrival.draft:
            reasons.append("a draft, which was never submitted")
        if result.no_code:
            reasons.append("has no code")
        elif result.problems and all(part.absent for part in result.problems.values()) and not entry.marks:
            reasons.append("answers nothing")
        return reasons

    def _what_changed(self, problem: str) -> str:
        mark, part = self.entry.marks[problem], layers.part_of(self.entry.result, problem)
        name = problem or "the total"
        if part is None:
            return f"staff marked {name}, which the set no longer has"
        if mark.digest == self.entry.digest and mark.possible != part.possible:
            return f"{name} was out of {number(mark.possible)} when staff marked it"
        if mark.digest == self.entry.digest and mark.automatic != part.score:
            return f"the checks gave {number(mark.automatic) or 'no score'} when staff marked {name}"
        return f"changed since staff marked {name}"


def final_marks(book: Gradebook, students: Iterable[str] | None = None) -> Iterator[Marks]:
    """Yield the marks of these students by id, or of everyone in order of id."""
    policy, rubric = book.policy, book.rubric()
    return (_final(entry, policy, rubric) for entry in book.entries(students))


def number(value: float | None) -> str:
    """Return a score as text, without trailing zeros. None gives ""."""
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")


def days(count: int, kind: str = "day") -> str:
    return f"{count} {plural(kind, count)}"


def _final(entry: StudentRecord, policy: Policy, rubric: dict[int, RubricItem]) -> Marks:
    if entry.ruling == "excused":
        return Marks(entry=entry, status="excused", result=Result("unreadable", None, entry.result.possible))
    marks = replace(_with_problem_marks(entry, rubric), days_late=lateness.days_late(entry, policy))
    return _with_slip_note(_with_total(marks, _with_penalty(marks, policy)))


def _with_problem_marks(entry: StudentRecord, rubric: dict[int, RubricItem]) -> Marks:
    result = entry.result
    if not entry.attempt and entry.ruling == "zero":
        return Marks(entry=entry, status="graded", result=Result("graded", 0, result.possible, notes=[result.message]))
    if result.score is None:
        # The cause of an error may quote the reference or a secret case.
        shown = replace(result, message="") if result.status == "error" else result
        return Marks(entry=entry, status=result.status if entry.attempt else "absent", result=shown)

    problems, stale, outdone, inherited = dict(result.problems), [], [], []
    for name, given in entry.layers.items():
        if name == TOTAL:
            continue
        left = layers.without_outdone(given, problems[name]) if name in problems else given
        if len(left) < len(given):
            outdone.append(name)
        if any(layers.is_stale(mark, entry, name) for mark in layers.showing(left)):
            stale.append(name)
        elif left:
            if any(mark.inherited for mark in layers.showing(left)):
                inherited.append(name)
            if name in problems:
                problems[name] = _marked(name, problems[name], layers.combined(left), rubric)
    if entry.layers:
        result = replace(result, problems=problems, score=round(sum(part.score for part in problems.values()), 6))
    pending = [name for name, part in problems.items() if any(check.pending for check in part.checks)]
    status: Status = "pending" if pending or stale else "graded"
    return Marks(
        entry=entry, status=status, result=result, pending=pending, stale=stale, outdone=outdone, inherited=inherited
    )


def _with_penalty(marks: Marks, policy: Policy) -> Marks:
    entry, result, late = marks.entry, marks.result, marks.days_late
    if result.score is None or not entry.attempt:
        return marks
    if late is None:
        untimed = lateness.undecided(entry, policy)
        return replace(marks, status="pending", untimed=untimed) if untimed else marks
    slip_days = min(late, entry.slip_days or 0)
    penalty = lateness.penalty(result.score, result.possible, late - slip_days, policy) if late > slip_days else 0
    if penalty:
        note = f"Handed in {days(late)} late: {number(penalty)} taken off the {number(result.score)} earned."
        result = replace(result, score=round(result.score - penalty, 6), notes=[note, *result.notes])
    return replace(marks, result=result, slip_days=slip_days, penalty=penalty)


def _with_total(unpenalised: Marks, marks: Marks) -> Marks:
    """Apply the mark on the total. A score there is final: it bears no penalty, and waits for no other mark."""
    entry = marks.entry
    if not (given := entry.layers.get(TOTAL)):
        return marks
    # If other marks or a penalty have a say, nothing tells whether this one was meant to raise the final score.
    checks_decide = marks.score is not None and marks.score == marks.raw
    left = layers.without_outdone(given, entry.result) if checks_decide else given
    if len(left) < len(given):
        marks = replace(marks, outdone=[*marks.outdone, TOTAL])
    if any(layers.is_stale(mark, entry, TOTAL) for mark in layers.showing(left)):
        status = "pending" if marks.status == "graded" else marks.status
        return replace(marks, status=status, stale=[*marks.stale, TOTAL])
    if not left:
        return marks
    total = layers.combined(left)
    notes = [f"Staff comment: {total.comment}"] if total.comment else []
    result = marks.result
    if total.score is not None:
        result = unpenalised.result
        notes = [f"Staff set the total to {number(total.score)}.", *filter(None, [result.message]), *notes]
        result = replace(result, status="graded", score=total.score, message="", overridden=True)
        marks = replace(marks, status="graded", pending=[], untimed="", penalty=0)
    inherited = list(marks.inherited)
    if any(mark.inherited for mark in layers.showing(left)):
        inherited.append(TOTAL)
    return replace(marks, result=replace(result, notes=notes + result.notes), inherited=inherited)


def _with_slip_note(marks: Marks) -> Marks:
    if marks.entry.slip_days is None:
        return marks
    spent = f"This used {days(marks.slip_days, 'slip day')}. " if marks.slip_days else ""
    note = f"{spent}You have {days(marks.entry.slip_days - marks.slip_days, 'slip day')} left."
    return replace(marks, result=replace(marks.result, notes=[note, *marks.result.notes]))


def _marked(name: str, problem: ProblemResult, mark: Mark, rubric: dict[int, RubricItem]) -> ProblemResult:
    items = [rubric[id] for id in mark.items if id in rubric]
    notes = [f"{item.text} ({item.points:+g})" for item in items]
    notes += [f"Not earned: {item.text} (worth {item.points:g})" for item in _missed(name, problem, mark, rubric)]
    if mark.comment:
        notes.append(f"Staff comment: {mark.comment}")
    problem = replace(problem, pins=list(mark.pins))
    if mark.score is None and not items:
        return replace(problem, notes=notes + problem.notes)

    score = problem.score + sum(item.points for item in items) if mark.score is None else mark.score
    score = round(min(max(score, 0.0), problem.possible), 6)
    share = min(max(score - problem.score, 0.0) / problem.pending, 1.0) if problem.pending else 0.0
    message = "" if score == problem.possible else "This did not earn full marks."
    checks = [
        replace(check, pending=False, score=round(share * check.possible, 6), message=message)
        if check.pending
        else check
        for check in problem.checks
    ]
    if abs(sum(check.score for check in checks) - score) > 1e-5:
        notes.insert(0, f"Staff changed this score from {number(problem.score)} to {number(score)}.")
    return replace(problem, score=score, checks=checks, notes=notes + problem.notes)


def _missed(name: str, problem: ProblemResult, mark: Mark, rubric: dict[int, RubricItem]) -> list[RubricItem]:
    """Return the items that would have raised the score.

    There are none if only deductions cost points, or if staff typed a score that the ticked items do not explain.
    """
    ticked = [rubric[id].points for id in mark.items if id in rubric]
    is_the_sum = mark.score is None or abs(problem.score + sum(ticked) - mark.score) <= layers.SLACK
    before_deductions = problem.score + sum(points for points in ticked if points > 0)
    if not (mark.sets_score and is_the_sum) or before_deductions >= problem.possible - layers.SLACK:
        return []
    return [item for item in rubric.values() if item.problem == name and item.points > 0 and item.id not in mark.items]
