"""`grader doctor`: what this machine can confine, and what is installed."""

import os
import platform
import tempfile
from importlib import metadata
from pathlib import Path

import click

from grader import __version__
from grader.base.causes import Cause
from grader.base.errors import GraderError
from grader.base.limits import Limits
from grader.hooks import registry
from grader.judge.answers import Reply, request
from grader.judge.student import StudentAnswers
from grader.sandbox import Launcher, require_confinement
from grader.sets.locate import registered
from grader.submissions import plan

LIBRARIES = ("numpy", "scipy", "torch", "matplotlib", "scikit-learn")
MEANS = {
    "landlock": "by Landlock and seccomp.",
    "user": """by seccomp and a user id for each process, as Landlock is missing.
  Files that all users can read stay readable, so while `grade` runs, it takes other users' rights
  from your home folder, the reference, the submissions and the results.""",
}
# Each promise, code that tests it, and the error that the code must meet.
PROBES: dict[str, tuple[str, Cause | str | None]] = {
    "It can write in its scratch folder.": ("open('mine', 'w').write('mine')", None),
    "It cannot read a hidden file.": ("open(hidden + '/secret')", "PermissionError"),
    "It cannot write beside one.": ("open(hidden + '/new', 'w')", "PermissionError"),
    "It cannot read the judge's environment.": ("open(f'/proc/{judge}/environ')", "PermissionError"),
    "It cannot open a socket.": ("socket.socket()", "PermissionError"),
    "It cannot signal the judge.": ("os.kill(judge, 0)", "PermissionError"),
    "It cannot leave its process group.": ("os.setpgid(0, 0)", "PermissionError"),
    "Its memory is capped.": ("bytes(2**31)", Cause.MEMORY),
}
DOCKER = """
To grade in Docker, run this in a clone of theory-grader:
  docker build -t theory-grader .
Then run this in the folder that holds the submissions:
  docker run --rm --init --network none -v "${PWD}:/private/course" theory-grader grade SET PATH --out DIR"""


@click.command("doctor")
def command() -> None:
    """Show what this machine can confine, versions and plugins."""
    _heading("Versions")
    click.echo(f"  theory-grader {__version__}\n  Python {platform.python_version()} on {platform.platform()}")
    for name in LIBRARIES:
        found = next(iter(metadata.distributions(name=name)), None)
        click.echo(f"  {name} {found.version if found else 'is not installed'}")
    _heading("\nPlugins")
    for group, name, problem in registry.plugins():
        _line(not problem, f"{group}: {name}" + (f": {problem}" if problem else ""))
    _heading("\nSets")
    sets, faults = registered().paths, registered().faults
    click.echo(f"  {', '.join(sets) or 'none'}")
    for fault in faults:
        _line(False, fault)
    _heading("\nConfinement")
    if not _confines():
        click.echo(f"  `grader check` needs no confinement.\n{DOCKER}")


def _confines() -> bool:
    try:
        means, outcomes = require_confinement(), _try()
    except GraderError as error:
        _line(False, str(error).removesuffix(" Run `grader doctor`."))
        return False
    click.echo(f"  Student code is confined {MEANS[means]}")
    for promise, kept in outcomes.items():
        _line(kept, promise)
    return all(outcomes.values())


def _try() -> dict[str, bool]:
    """Run the probes as a submission, and say which promises were kept."""
    source = b"def run(code, hidden, judge): exec('import os, socket; ' + code)"
    program, limits = plan({"probes.py": source}, {"run": None}, "probes"), Limits()
    with tempfile.TemporaryDirectory() as hidden:
        Path(hidden, "secret").touch()
        launcher = Launcher(preload=[], limits=limits, shared={}, hidden=[Path(hidden)], confined=True)
        with launcher, StudentAnswers(launcher, program, limits) as answers:
            replies = answers.call(
                [request("call", 0, "run", [code, hidden, os.getpid()], {}, False) for code, _ in PROBES.values()]
            )
    return {promise: _met(error, reply) for (promise, (_, error)), reply in zip(PROBES.items(), replies)}


def _met(error: Cause | str | None, reply: Reply) -> bool:
    """Say whether a probe met that limit, or raised the exception of that name, or for None, succeeded."""
    if reply.fault is None:
        return error is None
    return error is reply.fault.cause or error in reply.fault.exception_types


def _heading(text: str) -> None:
    click.secho(text, bold=True)


def _line(good: bool, text: str) -> None:
    click.echo(f"  {click.style('ok    ' if good else 'FAILED', fg='green' if good else 'red')} {text}")
