"""What a set's private half adds to its solutions. Each names its problem by the solution, or by a string."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from grader.base.measures import Measure
from grader.sets.model import Case, Count, Function, Inputs
from grader.sets.validate import require_report, validate_definition


@dataclass(frozen=True)
class Role:
    """What a decorator has made of a definition in a reference, and for which problem."""

    kind: Literal["mistake", "alternative", "check"]
    problem: str
    options: dict[str, Any] = field(default_factory=dict)


def role(thing: Any) -> Role | None:
    """Return what a decorator below made of a function or class. A subclass does not inherit it."""
    return vars(thing).get("_role") if callable(thing) and hasattr(thing, "__dict__") else None


def _cast(kind: Any, solution: Any, **options: Any) -> Callable[[Function], Function]:
    name = solution if isinstance(solution, str) else getattr(solution, "__name__", "")
    if not isinstance(solution, str) and name not in sys._getframe(2).f_globals:
        raise TypeError('name the problem in the decorator: by its solution, or as "NAME" for a value')

    def mark(function: Function) -> Function:
        validate_definition(function)
        require_report(function, options.get("measure"))
        if kind == "mistake" and not function.__doc__:
            raise ValueError(f"the mistake {function.__name__} needs a docstring: it is the hint")
        function._role = Role(kind, name, options)  # type: ignore[attr-defined]
        return function

    return mark


def mistake(solution: Any) -> Callable[[Function], Function]:
    """Declare a realistic wrong answer. It must lose marks, and students who match it get its docstring as a hint.

    Hints are public. For a value problem, it is a function that returns the wrong value.
    """
    return _cast("mistake", solution)


def alternative(solution: Any) -> Callable[[Function], Function]:
    """Declare a right answer by another method. It must earn full marks."""
    return _cast("alternative", solution)


def staff_check(
    solution: Any,
    *,
    points: float,
    inputs: Inputs | None = None,
    examples: Sequence[Case] = (),
    cases: Count | None = None,
    measure: Measure | None = None,
) -> Callable[[Function], Function]:
    """Declare a check, as `Problem.check` does, of which students see only the title, the points and the verdict."""
    return _cast("check", solution, points=points, inputs=inputs, examples=examples, cases=cases, measure=measure)
