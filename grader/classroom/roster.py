"""Finding the student that a TA means, and naming each student's files."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from grader.base.errors import GraderError
from grader.platforms import Student

DEVICES = re.compile(r"(con|prn|aux|nul|com\w|lpt\w) *(\..*)?", re.IGNORECASE)
STRIPPED = re.compile(r"""[&<>"`|':\\/]""")
"""A platform may drop these from a name when it makes a file name of it."""


class StudentIndex:
    """Finds a student by id, then by alias, then by name, in any letter case and any order of the name's parts."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.ids: set[str] = set()
        self.keys: dict[str, set[str]] = defaultdict(set)
        self.names: dict[str, set[str]] = defaultdict(set)
        for student in students:
            self.ids.add(student.id)
            for key in (student.id, *student.aliases):
                self.keys[fold(key)].add(student.id)
            self.names[name_key(student.name or student.id)].add(student.id)

    def candidates(self, key: str) -> set[str]:
        if key in self.ids:
            return {key}
        if found := self.keys.get(fold(key)) or self.names.get(name_key(key)):
            return found
        return {id for name in run_together(key) for id in self.names.get(name, ())}

    def match(self, key: str) -> str | None:
        """Return the id of the one student whom `key` names, or None if it names nobody."""
        if len(found := self.candidates(key)) > 1:
            raise GraderError(f"{key!r} could be {' or '.join(map(repr, sorted(found)))}. Give the id.")
        return next(iter(found), None)

    def find(self, key: str) -> str:
        if (id := self.match(key)) is None:
            raise GraderError(f"No student is called {key!r}. {self.suggestion(key)}")
        return id

    def suggestion(self, key: str) -> str:
        from difflib import get_close_matches

        known = {**self.names, **self.keys}
        for close in get_close_matches(fold(key), known, n=1):
            return f"Did you mean {min(known[close])!r}?"
        return "The first column of grades.csv lists the ids."


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def name_key(name: str) -> str:
    """Return the same for "Quill, Ada", "Ada Quill" and "ada_quill", but not for "Lab 1 Team 2" and "Lab 2 Team 1"."""
    parts = STRIPPED.sub("", fold(name)).replace(",", " ").replace("_", " ").split()
    return " ".join(parts if re.search(r"\d", name) else sorted(parts))


def run_together(name: str) -> set[str]:
    """Return the ways in which a download may spell a name as one word, such as quillada for "Ada Quill"."""
    parts = [re.sub(r"\W", "", part) for part in fold(name).replace(",", " ").split()]
    return {"".join(parts[at:] + parts[:at]) for at in range(len(parts))} if len(parts) > 1 else set()


def file_stem(id: str, taken: set[str]) -> str:
    """Return a file name that every system accepts and that is not yet in `taken`, and add it there."""
    stem = re.sub(r"[^\w@+. -]", "_", unicodedata.normalize("NFC", id))[:50].strip(". -")
    if not stem or DEVICES.fullmatch(stem):
        stem = f"_{stem}"
    while fold(stem) in taken:
        stem = f"{stem[:50]}~{hashlib.sha256((id + stem).encode()).hexdigest()[:6]}"
    taken.add(fold(stem))
    return stem


def who(student: Student) -> str:
    id, name = student.id, student.name
    return f"{id} ({name})" if name and name != id else id


def some(names: Iterable[str], most: int = 8) -> str:
    """Return the first few names, and the number of the others."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
