"""IPython's additions to Python. The Python inside a magic runs; shell lines and other magics do not."""

import ast
import posixpath
import re
from contextlib import suppress

from grader.execution import Files
from grader.submissions.text import SOURCE, Cell

RUNS_PYTHON = ("time", "capture", "prun")
OTHER_LANGUAGE = re.compile(
    r"bash|sh|shell|sx|system|cmd|script|html|js|javascript|latex|markdown|svg|sql|perl|ruby|r|julia|python[23]?"
    r"|cython|timeit|writefile|file|skip",
    re.IGNORECASE,
)
"""Cell magics whose body defines nothing in the notebook."""
CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%(\w+).*)")
WRITES_FILE = re.compile(r"""%%(?:write)?file +(-a +)?["']?(?:\./|/content/)?((?:\w+/)*\w[\w-]*\.\w+)["']? *""")
COMMENTED = re.compile(r"^( *)# (%time [\w, ]+=|%run |%pylab\b)", re.MULTILINE)
"""The magics that bind names, as Colab and jupytext export them."""
INDENTED = re.compile(r"^# (?= +%)|^( +)# (?=[%!])", re.MULTILINE)
"""How they comment out a magic that may be all of its block, or a line that goes on with `% (a, b)`."""
COMMAND = re.compile(
    r"!|%(?!(?:time|prun|run|pylab)\b)|(?:pip3?|conda) +install |(?:pip3?|conda|cd|ls|mkdir|cat) +[\w~/-][^=(\n]*\n*$"
)
SPECIAL = re.compile(r"^[ \t]*(?:[%!?]|>>>|In \[)|= *[%!]|\?[ \t]*$|\A\s*?^[ \t]+\S", re.MULTILINE)
COLAB = re.compile(r"^(# Commented out IPython magic.*\n)((?:#(?: #.*| *)\n)*# %%\w+.*\n(?:#.*\n?)*)", re.MULTILINE)
RUN = re.compile(r"""%run +(?:-[^m\s] +)*(?:["']([^"'\n]{1,300})["']|([^\s-]\S{0,300}))""")
PYLAB = (
    "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt; "
    "from matplotlib.pylab import *; from numpy import *"
)


def python_of(cell: Cell) -> str:
    """A cell's code without its cell magic, line for line."""
    text = cell.text
    if "%" not in text:
        return text
    if cell.number is None:
        text = COLAB.sub(lambda match: match[1] + (python_of(_uncommented(match[2])) or match[2]), text)
        return COMMENTED.sub(r"\1\2", text) if is_export(text) else text
    while magic := CELL_MAGIC.match(text):
        if OTHER_LANGUAGE.fullmatch(magic[2]):
            return ""
        text = text[: magic.start(1)] + text[magic.end() :]
    return text


def is_export(text: str) -> bool:
    """Whether a script's magics were commented out by Colab or jupytext, and not by the student."""
    return "jupytext" in text or "IPython magic" in text


def written_files(cells: list[Cell]) -> Files:
    """What the `%%writefile` cells of a notebook, or of Colab's export of it, write."""
    files: Files = {}
    scripts = (cell.text for cell in cells if cell.number is None and "%%" in cell.text)
    exported = [_uncommented(body) for text in scripts for _, body in COLAB.findall(text)]
    for cell in [*(cell for cell in cells if cell.number), *exported]:
        magic = cell.kind == "code" and "file" in cell.text and CELL_MAGIC.match(cell.text)
        if magic and (writes := WRITES_FILE.fullmatch(magic[1])):
            earlier = files.get(writes[2], b"") if writes[1] else b""
            files[writes[2]] = earlier + cell.text[magic.end() + 1 :].rstrip("\n").encode() + b"\n"
    return files


def _uncommented(text: str) -> Cell:
    """Colab's export comments out the whole of a cell that opens with a cell magic."""
    return Cell("", 1, re.sub(r"(?m)^# ?", "", text))


def run_files(text: str) -> list[str]:
    """The paths that `%run` is given."""
    return [quoted or bare for quoted, bare in RUN.findall(text)]


def module_for(path: str) -> str:
    """The name under which a script or notebook is imported in place of `%run`."""
    return re.sub(r"\W|^(?=\d)", "_", SOURCE.sub("", posixpath.basename(path)))


def is_idle(statement: str) -> bool:
    """Whether this is a shell line or a magic that runs no Python, and so needs no translation."""
    return bool(COMMAND.match(statement))


def translate(text: str) -> str | None:
    """IPython's translation of what is not plain Python, if it has one."""
    if len(text) > 100_000 or not SPECIAL.search(text):
        return None
    from IPython.core.inputtransformer2 import TransformerManager

    with suppress(Exception):  # its tokeniser meets broken code in many ways
        blank = text[: len(text) - len(text.lstrip())].count("\n")
        return "\n" * blank + TransformerManager().transform_cell(text)  # type: ignore[no-untyped-call]
    return None


def wrapped(node: ast.AST) -> str | None:
    """The Python that a translated magic stands for, or None if this is not one."""
    match node:
        case ast.Expr(value=call):
            return wrapped(call)
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            words = [str(word.value) for word in arguments if isinstance(word, ast.Constant)]
            if method == "magic" and words:
                words = words[0].split(" ", 1)
            if "magic" in method and words[:1] == ["pylab"]:
                return PYLAB
            if "magic" not in method or len(words) < 2:
                return ""
            if words[0] == "run" and (paths := run_files(f"%run {words[1]}")):
                return f"from {module_for(paths[0])} import *"
            return words[-1] if words[0] in RUNS_PYTHON else ""
    return None


class _Unwrap(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return self.parsed(node) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self.parsed(node):
            case [ast.Expr(value=value)]:
                return value
        return self.generic_visit(node)

    def parsed(self, node: ast.Expr | ast.Call) -> list[ast.stmt]:
        with suppress(SyntaxError):
            source = "\n" * (node.lineno - 1) + (wrapped(node) or "")
            compile(source, "", "exec", dont_inherit=True)
            return [] if "import *" in source else ast.parse(source).body
        return []


def unwrap(node: ast.stmt) -> ast.stmt:
    """Put the Python of each `%time` inside a statement in its place."""
    _Unwrap().generic_visit(node)
    return node
