"""Listing and writing a set's files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath


def expanded(entries: Mapping[str, Path]) -> dict[str, Path]:
    """Return these files, and every file in these folders, each by its relative path."""
    files: dict[str, Path] = {}
    for name, entry in entries.items():
        if "__pycache__" not in entry.parts:
            files.update(_files_at(PurePath(name).as_posix(), entry))
    return files


def _files_at(name: str, path: Path) -> Iterator[tuple[str, Path]]:
    """Links to folders are followed only at the top."""
    if path.is_file():
        yield name, path
        return
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError), os.scandir(path) as listing:
        for entry in sorted(listing, key=lambda entry: os.path.normcase(entry.name)):
            inner = entry.name if name == "." else f"{name}/{entry.name}"
            if entry.is_file():
                yield inner, path / entry.name
            elif entry.is_dir(follow_symlinks=False) and entry.name != "__pycache__":
                yield from _files_at(inner, path / entry.name)


def put(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
