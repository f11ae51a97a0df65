"""The kind of problem whose answer is a formula, and the decorator that declares one."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, get_args

from grader.api.kinds import Check, Explanation, Failure, Kind, Must, Mutation, Problem, Variant, declare, show_reading

from . import symbols as declarations
from .diagnosis import diagnose, signature
from .mutants import mutants
from .points import Space, evaluate
from .question import FORBIDDABLE, FormulaQuestion, UpTo
from .rates import Limit, paths
from .statement import instructions
from .tree import BadFormula, Node
from .writing import as_latex, as_text


class FormulaKind(Kind):
    name = "formula"
    placeholder = '...  # a formula in quotes, such as r"2 x / (x + 1)^2"'

    def __init__(self, question: FormulaQuestion) -> None:
        self.question = question

    def instructions(self) -> str:
        return instructions(self.question)

    def read(self, answer: Any) -> Node:
        """Return the formula in an answer. Raises `Failure`."""
        try:
            return self.question.read(_text(answer))
        except BadFormula as error:
            raise Failure(str(error)) from None

    def require_readable(self, got: Any) -> None:
        formula = self.read(got)
        show_reading(as_text(formula), as_latex(formula))

    def require_right(self, got: Any, expected: Any) -> None:
        ours, theirs = self.read(got), self.read(expected)
        if (objection := self.question.objection(ours, theirs)) and not self._is_nearest_float(got, theirs):
            raise Failure(objection)

    def _is_nearest_float(self, got: Any, expected: Node) -> bool:
        """Say whether an answer is the float nearest to the solution.

        A constant such as `np.pi / 4`, with no quotes, was rounded by Python before the judge saw it.
        """
        if not isinstance(got, float) or not expected.is_number:
            return False
        values = [evaluate(expected, point).value for point in self.question.domain(expected)]
        return all(abs(value - got) <= 1e-15 * abs(value) for value in values)

    def validate(self, problem: Problem, answer: Any) -> None:
        name = getattr(answer, "__name__", f"the solution of {problem.name}")
        try:
            formula = self.read(self.unwrap(answer))
        except Failure as failure:
            raise ValueError(f"{name} is not a usable formula. {failure}") from None
        if self.question.limits and not formula.is_number:
            raise ValueError(f"{name} must be a number, because only a number has a rate")

    def show_solution(self, problem: Problem, solution: Any) -> str:
        return f"$${as_latex(self.read(self.unwrap(solution)))}$$"

    def variants(self, problem: Problem, solution: Any) -> Iterator[Variant]:
        formula = self.read(solution)
        yield Variant("the starter", Must.SCORE_ZERO, Ellipsis)
        yield Variant("the reference as plain text", Must.EARN_FULL_MARKS, as_text(formula))
        yield Variant("the reference as LaTeX", Must.EARN_FULL_MARKS, as_latex(formula))

    def warnings(self, problem: Problem, solution: Any) -> Iterator[str]:
        points, domain = self.question.space.points, self.question.domain(self.read(solution))
        if len(domain) < 0.8 * len(points):
            yield f"its solution has no value at {len(points) - len(domain)} of {len(points)} points: add a condition"

    def mutations(self, problem: Problem, solution: Any) -> Iterator[Mutation]:
        texts = dict.fromkeys(as_text(mutant) for _, mutant in mutants(self.read(solution), self.question.space.shapes))
        return (Mutation(f"{problem.name} = {text!r}", text) for text in texts)

    def explain(self, got: Any, solution: Any, mistakes: Mapping[str, Any]) -> Explanation | None:
        try:
            formula = self.read(got)
        except Failure:
            return None
        group = signature(self.question, formula)
        for name, mistake in mistakes.items():
            if not self.question.objection(formula, self.read(mistake)):
                return Explanation(group, name)
        return Explanation(group, *diagnose(self.question, formula, self.read(solution)) or ())


def _text(answer: Any) -> str:
    """Return an answer as text: a string as it is, and a number or a SymPy expression written out."""
    if hasattr(answer, "probe"):  # it is an object in the student's process
        answer = answer.probe(_sympy_text)
    elif type(answer).__module__.startswith("sympy"):
        answer = _sympy_text(answer)
    if isinstance(answer, str):
        return answer
    if type(answer) is int and answer.bit_length() < 4000:
        return str(answer)
    if isinstance(answer, float) and math.isfinite(answer):
        fraction = Fraction(answer).limit_denominator(10**4)
        return str(fraction) if float(fraction) == answer else repr(float(answer))
    raise BadFormula('The answer must be a formula in quotes, such as r"2 x / (x + 1)".')


def _sympy_text(thing: Any) -> Any:
    """Write out a SymPy expression, and give None for anything else. It runs where the expression is."""
    if not any(kind.__module__.startswith("sympy.") and hasattr(kind, "atoms") for kind in type(thing).__mro__):
        return None
    import sympy

    thing = thing.xreplace({each: sympy.nsimplify(each, rational=True) for each in thing.atoms(sympy.Float)})
    return sympy.latex(thing) if thing.atoms(sympy.MatrixSymbol, sympy.Piecewise) else str(thing)


class FormulaDecorator:
    """The decorator `formula`. Its attributes declare symbols that are arrays."""

    vector = staticmethod(declarations.vector)
    matrix = staticmethod(declarations.matrix)

    def __call__(
        self,
        *,
        points: float,
        symbols: Mapping[str, declarations.Declared] | None = None,
        where: str | Sequence[str] = (),
        up_to: UpTo | None = None,
        fixed: str | Sequence[str] = (),
        rate: str | Sequence[str] = (),
        forbid: str | Sequence[str] = (),
        file: str | None = None,
    ) -> Callable[[Any], Problem]:
        """Declare a variable that students set to a formula. The stub's docstring is the statement.

        symbols: each is (low, high) for a real number, a `range` for a whole one, `formula.vector(...)`,
            `formula.matrix(...)`, or a formula in the symbols before it.
        where: conditions that the symbols meet, such as "p <= n - 2".
        up_to: "scale" allows any positive constant factor, and "shift" any added constant.
        fixed: the symbols on which that constant may depend.
        rate: only the rate matters as this symbol grows, or for "1/eps" as eps falls to zero. The symbols of a list
            move alone and together.
        forbid: operations that a closed form may not have: "sum", "prod", "min", "max", "inverse" or "pinv".
        file: where the answer must live.
        """
        space = Space(declarations.declared(symbols or {}), _listed(where))
        limits = tuple(Limit(each.removeprefix("1/"), each.startswith("1/")) for each in _listed(rate))
        for limit in limits:
            if limit.symbol not in space.numbers or limit.symbol in declarations.sizes(space.symbols):
                raise ValueError(f"rate names {limit.symbol}, which must be a symbol with a range, and no array's size")
        if limits and (
            stuck := {*limits} - {limit for path, _ in paths(limits, space.points) for limit in path.limits}
        ):
            raise ValueError(f"the conditions do not hold as {min(stuck)}")
        if fixed and not (up_to and space.symbols.keys() - space.definitions.keys() >= set(_listed(fixed))):
            raise ValueError("fixed goes with up_to, and names symbols that no formula defines")
        if up_to not in (None, *get_args(UpTo)) or (up_to and limits):
            raise ValueError('up_to is "scale" or "shift", and cannot go with a rate')
        if not FORBIDDABLE.keys() >= set(_listed(forbid)):
            raise ValueError(f"a formula can forbid only {', '.join(FORBIDDABLE)}")
        if not points >= 0:
            raise ValueError("points must be a number, 0 or more")
        kind = FormulaKind(FormulaQuestion(space, up_to, limits, _listed(forbid), _listed(fixed)))

        def decorate(stub: Any) -> Problem:
            problem = declare(stub, kind, file=file)
            if problem.parameters:
                raise TypeError(f"{problem.name} is a formula, so it takes no parameters: declare them as symbols")
            problem.returns = Any
            problem.checks = [
                Check("form", "It can be read as a formula.", 0, kind.require_readable),
                Check(
                    "right",
                    "It equals the solution.",
                    points,
                    kind.require_right,
                    staff=True,
                    compares=True,
                    explains=True,
                ),
            ]
            return problem

        return decorate


def _listed(option: str | Sequence[str]) -> tuple[str, ...]:
    return (option,) if isinstance(option, str) else tuple(option)
