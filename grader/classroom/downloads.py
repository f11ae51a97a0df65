"""Splits a folder or a zip into submissions: as a platform's plugin says, or else one for each entry."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.base.errors import GraderError
from grader.classroom.entries import listing, read_files
from grader.hooks import registry
from grader.platforms import Download, Entry, Student, Submission

PLAIN = "folder"
"""The platform of a download that is only files."""
_CODE = (".py", ".ipynb")
_SUFFIX = re.compile(r"(\.tar)?\.[A-Za-z0-9]+$")


def read_download(path: Path, ignore: Collection[Path] = (), assignment: Path | None = None) -> Download:
    """Return the class in `path`, leaving out the paths in `ignore`.

    Files are read when a submission's are asked for.
    """
    if not path.exists():
        raise GraderError(f"{path} does not exist.")
    if path.suffix.lower() in _CODE and path.is_file():
        return _plain([Entry(path.name, lambda: path.open("rb"))])
    layers = [listing(path, ignore)]
    if not layers[0]:
        raise GraderError(f"{path} holds no submissions.")
    wrappers = []
    while len(tops := _tops(layers[-1])) == 1 and (top := next(iter(tops))).endswith("/") and top != "../":
        if not (inner := _inside(layers[-1])):
            break
        wrappers.append(top[:-1])
        layers.append(inner)
    for entries in layers:
        if download := registry.hooks("grader.platforms").grader_download(entries=entries, assignment=assignment):
            return replace(download, notes=download.notes + _namesakes(download))
    # One folder may be a class or a student. It is a class if it is a zip's, or is named as unzipping names it.
    depth = int(bool(wrappers) and path.is_file() and len(_tops(layers[1])) > 1)
    while depth < len(wrappers) and wrappers[depth] in (path.resolve().stem, *wrappers[:depth]):
        depth += 1
    download = _plain(layers[depth])
    if depth < len(wrappers) and len(_tops(layers[-1])) > 1:
        download.notes.append(f"{wrappers[depth]} was read as one student. If it is the class, give its path.")
    return download


def _tops(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Return entries by the first part of their path, which ends in a slash for a folder."""
    tops = defaultdict(list)
    for entry in entries:
        top, slash, _ = entry.name.partition("/")
        tops[top + slash].append(entry)
    return tops


def _inside(entries: Iterable[Entry]) -> list[Entry]:
    return [entry._replace(name=name) for entry in entries if (name := entry.name.partition("/")[2])]


def _plain(entries: Sequence[Entry]) -> Download:
    tops = _tops(entries)
    download = Download(PLAIN, [])
    if outside := tops.pop("../", None):
        download.notes.append(f"Not graded, as it points outside the download: {outside[0].name}")
    stems = defaultdict(list)
    for top in tops:
        stems[top[:-1] if top.endswith("/") else _SUFFIX.sub("", top)].append(top)

    def add(student: Student, names: list[str]) -> None:
        files = [entry for name in names for entry in (_inside(tops[name]) if "/" in name else tops[name])]
        download.submissions.append(Submission((student,), partial(read_files, files)))

    for stem, names in stems.items():
        works = [name for name in names if name.lower().endswith((*_CODE, "/", ".zip", ".gz", ".tgz", ".tar"))]
        if len(works) < 2:
            add(Student(stem), names)
            continue
        download.notes.append(f"{' and '.join(works)} share a name, and were graded apart. Keep one, or rename one.")
        for name in works:
            add(Student(f"{name}/" if name in stems else name, aliases=(stem,)), [name])
    return download


def _namesakes(download: Download) -> list[str]:
    ids = defaultdict(list)
    for submission in download.submissions:
        for student in submission.students:
            ids[student.name].append(student.id)
    return [
        f"{len(found)} students are named {name}, and were kept apart: {', '.join(found)}."
        for name, found in ids.items()
        if name and len(found) > 1
    ]
