"""Kinds of problem. The core asks a problem's kind whatever differs between them, and names none."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping
from pprint import pformat
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from grader.sets import scaffolds, stubs, variants
from grader.sets.variants import Must, Variant

if TYPE_CHECKING:
    from grader.sets.model import Problem


class Mutation(NamedTuple):
    """A solution with one small change, which should lose marks."""

    change: str
    answer: Any


class Explanation(NamedTuple):
    """What a kind has found out about a wrong answer."""

    group: str
    """Staff see the answers with the same text here as one group."""
    mistake: str = ""
    """The name of the known mistake that it matches, or of a diagnosis."""
    hint: str = ""
    """A known mistake needs none, because its docstring is its hint."""


class Kind:
    """What sets one kind of problem apart. As it stands, the answer is a variable that the student sets.

    Each problem has an instance of its own, which may hold the options of its decorator.
    """

    name: ClassVar[str]
    called: ClassVar[bool] = False
    """The answer is called on each case. Otherwise it is read, and its solution never enters a handout."""
    by_hand: ClassVar[bool] = False
    """Staff mark the answer, so it needs no solution."""
    replaceable: ClassVar[bool] = False
    """For follow-through credit, the solution can stand in for the student's answer."""
    saved: ClassVar[bool] = False
    """The answer is the file that the problem names, and no code."""
    placeholder: ClassVar[str] = "..."
    """The Python that a starter assigns to the variable."""

    def instructions(self) -> str:
        """Return Markdown that follows the statement, and says how to answer."""
        return ""

    def starter(self, problem: Problem, statement: str) -> str:
        """Return the Python that students fill in. `statement` is empty if a cell above it has that already."""
        code = scaffolds.assignment_of(problem.stub) or f"{problem.name} = {self.placeholder}"
        return "\n".join(filter(None, [stubs.comment(statement), code]))

    def validate(self, problem: Problem, answer: Any) -> None:
        """Raise `ValueError` if a solution, a mistake or an alternative cannot be an answer to this problem."""

    def unwrap(self, answer: Any) -> Any:
        """Return a solution, a mistake or an alternative as a student would define it.

        A variable cannot be decorated, so a mistake is a function that returns the wrong value.
        """
        return answer() if inspect.isfunction(answer) else answer

    def show_solution(self, problem: Problem, solution: Any) -> str:
        """Return the solution as Markdown, for markers and the solutions page. If this is empty, its code is shown."""
        return ""

    def variants(self, problem: Problem, solution: Any) -> Iterator[Variant]:
        """Yield the answers that `grader verify` tries besides those in the reference."""
        yield Variant("the starter", Must.SCORE_ZERO, Ellipsis)

    def mutations(self, problem: Problem, solution: Any) -> Iterator[Mutation]:
        """Yield changed solutions for `grader verify`. It mutates the code of a called answer by itself."""
        return iter(())

    def warnings(self, problem: Problem, solution: Any) -> Iterator[str]:
        """Yield what `grader verify` should warn the author of."""
        return iter(())

    def explain(self, got: Any, solution: Any, mistakes: Mapping[str, Any]) -> Explanation | None:
        """Explain an answer that failed a check with `explains`. `mistakes` are the known ones, by name."""
        return None


class ValueKind(Kind):
    """The kind of problem whose answer is the value of a variable."""

    name = "value"

    def show_solution(self, problem: Problem, solution: Any) -> str:
        value = self.unwrap(solution)
        value = value.tolist() if hasattr(value, "tolist") else value
        return f"````python\n{problem.name} = {pformat(value, compact=True, sort_dicts=False)}\n````"


class WrittenKind(Kind):
    """The kind of problem whose answer staff read and mark."""

    name = "written"
    by_hand = True
    placeholder = 'r"""\n"""'


class CalledKind(Kind):
    """The answer is code that takes the stub's parameters."""

    called = True

    def validate(self, problem: Problem, answer: Any) -> None:
        if not callable(answer):
            raise ValueError(f"the solution of {problem.name} is not a {self.name}")
        taken = inspect.signature(answer).parameters
        needed = [name for name, each in taken.items() if each.default is each.empty or name in problem.parameters]
        if needed != list(problem.parameters):
            raise ValueError(
                f"{answer.__name__} takes ({', '.join(taken)}), "
                f"but the problem {problem.name} takes ({', '.join(problem.parameters)})"
            )

    def unwrap(self, answer: Any) -> Any:
        return answer

    def variants(self, problem: Problem, solution: Any) -> Iterator[Variant]:
        yield Variant("the starter", Must.SCORE_ZERO, variants.unwritten)


class FunctionKind(CalledKind):
    """The kind of problem whose answer is a function."""

    name = "function"
    replaceable = True

    def starter(self, problem: Problem, statement: str) -> str:
        return stubs.function_text(problem.stub, statement)

    def variants(self, problem: Problem, solution: Any) -> Iterator[Variant]:
        yield from super().variants(problem, solution)
        if not problem.float64:
            yield Variant("the reference in float32", Must.EARN_FULL_MARKS, variants.in_float32(solution))
        if problem.parameters:
            suites = [check.suite or problem.suite for check in problem.checks]
            if any(suite.inputs or len(suite.examples) > 1 for suite in suites):  # With one case, a constant is right.
                yield Variant("a constant answer", Must.SCORE_ZERO, variants.constant(solution, not problem.compared))
            yield Variant("an answer of zeros", Must.SCORE_ZERO, variants.zeros(solution))


class ClassKind(CalledKind):
    """The kind of problem whose answer is a class."""

    name = "class"

    def starter(self, problem: Problem, statement: str) -> str:
        return stubs.class_text(problem.stub, statement)
