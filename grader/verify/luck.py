"""Finds mistakes that pass a check on the public cases and fail it on secret ones."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from grader.judge.key import Key
from grader.judge.trial import Trial
from grader.sets.model import Check, Problem


class Luck:
    """One mistake's scores under one secret after another, with the public cases that students really get."""

    def __init__(self, problem: Problem, mistake: Any) -> None:
        self.problem = problem
        self.mistake = mistake
        self.public: dict[Check, float] = {}
        """The share of each check that it earns on the public cases."""
        self.scores: list[float] = []
        self.surprises: Counter[str] = Counter()
        """For each check, the number of secrets on which it earns less than that."""

    def try_secret(self, key: Key) -> None:
        """Score the mistake under one more secret. The first key must have the real public cases."""
        trial = Trial(key, self.problem, key.variant(self.problem, self.mistake), check_reference=False)
        if not self.public:
            self.public = {check: _share(trial, check, secret=False) for check in self.problem.checks}
        shares = {check: min(share, _share(trial, check, secret=True)) for check, share in self.public.items() if share}
        self.surprises.update(check.name for check, share in shares.items() if share < self.public[check])
        self.scores.append(round(sum(check.points * share for check, share in shares.items()), 6))

    def warnings(self) -> Iterator[str]:
        name = f"the mistake {self.mistake.__name__}"
        for check, count in self.surprises.items():
            yield f"{name} keeps marks for {check} in public that it loses on {count} of {len(self.scores)} secrets"
        if len(set(self.scores)) > 1:
            yield f"the score of {name} depends on the secret: from {min(self.scores):g} to {max(self.scores):g}"


def _share(trial: Trial, check: Check, secret: bool) -> float:
    trial.run(check, secret)
    return trial.verdicts[check.name].share
