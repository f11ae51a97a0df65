"""An answer that quietly stops early must lose marks, in every problem that is given a number of steps."""

import pytest

from grader.judge.key import Key
from grader.judge.trial import Trial
from grader.sets.loading import load

SETS = "deepnet double_descent dynamics expressivity margin optimization ridge sparsity stochastic vision"
LIMITS = {"learn_templates": 30} | dict.fromkeys(["least_squares_gd", "logistic_gd", "normalized_gd", "ista"], 1000)
"""The limit is 200 steps, but for k-means, which settles early, and for the methods whose steps are cheap."""


@pytest.mark.parametrize("name", SETS.split())
def test_a_limit_on_the_steps_loses_marks(name):
    key = Key(load(name))
    problems = [problem for problem in key.set.problems.values() if "steps" in problem.parameters]
    assert problems
    for problem in problems:
        assert list(problem.parameters)[-1] == "steps"

        def limited(*arguments, name=problem.name):
            return key.set.private[name].solution(*arguments[:-1], min(arguments[-1], LIMITS.get(name, 200)))

        trial = Trial(key, problem, key.variant(problem, limited))
        for check in problem.checks:
            trial.run(check, secret=False)
        assert any(verdict.share < 1 for verdict in trial.verdicts.values()), problem.name
