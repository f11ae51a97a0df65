"""Which statements run: first those that the answers name and then, if a problem fails, more of them.

Nothing here has to predict rightly what a statement does, because the last resort is to run the whole file.
"""

import ast
import builtins
import re
from collections.abc import Callable, Collection, Iterator, Set
from typing import NamedTuple

from grader.submissions import syntax
from grader.submissions.changes import Changes, settings_of
from grader.submissions.reach import Affects, binds, own_results, reached
from grader.submissions.statement import Statement

LOOP = re.compile(r"\b(for|while|fit|sleep)\b")
BUILT_IN = frozenset(vars(builtins))


class StatementChoice(NamedTuple):
    """A choice of statements."""

    statements: frozenset[Statement]
    essential: frozenset[Statement]
    """Those of them that run even when time is short."""
    exact: bool = False
    """Nothing is mended: no function is put back, and no absent library has a stand-in."""


class Selection:
    """`statements` are those of a file, and of the student's modules that it imports.

    `values` are the answers that are read and not called. `is_own` says whether a module is the student's.
    """

    def __init__(
        self,
        statements: list[Statement],
        answers: Collection[str],
        values: Collection[str],
        is_own: Callable[[str], bool],
    ) -> None:
        self.statements, self.answers, self.is_own = statements, answers, is_own
        self.values = set(values).intersection(answers)
        self.unguarded = [each for each in statements if not each.guarded]
        self.changes = Changes(statements, self.values, is_own)
        self._functions = {name for each in statements if each.is_definition for name in each.binds} - self.values
        named = self._completed(self._reached(self.unguarded, answers, self._defines))
        self.first = StatementChoice(self._with_values(self.unguarded, named), named)

    def wider(self, failed: Collection[str], immutable: Set[str]) -> Iterator[StatementChoice]:
        """Yield the runs that may mend these answers, in the order in which to try them. Some may be alike.

        `immutable` are the globals that the first run left holding a number, text or the like.
        """
        if not failed:
            return
        run = self.first
        for statements in (self.unguarded, self.statements):
            changing = self._reached(statements, [*failed, *self._settings_for(failed)], self.changes.plain.__getitem__)
            run = StatementChoice(
                self._with_values(statements, self._completed(changing | run.statements)), run.statements
            )
            yield run
        if run.statements != self.first.statements or not self._stand_alone(failed, immutable):
            yield StatementChoice(frozenset(self.statements), run.statements, exact=True)
            yield StatementChoice(frozenset(self.unguarded), run.statements)

    def needs(self, names: Collection[str]) -> set[Statement]:
        """Return the statements that bind these answers, and what those name, under a main guard too."""
        return self._reached(self.statements, names, binds)

    def is_lengthy(self, each: Statement) -> bool:
        """Say whether a statement holds a loop or calls one of the student's functions."""
        is_work = each.kind == "other" and not each.is_definition
        return is_work and bool(each.words & self._functions or LOOP.search(each.text))

    def _reached(self, statements: list[Statement], names: Collection[str], affects: Affects) -> set[Statement]:
        return reached(statements, names, affects, is_own=self.is_own)

    def _defines(self, each: Statement) -> Set[str]:
        """Return what a statement binds, apart from the functions whose names an experiment takes for its results."""
        taken = each.binds & self._functions | each.binds & BUILT_IN - self.values
        if not taken or not self.is_lengthy(each):
            return each.binds
        if not isinstance(each.tree, ast.For | ast.While):  # It may define an answer anew, or wrap a function.
            taken = taken.difference(self.answers, each.reads) | taken & own_results(each)
        return each.binds - taken

    def _completed(self, kept: Set[Statement]) -> frozenset[Statement]:
        """Return these statements, with the settings and the other imports of the libraries that they use."""
        packages = syntax.PROCESS | {found.package for each in kept for found in each.imports}
        settings = [each for each in self.statements if each not in kept and self._only_sets_up(each, packages)]
        if settings:
            kept = kept | reached(self.statements, (), also=settings, is_own=self.is_own)
        names = set(self.answers).union(*(each.words for each in kept))
        return frozenset(kept).union(
            each
            for each in self.unguarded
            if each.kind == "constant" and each.binds & names  # It stands if a later assignment fails.
            or each.kind == "import" and (each.imports[0].package in packages or self.is_own(each.imports[0].module))
        )  # fmt: skip

    def _only_sets_up(self, each: Statement, packages: Set[str]) -> bool:
        """Say whether a statement configures one of these packages, and needs no result to do so."""
        if each.kind != "other" or each.is_definition:
            return False
        is_simple = each.verbatim and not isinstance(each.parsed, ast.If | ast.Try | ast.With)
        if is_simple and self.changes.libraries.get(re.split(r"\W", each.text, maxsplit=1)[0]) not in packages:
            return False
        if LOOP.search(each.text) or packages.isdisjoint(syntax.configured(each, self.changes.libraries)):
            return False
        own = each.reads - self.changes.libraries.keys() - BUILT_IN
        return not own or own.isdisjoint(self._functions | self.changes.variables)

    def _with_values(self, statements: list[Statement], kept: frozenset[Statement]) -> frozenset[Statement]:
        """Add each statement that could change a value answer, so that skipping it cannot make a wrong one right."""
        if not self.values or self._are_literal(statements):
            return kept
        names, affects = [*self.values, *self._settings_for(self.values)], self.changes.possible.__getitem__
        needs = self._reached(statements, names, affects)
        homes = {each.cell.file for each in needs if each.binds & self.values}
        while True:
            # Any file may change a module's variables.
            shared = [name for each in needs if each.cell.file not in homes for name in each.binds]
            also = needs.union(self.changes.unnamed(statements, needs))
            more = reached(
                statements, [*names, *self.changes.variables.intersection(shared)], affects, also, self.is_own
            )
            if more == needs:
                return self._completed(kept | needs)
            needs = more

    def _are_literal(self, statements: list[Statement]) -> bool:
        """Say whether the value answers are plain numbers or text, which nothing else can bind."""
        binders = [each for each in statements if each.binds & self.values]
        if not all(each.kind in ("constant", "broken") for each in binders):
            return False
        return not any(self.values & each.declares or syntax.DYNAMIC.search(each.text) for each in statements)

    def _settings_for(self, names: Collection[str]) -> list[str]:
        packages = syntax.PROCESS | {found.package for each in self.needs(names) for found in each.imports}
        return [settings_of(package) for package in packages]

    def _stand_alone(self, names: Collection[str], immutable: Set[str]) -> bool:
        """Say whether these answers hold nothing that a skipped statement could have changed."""
        needs = self.needs(names)
        skipped = [each for each in self.statements if each not in self.first.statements]
        if any(syntax.FILES.match(word) for each in needs for word in each.words):
            return False
        if any(syntax.DYNAMIC.search(each.text) for each in [*needs, *skipped]):
            return False
        if all(syntax.is_inert(each, self.changes.libraries) for each in needs):
            # Even so, a class or a function can be given attributes under any other name.
            attributes = _shared_attributes(needs)
            return not any(attributes & syntax.attributes_set(each) for each in skipped)
        return not self.changes.may_touch(skipped, needs, immutable)


def _shared_attributes(needs: Set[Statement]) -> set[str]:
    """Return the attributes that these statements may read from a class or from a global."""
    if any(isinstance(each.parsed, ast.ClassDef) for each in needs):
        return set().union(*(each.words for each in needs))
    chains = (chain.split(".") for each in needs for chain in re.findall(r"\w+(?:\.\w+)+", each.text))
    read = set().union(*(each.reads for each in needs))
    return {attribute for root, *attributes in chains if root in read for attribute in attributes}
