"""Cuts a public module into its top-level statements, and says what each is for and what it uses."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from grader.sets.files import borrowed_module, mentions_in
from grader.sets.loading import ProblemSet
from grader.sets.model import Exercise, Problem
from grader.sets.scaffolds import Definition, names_read
from grader.submissions.reach import closure
from grader.submissions.statement import bound_by

Import = ast.Import | ast.ImportFrom
LEFT_OUT = "This problem is not in the handout."


@dataclass(eq=False)
class Piece:
    """One top-level statement, as a handout would hold it."""

    file: Path
    text: str
    serves: set[str]
    """It is needed wherever one of these names of its module is."""
    is_essential: bool
    """It is needed wherever its module is."""
    uses: dict[Path, set[str]]
    """The names that it needs, by their modules. Its own module is among them."""


def pieces_of(file: Path, course: Path, problem_set: ProblemSet) -> list[Piece]:
    """Return the pieces of a module, for the handout of a set."""
    source = _Source(file, course, problem_set)
    return [source.piece(node) for node in source.nodes]


def problems_in(file: Path) -> dict[str, list[Problem]]:
    """Return the problem or the parts that each variable of a module holds. One that was never imported has none."""
    namespaces = (getattr(each, "__dict__", {}) for each in list(sys.modules.values()))
    return {
        name: list(thing.parts) if isinstance(thing, Exercise) else [thing]
        for namespace in namespaces
        if namespace.get("__file__") == str(file)
        for name, thing in namespace.items()
        if isinstance(thing, Problem | Exercise)
    }


class _Source:
    """A module's code, with what is known of the problems in it."""

    def __init__(self, file: Path, course: Path, problem_set: ProblemSet) -> None:
        self.file, self.course = file, course
        self.text = decode_source(file.read_bytes())
        self.tree = ast.parse(self.text)
        self.nodes = [part for node in self.tree.body if not _is_for_scripts(node) for part in _split(node)]
        self.problems = problems_in(file)
        asked = {(problem.origin, problem.name) for problem in problem_set.problems.values()}
        self.asked = {name for name, held in self.problems.items() if asked & {(p.origin, p.name) for p in held}}
        """The variables that hold a problem of the handout."""
        self.is_home = any(file in problem.homes for problem in problem_set.problems.values())
        self.reads: dict[str, set[str]] = {}
        """For each name that the course defines, the globals that its definition reads."""
        for node in self.nodes:
            for name in () if self._imports_a_library(node) else bound_by(node):
                self.reads.setdefault(name, set()).update(_globals_of(node))

    def piece(self, node: ast.stmt) -> Piece:
        serves, is_essential = self._purpose(node)
        if isinstance(node, Definition) and node.name in self.problems.keys() - self.asked:
            text = _placeholder(node, self.problems[node.name][0])
        else:
            text = self._text_of(node)
        return Piece(self.file, text, serves, is_essential, self._uses(ast.parse(text)))

    def _purpose(self, node: ast.stmt) -> tuple[set[str], bool]:
        """Return the names that a statement serves, and whether it is essential."""
        bound = set(bound_by(node))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # It is a docstring.
            return set(), self.is_home and node is self.nodes[0]
        if self._imports_a_library(node) or bound & {"settings", "*"}:
            return bound, True
        if held := [problem.name for name in bound for problem in self.problems.get(name, ())]:
            return bound.union(held), bool(bound & self.asked)
        runs = node.decorator_list if isinstance(node, Definition) else [node]
        touched = {name for each in runs for name in _globals_of(each)}
        if touched & self.problems.keys():  # It adds a check, a plot or the like to those problems.
            return bound, bool(touched & self.asked)
        reachable = closure(touched, self.reads.get) & self.reads.keys()
        if _only_assigns(node):
            return bound, False
        # Anything else may change what it can reach, as `TABLE.append(row)` does, or else the state of a library.
        return bound | reachable, not reachable and not isinstance(node, Definition)

    def _uses(self, tree: ast.Module) -> dict[Path, set[str]]:
        """Return the names that some code needs of this module, and of each that it imports or borrows from."""
        nodes = list(ast.walk(tree))
        taken = {node.arg for node in nodes if isinstance(node, ast.arg)}  # A check takes a problem by its name.
        taken |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        by_name = {name for name, held in self.problems.items() if taken & {problem.name for problem in held}}
        uses = {self.file: _globals_of(tree) | by_name}
        imports = [
            each for each in self.nodes if isinstance(each, Import) and {*bound_by(each)} & {"*", *uses[self.file]}
        ]
        for node in [*nodes, *imports]:
            found = mentions_in([node], self.file, self.course)
            for module in [*found.imports, *(borrowed_module(self.file, lender) for lender in found.lenders)]:
                uses.setdefault(module, set()).update(_taken_from(module, node, nodes))
        return uses

    def _imports_a_library(self, node: ast.stmt) -> bool:
        return isinstance(node, Import) and not mentions_in([node], self.file, self.course).imports

    def _text_of(self, node: ast.stmt) -> str:
        if isinstance(node, Import):
            return ast.unparse(node)
        if not isinstance(node, Definition):
            return ast.get_source_segment(self.text, node) or ""
        first = min(each.lineno for each in (node, *node.decorator_list))
        return "\n".join(self.text.split("\n")[first - 1 : node.end_lineno])


def _placeholder(node: Definition, problem: Problem) -> str:
    """Return a problem's name and signature alone, for the checks, exercises and problems that refer to it."""
    header = f"{node.name}()"
    if isinstance(node, ast.FunctionDef):
        header = f"{node.name}({ast.unparse(node.args)})" + (f" -> {ast.unparse(node.returns)}" if node.returns else "")
    decorator = "problem" if problem.kind.called else "value"
    return f'@__import__("grader").{decorator}()\ndef {header}:\n    """{LEFT_OUT}"""'


def _globals_of(node: ast.AST) -> set[str]:
    """Return the globals that some code reads, with those in its quoted annotations."""
    annotations = (getattr(each, field, None) for each in ast.walk(node) for field in ("annotation", "returns"))
    quoted = (word for each in annotations if each for word in re.findall(r"\w+", ast.unparse(each)))
    return names_read(ast.unparse(node)).union(quoted)


def _taken_from(module: Path, node: ast.AST, code: list[ast.AST]) -> set[str]:
    """Return the names that some code takes from a module, by this import or this call of `borrow`."""
    match node:
        case ast.Call(args=arguments, keywords=options):
            return _words([*arguments[1:2], *(option.value for option in options if option.arg == "name")])
        case ast.ImportFrom(names=aliases) if all(
            alias.name not in ("*", module.stem, module.parent.name) for alias in aliases
        ):
            return {alias.name for alias in aliases}
    return _words(code)  # It imports the whole module, so any of its words may be a name there.


def _words(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the variables, attributes and strings among some nodes."""
    words = (getattr(node, field, None) for node in nodes for field in ("id", "attr", "value"))
    return {word for word in words if isinstance(word, str)}


def _split(node: ast.stmt) -> Iterator[ast.stmt]:
    """Yield an import of several names as one import for each, and any other statement as it is."""
    if not isinstance(node, Import):
        yield node
        return
    for alias in node.names:
        single = copy(node)
        single.names = [alias]
        yield single


def _only_assigns(node: ast.stmt) -> bool:
    """Say whether a statement gives names their values, and sets no item or attribute."""
    targets = (each for each in ast.walk(node) if isinstance(getattr(each, "ctx", None), ast.Store))
    return isinstance(node, Import | ast.Assign | ast.AnnAssign) and all(
        not isinstance(each, ast.Attribute | ast.Subscript) for each in targets
    )


def _is_for_scripts(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'" and not node.orelse
