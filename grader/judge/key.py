"""The answer key: cases, expected outputs and what each known mistake does. Each is worked out once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.base.errors import CheckError
from grader.base.places import describe_error
from grader.judge.answers import Answers
from grader.judge.cases import DrawnCase, draw_cases
from grader.judge.neighbours import Neighbours, neighbours
from grader.judge.trusted import TrustedAnswers
from grader.sets.loading import ProblemSet
from grader.sets.model import Check, Problem, Suite
from grader.sets.modules import declared


@dataclass
class CheckTrace:
    """What an answer did in one check, on the cases of the public seed."""

    outputs: list[Any]
    """What each call returned, or the label of its `Fault`."""
    site: str = ""
    """How and where the check failed. It is empty if it passed."""
    case: int = 0
    """The number of the case on which it failed."""
    figures: Sequence[float] = ()
    """The numbers that the check measured and reported when it failed."""


@dataclass
class KnownMistake:
    """A known mistake, by what it does in each check."""

    name: str
    hint: str
    traces: dict[str, CheckTrace]


class Key:
    """Works from the reference. `salt` seeds the public cases, and only `grader verify` changes it."""

    def __init__(self, problem_set: ProblemSet, secret: str | None = None, salt: str = "public") -> None:
        self.set = problem_set
        self.secret = secret
        self.salt = salt
        self.drawn: dict[tuple[str, str, bool], list[DrawnCase]] = {}
        self.mistakes: dict[str, list[KnownMistake]] = {}
        self._solutions: dict[Any, TrustedAnswers] = {}

    def prepare(self) -> None:
        """Work out all that a right submission needs. A fault of the set is left to be met in grading."""
        if not self.set.private:  # a handout's is recorded
            return
        for problem in self.set.problems.values():
            for check in problem.checks:
                try:
                    for case in self.cases(problem, check, False) + self.cases(problem, check, True):
                        if "got" in check.needs:
                            _ = case.request
                        if "expected" in check.needs:
                            self.expected(case)
                except CheckError:
                    continue

    def cases(self, problem: Problem, check: Check, secret: bool) -> list[DrawnCase]:
        suite = check.suite or problem.suite
        if secret and (self.secret is None or not (suite.inputs or "rng" in check.needs)):
            return []
        cases = self._suite(problem, suite, secret)
        if cases and "rng" not in check.needs and not check.reads(cases[0].values):
            return [] if secret else cases[:1]
        return cases

    def _suite(self, problem: Problem, suite: Suite, secret: bool) -> list[DrawnCase]:
        label = problem.name, suite.name, secret
        if label not in self.drawn:
            try:
                self.drawn[label] = draw_cases(problem, suite, f"secret {self.secret}" if secret else self.salt, secret)
            except Exception as error:
                raise CheckError(f"The cases of {problem.name} cannot be made: {describe_error(error)}") from error
        return self.drawn[label]

    def expected(self, case: DrawnCase) -> Any:
        if "expected" not in case.cache:
            [reply] = self._reference(case.problem).call([case.request])
            if reply.fault:
                cause = f"{reply.fault.summary} ({reply.fault.where})"
                raise CheckError(f"The reference of {case.problem.name} {cause} on case {case.number}.")
            case.cache["expected"] = reply.value
        return case.cache["expected"]

    def neighbours(self, case: DrawnCase) -> Neighbours:
        """Return what the reference gives with each of some small changes to one argument."""
        if "neighbours" not in case.cache:
            case.cache["neighbours"] = neighbours(self.variant(case.problem), case)
        return case.cache["neighbours"]

    def others(self, problem: Problem, own: Answers, borrowed: Callable[[], None] = lambda: None) -> Answers:
        """Return what a problem's checks call as solutions to the rest of its set.

        A handout falls back on `own`, which are the student's answers, and calls `borrowed` each time that it does.
        """
        return self._reference(problem)

    def _reference(self, problem: Problem) -> TrustedAnswers:
        if problem.origin not in self._solutions:
            self._solutions[problem.origin] = self.variant(problem)
        return self._solutions[problem.origin]

    def variant(self, problem: Problem, answer: Any = None, watched: bool = False) -> TrustedAnswers:
        """Return the reference solutions, with `answer` in place of this problem's."""
        assert self.set.private
        module = vars(self.set.private[problem.name].module)
        answers = {name: module[name] for name in declared(problem.origin) if name in module}
        if answer is not None:
            answers[problem.name] = answer
        if problem.name in answers:
            answers[problem.name] = problem.kind.unwrap(answers[problem.name])
        return TrustedAnswers(answers, watched)
