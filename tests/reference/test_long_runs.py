"""An answer that quietly stops early must lose marks, in every problem that is given a number of steps."""

import pytest

from grader.judge.key import Key
from grader.judge.trial import Trial
from grader.sets.loading import load

SETS = "deepnet double_descent dynamics expressivity margin optimization ridge sparsity stochastic vision"
LIMITS = {"learn_templates": 20}  # k-means has settled long before 100 rounds


@pytest.mark.parametrize("name", SETS.split())
def test_a_limit_on_the_steps_loses_marks(name):
    key = Key(load(name))
    problems = [problem for problem in key.set.problems.values() if "steps" in problem.parameters]
    assert problems
    for problem in problems:
        assert list(problem.parameters)[-1] == "steps"

        def limited(*arguments, name=problem.name):
            return key.set.private[name].solution(*arguments[:-1], min(arguments[-1], LIMITS.get(name, 100)))

        trial = Trial(key, problem, key.variant(problem, limited))
        for check in problem.checks:
            trial.run(check, secret=False)
        assert any(verdict.share < 1 for verdict in trial.verdicts.values()), problem.name
