"""`grader verify`: runs the solution, the blank and mutants of the solution, and says what the tests make of them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from multiprocessing.util import Finalize
from time import monotonic

from grader.api import GraderError, Result, Unreadable
from grader.api.formats import Finding, Stopped, Verification, require_confinement
from grader.execution import Files, Job

from .assignment import ExistingAssignment
from .judge import ExistingJudge
from .model import MutatedSolution, Question
from .running import Record
from .scoring import passed
from .steps import Remark

MOST_SEEDS = 3
"""These tests choose their own cases, so more seeds would only repeat them."""
MUTATION_SECONDS = 60
"""How long one question's mutants may take together."""


class Verifier:
    """The solution and the blank are run once, however many questions are verified."""

    def __init__(self, assignment: ExistingAssignment) -> None:
        self.assignment = assignment
        job = Job(set=str(assignment.path), secret="", confined=_can_confine(), reveal=True)
        self.judge = ExistingJudge(assignment, job)
        Finalize(self, self.judge.close, exitpriority=0)  # Unlike `atexit`, this runs in a worker process too.
        self.solution = assignment.solutions()
        self._solved: dict[int, tuple[Result, Mapping[str, Record]]] = {}
        self._seconds = 0.0

    def verify(self, name: str, seeds: int, thorough: bool) -> Verification:
        [question] = (each for each in self.assignment.questions if each.name == name)
        verification = Verification(name, figures=dict.fromkeys(("Solution", "Blank", "Mutants\ncaught"), ""))
        if question.tests:
            self._try(question, verification, seeds, thorough)
        else:
            verification.figures["Solution"] = "by hand"
        findings = [Finding(severity, f"{name}: {text}") for severity, text in verification.findings]
        if question is self.assignment.questions[0]:
            findings = [*self._about_the_whole(), *findings]
        verification.findings = findings
        verification.details["warnings"] = [text for severity, text in findings if severity == "warning"]
        return verification

    def _try(self, question: Question, verification: Verification, seeds: int, thorough: bool) -> None:
        findings = verification.findings
        if self.solution:
            findings += self._lost_marks(question, min(seeds, MOST_SEEDS))
            verification.figures["Solution"] = _figure(self._solve(0)[0], question)
            verification.seconds = self._seconds / len(self.assignment.questions)
            if thorough and self._solve(0)[0].status == "graded":
                self._mutate(question, verification)
            findings += self._ambiguous(question)
        findings += self._free_marks(question)
        verification.figures["Blank"] = _figure(self._blank, question)

    def _about_the_whole(self) -> Iterator[Finding]:
        yield from (Finding("fault", leak) for leak in self.assignment.leaks())
        if not self.solution:
            yield Finding("warning", f"{self.assignment.path.name} comes with no solution, so only a blank was run.")
        result = self._solve(0)[0] if self.solution else self._blank
        if result.missing_modules:
            yield Finding("fault", f"This machine lacks a library that is needed: {', '.join(result.missing_modules)}.")
        elif result.status != "graded" and self.solution:
            yield Finding("fault", f"The solution could not be graded. {result.message}")
        elif self.solution:
            yield from (Finding("note", note) for note in result.notes)

    def _solve(self, seed: int) -> tuple[Result, Mapping[str, Record]]:
        if seed not in self._solved:
            self._solved[seed] = self._examine(self.solution, seed)
            self._seconds = sum(record.seconds for record in self._solved[0][1].values())
        return self._solved[seed]

    @cached_property
    def _blank(self) -> Result:
        return self._examine(self.assignment.blank(), 0)[0]

    def _examine(self, files: Files, seed: int) -> tuple[Result, Mapping[str, Record]]:
        try:
            return self.judge.examine(files, seed=seed)
        except (Unreadable, Stopped, GraderError) as cause:
            return Result("error", None, 0, message=str(cause)), {}

    def _lost_marks(self, question: Question, seeds: int) -> Iterator[Finding]:
        for seed in range(seeds):
            result, records = self._solve(seed)
            if result.status != "graded":
                if any(test.step in records and not passed(records[test.step], test) for test in question.tests):
                    yield Finding("fault", f"The solution cannot be graded. {result.message}")
                return
            failures = [check for check in result.problems[question.name].failures if check.name in _names(question)]
            for check in failures:
                chance = " with other random numbers" if seed else ""
                yield Finding("fault", f"The solution loses marks on {check.name}{chance}. {check.message}")
            if failures:
                return

    def _free_marks(self, question: Question) -> Iterator[Finding]:
        if (problem := self._blank.problems.get(question.name)) and problem.score:
            earning = ", ".join(check.name for check in problem.checks if check.score)
            severity = "warning" if problem.score < problem.possible else "fault"
            text = f"A blank earns free marks: {problem.score:g} of {problem.possible:g}, from {earning}."
            yield Finding(severity, text)  # type: ignore[arg-type]

    def _ambiguous(self, question: Question) -> Iterator[Finding]:
        records = self._solve(0)[1]
        for test in question.tests:
            outcome = records[test.step].outcome if test.step in records else None
            if outcome and Remark.ENDS_IN_BOOLEAN in outcome.remarks:
                yield Finding("warning", "The test is ambiguous: it ends in True or False, and both pass. Use assert.")
            elif outcome and outcome.credit is not None and self.assignment.credit_is_implicit:
                yield Finding(
                    "warning",
                    "The test is ambiguous: it ends in a number, which is taken as its score. "
                    "If that is not meant, end the line with a semicolon.",
                )

    def _mutate(self, question: Question, verification: Verification) -> None:
        mutants = list(self.assignment.mutants(question.name))
        deadline = monotonic() + MUTATION_SECONDS
        tried, survivors = 0, []
        for mutant in mutants:
            if monotonic() > deadline:
                verification.findings.append(Finding("note", f"There was time for {tried} of {len(mutants)} mutants."))
                break
            tried += 1
            if not self._caught(mutant):
                survivors.append(f"{mutant.where}: {mutant.change}")
        verification.findings += [Finding("warning", f"The tests miss a mutant, {each}") for each in survivors]
        verification.figures["Mutants\ncaught"] = f"{tried - len(survivors)}/{tried}" if tried else ""
        verification.details |= {"mutants": tried, "survivors": survivors}

    def _caught(self, mutant: MutatedSolution) -> bool:
        """Say whether the tests catch a mutant.

        A mutant is caught if it hangs, or fails any test that has points and that the solution passes.
        """
        solved = self._solve(0)[1]
        tests = {
            test.step: test
            for question in self.assignment.questions
            for test in question.tests
            if (test.points or question.all_or_nothing) and test.step in solved and passed(solved[test.step], test)
        }
        run = self.judge.new_run(hidden=True)
        run.seconds = min(run.seconds, 0.5 + 5 * max((record.seconds for record in solved.values()), default=0))
        run.enough = lambda record: bool(record.stop)
        try:
            for program in self.judge.open(mutant.files).programs:
                run.play(program)
        except Stopped:
            return True
        return not all(step in run.records and passed(run.records[step], test) for step, test in tests.items())


def _names(question: Question) -> set[str]:
    return {test.name for test in question.tests}


def _figure(result: Result, question: Question) -> str:
    problem = result.problems.get(question.name)
    return f"{round(problem.score, 2):g}/{round(problem.possible, 2):g}" if problem else ""


def _can_confine() -> bool:
    """Confinement can cost a solution marks, for instance if it downloads its data, so it is used where it can be."""
    try:
        require_confinement()
    except GraderError:
        return False
    return True
