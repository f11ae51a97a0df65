"""Which statements the answers need. When in doubt, a statement runs."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from opcode import opmap

from grader.submissions import guard, library
from grader.submissions.effects import Reader
from grader.submissions.names import Names, last_name
from grader.submissions.sharing import Effects, Sharing, TooTangled
from grader.submissions.statement import Statement, bound_by

STORES = {opmap[name] for name in ("STORE_ATTR", "DELETE_ATTR", "STORE_GLOBAL", "DELETE_GLOBAL")}
FINDS_CLASSES = {"pickle", "joblib", "__subclasses__"}
TELLING = library.DYNAMIC | library.SHARED | {"modules", "delattr"}


def select(statements: list[Statement], answers: Collection[str], modules: Collection[str]) -> set[Statement]:
    """`statements` are those of one file in order or, if there are `modules`, of several.

    What stands under `if __name__ == "__main__"` is left out, as on import, unless the answers rely on it.
    """
    plain = [each for each in statements if not each.guarded or guard.SETS_UP.match(each.text)]
    kept = _select(plain, answers, modules)
    if len(plain) < len(statements) and guard.is_needed(statements, kept, answers):
        return _select(statements, answers, modules)
    return kept


def _select(statements: list[Statement], answers: Collection[str], modules: Collection[str]) -> set[Statement]:
    own = {part for module in modules for part in module.split(".")} | {""}
    always = {each for each in statements if _opens_namespace(each, own)}
    if any("torch.load(" in each.text or not each.words.isdisjoint(FINDS_CLASSES) for each in statements):
        answers = [*answers, *(name for each in statements if each.text.startswith("class") for name in each.binds)]
    if modules:  # a star import takes what `__all__` lists, and fails if any of it is missing
        lists = (each.text for each in statements if "__all__" in each.binds)
        answers = [*answers, *(word for text in lists for word in re.findall(r"\w+", text))]
    if all(each.is_definition for each in statements if each.kind == "other"):  # there is no experiment to skip
        always |= {each for each in statements if each.kind == "other"}
    kept = _definitions(statements, answers, always)
    if not _suffice(kept, always, statements, own):
        try:
            kept = _Slice(statements, modules).needed(answers, always)
        except (TooTangled, RecursionError):
            return set(statements)
    # One import may load a part of a library that is reached through another.
    packages = {library.package(found.module) for each in kept for found in each.imports}
    imports = (each for each in statements if each.kind == "import")
    return kept | {each for each in imports if library.package(each.imports[0].module) in packages}


def _opens_namespace(each: Statement, own: set[str]) -> bool:
    """Whether it makes a star import, or loads a module of the student's."""
    if each.is_definition:
        return False
    return any(found.name == "*" or library.package(found.module) in own for found in each.imports)


def _definitions(statements: list[Statement], answers: Collection[str], always: set[Statement]) -> set[Statement]:
    """The statements that bind the answers, those that bind any word in these, and so on."""
    binders = defaultdict(list)
    for each in statements:
        for name in each.binds:
            binders[name].append(each)
    kept, words = set(always), [*answers, *(word for each in always for word in each.words)]
    for word in words:
        for each in binders.pop(word, ()):
            kept.add(each)
            words += each.words
    return kept


def _suffice(kept: set[Statement], always: set[Statement], statements: list[Statement], own: set[str]) -> bool:
    """The usual case, which needs no syntax trees: the answers reach nothing that another statement could change."""
    if any("modules" in each.words or not each.words.isdisjoint(library.DYNAMIC) for each in kept):
        return False
    if all(each in always for each in statements if each.kind == "other"):
        return True
    if any(each.kind == "other" for each in kept):
        return False
    if any(library.package(found.module) not in library.KNOWN | own for each in kept for found in each.imports):
        return False
    words = set().union(*(each.words for each in statements))
    reads_files = any(library.touched(word)[0] for each in kept for word in each.words)
    if reads_files or words & TELLING or any(map(library.SETTING.fullmatch, words)):
        return False
    return all(STORES.isdisjoint(code.co_code[::2]) for each in statements for code in each.codes)


class _Slice:
    """Walks back from the answers, keeping each statement that may bind or change something that is still needed."""

    def __init__(self, statements: list[Statement], modules: Collection[str]) -> None:
        self.statements = statements
        self.ordered = len({each.cell.file for each in statements}) == 1
        self.names = Names(statements, modules)
        direct = self._read()
        while filled := self.names.tables & self.sharing.filled:
            self.names.tables -= filled
            direct = self._read()
        self.effects = {each: self.sharing.with_calls(effects) for each, effects in direct.items()}
        # Until the student seeds them, the shared generators give numbers that nothing can rely on.
        seeded = not self.ordered and any(effects.seeds for effects in self.effects.values())
        for effects in self.effects.values():
            if not (seeded := seeded or effects.seeds):
                effects.binds.difference_update(library.STREAMS)

    def _read(self) -> dict[Statement, Effects]:
        self.sharing = sharing = Sharing()
        readers = {each: Reader(self.names, sharing, each.cell.file) for each in self.statements}
        for each, reader in readers.items():
            reader.read(each.tree)
            reader.effects.binds |= each.binds
        for stream in [*library.STREAMS, *(f"~{name}" for name in self.names.generators)]:
            sharing.bodies[stream] = Effects({stream}, {stream})
            sharing.fixed.add(stream)
        sharing.fixed |= self.names.code
        sharing.fixed -= sharing.assigned()
        sharing.solve()
        return {each: reader.effects for each, reader in readers.items()}

    def needed(self, answers: Collection[str], always: set[Statement]) -> set[Statement]:
        last = self.sharing.with_calls(Effects({*answers, library.settings("sys")}))
        if last.dynamic or any(effects.dynamic for effects in self.effects.values()):
            return set(self.statements)
        changed = {each: self.sharing.changed(effects) for each, effects in self.effects.items()}
        # No answer can rely on where a random generator stands when it is called.
        live = {name for name in last.reads if not name.startswith("~")}
        if not any(self._may_be_tensor(held) for name in live for held in self.sharing.contents(name)):
            live.discard(library.GRADIENTS)  # the answers make afresh all that they take gradients in
        kept: set[Statement] = set()
        spare: set[str] = set()
        while True:
            count = len(kept)
            for each in reversed(self.statements):
                effects = self.effects[each]
                self.sharing.spend(len(live) if changed[each] else 1)
                if (
                    each in always
                    or effects.binds & live
                    or (effects.binds & spare and self._is_quick(each))
                    or (changed[each] and any(changed[each] & self.sharing.contents(name) for name in live))
                ):
                    kept.add(each)
                    replaced = _replaced(each) if self.ordered else set()
                    spare |= replaced & live  # should it fail, an earlier value stands
                    live = (live - replaced) | (effects.reads - (replaced & {*library.STREAMS}))
            if self.ordered or len(kept) == count:
                return kept

    def _may_be_tensor(self, variable: str) -> bool:
        """Whether this is a global or a default that is not plainly something else."""
        names = self.names
        plain = any(variable in kind for kind in (names.scalars, names.code, names.generators, names.tables))
        return variable.startswith("<object") or variable in names.values and not plain

    def _is_quick(self, each: Statement) -> bool:
        """Whether it is a definition, or an assignment that needs nothing but libraries and scalars."""
        if each.kind != "other" or each.is_definition:
            return True
        reads = self.effects[each].reads
        outside = reads & (self.names.values.keys() - self.names.scalars) or any(name[0] == "~" for name in reads)
        return isinstance(each.tree, ast.Assign | ast.AnnAssign) and not outside


def _replaced(each: Statement) -> set[str]:
    """The names whose earlier values are gone once a statement has run to its end."""
    match each.tree:
        case ast.Assign(targets):
            return {name for target in targets for name in bound_by(target)}
        case ast.AnnAssign(ast.Name(name), _, ast.expr()) | ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Expr(ast.Call(function, [ast.Constant() | ast.Name()])) if "seed" in last_name(function):
            return {library.SEEDS[text]} if (text := ast.unparse(function)) in library.SEEDS else set()
    return set()
