"""Listing and writing a set's files."""

from collections.abc import Mapping
from pathlib import Path


def expanded(entries: Mapping[str, Path]) -> dict[str, Path]:
    """These files, and every file in these folders, each by its relative path."""
    return {
        Path(name, file.relative_to(entry)).as_posix(): file
        for name, entry in entries.items()
        for file in (entry, *sorted(entry.rglob("*")))
        if file.is_file() and "__pycache__" not in file.parts
    }


def put(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
