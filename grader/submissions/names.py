"""What each global name may stand for, anywhere in a submission. Its modules count as one namespace."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from grader.submissions import library
from grader.submissions.statement import Scope, Statement, bound_by

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
OPERATOR = re.compile(r"__[ri]?(add|sub|mul|matmul|truediv|pow|neg|and|or|[lr]shift)__")


class Names:
    def __init__(self, statements: list[Statement], modules: Collection[str]) -> None:
        self.own = {part for module in modules for part in module.split(".")}
        self.values: dict[str, list[ast.AST | None]] = defaultdict(list)
        """All that each name is bound to, but for imports. None is a value that cannot be told."""
        self.imported: dict[str, set[str]] = defaultdict(set)
        self.stars: list[str] = []
        self.module_names: set[tuple[str, str]] = set()
        """The file, and the name under which it has one of the student's modules."""
        self.attributes: set[str] = set()
        """Those that the student's code defines or assigns."""
        self.assigned: set[str] = set()
        """Those that it assigns from outside their object."""
        self.methods: set[str] = set()
        for each in statements:
            self._add(each)
        self.overloads = any(map(OPERATOR.fullmatch, self.methods))
        """Whether an operator may run the student's code."""
        self.gradients_off = any(
            "set_grad_enabled" in each.text and library.GRADIENTS_OFF.search(each.text) for each in statements
        )
        self.scalars: set[str] = set(self.values)
        while lost := self.scalars - {name for name in self.scalars if all(map(self.is_scalar, self.values[name]))}:
            self.scalars -= lost
        self.code = self._always(lambda value: isinstance(value, Scope | ast.Lambda))
        self.functions = self._always(lambda v: isinstance(v, Function) and not getattr(v, "decorator_list", None))
        self.generators = self._always(lambda v: isinstance(v, ast.Call) and last_name(v.func) in library.GENERATORS)
        self.tables = self._always(self._is_table)
        """Lists and dictionaries that start with nothing but scalars."""

    def _always(self, test: Callable[[ast.AST | None], bool]) -> set[str]:
        return {name for name, values in self.values.items() if name not in self.imported and all(map(test, values))}

    def _add(self, each: Statement) -> None:
        for module, name, bound in each.imports:
            if not self.is_own(module):
                if name == "*":
                    self.stars.append(module)
                else:
                    plain = bound if bound == library.package(module) else module
                    self.imported[bound].add(f"{module}.{name}" if name else plain)
            elif name is None or name in self.own and name != module.rpartition(".")[2]:
                self.module_names.add((each.cell.file, bound))
            elif name != bound:
                self.values[bound].append(None)
        if each.kind == "import":
            return
        for name, value in _assignments(each.tree):
            self.values[name].append(value)
        for node in ast.walk(each.tree):
            if isinstance(node, ast.Global):
                for name in node.names:
                    self.values[name].append(None)
            elif isinstance(node, ast.ClassDef):
                self.attributes.update(name for inner in node.body for name in bound_by(inner))
                self.methods.update(inner.name for inner in node.body if isinstance(inner, ast.FunctionDef))
            elif isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                self.attributes.add(node.attr)
                if last_name(node.value) != "self":
                    self.assigned.add(node.attr)
                    if self.own:  # it may be a global of another module
                        self.values[node.attr].append(None)

    def is_own(self, module: str) -> bool:
        return module.startswith(".") or library.package(module) in self.own

    def is_module(self, name: str, file: str) -> bool:
        """Whether this is one of the student's modules. A star import can bring one from another file."""
        elsewhere = name not in self.values and any(name == bound for _, bound in self.module_names)
        return elsewhere or (file, name) in self.module_names

    def paths(self, name: str) -> list[str]:
        """The parts of libraries that a name may stand for."""
        if name in self.imported or name in self.values:
            return sorted(self.imported.get(name, ()))
        return [f"builtins.{name}"] if name in vars(builtins) else [f"{star}.{name}" for star in self.stars]

    def is_library(self, name: str) -> bool:
        return bool(self.paths(name)) and all(isinstance(value, ast.Constant) for value in self.values.get(name, ()))

    def is_scalar(self, node: ast.AST | None) -> bool:
        """Whether a top-level expression gives a value that cannot be changed in place."""
        match node:
            case ast.Constant() | ast.JoinedStr():
                return True
            case ast.Name(name):
                return name in self.scalars and name not in self.imported or self._is_builtin(name)
            case ast.Call(ast.Attribute(attr="is_available")):
                return True
            case ast.Tuple(parts) | ast.BoolOp(values=parts):
                return all(map(self.is_scalar, parts))
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right) | ast.Compare(left, _, [right]):
                return self.is_scalar(left) and self.is_scalar(right)
            case ast.UnaryOp(_, part) | ast.Subscript(part):
                return self.is_scalar(part)
            case ast.Attribute(part, name) if name not in self.attributes:
                return name in library.MEASURES or self._is_fixed(node) or self.is_scalar(part)
            case ast.Call(ast.Attribute(attr="item"), []):
                return "item" not in self.attributes
            case ast.Call(ast.Name(root) | ast.Attribute(ast.Name(root)) as function, arguments):
                name = last_name(function) if self.is_library(root) else ""
                return name in library.SCALAR or name in library.ELEMENTWISE and all(map(self.is_scalar, arguments))
        return False

    def _is_builtin(self, name: str) -> bool:
        return name in ("float", "int") and name not in self.values

    def _is_fixed(self, node: ast.Attribute) -> bool:
        """Whether this is the like of `np.pi` or `torch.float64`."""
        if not isinstance(node.value, ast.Name) or not self.is_library(node.value.id) or node.attr == "random":
            return False
        fixed = {"numpy", "math", "torch"} if "rand" not in node.attr else set()
        return fixed.issuperset(self.paths(node.value.id))

    def _is_table(self, node: ast.AST | None) -> bool:
        entries = node.values if isinstance(node, ast.Dict) else node.elts if isinstance(node, ast.List) else [None]
        return all(map(self.is_scalar, entries))


def last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _assignments(tree: ast.AST) -> Iterator[tuple[str, ast.AST | None]]:
    """Each name that a statement binds other than by import, with an expression that its value is or comes out of."""
    nodes = [tree]
    for node in nodes:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.AnnAssign(value=None):
                pass
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name, node
            case ast.Assign(targets, value):
                for target in targets:
                    yield from _targets(target, value)
                nodes.append(value)
            case ast.AnnAssign(target, _, ast.expr() as value):
                yield from _targets(target, value)
                nodes.append(value)
            case ast.AugAssign(target, operator, value):
                yield from _targets(target, ast.BinOp(value, operator, value))
                nodes.append(value)
            case ast.For(target, value):
                yield from _targets(target, ast.Subscript(value, value))
                nodes += [value, *node.body, *node.orelse]
            case ast.If() | ast.While() | ast.With() | ast.Try() | ast.ExceptHandler(name=None):
                nodes += ast.iter_child_nodes(node)
            case _:
                yield from ((name, None) for name in bound_by(node))


def _targets(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.AST | None]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple) and all(isinstance(part, ast.Name) for part in target.elts):
        yield from ((name, ast.Subscript(value, value)) for name in bound_by(target))
    else:
        yield from ((name, None) for name in bound_by(target))
