"""The subcommands that concern how the class is graded."""

from collections.abc import Iterator

import click

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.commands.adjustments.changes import REMOVE, changing


@click.command()
@click.argument("modules", metavar="MODULE...", nargs=-1, required=True)
@REMOVE
def disallow(modules: tuple[str, ...], remove: bool) -> None:
    """Rule that a missing module is not allowed, and grade the work that waits for it as it stands."""
    with changing() as change:
        ruled = set(change.book.store.settings.disallowed_modules())
        missing = {module for record in change.book.entries() for module in record.result.missing_modules}
        known = ruled if remove else ruled | missing
        if unknown := [module for module in modules if module not in known]:
            state = "disallowed" if remove else "missing"
            raise GraderError(f"{unknown[0]!r} is not among the {state} modules: {', '.join(sorted(known)) or 'none'}.")
        ruled = ruled.difference(modules) if remove else ruled.union(modules)
        change.grade = {"disallowed_modules": tuple(sorted(ruled))}
        change.said.append(f"Modules that are not allowed: {', '.join(sorted(ruled)) or 'none'}")


@click.command("set")
@click.argument("spec", metavar="SET")
def set_(spec: str) -> None:
    """Say where the set is now, if it has moved without this folder."""
    from grader.classroom.course import relocate

    with changing() as change:
        relocate(change.book, spec)
        change.said.append(f"The set is at {change.book.setup.set}.")


COMMANDS = [disallow, set_]


def listing(book: Gradebook) -> Iterator[str]:
    if modules := book.store.settings.disallowed_modules():
        yield f"Modules that are not allowed: {', '.join(modules)}"
