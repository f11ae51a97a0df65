"""What a statement plainly does, by its syntax alone."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

from grader.submissions.reach import closure
from grader.submissions.statement import Scope, Statement, bound_by

SETTING = re.compile(
    r"set(?!diff|xor|_[xyz]|_title)\w*|\w*seed\w*|use\w*|(en|dis)able\w*|register\w*|config\w*|\w*filter\w*"
    r"|resetwarnings|append|insert|extend|update|chdir|putenv|addsitedir|mkdir|makedirs"
)
"""The usual names of the calls that set a library up."""
PASSING = re.compile(r"print|thread|seed|filter|mkdir|makedirs|cuda")
"""The settings for whose sake a function of the student's is never called."""
KEPT_SETTING = re.compile(r"= *(\w+)[\w.]*\.(?:set_(?!print)|seterr|enable|disable)\w*\(")
"""A setting whose result is kept, as in `old = np.seterr(all="ignore")`."""
PART = re.compile(r"^\s*(\w+) *= *(\w+)[\w.]*(?:\(\))? *(?:#.*)?$", re.MULTILINE)
"""A name for what may be a part of a library, as in `context = decimal.getcontext()`."""
PROCESS = {"sys", "os", "site", "warnings", "builtins"}
"""The modules whose settings bear on all code."""
ACTING = PROCESS | {"time", "matplotlib", "pylab", "seaborn"}
"""The modules whose other calls are made to draw, wait or act, and not to set anything up."""
FILES = re.compile(
    r"\b(open|load\w*|(im)?read\w*|\w*from(txt|file)|\w*save\w*|exists|listdir|r?glob|iterdir|Path"
    r"|\w*File|\w*Folder|memmap|connect|scandir|walk)\b"
)
"""Code with none of these words does not use files."""
DYNAMIC = re.compile(
    r"(?<![\w.])(exec|eval|globals|setattr|__import__)\(|\b(vars|locals)\(\)"
    r"|sys\.modules|import_module|getattr\(\w+, *[^'\" ]"
    r"|\b(__builtins__|builtins|__globals__|__subclasses__|f_globals|import __main__)\b"
)
"""Code that may use or bind a global without naming it."""
WRITES = re.compile(r"""save|dump|write|to_|tofile|copy|move|rename|["'][wa][b+t]*["']""")
"""Code that uses files, and has none of these, only reads them."""

Libraries = Mapping[str, str]
"""The package that each imported name comes from."""

_INERT = (
    *(ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom, ast.alias, ast.Pass, ast.Expr, ast.If, ast.Try),
    *(ast.ExceptHandler, ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Compare),
    *(ast.BoolOp, ast.IfExp, ast.JoinedStr, ast.FormattedValue, ast.expr_context, ast.operator, ast.unaryop),
    *(ast.cmpop, ast.boolop, ast.keyword),
)
_BUILT_IN_DECORATORS = {"staticmethod", "classmethod", "property"}


def is_inert(each: Statement, libraries: Libraries) -> bool:
    """Say whether a statement only defines, imports or names things, and makes no object that can change."""
    if each.kind != "other":
        return True
    nodes: list[ast.AST] = [each.tree]
    for node in nodes:
        if any(root(part) not in {*libraries, *_BUILT_IN_DECORATORS} for part in getattr(node, "decorator_list", ())):
            return False
        match node:
            case ast.FunctionDef() | ast.Lambda():
                nodes += [*node.args.defaults, *filter(None, node.args.kw_defaults)]
            case ast.ClassDef():
                nodes += [*node.bases, *node.body]
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                nodes += arguments
            case _ if isinstance(node, _INERT):
                nodes += ast.iter_child_nodes(node)
            case _:
                return False
    return True


def root(node: ast.AST) -> str:
    """Return the name at the start of an expression such as `a.b[0].c()`, or "" if there is none."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def stored_into(each: Statement) -> set[str]:
    """Return the names whose attribute or item a statement assigns, as in `a.b[0] = 1`, at any depth."""
    return {root(node) for node in each.actions if not isinstance(node, ast.Expr)}


def attributes_set(each: Statement) -> set[str]:
    """Return the attributes that a statement assigns, other than on `self`."""
    stores = (node for node in each.actions if isinstance(node, ast.Attribute))
    return {node.attr for node in stores if ast.unparse(node.value) != "self"}


def assigned_from(each: Statement, names: Set[str]) -> set[str]:
    """Return the names that a statement may use to assign or define any of `names`, however indirectly."""
    sources: dict[str, set[str]] = defaultdict(set)
    for node in ast.walk(each.tree):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.For | Scope):
            for name in bound_by(node):
                sources[name] |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return closure(names, sources.get)


def acted_on(each: Statement) -> Iterator[str]:
    """Yield the objects of the calls whose result a statement drops, as in `a.append(1)` and `shuffle(a)`."""
    for node in each.actions:
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call) and root(call) != "print":
            if isinstance(call.func, ast.Attribute):
                yield root(call)
            arguments = [*call.args, *(option.value for option in call.keywords)]
            given = {part.id for argument in arguments for part in ast.walk(argument) if isinstance(part, ast.Name)}
            if len(given) == 1:
                yield from given


def configured(each: Statement, libraries: Libraries, lasting: bool = False) -> Set[str]:
    """Return the packages that a statement sets up, at any depth.

    With `lasting`, settings that change no result do not count.
    """
    packages = {libraries.get(name, "") for name in KEPT_SETTING.findall(each.text) if lasting}
    for node in each.actions:
        match node:
            case ast.Attribute() | ast.Subscript():
                packages.add(libraries.get(root(node), ""))
            case ast.Expr(ast.Call(function) as call) if package := libraries.get(root(call)):
                path = ast.unparse(function)
                literal = all(
                    isinstance(part, ast.Constant) for part in [*call.args, *(o.value for o in call.keywords)]
                )
                sets_up = SETTING.fullmatch(path.rpartition(".")[2]) or literal and package not in ACTING
                if sets_up and not (lasting and PASSING.search(path)):
                    packages.add(package)
    return packages - {""}
