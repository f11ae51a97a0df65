"""Reads code for what it may read, bind and change, and for how its values flow. It errs towards more."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile

from grader.submissions import library
from grader.submissions.names import Function, Names, last_name
from grader.submissions.sharing import HELD, ITERATOR, PART, SAME, Effects, Sharing, Value, held, parts
from grader.submissions.statement import bound_by, imports_of

PASSIVE = {"__init__", "__post_init__", "__call__", "__repr__", "__str__", "__len__"}
"""Special methods that run only in plain sight, or that change nothing."""


@dataclass
class Reader:
    """Reads the code of one scope."""

    names: Names
    sharing: Sharing
    file: str
    effects: Effects = field(default_factory=Effects)
    local: dict[str, str] = field(default_factory=dict)
    """The variable for each name that is not global here."""
    within: tuple[str, ...] = ()
    """The variables for the functions around this code, outermost first."""
    owner: str = ""
    """The variable for the class whose body this is."""

    def read(self, node: ast.AST | None) -> Value:
        """Note what a node does, and return its value if it is an expression."""
        match node:
            case None | ast.Constant():
                pass
            case ast.Name() | ast.Attribute():
                return self.reference(node)
            case ast.Call():
                return self.call(node)
            case ast.Subscript(container, index):
                value, _ = self.read(container), self.read(index)
                self.effects.dynamic |= last_name(container) == "modules"
                entry = value <= {(last_name(container), SAME)} and not isinstance(index, ast.Slice)
                return set() if entry and last_name(container) in self.names.tables else parts(value)
            case ast.Compare(
                ast.Constant(str(name)), _, [ast.Call(ast.Name("globals" | "locals" | "vars" | "dir"), [])]
            ):
                self.effects.reads.add(name)  # as in `"X" in globals()`
            case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.JoinedStr():
                value = self.children(node)
                if self.names.overloads:
                    return self.unknown(value)
                return held(value) if _joins(node) else set()
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict():
                return held(self.children(node))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self.comprehension(node, lazy=isinstance(node, ast.GeneratorExp))
            case ast.Lambda():
                return self.function(node)
            case ast.NamedExpr(target, source):
                self.assign(target, value := self.read(source))
                return value
            case ast.Return() | ast.Yield() | ast.YieldFrom() if self.within:
                value, code = self.read(node.value), self.within[-1]
                lazy = {(ITERATOR, HELD), (code, HELD)}
                self.flow(f"{code}:return", value if isinstance(node, ast.Return) else held(value) | lazy)
            case ast.stmt():
                self.statement(node)
            case _:
                return parts(self.children(node))
        return set()

    def children(self, node: ast.AST) -> Value:
        return self.all(child for child in ast.iter_child_nodes(node) if child._fields)

    def all(self, nodes: Iterable[ast.AST | None]) -> Value:
        return set().union(*map(self.read, nodes))

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, source):
                self.assign_all(targets, source)
            case ast.AnnAssign(target, annotation, source):
                self.read(annotation)
                if source:
                    self.assign_all([target], source)
            case ast.AugAssign(target, _, source):
                old, value = self.read(target), self.read(source)
                self.store(old, value if _joins(node) else set())
                self.assign(target, self.unknown(old | value) if self.names.overloads else set())
            case ast.Delete(targets):
                self.all(targets)
                self.assign_all(targets, ast.Constant(None))
            case ast.For() | ast.AsyncFor():
                self.assign(node.target, parts(self.used_up(node.iter)))
                self.all(node.body + node.orelse)
            case ast.With(items) | ast.AsyncWith(items):
                for item in items:
                    self.assign(item.optional_vars, self.unknown(self.read(item.context_expr)))
                self.all(node.body)
            case ast.Match(subject):
                value = parts(self.read(subject))
                for name in (name for case in node.cases for name in bound_by(case.pattern)):
                    self.bind(name, value)
                self.all(node.cases)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.bind(node.name, self.decorated(node.decorator_list, self.function(node)))
            case ast.ClassDef():
                self.bind(node.name, self.decorated(node.decorator_list, self.class_(node)))
            case ast.Import() | ast.ImportFrom():
                for module, member, bound in imports_of(node):
                    self.effects.dynamic |= module in library.DYNAMIC
                    if not self.names.is_own(module):
                        self.effects.binds.update([] if self.within else [bound])
                    elif member and member != bound:
                        self.bind(bound, self.variable(member))
                    elif member:
                        self.effects.reads.add(member)
            case ast.Raise():
                self.flow("<raised>", self.children(node))
            case ast.Try(handlers=handlers):
                for name in filter(None, (handler.name for handler in handlers)):
                    self.bind(name, {("<raised>", PART)})
                self.children(node)
            case _:
                self.children(node)

    # Names and assignment

    def global_name(self, node: ast.AST) -> str:
        """The global that this is, also if it is reached through one of the student's modules."""
        if isinstance(node, ast.Name):
            return "" if node.id in self.local else node.id
        if isinstance(node, ast.Attribute) and self.names.own and (base := self.global_name(node.value)):
            inner = isinstance(node.value, ast.Attribute) and base in self.names.own - self.names.values.keys()
            return node.attr if inner or self.names.is_module(base, self.file) else ""
        return ""

    def library_paths(self, node: ast.expr) -> list[str]:
        """The dotted names of the library's object that this is, if it is one. Notes that it is used."""
        attributes = ""
        while not self.global_name(node) and isinstance(node, ast.Attribute):
            attributes = f".{node.attr}{attributes}"
            node = node.value
        if not (root := self.global_name(node)):
            return []
        if root in self.names.generators and attributes:
            self.variable(root)
            return [f"numpy.generator{attributes}"]
        paths = [path + attributes for path in self.names.paths(root)]
        for path in paths:
            self.effects.reads |= {root, library.settings(path)}
            self.draw(library.streams(path))
            self.ambient(path.rpartition(".")[2])
            self.effects.binds |= library.touched(library.package(path))[1]
        return paths if self.names.is_library(root) else []

    def draw(self, streams: Iterable[str]) -> None:
        self.effects.reads.update(streams)
        self.effects.binds.update(streams)

    def ambient(self, word: str) -> None:
        reads, writes = library.touched(word)
        self.effects.reads |= reads
        self.effects.binds |= writes
        self.effects.seeds |= bool(library.SEEDING.fullmatch(word))
        self.effects.dynamic |= word in library.DYNAMIC and word.startswith(("__", "f_"))

    def reference(self, node: ast.Name | ast.Attribute) -> Value:
        name = self.global_name(node)
        self.effects.dynamic |= isinstance(node, ast.Name) and self.is_dynamic(name)
        if paths := self.library_paths(node):
            return {(variable, PART) for path in paths for variable in library.state(path)}
        if name:
            return self.variable(name)
        if isinstance(node, ast.Name):
            variable = self.local[node.id]
            for code in takewhile(lambda code: not variable.startswith(f"{code}:"), reversed(self.within)):
                self.sharing.values[code].add((variable, HELD))  # a closure
            return {(variable, SAME)}
        self.ambient(node.attr)
        if node.attr in self.names.attributes - self.names.methods:
            self.names.code.discard(self.global_name(node.value))  # a function that keeps a count, say
        value = self.read(node.value)
        return set() if node.attr in library.MEASURES and node.attr not in self.names.attributes else parts(value)

    def is_dynamic(self, name: str) -> bool:
        if name in library.DYNAMIC and name not in self.names.values:
            return not (self.within and name == "locals")
        return self.names.is_module(name, self.file)

    def variable(self, name: str) -> Value:
        self.effects.reads.add(name)
        if name in self.names.generators:
            self.draw([f"~{name}"])
            return {(f"~{name}", HELD)}
        return set() if name in self.names.scalars else {(name, SAME)}

    def assign_all(self, targets: list[ast.expr], source: ast.expr) -> None:
        value = self.read(source)
        if self.owner:
            value |= self.lasting(source)
        if len(targets) > 1 or isinstance(targets[0], ast.Tuple | ast.List):
            self.leak(value)
            value = {(self.sharing.temporary(value), SAME)}
        for target in targets:
            self.assign(target, value)

    def assign(self, target: ast.expr | None, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.bind(name, value)
            case ast.Attribute() if name := self.global_name(target):
                replace(self, local={}, owner="").bind(name, value)
            case ast.Attribute(container) | ast.Subscript(container):
                self.read(target)
                self.store(self.object(container), value)
            case ast.Tuple(inner) | ast.List(inner):
                for each in inner:
                    self.assign(each, parts(value))
            case ast.Starred(each):
                self.assign(each, value)

    def object(self, node: ast.expr) -> Value:
        """The value of something that is changed, which may be part of a library."""
        return self.read(node) | {(library.settings(path), PART) for path in self.library_paths(node)}

    def bind(self, name: str, value: Value) -> None:
        if self.owner:
            self.flow(self.owner, held(value))
        elif name in self.local:
            self.flow(self.local[name], value)
        else:
            self.effects.binds.add(name)
            if name not in self.names.scalars | self.names.generators:
                self.flow(name, value)
                self.leak({(name, SAME)})

    def flow(self, variable: str, value: Value) -> None:
        self.sharing.values[variable] |= value
        self.leak(value)

    def store(self, target: Value, value: Value) -> None:
        self.effects.changes |= target
        self.sharing.stores.append((target, held(value)))
        self.leak(target | value)

    def leak(self, value: Value) -> None:
        """A function holds each global that it lets flow anywhere, for calls that are not made by its name."""
        for code in self.within:
            self.sharing.values[code] |= {(variable, HELD) for variable, _ in value if ":" not in variable}

    def lasting(self, node: ast.expr) -> Value:
        """A variable for the object that a default or a class attribute makes, which outlives every call."""
        if isinstance(node, ast.Name | ast.Attribute | ast.Lambda) or self.names.is_scalar(node):
            return set()
        return {(f"<object {id(node)}>", SAME)}

    # Scopes

    def code(self, node: ast.AST, names: Iterable[str]) -> "Reader":
        """A reader for code that runs later, with these local names."""
        code = _code(node) + ":nested" * bool(self.within)
        self.sharing.fixed.add(code)
        local = self.local | {name: f"{code}:{name}" for name in names}
        inner = Reader(self.names, self.sharing, self.file, local=local, within=(*self.within, code))
        self.sharing.bodies[code] = inner.effects
        if self.within or isinstance(node, ast.expr):  # it may be run without ever having a global name
            self.effects.inner.append(inner.effects)
        return inner

    def function(self, node: Function) -> Value:
        body: list[ast.stmt] = node.body if isinstance(node.body, list) else [ast.Return(node.body)]
        arguments = _parameters(node)
        inner = self.code(node, {argument.arg for argument in arguments} | _locals(body))
        for name in _declared(body):
            inner.local.pop(name, None)
        code, given = inner.within[-1], node.args
        self.all([*(argument.annotation for argument in arguments), getattr(node, "returns", None)])
        defaults = zip([*given.posonlyargs, *given.args][::-1], given.defaults[::-1])
        for argument, default in [*defaults, *zip(given.kwonlyargs, given.kw_defaults)]:
            if default:
                value = self.read(default) | self.lasting(default)
                inner.flow(f"{code}:{argument.arg}", value)
                self.sharing.values[code] |= held(value)
        inner.all(body)
        return {(code, SAME)}

    def class_(self, node: ast.ClassDef) -> Value:
        code = _code(node)
        self.flow(code, held(self.all([*node.bases, *node.keywords])))
        replace(self, owner=code).all(node.body)
        members = (name for inner in node.body for name in bound_by(inner))
        if self.names.assigned.isdisjoint(members) and not any(map(_changes_class, ast.walk(node))):
            self.sharing.fixed.add(code)
        if any(map(_acts_unseen, node.body)):
            self.flow(code, {(ITERATOR, HELD)})
        return {(code, SAME)}

    def decorated(self, decorators: list[ast.expr], value: Value) -> Value:
        for decorator in reversed(decorators):
            paths = self.library_paths(decorator.func if isinstance(decorator, ast.Call) else decorator)
            wrapper = self.read(decorator)
            if not paths or any("cache" in path or "dispatch" in path for path in paths):
                self.effects.inner += [self.sharing.bodies[code] for code, _ in value if code in self.sharing.bodies]
                value = self.unknown(value | wrapper | {(f"<object {id(decorator)}>", SAME)})
        return value

    def comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp, lazy: bool) -> Value:
        names = {name for loop in node.generators for name in bound_by(loop.target)}
        if lazy:
            inner = self.code(node, names)
        else:
            scope = f"{self.within[-1] if self.within else ''}:{id(node)}"
            inner = replace(self, local=self.local | {name: f"{scope}:{name}" for name in names}, owner="")
        first = node.generators[0].iter
        value = parts(self.read(first) if lazy else self.used_up(first))
        for at, loop in enumerate(node.generators):
            inner.assign(loop.target, parts(inner.used_up(loop.iter)) if at else value)
            inner.all(loop.ifs)
        result = inner.all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        return held(result | value | {(ITERATOR, HELD), (inner.within[-1], HELD)} if lazy else result)

    def used_up(self, node: ast.expr) -> Value:
        """The value of something that is looped over at once: an iterator that is made on the spot does not last."""
        if isinstance(node, ast.GeneratorExp):
            return self.comprehension(node, lazy=False)
        return self.call(node, "copies") if isinstance(node, ast.Call) else self.read(node)

    # Calls

    def call(self, node: ast.Call, iterator: library.Manner = "iterates") -> Value:
        function, name = node.func, self.global_name(node.func)
        if name == "reload" or isinstance(function, ast.Attribute) and function.attr == "reload":
            return self.read(function)
        read = self.used_up if name in library.CONSUMERS and self.names.is_library(name) else self.read
        arguments = [read(argument) for argument in [*node.args, *(option.value for option in node.keywords)]]
        given: Value = set().union(*arguments)
        if name in self.names.functions:
            return self.direct(name, node, arguments)
        if paths := self.library_paths(function):
            self.effects.dynamic |= self.is_dynamic(name) and not (name == "vars" and node.args)
            for path in paths:
                self.configure(path, node)
                given |= {(library.settings(path), PART)} if path.endswith("getcontext") else set()
            manner = library.manner(paths[0], node) if len(paths) == 1 else "unknown"
            if manner in ("copies", "views", "iterates") and given:
                self.leak(given)
                self.sharing.callbacks.append((self.effects, self.sharing.temporary(given)))
        elif isinstance(function, ast.Attribute) and not name and function.attr not in self.names.attributes:
            self.ambient(function.attr)
            receiver = self.read(function.value)
            manner = "unknown" if library.has_changing_option(node) else library.METHODS.get(function.attr, "unknown")
            if manner == "stores":
                self.store(receiver, given)
            given |= receiver
        else:
            manner = "unknown"
            given |= self.read(function)
        match iterator if manner == "iterates" else manner:
            case "fresh":
                return set()
            case "copies":
                return held(given)
            case "iterates":
                return held(given) | {(ITERATOR, HELD)}
            case "views" | "stores":
                return parts(given)
        return self.unknown(given)

    def configure(self, path: str, node: ast.Call) -> None:
        if path in ("builtins.setattr", "builtins.delattr") and node.args:
            self.store(self.object(node.args[0]), set())
            self.names.code.discard(self.global_name(node.args[0]))
        elif library.configures(path, node, bool(self.within)) or (
            self.names.gradients_off and path.endswith("set_grad_enabled") and "False" not in ast.unparse(node)
        ):
            self.effects.binds.add(library.settings(path))

    def direct(self, name: str, node: ast.Call, arguments: list[Value]) -> Value:
        """A call to one of the student's plain functions: each argument flows to its parameter."""
        self.leak(self.variable(name))
        unpacks = any(isinstance(argument, ast.Starred) for argument in node.args)
        result: Value = set()
        for function in self.names.values[name]:
            assert isinstance(function, Function)
            every = [argument.arg for argument in _parameters(function)]
            placed = [] if unpacks else every[: len(function.args.posonlyargs + function.args.args)]
            places = [*(placed + [""] * len(node.args))[: len(node.args)], *(option.arg for option in node.keywords)]
            for place, value in zip(places, arguments):
                for parameter in [place] if place in every else every:
                    self.flow(f"{_code(function)}:{parameter}", value if place in every else parts(value))
            result.add((f"{_code(function)}:return", SAME))
        return result

    def unknown(self, value: Value) -> Value:
        """The result of a call that may do anything with this value."""
        if not value:
            return set()
        self.leak(value)
        self.sharing.mix(self.effects, variable := self.sharing.temporary(value))
        return {(variable, PART)}


def _code(node: ast.AST) -> str:
    return f"<code {id(node)}>"


def _parameters(node: Function) -> list[ast.arg]:
    given = node.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs, *filter(None, [given.vararg, given.kwarg])]


def _own_nodes(body: list[ast.stmt]) -> list[ast.AST]:
    """The statements of a function, but for those of the functions and classes in it."""
    nodes: list[ast.AST] = list(body)
    for node in nodes:
        if not isinstance(node, Function | ast.ClassDef):
            nodes += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    return nodes


def _declared(body: list[ast.stmt]) -> set[str]:
    return {name for node in _own_nodes(body) if isinstance(node, ast.Global) for name in node.names}


def _locals(body: list[ast.stmt]) -> set[str]:
    """What a function binds. Its imports count as global, since `Names` knows what they stand for."""
    names = {name for node in body for name in bound_by(node)}
    for node in _own_nodes(body):
        names.difference_update(node.names if isinstance(node, ast.Nonlocal) else ())
        names.difference_update(found.bound for found in imports_of(node))
    return names


def _joins(node: ast.AST) -> bool:
    """Whether an operator may build a container out of the entries of others."""
    return isinstance(getattr(node, "op", None), ast.Add | ast.Mult | ast.BitOr)


def _changes_class(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        target = node.value
        return last_name(target.func if isinstance(target, ast.Call) else target) in ("cls", "type", "__class__")
    return False


def _acts_unseen(node: ast.stmt) -> bool:
    """Whether this is a method that runs when its object is merely indexed, looped over or looked at."""
    if not isinstance(node, ast.FunctionDef):
        return False
    special = node.name.startswith("__") and node.name not in PASSIVE
    return special or any("property" in last_name(decorator) for decorator in node.decorator_list)
