"""The zip that Gradescope builds an autograder from. `grader.plugins.autograder` is what runs there."""

import secrets
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from grader.base.archives import zipped
from grader.base.errors import GraderError
from grader.classroom.run import read_secret
from grader.release.folder import MANIFEST
from grader.release.rehearsal import rehearse
from grader.release.wheel import checker, requirements, wheel
from grader.sets.files import sources
from grader.sets.loading import ProblemSet
from grader.views.render import render


def write(problem_set: ProblemSet, out: Path, secret_file: Path | None) -> tuple[Path, Path]:
    """Write the zip and its secret, and return their paths. A secret that is already there is kept."""
    if any((folder / MANIFEST).exists() for folder in (out, *out.resolve().parents)):
        raise GraderError(f"{out} is in a handout, and the autograder holds the solutions. Give another --out.")
    archive, kept = out / f"{problem_set.name}-gradescope.zip", out / f"{problem_set.name}-secret.txt"
    earlier = _secret_in(archive) if archive.exists() else None
    secret = read_secret(secret_file or kept) if secret_file or kept.exists() else earlier or secrets.token_hex(16)
    if kept.exists() and read_secret(kept) != secret:
        raise GraderError(f"{kept} holds another secret. Move it away, or leave out --secret-file.")

    course = {name: path.read_bytes() for name, path in sources(problem_set.path, private=True).items()}
    rehearse(problem_set, course)
    requires = requirements(problem_set, course)
    torch = [each for each in requires if each.startswith("torch")]
    files = {name: render(name, set=problem_set, torch=torch).encode() for name in ("setup.sh", "run_autograder")}
    files["secret.txt"] = f"{secret}\n".encode()
    files |= wheel(problem_set, "autograder", checker("autograder"), requires)
    files |= {f"course/{name}": content for name, content in course.items()}
    out.mkdir(parents=True, exist_ok=True)
    for path, content in ((kept, files["secret.txt"]), (archive, zipped(files.items()))):
        path.touch(mode=0o600)
        path.write_bytes(content)
    return archive, kept


def _secret_in(archive: Path) -> str:
    try:
        with ZipFile(archive) as opened:
            return opened.read("secret.txt").decode().strip()
    except (BadZipFile, KeyError):
        raise GraderError(f"{archive} is not from `grader release`. Move it, or give another --out.") from None
