"""Dates and numbers of days as people type them. What could mean two things is refused."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfoNotFoundError, available_timezones

from dateutil import parser

from grader.base.errors import GraderError
from grader.base.words import plural
from grader.classroom.lateness import zone_named
from grader.platforms.sheets import plain

EXAMPLE = "2026-02-03 23:59"
MOST_DAYS = 999
WORDS = parser.parserinfo()
SPAN = re.compile(r"\+?(\d{1,4}(?:[.,]\d{1,2})?) ?(d|days?|h|hours?|w|weeks?)?( late)?", re.IGNORECASE)
DAYS_IN = {"d": 1, "h": 1 / 24, "w": 7}
MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
ZONE = re.compile(
    r"""(?: \s\(?(?P<name>[a-z]+(?:/[a-z][a-z_-]*){1,2})\)?
          | (?<=[\d\s])(?P<utc>utc|gmt|z)
          | (?P<time>:\d\d(?:\.\d+)?|[ap]m|\s)\s?(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?
        )$""",
    re.IGNORECASE | re.VERBOSE,
)


def date_or_days(text: str, day_first: bool | None = None) -> datetime | float:
    """Read a date, with its zone if it names one, or a span such as "2", "36 hours" or "1 week" in days."""
    if span := SPAN.fullmatch(plain(text)):
        days = float(span[1].replace(",", ".")) * DAYS_IN[(span[2] or "d")[0].lower()]
        if days > MOST_DAYS:
            raise GraderError(f"{text!r} is more than {MOST_DAYS} days. Write a date as {EXAMPLE}.")
        return days
    if not re.search(r"\d\D+\d|\d{4}", text):
        raise GraderError(f"{text[:60]!r} is neither a number of days nor a whole date such as {EXAMPLE}.")
    moment, zone = date(text, day_first)
    return moment.replace(tzinfo=zone_named(zone)) if zone else moment


@lru_cache(maxsize=2**14)  # In a large class, many hand in at the same minute.
def date(text: str, day_first: bool | None = None) -> tuple[datetime, str]:
    """Return the time on the clock, and the name of its zone or "". A day alone means 23:59."""
    shown = repr(text[:60])
    rest, zone = _split_zone(" ".join(text[:200].split()))
    if re.search(r"midnight|\b24:00", rest, re.IGNORECASE):
        raise GraderError(f"{shown} could be the start or the end of that day. Write it as {EXAMPLE}.")
    rest = re.sub(r"(12(:00)? )?noon", "12:00", rest, flags=re.IGNORECASE)
    day = re.sub(r"\d+:[\d:.]+", " ", rest)
    orders = [False] if re.match(r"\D*\d{4}", day) else [day_first]
    if MONTH.search(day) and re.search(r"\d{4}", day):
        orders = [False]
    try:
        readings = [
            # What the text leaves out shows as a difference between two defaults.
            [
                parser.parse(rest, default=default, dayfirst=order, tzinfos=_refuse_abbreviation)
                for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
            ]
            for order in ([True, False] if orders == [None] else orders)
        ]
    except (ValueError, ArithmeticError):
        raise GraderError(f"{shown} is not a date. Write it as {EXAMPLE}.") from None
    moment, other = readings[0]
    if moment.date() != other.date() or not 2000 <= moment.year < 2200:
        raise GraderError(f"{shown} needs a day, a month and a year. Write it as {EXAMPLE}.")
    if moment != (rival := readings[-1][0]):
        raise GraderError(
            f"{shown} could be {moment.day} {moment:%B} or {rival.day} {rival:%B}. "
            f"Write it as {EXAMPLE}, or add --day-first or --month-first."
        )
    if day_first is None and re.match(r"\D*[2-3]\d[-/.]\d\d[-/.]\d\d\b", day):
        raise GraderError(
            f"{shown} could be a day or a year first. Write it as {EXAMPLE}, or add --day-first if it is the day."
        )
    if {WORDS.weekday(word) for word in re.findall("[A-Za-z]+", rest)} - {None, moment.weekday()}:
        raise GraderError(f"{shown} names the wrong day of the week: that date is a {moment:%A}.")
    if moment != other:
        moment = moment.replace(hour=0) + timedelta(hours=23, minutes=59)
    return moment.replace(second=0, microsecond=0), zone


def spelt(when: datetime | float) -> str:
    """Spell a date or a span in words that cannot be misread, for the TA to confirm."""
    if isinstance(when, datetime):
        return f"{when:%a} {when.day} {when:%b %Y, %H:%M %z}".strip()
    return f"{when:.3g} {plural('day', when)}"


def _split_zone(text: str) -> tuple[str, str]:
    """dateutil knows no names of zones, and takes UTC+1 for an hour behind UTC."""
    if not (found := ZONE.search(text)):
        return text, ""
    if found["name"]:
        zone = {name.lower(): name for name in available_timezones()}.get(found["name"].lower(), found["name"])
    elif found["utc"]:
        zone = "+00:00"
    else:
        zone = f"{found['sign']}{found['hours']:0>2}:{found['minutes'] or '00'}"
    try:
        zone_named(zone)
    except (ValueError, OSError, ZoneInfoNotFoundError):
        raise GraderError(f"{zone} is not a time zone. Give one like Europe/Berlin or +01:00.") from None
    return text[: found.start()] + (found["time"] or ""), zone


def _refuse_abbreviation(name: str | None, offset: int | None) -> None:
    if name or offset is not None:
        raise GraderError(
            f"The time zone {name or 'given'} is ambiguous. End the date with one like Europe/Berlin or +01:00."
        )
