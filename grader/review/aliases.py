"""Hides students' names from a marker who asks for that, on the pages and in their addresses."""

import re
from functools import lru_cache
from typing import Any

from flask import current_app, session

from grader.classroom.marks import Marks
from grader.review.snapshots import Cohort
from grader.views.feedback import printable

FILE_NAME = re.compile(r"(?<![^\s(])[^\s(]+\.(?:py|ipynb|zip|pdf|tex|jpe?g|png|heic|docx)\b", re.IGNORECASE)


def names_are_hidden() -> bool:
    return bool(session.get("hide_names"))


def alias(file: str) -> str:
    """Return what stands for the stem of a student's files."""
    return current_app.extensions["site"].scramble(file)


def file_of(text: str, cohort: Cohort) -> str:
    """Return the stem that an alias stands for, or an empty string."""
    return _files_by_alias(cohort).get(text, "")


def who(row: Marks) -> str:
    if names_are_hidden():
        return f"Student {alias(row.entry.file)[:5].upper()}"
    return printable(row.student.name or row.student.id)[:200]


def without_file_names(message: str) -> str:
    """Hide the file names in a message. Students name their files after themselves, and messages name files."""
    return FILE_NAME.sub("their file", message) if names_are_hidden() else message


def in_order(rows: list[Marks]) -> list[Marks]:
    """Return the students in an order that does not give hidden names away."""
    return sorted(rows, key=order_of) if names_are_hidden() else rows


def order_of(row: Marks) -> str:
    return alias(row.entry.file) if names_are_hidden() else row.student.id


def hide_in_address(endpoint: str, values: dict[str, Any]) -> None:
    for name in ("file", "other"):
        if values.get(name) and names_are_hidden():
            values[name] = alias(values[name])


@lru_cache(maxsize=1)
def _files_by_alias(cohort: Cohort) -> dict[str, str]:
    return {alias(file): file for file in cohort.ids}
