"""From Euclid to RSA.

All numbers are Python integers or fractions, and answers are exact.
"""

from fractions import Fraction
from math import gcd

from course_number_theory.residues import residue

from grader import problem, written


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


def quotients(rng, size):
    return dict(start=Fraction(int(rng.integers(1, 9)), 7), terms=[int(n) for n in rng.integers(1, 9, 3 * size)])


@problem(points=2, inputs=quotients)
def continued(start: Fraction, terms: list[int]) -> Fraction:
    r"""Begin with $x$ = `start`. For each term $a$ in turn, replace $x$ by $a + 1/x$. Return the last $x$."""


def powers(rng, size):
    base, exponent, modulus = (int(n) for n in rng.integers(100**size, 100 ** (size + 1), 3))
    return dict(base=base, exponent=exponent, modulus=modulus)


@problem(points=3, inputs=powers, forbid=["builtins.pow"])
def power(base: int, exponent: int, modulus: int) -> int:
    """Return `base` to the power `exponent`, modulo `modulus`, without `pow`. Exponents have up to 14 digits."""


@residue(points=1, modulus=40)
def private_key():
    r"""Any $d$ with $ed \equiv 1 \pmod{\varphi(n)}$, for $n = 55$ and $e = 3$."""


@written(points=3)
def correctness():
    r"""Prove that $m^{ed} \equiv m \pmod n$ for every $m$."""
