"""Assertions for learning theory. Each fails with a message for the student, and NaN passes none."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import hypot, inf, isfinite, log, sqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grader.base.errors import Failure
from grader.values.forms import Reals, is_floats, items, numeric, outputs, trimmed
from grader.values.large import Blocks, blocks
from grader.values.remarks import note, use_tolerance
from grader.values.text import describe, why_not_real
from grader.values.types import as_plain, type_of

UpTo = Literal["sign", "row signs", "column signs", "scale", "order"]


def within(error: float, allowed: float, message: str) -> None:
    """Require `error` <= `allowed`. `grader verify` reports how near right answers come."""
    if not error <= allowed:
        raise Failure(message)
    if 0 < allowed < inf:
        use_tolerance(float(error / allowed))


def close(
    got: Any,
    expected: Any,
    *,
    tolerance: float = 1e-3,
    floor: float = 0,
    up_to: UpTo | None = None,
    what: str = "The result",
) -> None:
    """Require equal shapes and |got - expected| <= tolerance * max(|expected|, floor), in Frobenius norm.

    Tuples, dicts and lists of arrays are compared item by item; whole numbers, text and truth values exactly.
    Series and DataFrames are compared by label.
    Give a `floor` where the expected value can be near zero. "scale" allows a positive factor, and "order" any
    order of an array's rows or a list's items.
    """
    options: dict[str, Any] = {"tolerance": tolerance, "floor": floor, "up_to": up_to}
    if not up_to and is_floats(got) and is_floats(expected) and got.shape == expected.shape:
        _near(partial(blocks, got, expected), tolerance, floor, what)
    elif not up_to and type(got) is type(expected) is float:
        _near(lambda: [(np.array(got), np.array(expected))], tolerance, floor, what)
    elif own := type_of(expected):
        own.compare(got, expected, lambda part, target, name: close(part, target, what=name, **options), what)
    elif isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            raise Failure(f"{what} should be a dict with the keys {', '.join(map(repr, expected))}.")
        for key, each in expected.items():
            close(got[key], each, what=f"{what}[{key!r}]", **options)
    elif up_to == "order" and isinstance(expected, list) and not _flat(expected):
        left = items(got, what, len(expected))
        for each in expected:
            match = next((n for n, item in enumerate(left) if _agree(item, each, tolerance, floor)), None)
            if match is None:
                raise Failure(f"{what} is not the expected one, in any order.")
            del left[match]
    elif _has_items(expected):
        has_arrays = any(getattr(each, "ndim", 0) for each in expected)
        for index, (item, each) in enumerate(zip(outputs(got, what, len(expected), has_arrays), expected)):
            close(item, each, what=f"{what}[{index}]", **options)
    elif (target := numeric(expected, copy=bool(up_to))) is not None:
        _close_numbers(got, expected, target, what, **options)
    elif np.iscomplexobj(expected):
        close(_real_pairs(got, what), _real_pairs(expected, what), tolerance=tolerance, floor=floor, what=what)
    elif not isinstance(got, str if isinstance(expected, str) else type(expected)) or got != expected:
        raise Failure(f"{what} is not the expected one.")


def _close_numbers(
    got: Any, expected: Any, target: NDArray[Any], what: str, tolerance: float, floor: float, up_to: UpTo | None
) -> None:
    """Compare an array of numbers with the expected one. `target` is the expected value as an array."""
    if (array := numeric(got, copy=bool(up_to))) is None:
        raise Failure(f"{what} should be {describe(target)}, but {why_not_real(got)}.")
    if not array.ndim and target.shape == (1,):
        note("The result is a single number where a vector has one entry. That is accepted here.")
        array = array.reshape(1)
    array = trimmed(array, target.ndim)
    if array.shape != target.shape:
        raise Failure(f"{what} should be {describe(target)}, but is {describe(array)}.")
    if up_to:
        array = _aligned(array, target, up_to)
    if isinstance(expected, Reals) or np.asarray(expected).dtype.kind in "fc":
        _near(partial(blocks, array, target), tolerance, floor, what)
    elif any((a != b).any() for a, b in blocks(array, target)) or (type(got) is int and got != expected):
        raise Failure(f"{what} is not the expected one.")


def _real_pairs(value: Any, what: str) -> NDArray[Any]:
    """Return complex numbers as an array whose last axis holds their two parts."""
    array = np.asarray(as_plain(value))
    if array.dtype.kind not in "biufc":
        raise Failure(f"{what} should be made of numbers, but {why_not_real(value)}.")
    array = np.asarray(array, np.promote_types(array.dtype, np.complex64))
    return array[..., None].view(array.real.dtype)


def _has_items(expected: Any) -> bool:
    """Say whether a value is compared item by item, and not as one array of numbers."""
    if isinstance(expected, np.ndarray):
        return expected.dtype.kind in "mMOU" and expected.ndim > 0
    return isinstance(expected, tuple) or (isinstance(expected, list) and not _flat(expected))


def _agree(got: Any, expected: Any, tolerance: float, floor: float) -> bool:
    try:
        close(got, expected, tolerance=tolerance, floor=floor)
    except Failure:
        return False
    return True


def _flat(values: list[Any]) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _near(pairs: Callable[[], Blocks], tolerance: float, floor: float, what: str) -> None:
    """Require a result to be near the expected one. Each call of `pairs` gives the blocks of the two afresh."""
    error, size = _error_and_size(pairs(), floor)
    if not 1e-100 < size < 1e100:  # where squares may overflow or underflow
        if any(np.isinf(b).any() for _, b in pairs()):
            if any((a != b)[np.isinf(b)].any() for a, b in pairs()):
                raise Failure(f"{what} should be infinite where it is not.")
            return _near(lambda: ((a[~np.isinf(b)], b[~np.isinf(b)]) for a, b in pairs()), tolerance, floor, what)
        unit = float(np.max([np.abs(b).max(initial=floor) for _, b in pairs()])) or 1
        error, size = _error_and_size(pairs(), floor, unit)
    if error <= tolerance * size:
        return use_tolerance(error / (tolerance * size)) if error else None
    if not isfinite(error):
        is_finite = all(np.isfinite(a).all() for a, _ in pairs())
        raise Failure(f"{what} is {'far too large' if is_finite else 'not finite'}.")
    if not size:
        raise Failure(f"{what} should be zero.")
    raise Failure(f"{what} has a relative error of {error / size:.3g}; at most {tolerance:g} is allowed.")


def _error_and_size(pairs: Blocks, floor: float, unit: float = 1) -> tuple[float, float]:
    """Return the norm of the difference, and the larger of the expected norm and `floor`, both in that unit."""
    error = size = 0.0
    for got, expected in pairs:
        difference, target = (got - expected, expected) if unit == 1 else ((got - expected) / unit, expected / unit)
        error, size = hypot(error, _norm(difference)), hypot(size, _norm(target))
    return error, max(size, floor / unit)


def _norm(array: NDArray[Any]) -> float:
    return sqrt(np.vdot(array, array))


def _aligned(got: NDArray[Any], expected: NDArray[Any], up_to: UpTo) -> NDArray[Any]:
    """Return `got`, moved as near to `expected` as `up_to` allows."""
    if not got.size or not np.isfinite(got).all():
        return got
    if up_to == "scale":
        if not (got.any() and expected.any()):
            return got
        got, unit = got / np.abs(got).max(), np.abs(expected).max()
        return got * (unit * _norm(expected / unit) / _norm(got))
    target = expected / (np.abs(expected).max() or 1)  # so that products do not overflow
    if up_to == "order":
        if got.ndim == 1:
            return np.sort(got)[np.argsort(np.argsort(expected))]
        from scipy.optimize import linear_sum_assignment

        rows, targets = got.reshape(len(got), -1), target.reshape(len(got), -1)
        return got[linear_sum_assignment(np.nan_to_num(targets @ rows.T), maximize=True)[1]]
    axis = {"sign": None, "row signs": -1, "column signs": 0}[up_to]
    return got * np.where((got * target).sum(axis, keepdims=True) < 0, -1, 1)


def at_most(value: float, bound: float, what: str, *, slack: float = 1e-4) -> None:
    """Require a bound to hold, up to a relative `slack` for rounding. `what` starts the message."""
    if not value <= bound + slack * abs(bound):
        raise Failure(f"{what} is {value:.4g}, but must be at most {bound:.4g}.")
    if 0 < bound < inf:
        use_tolerance(float(value / (bound + slack * bound)))


def at_least(value: float, bound: float, what: str, *, slack: float = 1e-4) -> None:
    """Require that a value is at least a lower bound, in the way that `at_most` does for an upper one."""
    if not value >= bound - slack * abs(bound):
        raise Failure(f"{what} is {value:.4g}, but must be at least {bound:.4g}.")
    if bound > 0:
        use_tolerance(float((bound - slack * bound) / value))


@contextmanager
def raises(*kinds: type[BaseException] | str) -> Iterator[None]:
    """Require the answer, when it is called in this block, to raise one of these exceptions or a subclass.

    Give an exception that students define by its name.
    """
    names = [kind if isinstance(kind, str) else kind.__name__ for kind in kinds]
    try:
        yield
    except Failure as failure:
        if set(names).isdisjoint(getattr(failure, "exception_types", ())):
            raise
    else:
        raise Failure(f"Your code should raise {' or '.join(names)} here, but it returned.")


def is_gradient(
    gradient: ArrayLike,
    function: Callable[[NDArray[Any]], float],
    at: ArrayLike,
    *,
    step: float = 1e-5,
    tolerance: float = 1e-3,
    floor: float = 0,
    what: str = "The gradient",
) -> None:
    """Compare with central differences of `function`. A student's may be float32, and then needs step=1e-2."""
    point = np.asarray(at, dtype=float)
    moves = step * np.eye(point.size).reshape(point.size, *point.shape)
    slopes = np.array([(function(point + move) - function(point - move)) / (2 * step) for move in moves])
    named = f"{what}, against finite differences,"
    close(gradient, slopes.reshape(point.shape), tolerance=tolerance, floor=floor, what=named)


def converges(
    steps: ArrayLike,
    errors: ArrayLike,
    *,
    power: float | None = None,
    ratio: float | None = None,
    slack: float = 0.2,
    exactly: bool = False,
    what: str = "The error",
) -> None:
    """Require errors to fall as fast as steps**-power, or as ratio**steps, by a fit to their logarithms.

    The fitted exponent may fall short by the share `slack`. With `exactly`, it may not exceed it by more.
    """
    times = np.asarray(steps, dtype=float)
    if power is not None and ratio is None:
        clock, law = power * np.log(times), f"the power -{power:g}"
    elif ratio is not None and power is None:
        clock, law = -log(ratio) * times, f"a factor of {ratio:.4g} a step"
    else:
        raise TypeError("converges takes either a power or a ratio")
    sizes = np.abs(np.asarray(errors, dtype=float))
    if not np.isfinite(sizes).all():
        raise Failure(f"{what} is not finite.")
    if not (exactly or sizes.any()):
        return
    logs = np.log(np.maximum(sizes, 1e-300))
    clock = clock - clock.mean()
    speed = float(-(clock @ logs) / (clock @ clock))
    message = f"{what} should fall like {law}, but its fitted exponent is {speed:.2g} times that."
    within(abs(1 - speed) if exactly else 1 - speed, slack, message)


def approaches(
    values: Sequence[ArrayLike], limit: ArrayLike, *, tolerance: float = 1e-2, what: str = "The result"
) -> None:
    """Require each value to be nearer to `limit` than the one before, until they are within `tolerance`."""
    target = np.asarray(limit, dtype=float)
    close(values[-1], target, tolerance=tolerance, what=f"{what}, against its limit,")
    gaps = [_norm(np.reshape(value, target.shape) - target) for value in values]
    if not all(later < earlier or later <= tolerance * _norm(target) for earlier, later in zip(gaps, gaps[1:])):
        raise Failure(f"{what} does not keep getting nearer to its limit.")


def optimal(value: float, lower_bound: float, *, tolerance: float = 1e-3, what: str = "The objective") -> None:
    """Certify a minimum by a lower bound, such as a dual value: their relative gap is within `tolerance`."""
    message = f"{what} is {value:.6g}, too far above the bound of {lower_bound:.6g} to be certified as least."
    within(value - lower_bound, tolerance * abs(lower_bound), message)


def stationary(
    residual: ArrayLike, scale: float, *, tolerance: float = 1e-3, what: str = "The optimality condition"
) -> None:
    """Certify an optimum by its first-order conditions: the norm of their residual is small beside `scale`."""
    error = _norm(np.asarray(residual, dtype=float))
    within(error, tolerance * scale, f"{what} is off by {error:.2g}; at most {tolerance * scale:.2g} is allowed.")


def estimates(
    got: float,
    mean: float,
    *,
    draws: int,
    deviation: float,
    spread: float = 0,
    false_fail: float = 1e-9,
    what: str = "The estimate",
) -> None:
    """Require `got` to be a plausible average of independent draws with that exact `mean`.

    A right answer fails with probability at most `false_fail`. Either each draw has that standard `deviation`
    and lies within `spread` of the mean (Bernstein), or `spread` is 0 and it is sub-Gaussian with that scale.
    """
    level = log(2 / false_fail) / draws
    allowed = deviation * sqrt(2 * level) + 2 * spread * level / 3 + 1e-5 * abs(mean)
    message = f"{what} is {got:.4g}, but {draws} draws should give {mean:.4g} ± {allowed:.2g}."
    within(abs(got - mean), allowed, message)
