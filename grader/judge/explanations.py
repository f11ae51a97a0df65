"""Asks a problem's kind what is wrong with an answer, where the kind knows more than outputs can show."""

import inspect

from grader.base.results import Behaviour, ProblemResult
from grader.judge.trial import Trial


def explain_by_kind(trial: Trial, result: ProblemResult) -> bool:
    """Fill in the result's hint and behaviour, and return whether the problem leaves those to its kind."""
    problem, private = trial.problem, trial.key.set.private
    checks = [check for check in problem.checks if check.explains]
    for check in checks:
        verdict = trial.verdicts.get(check.name)
        if not (private and verdict and verdict.case) or verdict.fault:
            continue
        got = trial.received(check, trial.got[verdict.case].value, trial.caller(check, verdict.case))
        mistakes = {mistake.__name__: mistake for mistake in private[problem.name].mistakes}
        answers = {name: problem.kind.unwrap(mistake) for name, mistake in mistakes.items()}
        if found := problem.kind.explain(got, problem.kind.unwrap(private[problem.name].solution), answers):
            known = inspect.getdoc(mistakes[found.mistake]) if found.mistake in mistakes else None
            result.mistake, result.hint = found.mistake, found.hint or " ".join((known or "").split())
            result.behaviour = Behaviour(found.group, (0,))
    return bool(checks)
