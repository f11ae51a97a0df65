"""The term's table: a row for each person, with their scores, their total and their slip days."""

import csv
import io
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from grader.base.errors import GraderError
from grader.classroom.enrolment import enrol_roster
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import number
from grader.classroom.publish import inert, one_line, publish
from grader.classroom.roster import fold, some
from grader.classroom.term import slip_days
from grader.classroom.term.folders import TermFolder
from grader.classroom.term.people import Person, find_people
from grader.classroom.term.totals import Part, total

LEADING, TRAILING = ("student", "name"), ("total", "dropped", "slip_days_left", "note")


@dataclass(frozen=True, kw_only=True)
class TermOptions:
    """Every path is resolved."""

    folders: Sequence[Path]
    weights: Mapping[Path, float] = field(default_factory=dict)
    drop: int = 0
    keep: Collection[Path] = ()
    slip_days: int | None = None
    """None keeps the budget that the folders have."""
    zero_missing: bool = False
    roster: Path | None = None


class TermRow(NamedTuple):
    student: str
    name: str
    scores: list[str]
    total: float | None
    dropped: str
    slip_days_left: int | None
    note: str
    missing: bool
    """Some work is missing, and staff have not said what that means."""

    def cells(self) -> list[str]:
        student, name, dropped, note = (inert(one_line(text)) for text in (*self[:2], self.dropped, self.note))
        return [student, name, *self.scores, number(self.total), dropped, number(self.slip_days_left), note]


@dataclass
class TermTable:
    titles: list[str]
    rows: list[TermRow]
    slip_days: int
    notes: list[str]

    def csv(self) -> str:
        text = io.StringIO()
        header = [*LEADING, *(inert(one_line(title)) for title in self.titles), *TRAILING]
        csv.writer(text).writerows([header, *(row.cells() for row in self.rows)])
        return text.getvalue()


def term_table(options: TermOptions) -> TermTable:
    """Read the folders, spend the slip days, which changes their grades and feedback, and total each person's."""
    with ExitStack() as opened:
        books, days = _open(options, opened)
        notes = list(_enrol(books[: len(options.folders)], options.roster)) if options.roster else []
        folders = [TermFolder(book, place) for place, book in enumerate(books)]
        people = find_people([appearance for folder in folders for appearance in folder.appearances])
        ledger = slip_days.SlipLedger(people, days)
        in_order = slip_days.by_deadline(folders) if days else []
        if days and not in_order:
            raise GraderError("Slip days need deadlines. Set them with `grader adjust DIR deadline`.")
        slip_days.remember(folders, days)
        for folder in in_order:
            ledger.spend(folder)
        for folder in (folder for folder in folders if folder not in in_order):
            notes += slip_days.grant(folder, {})
            if days:
                notes.append(f"{folder.name} has no deadline, so it takes no slip days.")

    shown, others = folders[: len(options.folders)], folders[len(options.folders) :]
    if others:
        notes.append(f"Slip days are shared with {some(folder.name for folder in others)}, which the table leaves out.")
    people = [person for person in people if min(person.students) < len(shown)]
    if by_name := [person.name for person in people if person.by_name]:
        notes.append(f"Recognised by name alone: {some(by_name)}.")
    once = [person.name for person in people if len(person.appearances) == 1 and len(shown) > 1]
    if once:
        notes.append(f"Found in only one folder, so check that they have no other name elsewhere: {some(once)}.")
    titles = _titles(options.folders)
    rows = [_row(person, shown, titles, options, ledger if days else None) for person in people]
    rows.sort(key=lambda row: (fold(row.name), row.student))
    return TermTable(titles, rows, days, notes + ledger.notes)


def _open(options: TermOptions, opened: ExitStack) -> tuple[list[Gradebook], int]:
    """Open the folders, and after them any that share their slip days. Return those with the budget."""
    books = {path: opened.enter_context(Gradebook(_nearby(path))) for path in options.folders}
    budgets = {budget.days for book in books.values() if (budget := book.store.times.slip_budget())}
    if options.slip_days is None and len(budgets) > 1:
        raise GraderError("These folders have different budgets of slip days. Give one with --slip-days.")
    for book in list(books.values()):
        paths = slip_days.term_paths(book)
        if options.slip_days is None:
            slip_days.require_present(book, paths)
        for path in paths:
            if path not in books and path.is_dir():
                books[path] = opened.enter_context(Gradebook(_nearby(path)))
    for book in books.values():
        book.require_finished()
    days = max(budgets, default=0) if options.slip_days is None else options.slip_days
    for path, book in books.items():
        # A new folder may be meant to replace one that was not given, and both would then take days.
        if days and path not in options.folders and not set(options.folders) <= set(slip_days.term_paths(book)):
            raise GraderError(
                f"{book.folder} shares these slip days. Give it too or, to leave it out for good, "
                "first run this with --slip-days 0."
            )
    return list(books.values()), days


def _enrol(books: Sequence[Gradebook], roster: Path) -> Iterator[str]:
    for book in books:
        enrolment = enrol_roster(book, roster, whole_term=True)
        yield from enrolment.notes + publish(book)
        if strangers := enrolment.matching.unmatched:
            yield f"The roster has no clear row for these students of {book.folder}: {some(strangers)}."
        if by_name := enrolment.matching.by_name:
            yield f"Found on the roster by name alone, in {book.folder}: {some(by_name)}."


def _row(
    person: Person,
    folders: Sequence[TermFolder],
    titles: list[str],
    options: TermOptions,
    ledger: slip_days.SlipLedger | None,
) -> TermRow:
    scores, parts, students, missing = [], [], person.students, False
    obstacles = [slip_days.NAMESAKE] if person.unclear else []
    for folder, path, title in zip(folders, options.folders, titles):
        id = students.get(folder.place, "")
        standing, weight = folder.standings.get(id), options.weights.get(path, 1)
        if standing and standing.status == "excused":
            scores.append("excused")
            continue
        if not standing or standing.status == "absent":
            score, why = 0.0 if options.zero_missing and not person.unclear else None, "missing"
            missing |= not options.zero_missing
        elif id in folder.uncertain:
            score, why = None, folder.uncertain[id]
        else:
            score, why = standing.score, standing.waiting
        scores.append(number(score))
        if score is None and weight:
            obstacles.append(f"{title}: {why}")
        elif score is not None and folder.possible:
            parts.append(Part(folder.place, score / folder.possible, weight, may_drop=path not in options.keep))
    percent, dropped = total([] if obstacles else parts, options.drop)
    left = ledger.left[person] if ledger and person not in ledger.doubts else None
    if ledger and left is None and not person.unclear:
        obstacles.append(f"slip days unknown: {ledger.doubts[person]}")
    dropped_titles = ", ".join(titles[place] for place in dropped)
    return TermRow(person.id, person.name, scores, percent, dropped_titles, left, "; ".join(obstacles), missing)


def _titles(paths: Sequence[Path]) -> list[str]:
    """Name each folder's column by its name or, if that would be ambiguous, by its path."""
    names = [path.name for path in paths]
    if len(set(names)) < len(names):
        common = os.path.commonpath(paths)
        names = [path.relative_to(common).as_posix() for path in paths]
    return [f"{name}/" if name in (*LEADING, *TRAILING) else name for name in names]


def _nearby(path: Path) -> Path:
    """Spell a path as briefly as the TA would, for messages."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
