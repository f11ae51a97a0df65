"""The decorators that declare problems."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args, get_origin, is_typeddict

from grader.checks import UpTo, close
from grader.sets.kinds import ClassKind, FunctionKind, Kind, ValueKind, WrittenKind
from grader.sets.model import Case, Check, Count, Inputs, Problem, Suite
from grader.sets.validate import require_module_path, require_names, validate_definition
from grader.values.forms import returns

Declare = Callable[[Any], Problem]


def problem(
    *,
    points: float | Mapping[str, float] = 0,
    inputs: Inputs | None = None,
    examples: Sequence[Case] = (),
    cases: Count = 6,
    tolerance: float = 1e-3,
    floor: float = 0,
    up_to: UpTo | None = None,
    float64: bool = False,
    forbid: Sequence[str] = (),
    builds_on: Sequence[Problem] = (),
    file: str | None = None,
) -> Declare:
    """Declare a function or a class that students write. Its docstring is the statement.

    points: for agreeing with the reference, or a mapping with the points for each output of a tuple, in
        order, or for each key of a dict. Leave it out where many answers are right, and for a class: the checks
        then carry the points.
    inputs, examples, cases: fixed examples come first, then `cases` generated ones, and as many secret ones.
    tolerance, floor, up_to: passed to `grader.checks.close`.
    float64: the statement asks for double precision, so a float32 answer need not pass.
    forbid: functions, classes or packages that the answer may not use, such as "numpy.linalg.pinv".
    builds_on: earlier problems whose answers this one is likely to call, for follow-through credit.
    file: where the answer must live, such as "pkg/layers.py".
    """

    def decorate(stub: Any) -> Problem:
        kind = ClassKind() if inspect.isclass(stub) else FunctionKind()
        if inspect.isclass(stub) and points:
            raise TypeError(f"{stub.__name__} is a class, so its checks must carry its points")
        if isinstance(builds_on, Problem) or not all(isinstance(earlier, Problem) for earlier in builds_on):
            raise TypeError("builds_on takes a list of earlier problems")
        require_names(forbid, "forbid")
        banned = [re.sub(r"^np\.", "numpy.", name) for name in forbid]
        declared = declare(stub, kind, inputs=inputs, examples=examples, cases=cases, file=file)
        declared.checks = _comparisons(declared, points, tolerance=tolerance, floor=floor, up_to=up_to)
        return replace(declared, tolerance=tolerance, float64=float64, forbid=banned, builds_on=builds_on)

    return decorate


def value(
    *,
    points: float | Mapping[str, float] = 0,
    tolerance: float = 1e-3,
    floor: float = 0,
    up_to: UpTo | None = None,
    file: str | None = None,
) -> Declare:
    """Declare a variable that students set. The stub's return annotation is its form: `Literal` for a choice.

    A handout checks the form alone. The options are those of `problem`.
    """

    def decorate(stub: Any) -> Problem:
        declared = declare(stub, ValueKind(), file=file)
        declared.checks = [Check("form", "It has the right form.", 0, lambda got: None)]
        for check in _comparisons(declared, points, tolerance=tolerance, floor=floor, up_to=up_to):
            title = f"It has the right {'value' if check.part is None else check.name}."
            declared.checks.append(replace(check, title=title, staff=True))
        return replace(declared, tolerance=tolerance)

    return decorate


def written(*, points: float, file: str | None = None) -> Declare:
    """Declare an answer in words, such as a proof, that staff mark."""

    def decorate(stub: Any) -> Problem:
        marked = Check("marked", "Marked by staff.", points, lambda got: None)
        return replace(declare(stub, WrittenKind(), file=file), returns=str, checks=[marked])

    return decorate


def declare(
    stub: Any,
    kind: Kind,
    *,
    inputs: Inputs | None = None,
    examples: Sequence[Case] = (),
    cases: Count = 6,
    file: str | None = None,
) -> Problem:
    """Make a problem of any kind out of a stub. It has no checks yet."""
    if not stub.__doc__:
        raise ValueError(f"{stub.__name__} needs a docstring: it is the statement")
    validate_definition(stub)
    require_module_path(file)
    parameters = inspect.signature(stub, eval_str=True).parameters
    if any(p.kind > p.POSITIONAL_OR_KEYWORD for p in parameters.values()):
        advice = "give it an __init__ with no *" if inspect.isclass(stub) else "leave out the *"
        raise TypeError(f"{stub.__name__} gets each of its arguments by position: {advice}")
    return Problem(
        name=stub.__name__,
        kind=kind,
        stub=stub,
        origin=Path(inspect.getfile(stub)),
        parameters={name: Any if p.annotation is p.empty else p.annotation for name, p in parameters.items()},
        returns=stub if inspect.isclass(stub) else returns(stub),
        suite=Suite("", inputs, examples, cases),
        file=file,
    )


def _comparisons(declared: Problem, points: float | Mapping[str, float], **options: Any) -> list[Check]:
    if options["up_to"] not in (None, *get_args(UpTo)):
        raise ValueError(f"up_to is one of {', '.join(map(repr, get_args(UpTo)))}")

    def check(name: str, title: str, worth: float, what: str, part: int | None) -> Check:
        if not worth >= 0:
            raise ValueError(f"the points of {declared.name} must be a number, 0 or more")

        def agrees(got: Any, expected: Any) -> None:
            close(got, expected, what=what, **options)

        return Check(name, title, worth, agrees, compares=True, part=part)

    if not isinstance(points, Mapping):
        return [check("values", "It returns the right values.", points, "The result", None)] if points else []
    returned = get_origin(declared.returns) or declared.returns
    is_tuple = returned is tuple and len(get_args(declared.returns)) == len(points)
    if not (is_tuple or returned in (dict, Mapping) or is_typeddict(returned)):
        raise TypeError(f"{declared.name} has points for {len(points)} outputs: annotate a tuple of as many, or a dict")
    return [
        check(output, f"It returns the right {output}.", worth, f"The output `{output}`", part)
        for part, (output, worth) in enumerate(points.items())
    ]
