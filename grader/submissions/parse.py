"""Cells as top-level statements. Each is read alone, so that a syntax error costs only its own."""

import __future__

import ast
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from keyword import iskeyword

from grader.base.errors import Unreadable
from grader.submissions import magics
from grader.submissions.statement import REJECTED, Import, Kind, Scope, Statement, bound_by, cause_of, filename
from grader.submissions.text import Cell

MAX_STATEMENTS = 5000
MAX_LINES = 20_000

PROSE = re.compile(
    r'''#[^\n]*|\\[\\"']|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'''
    r"""|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''|'[^'\\\n]*(?:\\.[^'\\\n]*)*'""",
    re.DOTALL,
)
START = re.compile(r"\n(?<!\\\n)(?![\s#]|$|(?:else|elif|except|finally)\b)")
DEFINITION = re.compile(r"(?:async +)?(?:def|class) +(\w+)")
ANCHOR = re.compile(r"\n(?=(?:def|class|import) )")
DOCSTRING = re.compile(r"""[rRuU]?["']["' \n]*""")
PLAIN_DEF = re.compile(r"def +([A-Za-z0-9_]+) *\((?:[^()=]|=(?!\s*[\[{]))*\)[^():]*:")
PLAIN_IMPORT = re.compile(r"(?:from +([\w.]+) +)?import +([\w.]+)(?: +as +(\w+))?\s*", re.ASCII)
PLAIN_CALL = re.compile(r"([A-Za-z_]\w*)[\w.]*\((?:[^()\n;]|\([^()\n;]*\))*\)\s*")
ASSIGNMENT = re.compile(r"(\w+(?: *, *\w+)*) *(?::[^=\n]+)?=(?!=)")
GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")
PASTED = {0xA0: " ", 0x202F: " ", 0x200B: None, 0xFEFF: None}
"""Invisible characters that come with code copied from a page or a PDF."""
REQUOTED = re.compile(r"""\b(r?fr?)(["'])((?:(?!\2)[^{\\\n]|\\.|\{[^{}\n]{0,200}\}){1,300})\2""", re.IGNORECASE)
"""An f-string, which from Python 3.12 may have its own quotes between its braces."""
CHECK = re.compile(r"grader\.check\([^()]*\);?\s*")
RESUME = re.compile(r"\n(?=from |\w+ = )|\n\n(?=\w)")


def statements(cells: list[Cell]) -> list[Statement]:
    """Return the statements of one file. Call this with warnings silenced."""
    parser = _Parser()
    for cell in cells:
        if cell.kind == "code":
            parser.cell(cell, magics.python_of(cell), 1)
    return parser.found


def _blank(match: re.Match[str]) -> str:
    return match[0][0].ljust(len(match[0]))


def _spans(code: str) -> Iterator[tuple[int, int]]:
    """Yield where the statements lie in code whose strings and comments are blanked. It need not be valid."""
    start, depth, decorating = 0, 0, False
    for left, right in pairwise([0, *(match.end() for match in START.finditer(code)), len(code)]):
        piece = code[left:right]
        if depth or piece[:1] not in "%!":
            count = piece.count
            depth = max(0, depth + count("(") + count("[") + count("{") - count(")") - count("]") - count("}"))
        decorating = piece[:1] == "@" or decorating and not DEFINITION.match(piece)
        if right == len(code) or not decorating and (not depth or ANCHOR.match(code, right - 1)):
            yield start, right
            start, depth = right, 0


class _Parser:
    def __init__(self) -> None:
        self.found: list[Statement] = []
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.pieces = 0

    def cell(self, cell: Cell, text: str, line: int, translated: bool = False) -> None:
        code = PROSE.sub(_blank, text)
        for start, end in _spans(code):
            piece, bare = text[start:end], code[start:end].replace("#", " ")
            if bare and not bare.isspace():
                self.piece(cell, piece, bare, line, translated)
            line += piece.count("\n")

    def limit(self, cell: Cell, line: int) -> None:
        if max(self.pieces, len(self.found)) > MAX_STATEMENTS or line > MAX_LINES:
            raise Unreadable(f"{cell.file} is past the limit of {MAX_STATEMENTS:,} statements or {MAX_LINES:,} lines.")

    def piece(self, cell: Cell, text: str, bare: str, line: int, translated: bool) -> None:
        self.pieces += 1
        self.limit(cell, line)
        if DOCSTRING.fullmatch(bare) or CHECK.fullmatch(bare):
            return
        if magics.is_idle(text):
            command, gap, later = text.partition("\n\n")  # in an export, an indented cell may follow
            moved = command.startswith(("%cd ", "cd ")) and any("_os.chdir" in each.text for each in self.found)
            self.cell(cell, magics.python_for_setup(command) or magics.GO_BACK * moved, line)
            self.cell(cell, later, line + (command + gap).count("\n"))
            return
        try:
            self.read(cell, text, bare, line)
        except REJECTED as error:
            self.recover(cell, text, bare, line, translated, error)

    def read(self, cell: Cell, text: str, bare: str, line: int) -> None:
        """Add the statements of one piece. Plain definitions, imports and calls are known without a syntax tree."""
        padded = "\n" * (line - 1) + text
        magical = "get_ipython" in text
        code = None
        if bare.startswith(("def", "class", "async", "@", "import", "from")):
            code = compile(padded, filename(cell), "exec", self.flags, dont_inherit=True)
            self.flags |= code.co_flags & __future__.annotations.compiler_flag
        if not magical and (match := PLAIN_DEF.match(bare)):
            self.found.append(Statement(cell, line, text, "def", frozenset([match[1]]), code))
        elif match := PLAIN_IMPORT.fullmatch(bare):
            module, name, alias = match.groups()
            taken = Import(module or name, module and name, alias or name.partition(".")[0])
            self.found.append(Statement(cell, line, text, "import", frozenset([taken.bound]), code))
            self.found[-1].imports = [taken]
        elif not magical and _is_plain_call(text, bare):
            self.found.append(Statement(cell, line, text.rstrip(), "other", frozenset(), flags=self.flags))
        else:
            before, nodes, lines = len(self.found), ast.parse(padded).body, text.split("\n")
            for node in nodes:
                self.node(cell, node, lines, line, guarded=False)
            if not magical and len(self.found) == before + 1 and [self.found[-1].parsed] == nodes:
                self.found[-1].code, self.found[-1].verbatim = code, True

    def node(self, cell: Cell, node: ast.stmt, lines: list[str], offset: int, guarded: bool) -> None:
        self.limit(cell, offset)
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        text = "\n".join(lines[first - offset : (node.end_lineno or first) - offset + 1])
        if "get_ipython" in text and (body := magics.python_inside(node)) is not None:
            return self.cell(cell, body, first)
        if isinstance(node, ast.If) and "__main__" in text and not node.orelse and ast.unparse(node.test) in GUARDS:
            for inner in node.body:
                self.node(cell, inner, lines, offset, guarded=True)
            return None
        parts = [node]
        if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) > 1:
            fields = vars(node)
            parts = [type(node)(**{**fields, "names": [alias]}) for alias in node.names]
        if "get_ipython" in text:
            parts = [magics.unwrap(part) for part in parts]
        for part in parts:
            binds = frozenset(bound_by(part, search_values=":=" in text))
            self.found.append(
                Statement(cell, first, text, _kind(part), binds, None, self.flags, "", guarded, part, False)
            )
        return None

    def recover(self, cell: Cell, text: str, bare: str, line: int, translated: bool, error: Exception) -> None:
        if cells := _at_indented_cell(cell, text, line, error):
            self.cell(cell, cells[0], line, translated)
            return self.cell(cell, cells[1], line + cells[0].count("\n"), translated)
        if (retyped := _retyped(cell, text)) != text:
            return self.cell(cell, retyped, line, translated)
        if not translated and (python := magics.translate(text)) is not None:
            return self.cell(cell, python, line, translated=True)
        cuts = [match.end() for match in ANCHOR.finditer(text)][bare.startswith("@") :]
        cuts = sorted({*cuts, *(match.end() for match in RESUME.finditer(bare))})
        if cuts:  # an unclosed string or bracket has swallowed the statements after it
            for start, end in pairwise([0, *cuts, len(text)]):
                self.cell(cell, text[start:end], line, translated)
                line += text.count("\n", start, end)
            return None
        named = DEFINITION.search(bare) or ASSIGNMENT.match(bare.lstrip())
        names = re.findall(r"\w+", unicodedata.normalize("NFKC", named[1])) if named else []
        at = min(max(getattr(error, "lineno", None) or line, line), line + text.rstrip().count("\n"))
        self.found.append(Statement(cell, at, text, "broken", frozenset(names), error=cause_of(error)))
        return None


def _is_plain_call(text: str, bare: str) -> bool:
    """Say whether a piece is one call, which binds nothing and needs none of the mending of `_retyped`."""
    call = PLAIN_CALL.fullmatch(bare)
    return call is not None and not iskeyword(call[1]) and text.isascii() and ":=" not in bare and "{" not in text


def _at_indented_cell(cell: Cell, text: str, line: int, error: Exception) -> tuple[str, str] | None:
    """Code cut where an exported cell begins with an indent, which a notebook ignores, and the rest without it."""
    if not isinstance(error, IndentationError) or not error.msg.startswith(("unexpected indent", "unindent")):
        return None
    lines, at = text.split("\n"), (error.lineno or 0) - line
    if cell.number or not 0 <= at < len(lines) or not magics.has_cells(cell.text):
        return None
    indent = lines[at].removesuffix(lines[at].lstrip())
    if not indent or at and lines[at - 1].strip()[:1] not in ("", "#"):
        return None
    rest = "\n".join(each.removeprefix(indent) for each in lines[at:])
    try:
        compile(rest, "", "exec", dont_inherit=True)
    except REJECTED as other:
        if "outside function" in str(other):  # it is the badly indented end of a function
            return None
    return "".join(f"{each}\n" for each in lines[:at]), rest


def _retyped(cell: Cell, text: str) -> str:
    """Code that does not compile, as it was where the student ran it."""
    if magics.is_export(cell.text):
        text = magics.INDENTED.sub(r"\1", text)
    return REQUOTED.sub(_in_triple_quotes, text.translate(PASTED))


def _in_triple_quotes(match: re.Match[str]) -> str:
    prefix, quote, body = match.groups()
    return f"{prefix}{quote * 3}{body}{quote * 3}" if quote in body else match[0]


def _kind(node: ast.stmt) -> Kind:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return "import"
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value and is_constant(node.value):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return "constant" if all(isinstance(target, ast.Name) for target in targets) else "other"
    if isinstance(node, Scope) and not isinstance(node, ast.ClassDef) and not node.decorator_list:
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        return "def" if all(map(is_constant, defaults)) else "other"
    return "other"


def is_constant(node: ast.expr) -> bool:
    """Say whether this is a literal that cannot be changed in place, and takes no time to work out."""
    if isinstance(node, ast.Tuple):
        return all(map(is_constant, node.elts))
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)
