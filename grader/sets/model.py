"""Problems, their checks, and where their cases come from."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, TypeVar, get_args, get_origin

import numpy as np

from grader.base.limits import Limits
from grader.base.measures import Measure
from grader.base.outline import CheckHeading, Heading
from grader.sets.kinds import Kind
from grader.sets.validate import require_names, require_path, require_report, validate_definition
from grader.values.arguments import as_argument, is_whole

Rng = np.random.Generator
Case = dict[str, Any]
"""A problem's arguments by name. Any other key is for the checks alone."""
Inputs = Callable[[Rng, int], Case]
"""Makes a case. `size` counts from 1, and cases should grow with it."""
Count = int | tuple[int, int]
"""How many public and how many secret cases to generate."""
Function = TypeVar("Function", bound=Callable[..., Any])


class Observation(NamedTuple):
    """A call's result, with the arguments as it left them and the queries that it made."""

    result: Any
    arguments: dict[str, Any]
    """The arguments as the call left them."""
    queries: list[tuple[Any, ...]]
    """The arguments of each call to an oracle, in order."""


class Answer(Protocol):
    """A student's answer, as a check sees it. Each call gets its own copies of the arguments."""

    def __call__(self, *arguments: Any, **named: Any) -> Any: ...

    def observe(self, *arguments: Any, **named: Any) -> Observation:
        """Call the answer, and also return what it did with its arguments."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a set needs. Assign one to `settings` in its public module."""

    requires: Sequence[str] = ()
    """Modules that answers need, such as "torch". They are imported before any student's time counts."""
    files: Sequence[str] = ()
    """Data files and helper modules beside the public module. Answers find them in their own folder."""
    editable: Sequence[str] = ()
    """Files beside the public module that students edit and hand in. So is any of `files` that a problem names."""
    notebook: str | None = None
    """A notebook beside the public module, which students get in place of the one that is made from the stubs."""
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        require_names(self.requires, "requires")
        if isinstance(self.files, str) or not isinstance(self.limits, Limits):
            raise TypeError("files takes a list of names, and limits a Limits(...)")
        if isinstance(self.editable, str):
            raise TypeError("editable takes a list of names")
        if self.notebook is not None and not (isinstance(self.notebook, str) and self.notebook.endswith(".ipynb")):
            raise TypeError("notebook takes the name of an .ipynb file")
        for name in filter(None, (*self.editable, self.notebook)):
            require_path(name)


@dataclass(frozen=True, eq=False)
class Suite:
    """A source of cases. Its name seeds them."""

    name: str
    inputs: Inputs | None = None
    examples: Sequence[Case] = ()
    count: Count = 6


@dataclass(frozen=True, eq=False)
class Check:
    """One thing that is required of an answer."""

    name: str
    title: str
    points: float
    function: Callable[..., Any]
    suite: Suite | None = None
    """It is None if the check uses the problem's own cases."""
    staff: bool = False
    compares: bool = False
    """It is the comparison with the reference that the problem's own points are for."""
    part: int | None = None
    """The one output that `got` and `expected` stand for. In a dict, that is the entry under the check's name."""
    theory: "Check | None" = None
    """The part of a plot that is drawn without the student's answers."""
    explains: bool = False
    """Students see its message even if it is for staff, and the problem's kind gives the hint when it fails."""
    measure: Measure | None = None

    @cached_property
    def needs(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.function).parameters)

    def reads(self, case: Case) -> bool:
        """Say whether it uses the case's values, and does not only make data of its own."""
        return not {"got", "expected", *case}.isdisjoint(self.needs)


def make_check(
    function: Callable[..., Any],
    points: float,
    suite: Suite | None,
    staff: bool = False,
    measure: Measure | None = None,
) -> Check:
    if not points >= 0:
        raise ValueError(f"the points of {function.__name__} must be a number, 0 or more")
    title = " ".join((inspect.getdoc(function) or function.__name__).split("\n\n")[0].split())
    return Check(function.__name__, title, points, function, suite, staff, measure=measure)


@dataclass(frozen=True, eq=False)
class Exercise:
    """Problems that share a title, a stem and a subtotal."""

    title: str
    stem: str
    parts: tuple["Problem", ...]
    worth: float | None = None
    """For a borrowed exercise: the total to which its parts' points are scaled."""


@dataclass(eq=False, kw_only=True)
class Problem:
    """One thing for students to answer, with its cases and its checks."""

    name: str
    kind: Kind
    stub: Any
    """The function or class that holds the signature and the statement."""
    origin: Path
    """The public module that defines it. Its reference has the same file name."""
    parameters: dict[str, Any]
    returns: Any
    suite: Suite
    checks: list[Check] = field(default_factory=list)
    plots: list[Check] = field(default_factory=list)
    tolerance: float = 1e-3
    float64: bool = False
    forbid: Sequence[str] = ()
    builds_on: Sequence["Problem"] = ()
    file: str | None = None
    worth: float | None = None
    """For a borrowed problem: the total to which its checks' points are scaled."""
    lenders: tuple[Path, ...] = ()
    """For a borrowed problem: the public module that lent it, the one that lent it to that one, and so on."""
    part_of: Exercise | None = None
    letter: str = ""
    """Which part it is. Loading a set decides that."""
    extra_credit: bool = False

    @property
    def homes(self) -> tuple[Path, ...]:
        """The public modules that it has come through, ending with its origin."""
        return tuple(dict.fromkeys([*self.lenders, self.origin]))

    @property
    def exercise(self) -> str:
        return self.part_of.title if self.part_of else ""

    @property
    def stem(self) -> str:
        return self.part_of.stem if self.part_of else ""

    @property
    def statement(self) -> str:
        """Markdown, with mathematics between dollar signs. Students never see annotations, so it lists any choices."""
        text = "\n\n".join(filter(None, [inspect.getdoc(self.stub), self.kind.instructions()]))
        choices = get_args(self.returns) if get_origin(self.returns) is Literal else ()
        if all(re.search(f"([`'\"]){re.escape(str(choice))}\\1", text) for choice in choices):
            return text
        return f"{text}\n\nThe answer is one of {', '.join(f'`{choice!r}`' for choice in choices)}."

    @property
    def call(self) -> str:
        """Its name, with any parameters."""
        return f"{self.name}({', '.join(self.parameters)})" if self.kind.called else self.name

    @property
    def possible(self) -> float:
        return round(sum(check.points for check in self.checks), 6)

    @property
    def compared(self) -> bool:
        """Whether it has one right answer."""
        return any(check.compares for check in self.checks)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The stub's default for each parameter that has one."""
        parameters = inspect.signature(self.stub).parameters.values()
        return {each.name: each.default for each in parameters if each.default is not each.empty}

    def argument(self, name: str, value: Any) -> Any:
        """Return the value of a parameter as an answer is to get it."""
        return as_argument(value, self.parameters[name], keep_whole=lambda: name in self._whole_parameters)

    @cached_property
    def _whole_parameters(self) -> set[str]:
        """The parameters for which the generator gives nothing but whole numbers, such as class labels."""
        if not self.suite.inputs:
            return set()
        cases = [self.suite.inputs(np.random.default_rng(size), size) for size in (1, 2, 3)]
        return {name for name in self.parameters if all(is_whole(case.get(name)) for case in cases)}

    def heading(self) -> Heading:
        checks = tuple(CheckHeading(check.name, check.title, check.points, check.staff) for check in self.checks)
        return Heading(
            possible=self.possible,
            kind=self.kind.name,
            by_hand=self.kind.by_hand,
            call=self.call,
            statement=self.statement,
            checks=checks,
            exercise=self.exercise,
            letter=self.letter,
            stem=self.stem,
            extra_credit=self.extra_credit,
            measures=tuple(check.measure for check in self.checks if check.measure),
        )

    def check(
        self,
        *,
        points: float,
        inputs: Inputs | None = None,
        examples: Sequence[Case] = (),
        cases: Count | None = None,
        measure: Measure | None = None,
    ) -> Callable[[Function], Function]:
        """Add a check. Its docstring is its title. It earns its points if it passes on every case.

        It fails by raising or by returning False, and may return a share from 0 to 1 (the least one counts).
        It runs on the problem's cases, unless it has `inputs`, `examples` or a number of `cases` of its own.
        Its parameters are filled by name:

        - the problem's name: the student's answer, an `Answer`
        - `got`, `expected`: what the student's answer and the reference return on this case
        - a key of the case: its value
        - another problem's name: its reference solution (in a handout, the student's own answer)
        - `student`: all the student's answers, as attributes
        - `rng`: a generator seeded from the case
        - `source`: the text of the student's answer and the helpers that it uses
        - `report`: takes the value of the check's `measure` on this case
        """

        def add(function: Function) -> Function:
            validate_definition(function)
            require_report(function, measure)
            check = make_check(function, points, self.suite_for(function, inputs, examples, cases), measure=measure)
            # To run that in a handout, the handout would have to hold the answer.
            self.checks.append(replace(check, staff=not self.kind.called and "expected" in check.needs))
            return function

        return add

    def plot(self, function: Function) -> Function:
        """Add a figure to reports. It takes `ax` and what a check takes, on the last public case."""
        validate_definition(function)
        self.plots.append(make_check(function, 0, None))
        return function

    def theory(self, function: Function) -> Function:
        """Add what theory predicts to the plot just above. It is drawn first, and never sees a student's answers.

        It takes what the plot takes, and gets the same `rng`. Each problem's name gives the reference solution.
        """
        validate_definition(function)
        if not self.plots:
            raise TypeError(f"{function.__name__} adds theory to a plot, so it must follow an @{self.name}.plot")
        self.plots[-1] = replace(self.plots[-1], theory=replace(self.plots[-1], function=function))
        return function

    def suite_for(
        self,
        function: Callable[..., Any],
        inputs: Inputs | None,
        examples: Sequence[Case],
        cases: Count | None,
    ) -> Suite | None:
        if not inputs and not examples and cases is None:
            return None
        inputs = inputs or (None if examples else self.suite.inputs)
        return Suite(function.__name__, inputs, examples, self.suite.count if cases is None else cases)
