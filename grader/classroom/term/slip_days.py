"""Spends each student's slip days across the folders of a term, in order of deadline."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path

from grader.base.errors import GraderError
from grader.classroom import staff
from grader.classroom.gradebook import Gradebook
from grader.classroom.lateness import zone_named
from grader.classroom.publish import publish
from grader.classroom.records import SlipBudget
from grader.classroom.term.folders import TermFolder
from grader.classroom.term.people import Person, find_people

NAMESAKE = "cannot be told from a namesake: give each folder its roster"


class SlipLedger:
    """Counts what each person has left, and tells each folder how many days its students have in hand."""

    def __init__(self, people: Sequence[Person], days: int) -> None:
        self.left = dict.fromkeys(people, days)
        self.doubts = {person: NAMESAKE for person in people if person.unclear}
        """Why some people's count may be wrong."""
        self.notes: list[str] = []
        self._members: dict[int, dict[str, list[Person]]] = defaultdict(lambda: defaultdict(list))
        for person in people:
            for appearance in person.appearances:
                self._members[appearance.folder][appearance.student].append(person)

    def spend(self, folder: TermFolder) -> None:
        """Grant the days in hand, and charge what the folder's marks then use. A team has its poorest member's."""
        members, in_hand = self._members[folder.place], {}
        for id, people in members.items():
            days = min(self.left[person] for person in people)
            doubt = next((self.doubts[person] for person in people if person in self.doubts), "") if days else ""
            if doubt and folder.standings[id].days_late:
                folder.uncertain[id] = f"its slip days are unknown, as the student {doubt}"
            if not doubt or id in folder.uncertain:
                in_hand[id] = days
        self.notes += grant(folder, in_hand)
        for id, people in members.items():
            standing = folder.standings[id]
            for person in people:
                self.left[person] -= min(standing.slip_days, self.left[person])
                if standing.may_spend:
                    self.doubts.setdefault(person, f"has work in {folder.name} that still needs a time or a score")


def grant(folder: TermFolder, in_hand: dict[str, int]) -> list[str]:
    """Store the days in hand and refresh the folder's files, if anything has changed. Return notes."""
    book, notes = folder.book, []
    with book.transaction():
        before = {member.student.id: member.slip_days for member in book.store.students.members()}
        if changed := {id for id, days in before.items() if days != in_hand.get(id)}:
            staff.grant_slip_days(book, in_hand)
            notes = publish(book, changed)
    folder.reread(id for id in changed if id in folder.standings and folder.standings[id].days_late)
    return notes


def by_deadline(folders: Sequence[TermFolder]) -> list[TermFolder]:
    """Return the folders that have a deadline, earliest first. Those with the same one go by name."""
    for folder in folders:
        if not folder.policy.deadline and any(standing.days_late for standing in folder.standings.values()):
            raise GraderError(
                f"{folder.name} has late work but no deadline, so its turn for slip days is unknown. "
                f"Set one with `grader adjust {folder.name} deadline`."
            )
    usual_zone = min((folder.policy.zone for folder in folders if folder.policy.zone), default="")

    def turn(folder: TermFolder) -> tuple[datetime, Path]:
        assert folder.policy.deadline
        zone = folder.policy.zone or usual_zone
        due = folder.policy.deadline.replace(tzinfo=zone_named(zone) if zone else timezone.utc)
        return due, folder.book.folder.resolve()

    return sorted((folder for folder in folders if folder.policy.deadline), key=turn)


def remember(folders: Sequence[TermFolder], days: int) -> None:
    """Store the budget in every folder, with the way to the others. A budget of 0 is forgotten."""
    paths = [folder.book.folder.resolve() for folder in folders]
    for folder, home in zip(folders, paths):
        budget = SlipBudget(days, tuple(os.path.relpath(path, home) for path in paths))
        with folder.book.transaction():
            folder.book.store.times.put_slip_budget(budget if days else None)


def term_paths(book: Gradebook) -> list[Path]:
    """Return the folders with which this one shares its slip days, itself among them."""
    budget = book.store.times.slip_budget()
    return [(book.folder.resolve() / path).resolve() for path in budget.folders] if budget else []


def recount(book: Gradebook, notes: list[str]) -> dict[str, str]:
    """Spend the term's days afresh up to this folder. Return why, by id, for those whose days are unknown."""
    if not (budget := book.store.times.slip_budget()):
        return {}
    paths = term_paths(book)
    require_present(book, paths)
    with ExitStack() as opened:
        books = [book if path == book.folder.resolve() else opened.enter_context(Gradebook(path)) for path in paths]
        folders = [TermFolder(each, place) for place, each in enumerate(books)]
        own, in_order = folders[books.index(book)], by_deadline(folders)
        ledger = SlipLedger(find_people([each for folder in folders for each in folder.appearances]), budget.days)
        for folder in in_order[: in_order.index(own) + 1] if own in in_order else ():
            folder.book.require_finished()
            ledger.spend(folder)
    notes += ledger.notes
    return own.uncertain


def require_present(book: Gradebook, paths: Sequence[Path]) -> None:
    if gone := next((path for path in paths if not path.is_dir()), None):
        raise GraderError(
            f"{book.folder} shares its slip days with {gone}, which is gone. "
            "Put it back, or run `grader term` with all the folders and --slip-days."
        )
