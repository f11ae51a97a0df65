"""Tells a student when a handout used their own answer to another problem, where grading uses the right one.

A handout records the calls that its checks make of other problems' solutions, as far as it can foresee them. A call
that takes a function, or something that the student's answer returned, goes to the student's own answer.
"""

from collections.abc import Collection, Mapping

from grader.base.results import ProblemResult
from grader.judge.trial import Trial


def borrowing_notes(trial: Trial, results: Mapping[str, ProblemResult]) -> list[str]:
    """Return a note for each borrowed answer that may have changed a verdict.

    That is one which fails its own checks, or one which was not checked and was used by a check that failed.
    """
    notes = []
    for check in trial.problem.checks:
        for name in sorted(trial.borrowed[check.name]):
            used = f'The check "{check.title}" used your own answer to {name}'
            if name in results and results[name].failures:
                notes.append(f"{used}, which fails its checks. Grading uses the right one, so its verdict may differ.")
            elif name not in results and trial.verdicts[check.name].share < 1:
                notes.append(f"{used}, so check that one too. Grading uses the right one.")
    return notes


def borrowing_caption(names: Collection[str]) -> str:
    return f" It also uses your own {' and '.join(sorted(names))}." if names else ""
