"""Dates, times and durations of Python, numpy and pandas. Two are equal if they mean the same, whatever their types."""

from datetime import date, datetime, timedelta, timezone, tzinfo
from importlib import import_module
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

import numpy as np

from grader.api.values import Close, Failure, ValueType

MICROSECOND = timedelta(microseconds=1)


def encode_zone(zone: Any, at: datetime | None = None) -> str | float | None:
    """Return a zone's name or, if it has none, its offset in seconds."""
    if zone is None:
        return None
    offset = zone.utcoffset(at)
    return getattr(zone, "key", None) or getattr(zone, "zone", None) or (offset.total_seconds() if offset else 0.0)


def decode_zone(data: str | float | None) -> tzinfo | None:
    if data is None:
        return None
    return ZoneInfo(data) if isinstance(data, str) else timezone(timedelta(seconds=data))


def meaning(value: Any) -> Any:
    """Return a key that is equal for equal times of any types. Any other value is its own key."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        kind = "moment" if isinstance(value, np.datetime64) else "duration"
        coarse = value.astype(f"{value.dtype.kind}8[us]")
        rest = 0 if np.isnat(value) or coarse == value else int((value - coarse).astype("m8[ns]").astype(np.int64))
        return kind, False, 1000 * int(coarse.astype(np.int64)) + rest
    if isinstance(value, timedelta):
        whole = timedelta(value.days, value.seconds, value.microseconds)
        return "duration", False, 1000 * (whole // MICROSECOND) + getattr(value, "nanoseconds", 0)
    if isinstance(value, date) and value == value:  # NaT is a date too, and differs from itself.
        zone = getattr(value, "tzinfo", None)
        fields = value.utctimetuple() if isinstance(value, datetime) else value.timetuple()
        since = datetime(*fields[:6], getattr(value, "microsecond", 0)) - datetime(1970, 1, 1)
        return "moment", zone is not None, 1000 * (since // MICROSECOND) + getattr(value, "nanosecond", 0)
    return value


class Time(ValueType):
    def conform(self, value: Any, what: str) -> Any:
        if meaning(value) is value:
            raise Failure(f"{what} should be a {self.name}, but is of type {type(value).__name__}.")
        return value

    def compare(self, got: Any, expected: Any, close: Close, what: str) -> None:
        if meaning(self.conform(got, what)) != meaning(expected):
            raise Failure(f"{what} is not the expected one.")

    def show(self, value: Any) -> str:
        return str(value)


class Moment(Time):
    name = "date or time"
    classes: ClassVar[tuple[str, ...]] = ("datetime.date", "numpy.datetime64")

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.datetime64):
            return ["numpy", str(value)]
        if isinstance(value, datetime):
            fields = [*value.timetuple()[:6], value.microsecond]
            return ["datetime", fields, encode_zone(value.tzinfo, value), value.fold]
        return ["date", value.toordinal()]

    def decode(self, data: Any) -> Any:
        match data:
            case ["numpy", str(text)]:
                return np.datetime64(text)
            case ["datetime", fields, zone, fold]:
                return datetime(*fields[:7]).replace(tzinfo=decode_zone(zone), fold=fold)
        return date.fromordinal(data[1])


class Duration(Time):
    name = "duration"
    classes: ClassVar[tuple[str, ...]] = ("datetime.timedelta", "numpy.timedelta64")

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.timedelta64):
            return np.array([value])
        return [value.days, value.seconds, value.microseconds]

    def decode(self, data: Any) -> Any:
        return data[0] if isinstance(data, np.ndarray) else timedelta(*data)


class PandasMoment(Time):
    name = "Timestamp"
    classes = ("pandas.Timestamp",)
    library = "pandas"

    def encode(self, value: Any) -> Any:
        return [value.to_datetime64(), encode_zone(value.tzinfo, value)]

    def decode(self, data: Any) -> Any:
        moment = import_module("pandas").Timestamp(data[0])
        return moment if data[1] is None else moment.tz_localize("UTC").tz_convert(decode_zone(data[1]))

    def plain(self, data: Any) -> Any:
        moment = data[0].astype("M8[us]").item()
        return moment if data[1] is None else moment.replace(tzinfo=timezone.utc)


class PandasDuration(Time):
    name = "Timedelta"
    classes = ("pandas.Timedelta",)
    library = "pandas"

    def encode(self, value: Any) -> Any:
        return value.to_timedelta64()

    def decode(self, data: Any) -> Any:
        return import_module("pandas").Timedelta(data)
