"""What an answer reaches: the statements that give it its value, those that they need, and so on."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from functools import lru_cache
from operator import attrgetter
from typing import TypeVar

from grader.submissions import parse
from grader.submissions.statement import Statement, bound_by
from grader.submissions.text import Cell

T = TypeVar("T")
Affects = Callable[[Statement], Set[str]]
"""A function that gives the names for whose sake a statement is wanted."""

binds: Affects = attrgetter("binds")


def reached(
    statements: list[Statement],
    names: Iterable[str],
    affects: Affects = binds,
    also: Collection[Statement] = (),
    is_own: Callable[[str], bool] = bool,
) -> set[Statement]:
    """Return the statements that these names need once every file has run, together with `also` and what that needs.

    `is_own` says whether a module may be one of these files. By default any may.
    """
    files = defaultdict(list)
    for each in statements:
        files[each.cell.file].append(each)
    wanted = {path: set(names) for path in files}
    found = set(also)
    while True:
        before = sum(map(len, wanted.values()))
        for path, own in files.items():
            starred = _walk_back(own, wanted[path], affects, found)
            if len(files) > 1:
                taken = _taken_from_modules([each for each in own if each in found], starred, is_own)
                for other in files.keys() - {path}:
                    wanted[other] |= taken
                wanted[path] |= _listed(own, found)
        if len(files) == 1 or sum(map(len, wanted.values())) == before:
            return found


def definition_of(name: str, statements: list[Statement], is_own: Callable[[str], bool] = bool) -> list[Statement]:
    """Return an answer's last definition with its helpers, globals and imports, in order."""
    sound = [each for each in statements if not each.error]
    outside = {bound for each in sound if not each.guarded for bound in each.binds}

    def defines(each: Statement) -> Set[str]:
        return (each.binds - outside if each.guarded else each.binds) - own_results(each)

    found = reached(sound, [name], defines, is_own=is_own)
    last = {(each.cell.file, each.binds): each for each in sound if each in found and each.is_definition}
    found -= {each for each in found if each.is_definition and each not in last.values()}
    return [each for each in sound if each in found] or [each for each in sound if name in each.binds]


@lru_cache(256)
def names_in(source: str) -> Set[str]:
    """Return the globals that some source code defines or reads. Its strings, locals and attributes do not count."""
    statements = parse.statements([Cell("", None, source)])
    imported = {name for each in statements if each.kind == "import" for name in each.binds}
    defined = {name for each in statements if each.kind != "import" for name in each.binds}
    return defined.union(*(each.reads - imported for each in statements))


def own_results(each: Statement) -> set[str]:
    """Return the names that a statement binds to the result of calling them, as in `loss = loss(w)`."""
    if each.kind != "other" or each.is_definition:
        return set()
    called = {name for name in each.binds if re.search(rf"\b{re.escape(name)}\s*\(", each.text)}
    assignments = [node for node in ast.walk(each.tree) if isinstance(node, ast.Assign)] if called else []
    return {
        call.func.id
        for node in assignments
        for call in ast.walk(node.value)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in called
        if any(call.func.id in bound_by(target) for target in node.targets)
    }


def _walk_back(statements: list[Statement], names: set[str], affects: Affects, found: set[Statement]) -> set[str]:
    """Add to `found` what one file must run, and return the names that a star import in it may have to supply.

    A function reads its globals when it is called. So they are needed wherever it is used, and at the end.
    """
    read_through: dict[str, set[str]] = defaultdict(set)  # The globals that using each name may read.
    last = {name: each for each in statements for name in each.binds}

    def links(name: str) -> set[str]:
        if name in last and last[name].is_definition and not last[name].error:  # This saves a pass for each helper.
            read_through[name] |= last[name].reads_later
        return read_through[name]

    while True:
        live, starred = closure(names, links), set[str]()
        before = sum(map(len, read_through.values()))
        for each in reversed(statements):
            if "*" in each.binds:
                starred |= live
            elif each not in found and live.isdisjoint(affects(each)):
                continue
            found.add(each)
            held = each.reads_later.union(*(read_through[name] for name in each.reads_now))
            for name in each.binds or names:
                read_through[name] |= held
            live -= _replaced(each)
            if each.kind == "def":
                live |= each.reads_now
            else:
                live |= closure(each.reads_now if each.is_definition else each.reads, links)
        if sum(map(len, read_through.values())) == before:
            return starred


def closure(start: Iterable[T], links: Callable[[T], Iterable[T] | None]) -> set[T]:
    """Return these things, those that they link to, and so on."""
    found = set(start)
    waiting = list(found)
    for each in waiting:
        for linked in links(each) or ():
            if linked not in found:
                found.add(linked)
                waiting.append(linked)
    return found


def _replaced(each: Statement) -> Set[str]:
    """Return the names whose earlier values are gone once a statement has run."""
    if each.error or each.kind == "import":
        return set()
    if each.kind in ("def", "constant") or isinstance(each.tree, ast.Assign | ast.AnnAssign):
        return each.binds
    return set()


def _taken_from_modules(statements: list[Statement], starred: set[str], is_own: Callable[[str], bool]) -> set[str]:
    """Return the names that these statements of one file may take from the student's other files."""
    text = "\n".join(each.text for each in statements if each.kind != "import")
    taken = set()
    for found in (found for each in statements for found in each.imports if is_own(found.module)):
        if found.name == "*":
            taken |= starred | {"__all__"}
            continue
        taken.add(found.name or "")
        for attributes in re.findall(rf"\b{found.bound}\b((?:\s*\.\s*\w+)*)", text):
            taken.update(re.findall(r"\w+", attributes))
            if not attributes and not found.name:  # The module itself is passed on, so any attribute may be its.
                taken.update(*(each.words for each in statements))
    return taken


def _listed(statements: list[Statement], found: set[Statement]) -> set[str]:
    """Return the names in a module's `__all__`. A star import fails if any of them is missing."""
    lists = [each.text for each in statements if each in found and "__all__" in each.binds]
    return set(re.findall(r"\w+", " ".join(lists)))
