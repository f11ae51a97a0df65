"""Works out who is in the class, in which team, and whose attempt counts for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from grader.base.errors import GraderError
from grader.classroom import attempts
from grader.classroom.downloads import PLAIN
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import Attempt, Placement
from grader.classroom.roster import StudentIndex, file_stem, fold, some
from grader.platforms import Student


def place_students(book: Gradebook) -> list[str]:
    """Place everyone anew from the attempts, the roster, the listed teams and staff's choices. Return notes.

    Call this, inside the same transaction, after any of those has changed.
    """
    table, before = book.store.students, book.store.students.placements()
    histories = book.store.attempts.histories()
    own = {id: attempt for id, history in histories.items() if (attempt := attempts.latest(history))}
    _merge_absent_students(book, [id for id in own if id not in before or not before[id].own_attempt], own)
    present, listed = own.keys() | table.roster().keys(), table.listed_teams()
    needs_names = listed or before.keys() - present  # A large class without teams is spared building the index.
    index = StudentIndex(each for each in (table.known().values() if needs_names else ()) if each.id in present)

    team_of = {id: attempt.team for id, attempt in own.items()}
    counted, notes, idle = dict(own), [], []
    for name, members in resolve(listed, index).items():
        if not (work := [own[id] for id in members if id in own]):
            idle.append(name)
            continue
        team_of |= dict.fromkeys(members, name)
        winner = attempts.latest_of_team(work)
        if winner:
            counted |= dict.fromkeys(members, winner)
        if len({attempt.digest for attempt in work}) > 1:
            outcome = f"that of {winner.student} counts" if winner else "each keeps their own: none has a later time"
            notes.append(f"The members of {name!r} handed in different work, and {outcome}.")
    counted |= _chosen(book, histories, team_of, counted)

    placements = {
        id: Placement(team_of.get(id, ""), counted[id].id if id in counted else None, own[id].id if id in own else None)
        for id in sorted(team_of.keys() | present)
    }
    introduce(book, [Student(id) for id in placements if id not in present])
    if placements != before:
        table.put_placements(placements)

    dropped = []
    for id in before.keys() - placements.keys():
        if not before[id].own_attempt and len(successors := index.candidates(id)) == 1:
            table.merge(id, *successors)
        elif not before[id].own_attempt and before[id].team:
            dropped.append(id)
    if dropped:
        notes.append(f"No longer in a group that handed in, and taken out of the class: {some(sorted(dropped))}.")
    if joined := [id for id in placements if id not in present and id not in before]:
        notes.append(f"Known only from the list of groups, and given their group's marks: {some(joined)}.")
    if idle:
        notes.append(f"Groups of which no member is known to have handed in: {some(idle)}.")
    return notes


def introduce(book: Gradebook, students: Sequence[Student]) -> None:
    """Make students known whom the gradebook has not met, and choose the names of their files."""
    if students:
        stems = book.store.students.stems()
        taken = set(map(fold, stems.values()))
        for student in {student.id: student for student in students if student.id not in stems}.values():
            book.store.students.add(student, file_stem(student.id, taken))


def resolve(teams: Mapping[str, Sequence[str]], index: StudentIndex) -> dict[str, list[str]]:
    """Return each team's members by id. A member whom `index` does not know has the id that the list gives."""
    resolved: dict[str, list[str]] = {name: [] for name in teams}
    placed: dict[str, str] = {}
    for name, keys in teams.items():
        for key in keys:
            id = index.match(key)
            person = id or fold(key)
            if person not in placed:
                resolved[name].append(id or key)
            if placed.setdefault(person, name) != name:
                raise GraderError(f"{key!r} is in two groups, {placed[person]!r} and {name!r}. Keep one.")
    return resolved


def _chosen(
    book: Gradebook, histories: dict[str, list[Attempt]], team_of: dict[str, str], latest: dict[str, Attempt]
) -> dict[str, Attempt]:
    """Return the attempts that staff chose. A choice holds for the whole team, until other work is handed in."""
    members = defaultdict(list)
    for id, team in team_of.items():
        members[team].append(id)
    chosen: dict[str, Attempt] = {}
    for choice in book.store.attempts.choices():
        mates = members[team_of[choice.student]] if team_of.get(choice.student) else [choice.student]
        attempt = book.store.attempts.get(choice.attempt)
        present = latest[choice.student].digest if choice.student in latest else ""
        if present == choice.instead_of and any(attempt in histories.get(id, ()) for id in mates):
            chosen |= dict.fromkeys(mates, attempt)
    return chosen


def _merge_absent_students(book: Gradebook, newcomers: Iterable[str], own: Mapping[str, Attempt]) -> None:
    """Join absent students to the newcomers who are the same people.

    A student of the roster may hand in under another id, such as the name of a file in a plain folder.
    """
    roster = book.store.students.roster()
    strangers = [id for id in newcomers if id not in roster]
    if not roster or not strangers:
        return
    known = book.store.students.known()
    index, by_name = StudentIndex(known[id] for id in strangers), book.setup.platform == PLAIN
    claims = defaultdict(list)
    for id in roster.keys() - own.keys():
        keys = [id, *known[id].aliases, *(row.name for row in roster[id] if by_name)]
        if len(found := {match for key in keys if key for match in index.candidates(key)}) == 1:
            claims[found.pop()].append(id)
    for stranger, absent in claims.items():
        if len(absent) == 1:
            book.store.students.merge(absent[0], stranger)
