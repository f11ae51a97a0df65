"""Finds the file that is the answer to a problem, such as saved weights or predictions."""

import posixpath

from grader.base.errors import Unreadable
from grader.execution import Files
from grader.submissions.work import COPY


def find_saved(files: Files, wanted: str) -> str | None:
    """Return the path of the student's copy. It may be in a folder, or be named as a second download is."""
    if wanted in files:
        return wanted
    found = [path for path in files if _plain_name(path) == _plain_name(wanted)]
    if len(files) == 1:  # A platform may have named it after the student.
        found = [path for path in files if _plain_name(path)[1] == _plain_name(wanted)[1]]
    depth = min((path.count("/") for path in found), default=0)
    found = [path for path in found if path.count("/") == depth]
    if len({files[path] for path in found}) > 1:
        raise Unreadable(f"{' and '.join(found[:5])} could each be {wanted}. Keep the one to be graded.")
    return found[0] if found else None


def _plain_name(path: str) -> tuple[str, str]:
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    return COPY.sub("", stem).lower(), suffix.lower()
