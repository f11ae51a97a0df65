"""In `grader check`, waits once for a function that hangs, and not once for each answer that calls it.

Grading takes no such shortcut. A caller might have finished, and to stop it would also change the state that other
answers see, and which of them get follow-through credit.
"""

from grader.judge.runs import Runs
from grader.judge.student import StudentAnswers
from grader.judge.trial import Trial
from grader.sets.model import Check
from grader.submissions.reach import names_in

SHARE = 1 / 20
"""The part of the time limit that a caller gets."""


class Hangs:
    """Runs the checks of one submission, with little time for each answer that names a function which has hung."""

    def __init__(self) -> None:
        self.cut_short: dict[str, str] = {}
        """For each answer that ran out of its share of time, the function that it calls."""
        self._hung: dict[tuple[StudentAnswers, str], set[str]] = {}
        """For each run and each answer that ran out of time in it, the names of that answer and of where it was."""

    def run(self, trial: Trial, check: Check, secret: bool) -> None:
        answers, name = trial.answers, trial.problem.name
        assert isinstance(answers, StudentAnswers)
        called = self._called(answers, name) if self._hung else None
        answers.share_of_time, answers.overran = SHARE if called else 1, None
        trial.run(check, secret)
        answers.share_of_time = 1
        if answers.overran and called:
            self.cut_short[name] = called
        elif answers.overran:
            self._hung[answers, name] = {name, *_functions_at_fault(answers)}

    def explain(self, runs: Runs) -> None:
        """Add a note to each failed answer that was cut short."""
        for name in self.cut_short.keys() & set(runs.failed):
            cause = f"it calls {self.cut_short[name]}, which ran out of time"
            runs.results[name].notes.append(f"This was given little time, because {cause}. Put that right first.")

    def _called(self, answers: StudentAnswers, problem: str) -> str | None:
        """Return a function that has hung in this run, and that the problem's answer calls."""
        hung = {name: functions for (run, name), functions in self._hung.items() if run is answers}
        if problem in hung:
            return None
        suspects = set().union(*hung.values())
        return min(suspects & names_in(answers.source(problem)), default=None) if suspects else None


def _functions_at_fault(answers: StudentAnswers) -> frozenset[str]:
    """Return the name of the top-level definition in which the process was stopped."""
    if not (where := answers.overran and answers.overran.where):
        return frozenset()
    statements = answers.program.submission.statements
    in_cell = [each for each in statements if (each.cell.file, each.cell.number) == (where.file, where.cell)]
    return next((each.binds for each in reversed(in_cell) if each.line <= where.line), frozenset())
