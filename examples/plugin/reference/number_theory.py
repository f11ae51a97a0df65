"""Solutions to `number_theory`."""

from math import gcd

from grader import alternative, mistake


def bezout(a, b):
    if not b:
        return 1, 0  # survives: any y will do when b is 0
    x, y = bezout(b, a % b)
    return y, x - a // b * y


@mistake(bezout)
def swapped(a, b):
    """Which coefficient goes with a?"""
    return bezout(b, a)


@alternative(bezout)
def by_inverse(a, b):
    common = gcd(a, b)
    x = pow(a // common, -1, b // common)
    return x, (common - a * x) // b


def power(base, exponent, modulus):
    result = 1
    for bit in f"{exponent:b}":
        result = result * result * (base if bit == "1" else 1) % modulus
    return result


@mistake(power)
def reduces_the_exponent(base, exponent, modulus):
    """Powers repeat, but is their period the modulus?"""
    return power(base, exponent % modulus + modulus * (exponent < modulus), modulus)


private_key = 27


@mistake("private_key")
def modulo_n():
    """Exponents are not inverted modulo n."""
    return 37


def continued(start, terms):
    for term in terms:
        start = term + 1 / start
    return start


@mistake(continued)
def backwards(start, terms):
    """In which order do the terms come?"""
    return continued(start, terms[::-1])
