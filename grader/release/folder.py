"""Writes a handout into a folder, without overwriting anything else or leaving anything private there."""

from hashlib import sha256
from pathlib import Path

from msgspec import json

from grader.base.errors import GraderError
from grader.base.folders import put
from grader.execution import Files
from grader.sets.assignment import Assignment

MANIFEST = ".handout"
"""The digest of each file that a release wrote, so that the next replaces those and no others."""


def is_in_handout(folder: Path) -> bool:
    return any((each / MANIFEST).exists() for each in (folder, *folder.resolve().parents))


def write_handout(assignment: Assignment, out: Path, advice: str = "") -> Files:
    """Write the handout into a folder that is new, or holds an earlier one and nothing else.

    `advice` is Markdown for the end of its README.
    """
    if assignment.path.is_relative_to(out.resolve()):
        raise GraderError(f"{out} holds the reference, so it cannot be handed out. Give another --out.")
    manifest = out / MANIFEST
    before = json.decode(manifest.read_bytes(), type=dict[str, str]) if manifest.exists() else {}
    present = [path for path in out.rglob("*") if path.is_file() and not _litter(path.relative_to(out))]
    for path in present:
        if before.get(path.relative_to(out).as_posix()) != _digest(path.read_bytes()):
            raise GraderError(f"{path} is not as a release wrote it, and may be private. Move it, or change --out.")
    files = assignment.handout()
    if advice:
        files = files | {"README.md": files.get("README.md", b"") + f"\n{advice}".encode()}
    for path in present:
        path.unlink()
    out.mkdir(parents=True, exist_ok=True)
    manifest.write_bytes(json.encode({name: _digest(content) for name, content in files.items()}))
    put(files, out)
    return files


def _litter(path: Path) -> bool:
    return path.name in (MANIFEST, ".DS_Store", "Thumbs.db", ".gitkeep", ".gitignore") or path.parts[0] == ".git"


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
