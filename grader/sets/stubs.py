"""A stub as the Python that a starter holds."""

import inspect
import textwrap
from typing import Any

from grader.sets.scaffolds import attributes_of, body_of
from grader.values.arguments import is_literal


def class_text(stub: type, statement: str) -> str:
    parts = [docstring(statement), attributes_of(stub), *map(_method, vars(stub).values())]
    bases = f"({', '.join(library_bases(stub))})".removesuffix("()")
    body = "\n\n".join(filter(None, parts)) or "pass"
    return f"class {stub.__name__}{bases}:\n{textwrap.indent(body, '    ')}"


def library_bases(stub: Any) -> list[str]:
    """Return the full names of the base classes that a stub takes from libraries."""
    names = [f"{base.__module__}.{base.__name__}" for base in getattr(stub, "__bases__", ())]
    return [name.replace(".modules.module", "") for name in names if not name.startswith(("builtins.", "_course_"))]


def _method(member: Any) -> str:
    if isinstance(member, property | staticmethod | classmethod):
        return f"@{type(member).__name__}\n" + _method(member.fget if isinstance(member, property) else member.__func__)
    return function_text(member, inspect.cleandoc(member.__doc__ or "")) if inspect.isfunction(member) else ""


class _Default:
    """Prints as Python that a starter can run. One with no such text, such as a function, prints as None."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        if isinstance(self.value, float):
            return str(self.value).replace("inf", "np.inf").replace("nan", "np.nan")
        if isinstance(self.value, type) and self.value.__module__ in ("builtins", "numpy"):
            return f"np.{self.value.__name__}" if self.value.__module__ == "numpy" else self.value.__name__
        return repr(self.value) if is_literal(self.value) else "None"


def function_text(stub: Any, statement: str) -> str:
    bare = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else _Default(each.default)
        )
        for each in inspect.signature(stub).parameters.values()
    ]
    body = "\n".join(filter(None, [docstring(statement), body_of(stub) or "raise NotImplementedError"]))
    return f"def {stub.__name__}{inspect.Signature(bare)}:\n{textwrap.indent(body, '    ')}"


def docstring(text: str) -> str:
    return text and 'r"""' + text.replace('"""', "'''") + '\n"""'


def comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines())
