"""The references of `covering` and its certificate, against known values and Voronoi diagrams."""

from math import exp

import numpy as np
import pytest
from numpy.linalg import norm
from pytest import approx
from scipy.spatial import HalfspaceIntersection
from scipy.spatial.distance import cdist, pdist
from scipy.stats import binom

from grader.problems._certificate import uncovered_point
from grader.problems.covering import cloud, deviations, lattice
from grader.reference import covering


def covers_unit_ball(centres, eps):
    """Exact. With t for |x|², the uncovered points lie in a polytope: does it reach the paraboloid?"""
    m, d = centres.shape
    beyond = np.column_stack([2 * centres, -np.ones(m), eps**2 - (centres**2).sum(1)])
    box = np.column_stack([np.vstack([np.eye(d), -np.eye(d)]), np.zeros(2 * d), np.full(2 * d, -2)])
    halfspaces, inside = np.vstack([beyond, box, [*np.zeros(d), 1, -1]]), np.append(np.zeros(d), (1 + eps**2) / 2)
    vertices = HalfspaceIntersection(halfspaces, inside, qhull_options="QJ").intersections
    return ((vertices[:, :-1] ** 2).sum(1) < vertices[:, -1]).all()


def test_known_values():
    assert exp(covering.log_grid_bound(1, 3, 0.5)) == approx(332.55375505322445)
    assert covering.log_grid_bound(1, 1000, 0.1) == approx(6449.609913045059)
    assert np.exp(covering.log_volume_bounds(1, 3, 0.5)) == approx([8, 125])
    assert covering.cover_ball(1, 3, 0.5).shape == (64, 3)
    assert covering.cover_ball(1, 1, 0.3).shape == (4, 1)


@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_the_cover_covers(d):
    assert covers_unit_ball(covering.cover_ball(3, d, 1.7) / 3, 1.7 / 3)


def test_seven_discs_cover_at_one_half_and_no_less():
    angles = np.arange(6) * np.pi / 3
    centres = np.vstack([[0, 0], 3**0.5 / 2 * np.column_stack([np.cos(angles), np.sin(angles)])])
    assert uncovered_point(centres, 1, 0.5) is None
    assert uncovered_point(centres, 1, 0.4998) is not None


@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_the_certificate_finds_the_covering_radius(d):
    rng = np.random.default_rng(d)
    centres = covering.cover_ball(1, d, 0.55)
    centres += rng.normal(0, 0.02, centres.shape)
    low, high = 0.2, 0.9
    for _ in range(14):
        middle = (low + high) / 2
        low, high = (low, middle) if covers_unit_ball(centres, middle) else (middle, high)
    assert uncovered_point(centres, 1, high) is None
    point = uncovered_point(centres, 1, 0.999 * low)
    assert norm(point) <= 1 + 1e-12 and norm(centres - point, axis=1).min() > 0.999 * low


@pytest.mark.parametrize("centres", [np.zeros((0, 2)), np.full((3, 2), np.inf), np.zeros((100_000, 2))])
def test_useless_centres_leave_a_point(centres):
    assert norm(uncovered_point(centres, 1, 0.5)) <= 1


def test_the_net_covers_and_packs():
    points = np.random.default_rng(0).normal(size=(200, 3))
    net = points[covering.greedy_net(points, 0.8)]
    assert cdist(points, net).min(1).max() <= 0.8 < pdist(net).min()
    assert covering.greedy_net(np.arange(5.0)[:, None], 1).tolist() == [0, 2, 4]


def test_the_deviation_bound_holds_for_coins():
    assert covering.deviation_bound(3, 50, 2 / np.e, 1.5, 0.1) == approx(0.3 + 0.2)
    deviation = covering.deviation_bound(np.log(20), 400, 0.1, 0, 0)
    assert 0.005 < 20 * 2 * binom.sf(400 * (0.5 + deviation), 400, 0.5) <= 0.1


def test_the_cases_have_tiny_units_repeats_lone_ends_and_a_small_cover():
    rng = np.random.default_rng(0)
    assert cloud(rng, 4)["eps"] < 0.01
    assert pdist(cloud(rng, 5)["points"]).min() == 0
    points, eps = lattice(rng, 1).values()
    assert (cdist(points[[0, -1]], points) <= eps).sum() == 2
    assert deviations(rng, 2)["log_cover"] < 1
    assert deviations(rng, 5)["log_cover"] == 0


@pytest.mark.parametrize("seed", range(5))
def test_the_lattice_is_not_covered_by_the_points_that_are_far_from_all_earlier_ones(seed):
    points, eps = lattice(np.random.default_rng(seed), 1).values()
    near = cdist(points, points) <= eps
    assert not near[~np.tril(near, -1).any(1)].any(0).all()


@pytest.mark.parametrize("seed", range(5))
def test_greedy_set_cover_does_not_pack_the_lattice(seed):
    points, eps = lattice(np.random.default_rng(seed), 1).values()
    near, chosen = cdist(points, points) <= eps, []
    while (left := ~near[chosen].any(0)).any():
        chosen.append(near[:, left].sum(1).argmax())
    assert pdist(points[chosen]).min() <= eps


def test_a_guard_under_the_root_breaks_no_tie():
    points, eps = lattice(np.random.default_rng(0), 1).values()
    squares = cdist(points, points, "sqeuclidean")
    assert ((np.sqrt(squares + 1e-12) <= eps) == (squares <= eps**2)).all()
