"""From Euclid to RSA.

All numbers are Python integers, and answers are exact.
"""

from math import gcd

from grader import problem, value, written


def pairs(rng, size):
    common = int(rng.integers(2, 9))
    a, b = (common * int(rng.integers(2, 10**size + 9)) for _ in "ab")
    return dict(a=a, b=b)


@problem(inputs=pairs)
def bezout(a: int, b: int) -> tuple[int, int]:
    r"""Return any integers $(x, y)$ with $ax + by = \gcd(a, b)$, for $a, b > 0$."""


@bezout.check(points=3)
def identity(got, a, b):
    """The combination is the greatest common divisor."""
    x, y = got
    assert a * x + b * y == gcd(a, b), f"a x + b y is {a * x + b * y}."


def powers(rng, size):
    base, exponent, modulus = (int(n) for n in rng.integers(100**size, 100 ** (size + 1), 3))
    return dict(base=base, exponent=exponent, modulus=modulus)


@problem(points=3, inputs=powers, forbid=["builtins.pow"])
def power(base: int, exponent: int, modulus: int) -> int:
    """Return `base` to the power `exponent`, modulo `modulus`, without `pow`. Exponents have up to 14 digits."""


@value(points=1)
def private_key() -> int:
    r"""The least $d > 0$ with $ed \equiv 1 \pmod{\varphi(n)}$, for $n = 55$ and $e = 3$."""


@written(points=3)
def correctness():
    r"""Prove that $m^{ed} \equiv m \pmod n$ for every $m$."""
