"""The references of `expressivity`, against known values, brute force, finite differences and scikit-learn."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPRegressor

from grader.problems import expressivity as public
from grader.reference import expressivity as reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_network_has_its_known_value():
    layers = [(np.array(W), np.zeros(len(W))) for W in ([[1, -1], [0.5, 2]], [[1, 0.5], [-1, 1]], [[1, -2]])]
    assert_allclose(reference.network(layers, np.array([[1, 0.5]]), "relu"), [-0.75])


@pytest.mark.parametrize(("ours", "theirs"), [("sigmoid", "logistic"), ("tanh", "tanh"), ("relu", "relu")])
def test_network_and_its_cost_agree_with_scikit_learn(rng, ours, theirs):
    X = rng.normal(size=(9, 3))
    model = MLPRegressor(hidden_layer_sizes=(5, 4), activation=theirs, random_state=0).partial_fit(X, X[:, 0])
    layers = [(W.T, b) for W, b in zip(model.coefs_, model.intercepts_)]
    assert_allclose(reference.network(layers, X, ours), model.predict(X))
    weights, biases = sum(W.size for W in model.coefs_), sum(b.size for b in model.intercepts_)
    assert reference.network_cost(np.array([3, 5, 4]), 9) == (weights + biases, 9 * weights)


def test_every_boolean_function_of_three_inputs_has_a_circuit():
    for table in product((0, 1), repeat=8):
        assert tuple(reference.network(reference.boolean_circuit(np.array(table)), public.cube(3), "step")) == table


def test_parity_is_a_chain_of_xors():
    X = public.cube(7)
    assert_allclose(reference.network(reference.parity_circuit(7), X, "step"), np.logical_xor.reduce(X, axis=1))


def test_approximate_interpolates_a_square_with_the_known_error():
    x = np.linspace(0, 1, 1025)
    outputs = reference.network(reference.approximate(np.square, 2, 1 / 8), x[:, None], "relu")
    assert np.abs(outputs - x**2).max() == pytest.approx(0.0009765625)


@pytest.mark.parametrize("m", [1, 5, 16])
def test_barron_prune_meets_the_exact_error_for_orthogonal_units(m):
    H, a = hadamard(32), np.full(32, 1 / 32)
    assert np.mean((H @ (reference.barron_prune(H, a, m) - a)) ** 2) == pytest.approx(1 / m - 1 / 32)


def test_the_tent_network_iterates_the_tent_map_and_has_1024_pieces():
    x = folded = np.linspace(0, 1, 4097)
    for _ in range(10):
        folded = 2 * np.minimum(folded, 1 - folded)
    assert_allclose(reference.network(reference.tent_network(10), x[:, None], "relu"), folded)
    assert reference.linear_pieces(reference.tent_network(10)) == 1024


def test_linear_pieces_agree_with_exact_arithmetic(rng):
    for size in range(200):
        layers = public.whole_network(rng, size)["layers"]
        assert reference.linear_pieces(layers) == reference.in_exact_arithmetic(layers)


def test_ten_sigmoids_have_their_known_slope():
    profile = reference.gradient_profile([np.eye(1)] * 10, np.zeros(1), "sigmoid", False)
    assert np.exp(profile[0]) == pytest.approx(3.8752202320832606e-07)


def test_positive_relu_layers_with_skips_multiply_the_gradient():
    profile = reference.gradient_profile([2 * np.eye(4)] * 3, np.ones(4), "relu", True)
    assert_allclose(np.exp(profile), [54, 18, 6, 2])


def test_early_stopping_starts_from_logistic_regression_and_descends_the_gradient(rng):
    case = public.noisy_classes(rng, 2) | dict(step=0.5, steps=1000)
    (X, y), W0 = case["train"], case["W0"]
    w = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(X, y).coef_[0]

    def loss(v):
        return log_loss(y, 1 / (1 + np.exp(-X @ w - np.tanh(X @ W0.T) @ v)))

    zero = np.zeros(len(W0))
    first_two = loss(zero), loss(-0.5 * approx_fprime(zero, loss))
    assert_allclose(reference.early_stopping(**case)[0][:2], first_two, rtol=1e-6)


def test_the_cases_have_a_single_point_and_a_last_hidden_layer_of_one_unit(rng):
    assert reference.network(**public.ONE_POINT).shape == (1,)
    assert public.architecture(rng, 3)["widths"][-1] == 1


def test_a_grid_that_stops_short_misses_the_late_corner():
    f, _, eps = public.LATE_CORNER.values()
    before, last = public.zigzag(eps * np.array([8, 9]), 1, 0.6, 0)
    assert abs(last + (last - before) * (1 / eps - 9) - f(1.0)) > 1.5 * eps


def pruning_error(c, H, a, m):
    """The mean squared error, as a share of Barron's bound."""
    return np.mean((H @ (c - a)) ** 2) * m / np.abs(a).sum() ** 2


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_a_single_draw_prunes_a_large_network(rng, size):
    for _ in range(200):
        H, a, m = public.large_network(rng, size).values()
        assert pruning_error(reference.drawn(a, m, rng), H, a, m) < 1


def test_refitting_the_largest_weights_misses_the_bound(rng):
    H, a, m = public.large_network(rng, 3).values()
    kept = np.abs(a) >= np.sort(np.abs(a))[-m]
    assert pruning_error(np.linalg.lstsq(H * kept, H @ a, rcond=None)[0], H, a, m) > 1


def test_counting_a_repeated_draw_once_misses_the_bound(rng):
    H, a, m = public.large_network(rng, 4).values()
    assert pruning_error(np.sign(reference.drawn(a, m, rng)) * np.abs(a).sum() / m, H, a, m) > 1


def test_shared_kinks_count_once():
    assert reference.linear_pieces(**public.SHARED_KINKS) == reference.in_exact_arithmetic(**public.SHARED_KINKS) == 3


def test_the_deepest_gradient_is_always_about_as_tiny_as_the_statement_says(rng):
    for _ in range(100):
        assert 1e-13 < np.exp(reference.gradient_profile(**public.deep_chain(rng, 8))[0]) < 6e-13


@pytest.mark.parametrize("size", [1, 2])
def test_a_guard_in_the_logarithm_is_harmless_on_a_short_chain(rng, size):
    for _ in range(100):
        assert np.exp(reference.gradient_profile(**public.short_chain(rng, size) | dict(skip=False))).min() > 1e-4


def test_a_grid_that_ignores_the_constant_misses_the_fourth_function(rng):
    x = np.linspace(0, 1, 1001)
    for _ in range(20):
        f, _, eps = public.lipschitz_function(rng, 4).values()
        assert np.abs(reference.network(reference.approximate(f, 1, eps), x[:, None], "relu") - f(x)).max() > eps


def test_the_outlier_has_a_small_probability_that_a_customary_clip_leaves_alone():
    _, losses, outputs = reference.early_stopping(**public.OUTLIER)
    assert outputs[-1] > -np.log(1e-4)
    assert np.exp(-len(outputs) * losses.max()) > 1e-7


def test_with_long_steps_the_network_kept_is_a_late_one_and_wins_clearly():
    on_train, on_validation, _ = reference.early_stopping(**public.LONG_STEPS)
    assert np.diff(on_train).max() < -1e-3
    assert on_validation.argmin() > 5
    assert np.diff(np.sort(on_validation))[0] > 1e-3


def test_a_kink_that_two_layers_share_counts_once():
    assert reference.linear_pieces(**public.STACKED_KINKS) == reference.in_exact_arithmetic(**public.STACKED_KINKS) == 4


def test_the_kinks_of_drawn_networks_lie_well_apart(rng):
    for size in range(600):
        assert np.diff(reference.kinks(**public.whole_network(rng, size))).min() > 1e-6


def test_later_units_that_share_a_kink_are_noticed():
    assert not public.switch_apart(**public.SHARED_KINKS)
    assert public.switch_apart(reference.tent_network(2))
