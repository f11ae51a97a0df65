"""Converts values to what a column holds, and back."""

import hashlib
from datetime import datetime

import msgpack
from msgspec import json


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def pack(value: object) -> bytes:
    """Return MessagePack, which unlike JSON holds bytes and NaN. Text that is not Unicode is escaped."""
    return msgpack.packb(value, unicode_errors="backslashreplace")


def to_json(value: object) -> str:
    return json.encode(value).decode()


def storable(text: str) -> str:
    """Escape the bytes of a file's name that are not Unicode, which SQLite refuses."""
    return text.encode(errors="backslashreplace").decode()


def time_text(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def to_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def moment_value(when: datetime | float) -> str | float:
    return when.isoformat() if isinstance(when, datetime) else when


def to_moment(value: str | float) -> datetime | float:
    return datetime.fromisoformat(value) if isinstance(value, str) else value
