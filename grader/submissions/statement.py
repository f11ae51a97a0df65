"""One top-level statement of a student's work."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from opcode import opmap
from types import CodeType
from typing import Literal, NamedTuple

from grader.base.results import Location
from grader.submissions.text import Cell

Kind = Literal["def", "import", "constant", "other", "broken"]
Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

REJECTED = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
"""What Python raises for code that it cannot compile."""
BLOCKS_AND_TARGETS = ("body", "orelse", "finalbody", "handlers", "cases", "targets", "target", "elts")
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
LOAD_GLOBAL, LOAD_NAME, STORE_NAME = opmap["LOAD_GLOBAL"], opmap["LOAD_NAME"], opmap["STORE_NAME"]
FLAG_BITS = int(sys.version_info >= (3, 11))
"""The bits of LOAD_GLOBAL's argument that are no part of the name's index."""


class Import(NamedTuple):
    module: str
    """With its leading dots, if it is relative."""
    name: str | None
    """What `from` takes out of it."""
    bound: str

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


def filename(cell: Cell) -> str:
    """Return the `co_filename` of a cell's code."""
    return f"{cell.file}, cell {cell.number}" if cell.number else cell.file


@dataclass(eq=False)
class Statement:
    """Definitions, imports and constants are harmless to run. Other statements are compiled only when needed."""

    cell: Cell
    line: int
    text: str
    kind: Kind
    binds: frozenset[str]
    code: CodeType | None = None
    """None if it is broken, or has not been compiled yet."""
    flags: int = 0
    error: str = ""
    guarded: bool = False
    """It stands under `if __name__ == "__main__"`."""
    parsed: ast.stmt | None = field(default=None, repr=False)
    verbatim: bool = True
    """Its text is this statement alone, as plain Python."""
    is_scaffold: bool = False
    """It defines an answer just as the instructor's starter does."""

    @property
    def place(self) -> Location:
        return Location(self.cell.file, self.line, self.cell.number)

    @property
    def tree(self) -> ast.stmt:
        if self.parsed is None:
            try:
                self.parsed = ast.Pass() if self.error else ast.parse(self.text).body[0]
            except REJECTED as error:
                self.parsed, self.error = ast.Pass(), cause_of(error)
        return self.parsed

    @cached_property
    def actions(self) -> list[ast.Expr | ast.Attribute | ast.Subscript]:
        """Its expression statements, and the attributes and items that it assigns or deletes, at any depth."""
        found: list[ast.Expr | ast.Attribute | ast.Subscript] = []
        nodes: list[ast.AST] = [self.tree]
        for node in nodes:
            if isinstance(node, ast.Expr | ast.Attribute | ast.Subscript):
                found.append(node)
            else:
                for part in BLOCKS_AND_TARGETS:
                    if inner := getattr(node, part, None):
                        nodes += inner if isinstance(inner, list) else [inner]
        return found

    @property
    def source(self) -> str:
        """Its text, as Python that stands alone."""
        if self.guarded or not self.is_definition:
            return ast.unparse(self.tree)
        height = (self.tree.end_lineno or 0) if self.tree.lineno == 1 and self.kind == "def" else None
        return "\n".join(self.text.split("\n")[:height])  # without the comments that lead to the next statement

    @cached_property
    def codes(self) -> list[CodeType]:
        """Its code, and then that of each function in it. Some syntax errors only come to light here."""
        if self.code is None and not self.error:
            source = "\n" * (self.line - 1) + self.text if self.verbatim else ast.Module([self.tree], [])
            try:
                self.code = compile(source, filename(self.cell), "exec", self.flags, dont_inherit=True)
            except REJECTED as error:
                self.error = cause_of(error)
        codes = [self.code] if self.code else []
        for code in codes:
            codes += [constant for constant in code.co_consts if type(constant) is CodeType]
        return codes

    @cached_property
    def words(self) -> set[str]:
        """Every global and attribute that it names: more than it reads, but quick to find."""
        return {word for code in self.codes for word in code.co_names}

    @cached_property
    def reads_now(self) -> set[str]:
        """The globals that it reads as it runs. Those that it first sets itself do not count."""
        at_once = [code for code in self.codes[1:] if not self._is_deferred(code)]
        inner = {name for code in at_once for name in _globals_read(code)}
        if not isinstance(self.parsed, ast.Assign | ast.AugAssign | ast.AnnAssign):
            inner -= self.binds
        return _globals_read(self.codes[0]) | inner if self.codes else set()

    @cached_property
    def reads_later(self) -> set[str]:
        """The globals that the functions in it read, whenever they are called."""
        return {name for code in self.codes[1:] if self._is_deferred(code) for name in _globals_read(code)}

    @property
    def reads(self) -> set[str]:
        return self.reads_now | self.reads_later

    def _is_deferred(self, code: CodeType) -> bool:
        return code.co_name not in COMPREHENSIONS or self.is_definition or "lambda" in self.text

    @cached_property
    def declares(self) -> set[str]:
        """The globals that the functions in it may bind."""
        nodes = ast.walk(self.tree) if "global" in self.text else ()
        return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}

    @property
    def is_definition(self) -> bool:
        return self.kind == "def" or self.kind == "other" and isinstance(self.parsed, Scope)

    @cached_property
    def imports(self) -> list[Import]:
        """What it imports, at any depth."""
        if "import" not in self.text and "get_ipython" not in self.text:
            return []
        return [found for node in ast.walk(self.tree) for found in imports_of(node)]

    @property
    def is_stub(self) -> bool:
        """Whether this is a definition as a starter leaves it."""
        return self.is_scaffold or (_is_stub(self.tree) and not self.error)


def cause_of(error: Exception) -> str:
    """Return why some code does not compile."""
    return error.msg[:200] if isinstance(error, SyntaxError) else "it is nested too deeply, or is not text"


def _globals_read(code: CodeType) -> set[str]:
    """Return the names that one piece of code looks up before it sets them. `dis` would take thirty times as long."""
    names, instructions = code.co_names, code.co_code
    if len(names) > 127:  # An index may then span several instructions.
        return set(names)
    read, stored = set(), set()
    for operation, argument in zip(instructions[::2], instructions[1::2]):
        if operation == LOAD_GLOBAL:
            read.add(names[argument >> FLAG_BITS])
        elif operation == STORE_NAME:
            stored.add(names[argument])
        elif operation == LOAD_NAME and names[argument] not in stored:
            read.add(names[argument])
    return read


def imports_of(node: ast.AST) -> Iterator[Import]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield Import(alias.name, None, alias.asname or alias.name.partition(".")[0])
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield Import("." * node.level + (node.module or ""), alias.name, alias.asname or alias.name)


def bound_by(tree: ast.AST, search_values: bool = False) -> Iterator[str]:
    """Yield the names that a statement may bind or delete in its own scope. Only `:=` can bind one inside a value."""
    nodes = [tree]
    for node in nodes:
        if isinstance(node, ast.Assign | ast.Expr | ast.Call) and not search_values:
            nodes += getattr(node, "targets", ())
        elif isinstance(node, Scope):
            yield node.name
        elif isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                yield node.id
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (found.bound for found in imports_of(node))
        elif isinstance(node, ast.comprehension):
            nodes += [node.iter, *node.ifs]
        elif not isinstance(node, ast.Lambda) and not (isinstance(node, ast.AnnAssign) and not node.value):
            if isinstance(node, ast.ExceptHandler | ast.pattern):
                yield from filter(None, [getattr(node, "name", None), getattr(node, "rest", None)])
            nodes += ast.iter_child_nodes(node)


def _is_stub(node: ast.AST | None) -> bool:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return all(map(_is_stub, node.body))
        case ast.Assign() | ast.AnnAssign() | ast.Return():
            return _is_stub(node.value)
        case ast.Constant(value=str(text)):
            return bool(re.fullmatch(r"\W*((write )?your answer.*|todo\W*)?", text.strip(), re.IGNORECASE))
        case ast.Constant(value=value):
            return value is None or value is ...
        case None | ast.Pass() | ast.Raise() | ast.Expr(value=ast.Constant()):
            return True
    return False
