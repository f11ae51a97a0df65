"""Makes every common source of randomness repeat."""

import random
import sys

import numpy.random


def seed(number: int) -> None:
    """Seed `random`, numpy (a bare `default_rng()` too) and, if it is loaded, torch."""
    random.seed(number)
    numpy.random.seed(number & 0xFFFFFFFF)
    numpy.random.bit_generator.randbits = _Entropy(number)  # type: ignore[attr-defined]
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(number)


class _Entropy:
    """Stands in for the system's entropy when numpy makes a generator without a seed."""

    def __init__(self, number: int) -> None:
        self.state = number

    def __call__(self, bits: int) -> int:
        self.state += 1 << 64
        return self.state
