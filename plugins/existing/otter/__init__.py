"""Registers otter's format: a master notebook, an autograder zip, a `tests` folder, or a notebook that holds tests."""

import re
from pathlib import Path

from grader import hookimpl
from grader.api import Assignment, GraderError

_TEST_FILE = re.compile(rb"""(?m)^OK_FORMAT\b|^from otter\.test_files import|^test\s*=\s*\{(?s:.*)["']suites["']""")
_QUESTION = re.compile(rb'(?i)(?:"|```otter\\n)#\s+BEGIN\s+QUESTION')


def is_test_file(name: str, content: bytes) -> bool:
    return name.endswith(".py") and bool(_TEST_FILE.search(content))


def tests_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*.py")) if is_test_file(path.name, path.read_bytes())]


def is_master(path: Path) -> bool:
    content = path.read_bytes() if path.suffix == ".ipynb" else b""
    return bool(_QUESTION.search(content)) and b"otter.Notebook(" not in content or b"# ASSIGNMENT CONFIG" in content


def is_autograder(path: Path) -> bool:
    if path.suffix != ".zip":
        return False
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            tests = [name for name in archive.namelist() if re.fullmatch(r"([^/]+/)?tests/[^/]+\.py", name)]
            return any(is_test_file(name, archive.read(name)) for name in tests)
    except Exception:  # Each decompressor has errors of its own.
        raise GraderError(f"{path} is not a whole zip.") from None


def _is_otter(path: Path) -> bool:
    if path.is_dir():
        return bool(tests_in(path) or tests_in(path / "tests"))
    if path.suffix == ".ipynb":
        return is_master(path) or b'"OK_FORMAT"' in path.read_bytes() or bool(tests_in(path.parent / "tests"))
    return is_autograder(path)


@hookimpl
def grader_format(path: Path) -> Assignment | None:
    if not _is_otter(path):
        return None
    from .assignment import OtterAssignment

    return OtterAssignment(path)
