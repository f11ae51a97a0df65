"""`grader release`: a set's handout, or whatever else a release target makes of it."""

from pathlib import Path
from typing import Any

import click

from grader.base.errors import GraderError
from grader.hooks import registry
from grader.release.targets import ReleaseTarget
from grader.sets.locate import open_assignment

DEFAULT = "handout"
TARGETS: dict[str, ReleaseTarget] = {
    target.name: target for target in registry.hooks("grader.targets").grader_release_target()
}


def _options() -> list[click.Parameter]:
    """Return a flag for each target, each followed by the target's own options."""
    options: list[click.Parameter] = []
    for name, target in TARGETS.items():
        options += [click.Option([f"--{name}", _flag(name)], is_flag=True, help=target.help), *target.options]
    return options


def _flag(target: str) -> str:
    return f"to_{target.replace('-', '_')}"


@click.command("release", params=_options())
@click.argument("spec", metavar="SET")
@click.option("--out", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), help="Where to write.")
def command(spec: str, out: Path | None, **given: Any) -> None:
    """Write the handout of SET: starters, statements, and a wheel with the public checks and no solution."""
    name, *others = [name for name in TARGETS if given[_flag(name)]] or [DEFAULT]
    if others:
        raise GraderError(f"Give only one of --{name} and --{others[0]}.")
    if name not in TARGETS:
        raise GraderError(" ".join(["No plugin writes handouts.", *registry.broken("grader.targets")]))
    for other in TARGETS.values():
        for option in other.options if other.name != name else ():
            if click.get_current_context().get_parameter_source(str(option.name)) != click.core.ParameterSource.DEFAULT:
                raise GraderError(f"{option.opts[0]} goes with --{other.name}.")
    options = {str(option.name): given[str(option.name)] for option in TARGETS[name].options}
    for line in TARGETS[name].write(open_assignment(spec), out, **options):
        click.echo(line)
