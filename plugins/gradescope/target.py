"""The release target for Gradescope: the zip that it builds an autograder from."""

import secrets
import shlex
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import click
from jinja2 import Template

from grader import hookimpl
from grader.api import Assignment, GraderError
from grader.api.targets import ReleaseTarget, autograder_wheel, is_in_handout, read_secret, requirements, zipped

SECRET_FILE = click.Option(
    ["--secret-file"],
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Give the autograder this secret, such as the secret.txt of a graded class.",
)
DEFAULT_MINUTES = 10
FEWEST_MINUTES, FEWEST_MINUTES_WITH_TORCH = 0.5, 2
"""In less time, a slow container could not load the libraries and grade even a right submission."""
MINUTES = click.Option(
    ["--timeout-minutes"],
    type=click.FloatRange(0, 40, min_open=True),
    help=f"The autograder's timeout in Gradescope, if you have changed it from {DEFAULT_MINUTES}.",
)


@hookimpl
def grader_release_target() -> ReleaseTarget:
    return ReleaseTarget(
        "gradescope", "Write the autograder zip instead. It holds the solutions.", _write, [SECRET_FILE, MINUTES]
    )


def _write(
    assignment: Assignment, out: Path | None, secret_file: Path | None, timeout_minutes: float | None
) -> list[str]:
    """Write the zip and its secret. A secret that is already there is kept."""
    out = out or Path()
    if is_in_handout(out):
        raise GraderError(f"{out} is in a handout, and the autograder holds the solutions. Give another --out.")
    minutes = timeout_minutes or DEFAULT_MINUTES
    uses_torch = any(name.startswith("torch") for name in assignment.required_modules())
    if minutes < (fewest := FEWEST_MINUTES_WITH_TORCH if uses_torch else FEWEST_MINUTES):
        raise GraderError(
            f"{minutes:g} minutes is too short to start and grade {assignment.name}. "
            f"Set Gradescope's timeout and --timeout-minutes to at least {fewest:g}."
        )
    archive, kept = out / f"{assignment.name}-gradescope.zip", out / f"{assignment.name}-secret.txt"
    earlier = _secret_in(archive) if archive.exists() else None
    secret = read_secret(secret_file or kept) if secret_file or kept.exists() else earlier or secrets.token_hex(16)
    if kept.exists() and read_secret(kept) != secret:
        raise GraderError(f"{kept} holds another secret. Move it away, or leave out --secret-file.")

    files = {f"course/{name}": content for name, content in assignment.staff_copy().items()}
    files |= _scripts(assignment, minutes)
    files |= autograder_wheel(assignment, "grader.plugins.gradescope.autograder")
    files["secret.txt"] = f"{secret}\n".encode()
    out.mkdir(parents=True, exist_ok=True)
    for path, content in ((kept, files["secret.txt"]), (archive, zipped(files.items()))):
        path.touch(mode=0o600)
        path.write_bytes(content)
    return [
        f"Upload {archive} to Gradescope. It holds the solutions and the secret: keep it from students.",
        f"For the same cases on your own machine: grader grade --secret-file {kept} ...",
    ]


def _scripts(assignment: Assignment, minutes: float) -> dict[str, bytes]:
    torch = [each for each in requirements(assignment.required_modules()) if each.startswith("torch")]
    path = shlex.quote(assignment.path.relative_to(assignment.root).as_posix())
    scripts = {}
    for file in sorted(Path(__file__).with_name("templates").iterdir()):
        template = Template(file.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True)
        scripts[file.name] = template.render(set=path, torch=torch, minutes=minutes).encode()
    return scripts


def _secret_in(archive: Path) -> str:
    try:
        with ZipFile(archive) as opened:
            return opened.read("secret.txt").decode().strip()
    except (BadZipFile, KeyError):
        raise GraderError(f"{archive} is not from `grader release`. Move it, or give another --out.") from None
