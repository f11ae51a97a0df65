"""The checks that every peer runs. Cases and right answers are worked out beforehand, as the grader's are."""

import os
import pickle
from typing import Any

import numpy as np

with open(os.environ.get("CASES", "cases.pickle"), "rb") as file:
    CASES = pickle.load(file)


def check(problem: str, answer: Any) -> None:
    for arguments, expected in CASES[problem]:
        got = np.asarray(answer(*arguments))
        assert got.shape == expected.shape
        assert np.linalg.norm(got - expected) <= 1e-3 * np.linalg.norm(expected)
