"""Cuts a public module into its top-level statements, and says what each changes and what it reads."""

import ast
import dis
import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from grader.release.rehearsal import Import, Rehearsal, is_text
from grader.release.states import RANDOM, Variable, problems_of
from grader.sets.files import borrowed_module, mentions_in
from grader.sets.loading import ProblemSet
from grader.sets.model import Exercise, Problem
from grader.sets.scaffolds import Definition
from grader.submissions.reach import closure
from grader.submissions.statement import bound_by

LEFT_OUT = "This problem is not in the handout."
OF_ANY_PROBLEM = ("name", "check", "plot", "theory")
"""The attributes that are the same on a problem's placeholder."""


@dataclass(eq=False)
class Piece:
    """One top-level statement, as a handout would hold it."""

    file: Path
    node: ast.stmt
    text: str
    changes: set[Variable]
    is_essential: bool
    """It is needed wherever its module is."""
    reads_now: set[Variable]
    """It needs what these held when it ran."""
    reads_ever: set[Variable]
    """It needs all that is ever done to these, as a function does that may be called at any time."""
    modules: set[Path]
    """The course's modules that it imports or borrows from."""
    starred: set[Path]
    """Those from which it imports every name."""
    blind_spots: dict[Path, str]
    """What it does, in words, to each module of which it takes something that it does not name."""

    def replaces(self, variable: Variable) -> bool:
        """Say whether a variable's earlier value is gone once this has run."""
        binds = isinstance(self.node, ast.Assign | ast.AnnAssign | Definition) and variable.name in bound_by(self.node)
        return binds and variable.file == self.file


def pieces_of(file: Path, course: Path, problem_set: ProblemSet, rehearsal: Rehearsal) -> list[Piece]:
    """Return the pieces of a module, for the handout of a set."""
    source = _Source(file, course, problem_set, rehearsal)
    return [source.piece(node) for node in source.nodes if not source.is_withheld_stub(node)]


class _Source:
    """A module's code, with what a rehearsal has shown of it."""

    def __init__(self, file: Path, course: Path, problem_set: ProblemSet, rehearsal: Rehearsal) -> None:
        self.file, self.course, self.rehearsal = file, course, rehearsal
        self.text = rehearsal.texts[file]
        self.nodes = [node for node in rehearsal.statements[file] if not _is_for_scripts(node)]
        self.values = vars(rehearsal.modules[file]) if file in rehearsal.modules else {}
        self.problems = {problem.name: problem for each in self.values.values() for problem in problems_of(each)}
        asked = {(problem.origin, problem.name) for problem in problem_set.problems.values()}
        self.asked = {name for name, problem in self.problems.items() if (problem.origin, name) in asked}
        self.is_home = any(file in problem.homes for problem in problem_set.problems.values())
        self.makers: dict[Variable, ast.stmt] = {}
        """The first statement to change each variable."""
        for node in self.nodes:
            for variable in rehearsal.changes.get(node, ()):
                self.makers.setdefault(variable, node)
        inside = [each for node in self.nodes for each in ast.walk(node)]
        self.mentioned = {each.id for each in inside if isinstance(each, ast.Name)}
        self.imported = {name for each in inside if isinstance(each, Import) for name in bound_by(each)}
        self.functions = {each.name: each for each in inside if isinstance(each, ast.FunctionDef)}

    def piece(self, node: ast.stmt) -> Piece:
        text = self._placeholders(node) or self._text_of(node)
        tree, changes = ast.parse(text), self._changes(node)
        code = list(ast.walk(tree))
        now, later = _globals_read(tree)
        attributes = {each.attr for each in code if isinstance(each, ast.Attribute)}
        by_name = attributes | {each.arg for each in code if isinstance(each, ast.arg)}  # So checks take problems.
        ever = self._variables(later) | {Variable(self.file, name, True) for name in by_name & self.problems.keys()}
        for module in closure(self._modules_in(self.file, now | later), lambda m: self._modules_in(m, attributes)):
            ever |= {Variable(module, name) for name in attributes}
        modules, starred = set(), set()
        for each in code:
            found = mentions_in([each], self.file, self.course)
            for module in [*found.imports, *(borrowed_module(self.file, lender) for lender in found.lenders)]:
                modules.add(module)
                if "*" in _taken_by(each):
                    starred.add(module)
                names = _taken_by(each) | (set() if isinstance(each, ast.Call) else attributes)
                ever |= {Variable(module, name) for name in names}
                ever |= {Variable(module, name, True) for name in names if isinstance(each, ast.Call)}
        return Piece(
            file=self.file,
            node=node,
            text=text,
            changes=changes,
            is_essential=self._is_essential(node, changes),
            reads_now=self._variables(now) | changes & {RANDOM},
            reads_ever=ever,
            modules=modules,
            starred=starred,
            blind_spots=dict(self._blind_spots(code, now | later)),
        )

    def is_withheld_stub(self, node: ast.stmt) -> bool:
        """Say whether a later statement makes this definition a problem, and one that is not in the handout."""
        if not (isinstance(node, Definition) and isinstance(problem := self.values.get(node.name), Problem)):
            return False
        is_maker = self.makers.get(Variable(self.file, problem.name, True)) is node
        return problem.name == node.name and problem.name not in self.asked and not is_maker

    def _changes(self, node: ast.stmt) -> set[Variable]:
        """Return what a statement changed, and what a branch of it might on a student's machine."""
        names = set(bound_by(node, search_values=True))
        if isinstance(node, ast.If | ast.Try) or node not in self.rehearsal.changes:
            roots = {_root(action) for action in _actions([node])} - self.imported
            names |= {name for name in roots if name in self.mentioned and not problems_of(self.values.get(name))}
        return self._variables(names) | self.rehearsal.changes.get(node, set())

    def _is_essential(self, node: ast.stmt, changes: set[Variable]) -> bool:
        if is_text(node):
            return self.is_home and node is self.nodes[0]
        of_a_library = isinstance(node, Import) and not mentions_in([node], self.file, self.course).imports
        if of_a_library and self.mentioned.isdisjoint(bound_by(node)):  # It is there for what importing does.
            return True
        for variable in (each for each in changes if each.file == self.file):
            thing = None if variable.is_problem else self.values.get(variable.name)
            held = {part.name for part in thing.parts} if isinstance(thing, Exercise) else set()
            if variable.name == "settings" or self.asked & ({variable.name} if variable.is_problem else held):
                return True
        return not self.rehearsal.changes.get(node, set()) - {RANDOM} and self._sets_up_a_library(node)

    def _sets_up_a_library(self, node: ast.stmt) -> bool:
        """Say whether a statement calls on a library for the effect, as `np.seterr(...)` does. No rehearsal sees it."""

        def inner(action: ast.expr) -> Iterable[ast.expr]:
            called = self.functions.get(_root(action))
            return _actions(called.body) if called else ()

        actions = closure(_actions([node]), inner)
        return any(_root(each) in self.imported and not self._is_a_test(each) for each in actions)

    def _is_a_test(self, action: ast.expr) -> bool:
        """Say whether an action is one of the assertions of numpy, of torch or of `grader.checks`."""
        home = getattr(self.values.get(_root(action)), "__module__", None)
        return home == "grader.checks" or "assert" in ast.unparse(getattr(action, "func", action))

    def _placeholders(self, node: ast.stmt) -> str:
        """Return what stands in for a statement that declares problems, if none of them is in the handout."""
        made = {variable for variable, maker in self.makers.items() if maker is node and variable.file == self.file}
        problems = [each for name, each in self.problems.items() if Variable(self.file, name, True) in made]
        if any(problem.name in self.asked or problem.origin != self.file for problem in problems):
            return ""
        lines = [_placeholder(problem, self.functions.get(problem.name)) for problem in problems]
        for name in sorted(variable.name for variable in self._changes(node) if not variable.is_problem):
            if isinstance(thing := self.values.get(name), Problem) and thing in problems and name != thing.name:
                lines.append(f"{name} = {thing.name}")
        return "\n".join(lines)

    def _blind_spots(self, code: list[ast.AST], names: set[str]) -> Iterator[tuple[Path, str]]:
        owners = {each.value: each.attr for each in code if isinstance(each, ast.Attribute)}
        for each in code:
            match each:
                case ast.Call(ast.Name("globals" | "eval" | "exec" as name), [] | [_], []) if name not in self.values:
                    yield self.file, f"calls {name}(). Name what it needs instead"
                case ast.Name(name, ast.Load()) if name in names and each not in owners:
                    for module in self._modules_in(self.file, {name}):
                        yield module, f"uses the module {name} as a whole. Write {name}.NAME for what it needs"
                case ast.Name(name) if name in names and isinstance(problem := self.values.get(name), Problem):
                    taken = owners.get(each, "name")
                    if problem.name not in self.asked and taken not in OF_ANY_PROBLEM and hasattr(problem, taken):
                        yield self.file, f"reads {name}.{taken}, and {name} is left out. Give that value its own name"

    def _modules_in(self, file: Path, names: Iterable[str]) -> list[Path]:
        """Return the course's modules that these variables of a module hold."""
        things = (getattr(self.rehearsal.modules.get(file), name, None) for name in names)
        files = (Path(vars(each).get("__file__") or "") for each in things if isinstance(each, ModuleType))
        return [each for each in files if each in self.rehearsal.texts]

    def _variables(self, names: Iterable[str]) -> set[Variable]:
        return {Variable(self.file, name) for name in names}

    def _text_of(self, node: ast.stmt) -> str:
        if isinstance(node, Import):
            return ast.unparse(node)
        if not isinstance(node, Definition | ast.AsyncFunctionDef):
            return ast.get_source_segment(self.text, node) or ""
        first = min(each.lineno for each in (node, *node.decorator_list))
        return "\n".join(self.text.split("\n")[first - 1 : node.end_lineno])


def _placeholder(problem: Problem, stub: ast.FunctionDef | None) -> str:
    """Return a problem's name and signature alone, for the checks, exercises and problems that refer to it."""
    header = f"{problem.name}({', '.join(problem.parameters)})"
    if stub:
        header = f"{stub.name}({ast.unparse(stub.args)})" + (f" -> {ast.unparse(stub.returns)}" if stub.returns else "")
    decorator = "problem" if problem.kind.called else "value"
    return f'@__import__("grader").{decorator}()\ndef {header}:\n    """{LEFT_OUT}"""'


def _globals_read(tree: ast.Module) -> tuple[set[str], set[str]]:
    """Return the globals that some code reads as it runs, and those that its functions and annotations read."""
    codes = [compile(tree, "<piece>", "exec", dont_inherit=True)]
    at_once = codes.copy()
    for code in codes:
        inner = list(filter(inspect.iscode, code.co_consts))
        codes += inner
        at_once += [each for each in inner if code in at_once and each.co_name.endswith("comp>")]
    now, later, stored = set(), set(), set()
    branches = any(isinstance(node, ast.If | ast.Try | ast.Match) for node in tree.body)
    for code in codes:
        for step in dis.get_instructions(code):
            if step.opname == "STORE_NAME" and code is codes[0] and not branches:
                stored.add(step.argval)
            elif re.fullmatch("(LOAD|DELETE)_(NAME|GLOBAL|FROM_DICT_OR_GLOBALS)", step.opname):
                if code not in at_once:
                    later.add(step.argval)
                elif step.argval not in stored:
                    now.add(step.argval)
    annotations = (getattr(each, field, None) for each in ast.walk(tree) for field in ("annotation", "returns"))
    return now, later.union(word for each in annotations if each for word in re.findall(r"\w+", ast.unparse(each)))


def _taken_by(node: ast.AST) -> set[str]:
    """Return the names that an import, or a call of `borrow`, takes from a module."""
    match node:
        case ast.Call(args=arguments, keywords=options):
            named = [*arguments[1:2], *(option.value for option in options if option.arg == "name")]
            return {str(each.value) for each in named if isinstance(each, ast.Constant)}
        case ast.ImportFrom(names=aliases):
            return {alias.name for alias in aliases}
    return set()


def _actions(statements: Iterable[ast.AST]) -> Iterator[ast.expr]:
    """Yield the calls that statements make for their effect, and the items and attributes that they set."""
    for node in statements:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            yield node.value
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield node
        elif not isinstance(node, Definition | ast.AsyncFunctionDef):
            yield from _actions(ast.iter_child_nodes(node))


def _root(node: ast.expr) -> str:
    """Return the name with which a chain of attributes, items and calls begins."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_for_scripts(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'" and not node.orelse
