import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import checks
from grader.base.errors import Failure

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
matrices = st.builds(
    lambda seed, n, d, power: np.random.default_rng(seed).normal(size=(n, d)) * 10.0**power,
    *(st.integers(0, 999), st.integers(2, 5), st.integers(2, 5), st.integers(-250, 250)),
)


def passes(check, *arguments, **options):
    try:
        with np.errstate(all="ignore"):
            check(*arguments, **options)
    except Failure:
        return False
    return True


@quick
@given(matrices)
def test_closeness_is_relative_at_any_scale(A):
    assert passes(checks.close, (A * 1.0005).tolist(), A)
    assert passes(checks.close, A[None], A)
    assert not any(passes(checks.close, wrong, A) for wrong in (A * 1.002, 0 * A, A[0], A.ravel(), A[0, 0], None))


@quick
@given(matrices, st.sampled_from([np.nan, np.inf]))
def test_one_entry_that_is_not_finite_fails(A, bad):
    got = A.copy()
    got[0, 0] = bad
    assert not passes(checks.close, got, A)
    assert passes(checks.close, got, got) == (bad == np.inf)


@quick
@given(matrices)
def test_closeness_up_to_a_symmetry_allows_that_one_alone(A):
    signs = np.array([-1, 1, 1, 1, 1])
    moved = {
        "sign": -A,
        "row signs": A * signs[: len(A), None],
        "column signs": A * signs[: A.shape[1]],
        "scale": 7 * A,
        "order": A[::-1],
    }
    for symmetry in moved:
        allowed = {name for name, got in moved.items() if passes(checks.close, got, A, up_to=symmetry)}
        assert allowed == {symmetry} | ({"sign"} if "signs" in symmetry else set())


def test_whole_numbers_and_each_output_are_compared_on_their_own():
    assert passes(checks.close, 1024.0, 1024)
    assert not passes(checks.close, 10_001, 10_000)
    assert not passes(checks.close, 2**70 + 1, 2**70)
    assert not passes(checks.close, (1e6, 2e-6), (1e6, 1e-6))
    assert passes(checks.close, 1e-9, 0.0, floor=1)


def test_gradients_rates_limits_and_certificates():
    x, steps = np.array([1.0, -2.0]), np.array([10, 20, 40, 80])
    assert passes(checks.is_gradient, 3 * x**2, lambda v: (v**3).sum(), x)
    assert not passes(checks.is_gradient, x**2, lambda v: (v**3).sum(), x)
    assert passes(checks.converges, steps, 5 / steps**2, power=1)
    assert not passes(checks.converges, steps, 5 / steps**2, power=1, exactly=True)
    assert not passes(checks.converges, steps, steps**-0.5, power=1)
    assert passes(checks.converges, steps, 0.9**steps, ratio=0.9)
    assert not passes(checks.converges, steps, 0.95**steps, ratio=0.9)
    assert passes(checks.approaches, [2 * x, 1.1 * x, x], x)
    assert not passes(checks.approaches, [1.1 * x, 2 * x, x], x)
    assert passes(checks.optimal, 1.0005, 1) and not passes(checks.optimal, 1.01, 1)
    assert passes(checks.stationary, 1e-4 * x, 1) and not passes(checks.stationary, x, 1)


@pytest.mark.parametrize("check", [checks.at_most, checks.at_least])
def test_a_bound_allows_rounding_but_not_nan(check):
    assert passes(check, 1 + 1e-6, 1, "It") and passes(check, 1 - 1e-6, 1, "It")
    assert passes(check, 2, 1, "It") != passes(check, 0.5, 1, "It")
    assert not passes(check, np.nan, 1, "It")


def test_an_estimate_fails_no_more_often_than_stated():
    means = np.random.default_rng(0).binomial(400, 0.1, size=2000) / 400
    options = dict(draws=400, deviation=0.3, spread=0.9, false_fail=0.01)
    assert sum(not passes(checks.estimates, mean, 0.1, **options) for mean in means) <= 20
    assert not passes(checks.estimates, 0.2, 0.1, **options)
