"""Types of value beyond plain data. Plugins provide them, and each says how its values travel and are compared."""

import sys
from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar

from grader.base.errors import Failure

Close = Callable[[Any, Any, str], None]
"""Compares a part of a result with the expected part, within the problem's tolerance. The text names the part."""


class ValueType:
    """One type of value. Only `name`, `classes` and `encode` are required."""

    name: ClassVar[str]
    """It is unique among all plugins, and marks these values in messages and recordings."""
    classes: ClassVar[Collection[str]]
    """Each class as its top-level package and its own name, such as "pandas.Series". Subclasses count too."""
    library: ClassVar[str] = ""
    """A module that `decode` needs. The judge imports it only for a set that uses it, and otherwise takes `plain`."""

    def encode(self, value: Any) -> Any:
        """Return the value as other data that can travel, or `NotImplemented` to leave it in its process."""
        raise NotImplementedError

    def decode(self, data: Any) -> Any:
        """Rebuild a value. Student code may have chosen `data`, so never evaluate it, or allocate what it asks for."""
        return data

    def plain(self, data: Any) -> Any:
        """Return what an encoded value counts as where a number, an array or a list is wanted."""
        return data

    def conform(self, value: Any, what: str) -> Any:
        """Return a result as a value of this type, for an annotation that names it. Raises `Failure`."""
        if type_of(value) is not self:
            raise Failure(f"{what} should be a {self.name}, but is of type {type(value).__name__}.")
        return value

    def compare(self, got: Any, expected: Any, close: Close, what: str) -> None:
        """Raise `Failure` unless a result, which may have any type, agrees with an expected value of this type."""
        close(self.encode(self.conform(got, what)), self.encode(expected), what)

    def show(self, value: Any) -> str:
        """Return the value as short text, for feedback."""
        return repr(value)


@cache
def value_types() -> dict[str, ValueType]:
    """Return the installed types by name."""
    from grader.hooks import registry

    return {each.name: each for offered in registry.hooks("grader.values").grader_values() for each in offered}


_PLAIN = {"builtins." + name for name in "NoneType bool int float complex str bytes list tuple dict set".split()}  # noqa: SIM905
_PLAIN |= {"numpy.ndarray", "numpy.float64", "grader.Reals"}  # The last is a view of an array, from `forms`.


def type_of(value: Any) -> ValueType | None:
    """Return the plugins' type that takes this value, if any does."""
    return type_of_class(value.__class__)


@cache
def type_of_class(cls: Any) -> ValueType | None:
    names = [f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in cls.__mro__]
    if names[0] in _PLAIN:  # So a set of plain data never loads the plugins.
        return None
    return next((each for name in names for each in value_types().values() if name in each.classes), None)


def as_plain(value: Any) -> Any:
    """Return what a value counts as where a number, an array or a list is wanted."""
    own = type_of(value)
    if not own or (data := own.encode(value)) is NotImplemented:
        return value
    return own.plain(data)


def decoded(name: str, data: Any, trusted: bool) -> Any:
    """Rebuild a value that has arrived. An untrusted one cannot make this process import a library."""
    own = value_types()[name]
    if own.library and own.library not in sys.modules and not trusted:
        return own.plain(data)
    return own.decode(data)


def import_libraries(modules: Collection[str]) -> None:
    """Import those of a set's required modules that a type needs, so that its values keep their type in the judge."""
    packages = {name.partition(".")[0] for name in modules} - {"numpy", "scipy", "torch"}
    for own in value_types().values() if packages else ():
        if own.library in packages and find_spec(own.library):
            import_module(own.library)
