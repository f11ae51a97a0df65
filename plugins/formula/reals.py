"""Functions of real numbers at any precision, which refuse whatever would take long to work out."""

import math
import operator
from collections.abc import Callable

from .matrices import Precision, Value

EXPONENT_BITS = 1100
"""An exponent, or an angle, may be at most two to this power."""
SMALL = 500
"""Factorials and binomials of whole numbers below this are quick."""
COMPARISONS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "==": operator.eq}
COMPARISONS |= {"<": operator.lt, ">": operator.gt}


class TooLarge(ArithmeticError):
    """A number is too large to work with, or the work would take too long."""


def snapped(mp: Precision, x: Value) -> Value:
    """Return the nearest whole number if only rounding can have kept x from it, as in log(8)/log(2)."""
    if not x or not 0 <= mp.mag(x) < mp.prec // 2:
        return x
    nearest = mp.nint(x)
    return nearest if abs(x - nearest) < mp.ldexp(abs(x), 32 - mp.prec) else x


def whole(mp: Precision, x: Value) -> int:
    """Return a count or a position as an integer."""
    if x and mp.mag(x) > 60:
        raise TooLarge
    if not mp.isint(x := snapped(mp, x)):
        raise ValueError("it is not a whole number")
    return int(x)


def bounded(mp: Precision, x: Value) -> Value:
    if x and mp.mag(x) > EXPONENT_BITS:
        raise TooLarge
    return x


def power(mp: Precision, base: Value, exponent: Value) -> Value:
    exponent = snapped(mp, bounded(mp, exponent))
    if not base or abs(exponent) < 2**16 and mp.isint(exponent):
        return base**exponent
    if base < 0 and not mp.isint(exponent):
        raise ValueError("the result is not real")
    sign = -1 if base < 0 and int(exponent) % 2 else 1
    with mp.extraprec(max(mp.mag(exponent), 0) + 32):
        return sign * mp.exp(bounded(mp, exponent * mp.ln(abs(base))))


def root(mp: Precision, x: Value, degree: Value) -> Value:
    if x < 0 and whole(mp, degree) % 2:
        return -power(mp, -x, 1 / degree)
    return power(mp, x, 1 / degree)


def log(mp: Precision, x: Value) -> Value:
    if not x:
        raise ZeroDivisionError
    return mp.ln(snapped(mp, x))


def gamma(mp: Precision, x: Value) -> Value:
    x = snapped(mp, bounded(mp, x))
    if mp.isnpint(x):
        raise ZeroDivisionError
    return mp.gamma(x)


def binomial(mp: Precision, n: Value, k: Value) -> Value:
    n, k = snapped(mp, bounded(mp, n)), snapped(mp, bounded(mp, k))
    if mp.isint(n) and mp.isint(k) and 0 <= n < SMALL:
        return mp.mpf(math.comb(int(n), int(k)) if k >= 0 else 0)
    return mp.binomial(n, k)


def _limited(name: str) -> Callable[[Precision, Value], Value]:
    return lambda mp, x: getattr(mp, name)(bounded(mp, x))


def _stepped(name: str) -> Callable[[Precision, Value], Value]:
    """These functions jump or end at a whole number, so rounding must not carry the argument past one."""
    return lambda mp, x: getattr(mp, name)(snapped(mp, x))


def _saturating(name: str) -> Callable[[Precision, Value], Value]:
    """Far from zero these are as good as constant, and mpmath would be slow to find that."""
    return lambda mp, x: getattr(mp, name)(max(min(x, 2**30), -(2**30)))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _limited(name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh")},
    **{name: _stepped(name) for name in ("floor", "ceil")},
    **{f"arc{name}": _stepped(f"a{name}") for name in ("sin", "cos", "tan", "tanh")},
    **{name: _saturating(name) for name in ("tanh", "erf")},
    "Phi": _saturating("ncdf"),
    "sigmoid": lambda mp, x: 1 / (1 + mp.exp(-bounded(mp, x))),
    "sqrt": lambda mp, x: mp.sqrt(x),
    "abs": lambda mp, x: abs(x),
    "sign": lambda mp, x: mp.sign(x),
    "relu": lambda mp, x: max(x, mp.zero),
    "negate": lambda mp, x: -x,
    "min": lambda mp, *values: min(values),
    "max": lambda mp, *values: max(values),
    "and": lambda mp, *values: mp.mpf(int(all(values))),
    "or": lambda mp, *values: mp.mpf(int(any(values))),
    "divide": lambda mp, x, y: x / y,
    "entrywise": lambda mp, x, y: x * y,
    "power": power,
    "entrywise_power": power,
    "root": root,
    "log": log,
    "logarithm": lambda mp, x, base: log(mp, x) / log(mp, base),
    "Gamma": gamma,
    "factorial": lambda mp, x: gamma(mp, x + 1),
    "binomial": binomial,
}
"""Each takes the precision and then numbers. On arrays, each applies to one entry at a time."""
