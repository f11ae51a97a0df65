"""Functions that a student's answer is given as arguments."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

from grader.base.errors import Failure
from grader.values.forms import conform

_numbers = count()


@dataclass(eq=False)
class Oracle:
    """A function with some arguments bound. It runs in the judge, so students never see those."""

    function: Callable[..., Any]
    bound: dict[str, Any]
    budget: int
    number: int = field(default_factory=_numbers.__next__)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named, **self.bound)

    def __repr__(self) -> str:
        return f"<function {self.name}>"

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", "function"))

    @cached_property
    def signature(self) -> inspect.Signature:
        whole = inspect.signature(self.function, eval_str=True)
        return whole.replace(parameters=[p for p in whole.parameters.values() if p.name not in self.bound])

    def admit(self, arguments: list[Any], named: dict[str, Any]) -> tuple[Any, ...]:
        """Return a student's arguments in the annotated forms. Raises `Failure` if they do not fit."""
        parameters = self.signature.parameters
        if named or len(arguments) != len(parameters):
            try:
                arguments = list(self.signature.bind(*arguments, **named).args)
            except TypeError as error:
                raise Failure(f"The function that you were given was called wrongly: {error}.") from None
        forms = [p.annotation for p in parameters.values() if p.annotation is not p.empty]
        if len(forms) != len(parameters) or len(arguments) > len(forms):
            return tuple(arguments)
        what = "The argument that you passed to the given function"
        return tuple(conform(argument, annotation, what) for argument, annotation in zip(arguments, forms))


def oracle(function: Callable[..., Any], /, *, budget: int = 10_000, **bound: Any) -> Oracle:
    """Return a function to give as an argument: `oracle(gradient, A=A, b=b)` is `lambda w: gradient(w, A=A, b=b)`.

    `function` is defined at the top level of a public module, with its free parameters first, and `bound` is
    plain data. One call of the answer may call it `budget` times.
    """
    return Oracle(function, bound, budget)
