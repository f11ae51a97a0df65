"""Takes in the times and extensions that a platform's grade sheet gives."""

from datetime import datetime, timedelta, timezone

from grader.base.errors import GraderError
from grader.classroom import dates, lists, staff
from grader.classroom.arrivals import Arrivals
from grader.classroom.grade_sheets import GradeSheet, recognise
from grader.classroom.gradebook import Gradebook
from grader.classroom.lateness import zone_named
from grader.classroom.records import Arrival, Attempt, Extension, Policy
from grader.classroom.row_matching import RowMatches, match_rows
from grader.platforms import Seat
from grader.platforms.sheets import Sheet

FURTHEST_EAST = timezone(timedelta(hours=14))


def take_times(book: Gradebook, sheet: GradeSheet, matching: RowMatches) -> dict[str, str]:
    """Record them beside what staff gave. Return why, by id, for those whose time is that of other work."""
    if not any(seat.submitted or seat.extension for seat in sheet.roster.seats):
        return {}
    _take_extensions(book, sheet, matching)
    policy, earlier = book.policy, Arrivals(book.store)
    chosen = {choice.attempt for choice in book.store.attempts.choices()}  # the sheet has only the latest one's time
    arrivals, doubts = {}, {}
    for record in book.entries(matching.seats):
        id, attempt, known = record.student.id, record.attempt, record.arrival
        seat = next((seat for seat in matching.seats[id] if seat.submitted), None)
        if not seat or not attempt or attempt.id in chosen or attempt.submitted or known and known.source == "staff":
            continue
        when = _read_date(sheet, seat, seat.submitted)
        before = [time.arrival for time in earlier.of_students([id]) if time.arrival.source == "platform"]
        if _is_after_download(when, attempt, policy) or known and not known.draft and _precedes(known, when):
            doubts[id] = (
                f"handed in again on {dates.spelt(when)}: grade a new download, or give this work's time with "
                "`grader adjust`"
            )
        elif not known and not all(_precedes(arrival, when) for arrival in before):
            doubts[id] = "has newer work than the sheet shows: download the sheet again"
        elif (arrival := Arrival(when, source="platform", draft=seat.draft)) != known:
            arrivals[id] = arrival
    staff.give_times(book, arrivals)
    return doubts


def listed_times(book: Gradebook, table: Sheet, day_first: bool | None) -> list[lists.StudentTime] | None:
    """Return each student's time if this is a platform's sheet that has times, and otherwise None."""
    sheet = recognise(table, book.setup.platform)
    if not sheet or not any(seat.submitted for seat in sheet.roster.seats):
        return None
    matching = match_rows(book, sheet.roster.seats, native=sheet.exporter.name == book.setup.platform)
    timed = {id: seat for id, seats in matching.seats.items() for seat in seats if seat.submitted}
    return [lists.StudentTime(id, _read_date(sheet, seat, seat.submitted, day_first), "") for id, seat in timed.items()]


def _read_date(sheet: GradeSheet, seat: Seat, text: str, day_first: bool | None = None) -> datetime:
    try:
        moment, zone = dates.date(text, day_first)
    except GraderError as error:
        raise GraderError(f"{sheet.table.path}, line {seat.row.line}: {error}") from None
    return moment.replace(tzinfo=zone_named(zone)) if zone else moment


def _take_extensions(book: Gradebook, sheet: GradeSheet, matching: RowMatches) -> None:
    earlier = book.store.times.extensions()
    for id, seats in matching.seats.items():
        if granted := [_read_date(sheet, seat, seat.extension) for seat in seats if seat.extension]:
            staff.give_extension(book, id, Extension(max(granted), "granted on the platform", source="platform"))
        elif id in earlier:
            book.store.times.remove_extension(id, "platform")


def _precedes(arrival: Arrival, when: datetime) -> bool:
    return isinstance(arrival.when, datetime) and arrival.when.replace(tzinfo=None) < when.replace(tzinfo=None)


def _is_after_download(when: datetime, attempt: Attempt, policy: Policy) -> bool:
    """Say whether this is later than the gradebook took the work in, whichever zone the course's clock is in."""
    zone = when.tzinfo or (zone_named(policy.zone) if policy.zone else FURTHEST_EAST)
    return attempt.taken is not None and when.replace(tzinfo=zone) > attempt.taken
