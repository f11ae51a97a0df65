from itertools import product

import numpy as np
import pytest
from sklearn.metrics import hinge_loss, log_loss

from grader.problems.capacity import ARRANGEMENTS, FAR_CUBE, SPARSE, chances
from grader.reference import capacity


def runs(most):
    """The unions of at most so many intervals, on six points of a line."""
    rows = np.array(list(product([-1, 1], repeat=6)))
    return rows[(np.diff(rows, prepend=-1) > 0).sum(axis=1) <= most]


def test_growth_of_intervals():
    assert [capacity.growth(runs(1), m) for m in range(1, 7)] == [2, 4, 7, 11, 16, 22]


@pytest.mark.parametrize("intervals", range(4))
def test_a_union_of_k_intervals_has_vc_dimension_2k(intervals):
    assert capacity.vc_dimension(runs(intervals)) == 2 * intervals


def test_half_planes_shatter_a_triangle_but_not_a_square_or_a_line():
    square = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    assert capacity.impossible_labels(square[:3]) is None
    assert abs(capacity.impossible_labels(square) @ [1, -1, -1, 1]) == 4
    assert abs(capacity.impossible_labels(np.array([[0, 0], [1, 1], [2, 2]])) @ [1, -1, 1]) == 3


def test_v_gamma_dimension_of_a_box_counts_its_long_sides_at_one_level():
    box = np.array(list(product([0, 6], [1, 5], [2, 4], [20, 26])))
    assert [capacity.v_gamma_dimension(box, gamma) for gamma in (0.75, 1.75, 2.75, 3.25)] == [3, 2, 1, 0]


def test_surrogate_risks_match_scikit_learn():
    scores, y = np.array([2, 0.25, 0, 1]), np.array([1, 1, -1, -1])
    theirs = 0.5, 2.5 / 4, hinge_loss(y, scores), log_loss(y, 1 / (1 + np.exp(-scores))) / np.log(2)
    assert capacity.surrogate_risks(scores, y, 0.5) == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("loss", "best"),
    [(lambda z: np.exp(-z), np.log(2)), (lambda z: (1 - z) ** 2, 0.6), (lambda z: np.maximum(0, 1 - z), 1)],
)
def test_best_scores_have_their_closed_forms(loss, best):
    assert capacity.best_score(loss, 0.8) == pytest.approx(best, abs=1e-3)


def test_margin_bounds_when_every_margin_is_a_half():
    y = np.resize([1.0, -1], 400)
    bounds = capacity.margin_bounds(np.outer(y, [0.5, 0.3]), y, np.array([7, 0]), np.array([0.5, 1]), 2 * np.exp(-8))
    assert bounds == pytest.approx([0 + 0.2 + 0.1, 0.5 + 0.1 + 0.1])


def test_a_hundred_even_levels_miss_the_far_cube():
    levels = np.linspace(FAR_CUBE.min(), FAR_CUBE.max(), 100)
    assert capacity.v_gamma_dimension(FAR_CUBE, 0.25) == 3
    assert np.abs(levels - 30.5).min() > 0.25


def test_the_cases_have_a_tight_sauer_class_certain_labels_and_idle_points():
    assert (capacity.vc_dimension(SPARSE), len(SPARSE)) == (3, 42)
    assert [chances(np.random.default_rng(0), size)["p"] for size in (5, 9)] == [0, 1]
    assert capacity.impossible_labels(np.array(ARRANGEMENTS[-1][1:-1])) is not None
