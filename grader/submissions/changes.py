"""Which statements may change a variable, by the names that they use. Nothing is assumed of any library."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from functools import cached_property
from itertools import product

from grader.submissions import syntax
from grader.submissions.reach import closure
from grader.submissions.statement import Statement

DRAWS = re.compile(r"rand|shuffle|sample|rvs|nn$|Linear|fit|train_test_split")
"""How the words begin by which code draws from a shared random generator."""
SEEDS = re.compile(r"^[\w. ]*seed\w*\(", re.MULTILINE)
STRING = re.compile(r"""["']([\w./-]+)["']""")


def settings_of(package: str) -> str:
    """Return the name that stands for a library's settings, as if they were a variable."""
    return f"<{package}>"


class Changes:
    """`values` are the answers that are read and not called. `is_own` says whether a module is the student's."""

    def __init__(self, statements: list[Statement], values: Set[str], is_own: Callable[[str], bool]) -> None:
        self.statements, self.values, self.is_own = statements, values, is_own
        self._imports = [found for each in statements for found in each.imports]
        self.libraries = {found.bound: found.package for found in self._imports}

    @cached_property
    def variables(self) -> set[str]:
        """The names that may hold an object that can be changed."""
        found = {name for each in self.statements for name in each.declares}
        for each in (each for each in self.statements if each.binds and each.kind == "other"):
            if not syntax.is_inert(each, self.libraries) or not each.is_definition and each.reads & found:
                found |= each.binds
        return found | {each.bound for each in self._imports if each.name in found and self.is_own(each.module)}

    @cached_property
    def plain(self) -> dict[Statement, Set[str]]:
        """What each statement binds or plainly changes, also by way of the functions that it calls."""
        named = (pair for each in self.statements for pair in syntax.PART.findall(each.text))
        parts = {name: self.libraries[root] for name, root in named if root in self.libraries}
        direct = {}
        for each in self.statements:
            stored = syntax.stored_into(each) - self.libraries.keys()
            changed = stored | self.variables.intersection(syntax.acted_on(each))
            packages = {parts[name] for name in stored & parts.keys()}
            packages |= syntax.configured(each, self.libraries, lasting=True)
            direct[each] = (changed and changed & each.reads).union(each.declares, map(settings_of, packages))
        return {each: each.binds.union(*map(direct.__getitem__, self._run_by(each))) for each in self.statements}

    @cached_property
    def possible(self) -> dict[Statement, Set[str]]:
        """That, and every variable that a statement names, with those that it was made from and so may share with.

        To pass a finished value answer to an experiment does not count.
        """
        sources, without_values = self._sources(ignoring=set()), self._sources(ignoring=self.values)
        found = {}
        for each in self.statements:
            receivers = re.findall(r"(\w+)\.\w+\(", each.text)
            shared = closure(self._named(each) - (self.values - set(receivers)), without_values.get)
            shared |= closure(self.plain[each] - each.binds, sources.get)
            found[each] = self.plain[each] | shared & self.variables
            if any(code.reads & {"exec", "globals"} for code in self._run_by(each)):
                found[each] |= self.variables | self.values
        return found

    def may_touch(self, skipped: list[Statement], needs: Set[Statement], immutable: Set[str]) -> bool:
        """Say whether any `skipped` statement binds what `needs` do, or can get at an object of theirs."""
        bound = {name for each in needs if each.kind != "import" for name in each.binds}
        objects = bound & self.variables - immutable
        sources = self._sources(ignoring=immutable)
        for each in skipped:
            named = set() if syntax.is_inert(each, self.libraries) else self._named(each)
            if each.binds & bound or closure(named, sources.get) & objects:
                return True
        return not set(skipped).isdisjoint(self.unnamed(self.statements, needs))

    def unnamed(self, statements: list[Statement], needs: Set[Statement]) -> Iterator[Statement]:
        """Yield the statements that may change a generator, a file or an attribute that `needs` reads."""
        words = set().union(*(each.words for each in needs))
        paths = {path for each in needs if syntax.FILES.search(each.text) for path in STRING.findall(each.text)}
        drawing = {found.bound for found in self._imports if DRAWS.search(f"{found.module}.{found.name}")}
        statements = sorted(statements, key=lambda each: each.cell.file == statements[0].cell.file)  # Modules first.
        last = max((at for at, each in enumerate(statements) if each in needs), default=0)
        since_seed: list[Statement] = []
        for each in (each for each in statements[: last + 1] if each.kind == "other"):
            run = self._run_by(each)
            if any(SEEDS.search(code.text) for code in run):
                since_seed = [each]
            elif since_seed and any(DRAWS.match(word) or word in drawing for code in run for word in code.words):
                since_seed.append(each)
                yield from since_seed if each in needs else ()
            for code in run:
                same_file = paths.intersection(STRING.findall(code.text)) and syntax.WRITES.search(code.text)
                if same_file or words & syntax.attributes_set(code):
                    yield each

    def _sources(self, ignoring: Set[str]) -> dict[str, set[str]]:
        """Return the names that each name's object was made from, or is another name for."""
        sources: dict[str, set[str]] = defaultdict(set)
        aliases = [(found.bound, found.name) for found in self._imports if found.name and self.is_own(found.module)]
        for each in self.statements:
            for name in self.plain[each]:
                sources[name] |= (each.reads | self._through_modules(each)) - ignoring
            match each.parsed:
                case ast.Assign(_, ast.Call() | ast.BinOp() | ast.UnaryOp() | ast.Compare()):
                    pass
                case ast.Assign():  # It computes nothing new, so it may only name what is there.
                    aliases += product(each.binds, each.reads & self.variables)
        for alias, original in aliases:
            sources[alias].add(original)
            sources[original].add(alias)
        return sources

    def _named(self, each: Statement) -> set[str]:
        """Return the globals that a statement names as it runs."""
        return each.reads_now if each.is_definition else each.reads | self._through_modules(each)

    def _through_modules(self, each: Statement) -> set[str]:
        """Return the names that a statement may take from one of the student's modules, as in `helpers.GRID`."""
        return each.words if each.reads & self._own_modules else set()

    @cached_property
    def _own_modules(self) -> set[str]:
        return {found.bound for found in self._imports if self.is_own(found.module)} - self._definitions.keys()

    @cached_property
    def _definitions(self) -> dict[str, list[Statement]]:
        found = defaultdict(list)
        for each in self.statements:
            for name in each.binds if each.is_definition or "lambda" in each.text or "def " in each.text else ():
                found[name].append(each)
        return found

    @cached_property
    def _calls(self) -> dict[str, set[str]]:
        return {name: set().union(*(each.reads for each in found)) for name, found in self._definitions.items()}

    def _run_by(self, each: Statement) -> list[Statement]:
        """Return a statement, and the definitions of the functions that running it may call."""
        called = closure(self._named(each), self._calls.get)
        definitions = [found for name in called for found in self._definitions.get(name, ())]
        return definitions if each.is_definition else [each, *definitions]
