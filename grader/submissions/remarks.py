"""What the student is told about how their files were read."""

import builtins
import re
from collections.abc import Collection, Mapping, Set
from itertools import groupby

from grader.base.errors import Unreadable
from grader.base.words import first_few, plural
from grader.submissions.files import ARCHIVE
from grader.submissions.statement import Statement
from grader.submissions.text import other_language
from grader.submissions.work import Unit, Work, plain_stem

SHOWN = 8


def refuse_if_unreadable(work: Work, homes: Mapping[str, Unit]) -> None:
    """Never give a zero for answers that may be in a file that could not be read, or in another language."""
    wanted = work.wanted
    if work.unreadable:
        _refuse_if_lost(work, homes)
    if undefined := [name for name in wanted if name not in homes or not homes[name].defining(name)]:
        for path in (path for path, unit in work.units.items() if unit.cells and unit.cells[0].number):
            if None in map(wanted.get, undefined) and (language := other_language(work.files[path])):
                raise Unreadable(f"{path} is a notebook in {language}, and only Python 3 is graded.")
    statements = [each for unit in work.units.values() for each in unit.statements]
    if statements and wanted and not any(name in each.binds for each in statements for name in wanted):
        file = statements[0].cell.file
        if any("marimo" in each.binds for each in statements):
            raise Unreadable(f"{file} is a marimo notebook: export it as a script or as .ipynb.")
        if 2 * sum(bool(each.error) for each in statements) > len(statements):
            raise Unreadable(f"{file} does not read as Python 3, and defines none of the answers.")


def _refuse_if_lost(work: Work, homes: Mapping[str, Unit]) -> None:
    """Raise if a file that could not be read is imported, or may hold an answer that is not found elsewhere."""
    imports = [found for unit in homes.values() for each in unit.statements for found in each.imports]
    imported = {part for found in imports for part in (*found.module.split("."), found.name)}
    imported -= {name.rpartition(".")[2] for name in work.modules}
    unanswered = [
        name for name in work.wanted if name not in homes or all(s.is_stub for s in homes[name].defining(name))
    ]
    for path, cause in work.unreadable.items():
        if path.endswith(".py") and path[:-3].rpartition("/")[2] in imported:
            raise Unreadable(cause)
        for name in unanswered:
            required = work.wanted[name]
            if not required or name not in homes and (ARCHIVE.search(path) or plain_stem(path) == plain_stem(required)):
                raise Unreadable(cause)


def absent(work: Work, homes: Mapping[str, Unit]) -> dict[str, str]:
    """Return what to say of each answer that no statement plainly defines, should it not turn up."""
    messages, wanted = {}, work.wanted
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


def choices(work: Work, homes: Mapping[str, Unit]) -> list[str]:
    """Return which files and which definitions are graded, where there was a choice."""
    found = work.notes + [f"{cause} It was left out." for cause in list(work.unreadable.values())[:SHOWN]]
    for name, home in homes.items():
        versions = [each for each in home.defining(name) if each.is_definition]
        if len(versions) > 1:
            found.append(f"`{name}` is defined {len(versions)} times. The last is graded: {versions[-1].place}.")
    return found


def faults(
    statements: list[Statement], needs: Set[Statement], failed: Collection[str], failures: Mapping[int, str]
) -> list[str]:
    """Return the syntax errors and the `failures` that may have cost the `failed` answers, which need `needs`."""
    imported = {name for each in needs if each.kind == "import" for name in each.binds}
    names = set(failed).union(*(each.reads for each in needs)) - imported - vars(builtins).keys()
    found = []
    for number, each in enumerate(statements):
        if each.error and (each in needs or not names.isdisjoint(re.findall(r"\w+", each.text))):
            found.append(f"Syntax error at {each.place}: {each.error}.")
        elif number in failures and (each in needs or not names.isdisjoint(each.reads - set(failed))):
            found.append(failures[number])
    return found[:SHOWN]


def skipped(statements: list[Statement], kept: Set[Statement]) -> list[str]:
    left = [each for each in statements if each.kind == "other" and each not in kept and not each.is_definition]
    if not left:
        return []
    places = "; ".join(_places(file, list(group)) for file, group in groupby(left, lambda each: each.cell.file))
    return [f"Skipped {len(left)} top-level {plural('statement', len(left))} that no answer needs ({places})."]


def _places(file: str, statements: list[Statement]) -> str:
    numbers = list(dict.fromkeys(each.cell.number or each.line for each in statements))
    word = plural("cell" if statements[0].cell.number else "line", len(numbers))
    return f"{file}, {word} {first_few([str(number) for number in numbers], SHOWN)}"
