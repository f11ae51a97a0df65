"""SUBMISSION=FILE pytest by_pytest.py"""

import os
import runpy

import pytest
from checks import CASES, check

submission = runpy.run_path(os.environ["SUBMISSION"])


@pytest.mark.parametrize("problem", CASES)
def test(problem: str) -> None:
    check(problem, submission[problem])
