"""Whether the answers rely on what stands under `if __name__ == "__main__"`.

A guard may finish setting the answers up, or may try them out with values of its own. So it runs only if they lack
something without it.
"""

import ast
import builtins
import re
from collections.abc import Collection

from grader.submissions.names import last_name
from grader.submissions.statement import Statement

SETS_UP = re.compile(r".*(\.set_default_|setrecursionlimit|set_grad_enabled\(True|makedirs\(|mkdir\()")
"""A statement that is taken from under the guard in any case."""
EMPTY = {"list", "dict", "set", "deque", "OrderedDict", "Counter", "SimpleNamespace", "Namespace"}
UNFILLED = {"zeros", "empty", "zeros_like", "empty_like", "defaultdict"}
ADDS = r"\.(?:append|extend|insert|add|update|setdefault|fit|load_state_dict)\(| *[+|]= *[\[{]"
STORES = r"(?:\[(.+?)\]|\.(\w+)) *[-+]?=(?!=)"


def is_needed(statements: list[Statement], kept: set[Statement], answers: Collection[str]) -> bool:
    """`kept` is what the answers need from outside the guard."""
    outside = [each for each in statements if not each.guarded]
    guarded = [each for each in statements if each.guarded]
    if _imports_what_is_missing(guarded, outside, kept, answers):
        return True
    rest = guarded + [each for each in outside if each.is_definition and each not in kept]
    bound = {name for each in guarded for name in each.binds} | {name for each in rest for name in each.declares}
    named = bound.union(*(each.words for each in rest))
    for name in named & {*answers}.union(*(each.words for each in kept)):
        binders = [each for each in outside if name in each.binds]
        if not binders and name not in bound or any(each.kind == "import" for each in binders):
            continue
        if name in answers or any(each.is_definition for each in binders):
            lacking = name in bound and all(each.is_stub for each in binders)
        elif all(each.is_stub for each in binders):
            lacking = name in bound
        elif name not in bound and all(each.kind == "constant" for each in binders):
            lacking = False
        elif all(map(_is_blank, binders)):  # a log or a cache is the answers' own to fill
            lacking = not any(name in each.declares or _adds(each, name, "") for each in kept if each.is_definition)
        else:
            lacking = any(_adds(each, name, "\n".join(each.text for each in binders)) for each in rest)
        if lacking and (name in answers or any(name in each.words and name in each.reads for each in kept)):
            return True
    return False


def _imports_what_is_missing(
    guarded: list[Statement], outside: list[Statement], kept: set[Statement], answers: Collection[str]
) -> bool:
    """Whether a `from` import may bring a name that its file uses and does not bind, though another file may."""
    words = {"*", *answers}.union(*(each.words for each in kept))
    for each in guarded:
        if each.kind == "import" and each.imports[0].name and each.binds & words:
            here = [other for other in outside if other.cell.file == each.cell.file]
            missing = {*answers}.union(*(other.reads for other in here if other in kept))
            missing = missing.difference(vars(builtins), *(other.binds for other in here))
            if missing if "*" in each.binds else missing & each.binds:
                return True
    return False


def _is_blank(each: Statement) -> bool:
    """Whether it gives a variable no value of its own yet: None, zero, or an empty container."""
    match getattr(each.tree, "value", None):
        case ast.Constant(value):
            return value is ... or not value and value is not False
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            return True
        case ast.Call(function, arguments, options):
            return last_name(function) in UNFILLED or last_name(function) in EMPTY and not (arguments or options)
    return False


def _adds(each: Statement, name: str, known: str) -> bool:
    """Whether it adds to a variable's object, other than under a key that the `known` text has."""
    changes = re.findall(rf"(?<![\w.]){name}(?:{ADDS}|{STORES})", each.text) if name in each.words else []
    return any(not (key := index.strip("'\"") or attribute) or key not in known for index, attribute in changes)
