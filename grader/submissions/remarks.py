"""What the student is told about how their files were read."""

from collections.abc import Collection, Mapping
from itertools import groupby

from grader.base.errors import Unreadable
from grader.submissions.statement import Statement
from grader.submissions.work import Unit, Work

SHOWN = 8


def refuse_if_unreadable(work: Work, wanted: Collection[str], homes: Mapping[str, Unit]) -> None:
    """Never give a zero for answers that may be in a file that could not be read."""
    if work.unreadable:
        imported = {
            part
            for unit in homes.values()
            for each in unit.statements
            for found in each.imports
            for part in (*found.module.split("."), found.name)
        }
        lost = [path for path in work.files if path not in work.units and path.endswith(".py")]
        if any(path[:-3].rpartition("/")[2] in imported for path in lost) or any(
            name not in homes or all(each.is_stub for each in homes[name].defining(name)) for name in wanted
        ):
            raise work.unreadable[0]
    statements = [each for unit in work.units.values() for each in unit.statements]
    if not any(name in each.binds for each in statements for name in wanted):
        file = statements[0].cell.file
        if any("marimo" in each.binds for each in statements):
            raise Unreadable(f"{file} is a marimo notebook: export it as a script or as .ipynb.")
        if 2 * sum(bool(each.error) for each in statements) > len(statements):
            raise Unreadable(f"{file} does not read as Python 3, and defines none of the answers.")


def absent(work: Work, wanted: Mapping[str, str | None], homes: Mapping[str, Unit]) -> dict[str, str]:
    """What to say of each answer that no statement plainly defines, should it not turn up."""
    messages = {}
    for name, required in wanted.items():
        if name in homes and any(name in each.binds for each in homes[name].statements):
            continue
        if required and name not in homes:
            messages[name] = f"`{name}` belongs in {required}, which was not handed in."
        else:
            where = f" in {required}" if required else ""
            messages[name] = f"`{name}` is not defined{where}.{_near(work, name, wanted)}"
    return messages


def _near(work: Work, name: str, wanted: Collection[str]) -> str:
    from difflib import get_close_matches

    statements = [each for unit in work.units.values() for each in unit.statements]
    for each in statements:
        if name in each.binds:
            return f" There is one at {each.place}."
        if f"def {name}(" in each.text or each.error and name in each.text:
            if each.error:
                return f" It may be lost to the syntax error at {each.place}: {each.error}."
            return f" There is one inside the statement at {each.place}: move it to the top level."
    names = {
        bound.lower(): (bound, each)
        for each in statements
        if each.kind != "import"
        for bound in sorted(each.binds)
        if bound not in wanted and len(bound) < 100
    }
    close = get_close_matches(name.lower(), names, 1, 0.7)
    close = close or [other for other in names if len(name) > 3 and name.lower() in other]
    if not close:
        return ""
    bound, each = names[close[0]]
    return f" Did you mean `{bound}` ({each.place})? Rename it to `{name}`."


def notes(work: Work, everything: list[Statement], kept: set[Statement], homes: Mapping[str, Unit]) -> list[str]:
    broken = [each for each in everything if each.error]
    found = [f"Syntax error at {each.place}: {each.error}." for each in broken[:SHOWN]]
    if len(broken) > SHOWN:
        found.append(f"There are {len(broken) - SHOWN} more syntax errors.")
    found += [f"{error} It was left out." for error in work.unreadable[:SHOWN]]
    for name, home in homes.items():
        versions = [each for each in home.defining(name) if each.is_definition]
        if len(versions) > 1:
            found.append(f"`{name}` is defined {len(versions)} times. The last is graded: {versions[-1].place}.")
    skipped = [each for each in everything if each.kind == "other" and each not in kept and not each.is_definition]
    if skipped:
        places = "; ".join(_places(file, list(group)) for file, group in groupby(skipped, lambda s: s.cell.file))
        count = f"{len(skipped)} top-level statement{'s' * (len(skipped) > 1)}"
        found.append(f"Skipped {count} that no answer needs ({places}).")
    return found


def _places(file: str, statements: list[Statement]) -> str:
    numbers = list(dict.fromkeys(each.cell.number or each.line for each in statements))
    word = ("cell" if statements[0].cell.number else "line") + "s" * (len(numbers) > 1)
    return f"{file}, {word} {', '.join(map(str, numbers[:SHOWN]))}{', ...' * (len(numbers) > SHOWN)}"
