"""Makes every common source of randomness repeat, so that a regrade gives the same marks."""

import gc
import hashlib
import os
import random
import sys
from typing import Any

import numpy.random


class _Entropy:
    """Stands in for the system's entropy, from which a generator that is given no seed takes one."""

    def __init__(self) -> None:
        self.state = 0

    def number(self, bits: int = 128) -> int:
        """Return a number that has not been given before.

        A generator scrambles its seed, so it need not look random.
        """
        self.state += 1 << 64
        return self.state

    def bytes(self, size: int, flags: int = 0) -> bytes:
        return hashlib.shake_128(b"%d" % self.number()).digest(size)

    def scrambled(self) -> int:
        """Return a number below 2**63 that does look random."""
        return int.from_bytes(self.bytes(8), "little") >> 1


_entropy = _Entropy()


def seed(number: int) -> None:
    """Seed `random`, numpy (a bare `default_rng()` too) and, if it is loaded, torch."""
    _entropy.state = number
    random.seed(number)
    numpy.random.seed(number & 0xFFFFFFFF)
    numpy.random.bit_generator.randbits = _entropy.number  # type: ignore[attr-defined]
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(number)


def reseed() -> None:
    """Give the global generators new streams that still repeat, as a newly started worker expects."""
    seed(_entropy.scrambled())


def replace_system_entropy() -> None:
    """Make whatever asks the system for randomness follow the last `seed`.

    That is `random.Random()`, `random.seed()`, `torch.seed()`, `os.urandom`, `secrets`, `uuid.uuid4` and numba.
    Only a student's process may call this, because the judge's secrets must stay unpredictable.
    """
    os.urandom = vars(random)["_urandom"] = _entropy.bytes
    if hasattr(os, "getrandom"):
        vars(os)["getrandom"] = _entropy.bytes
    _replace_in_random()
    if torch := sys.modules.get("torch"):
        _replace_in_torch(torch)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_entropy.number, after_in_child=_branch_off)


def _replace_in_random() -> None:
    original = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original(self, _entropy.number() if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed


def _replace_in_torch(torch: Any) -> None:
    def seed(generator: Any) -> int:
        return generator.manual_seed(_entropy.scrambled()).initial_seed()

    # A compiled class refuses new attributes, so the method goes into the dictionary behind its `__dict__`.
    [methods] = gc.get_referents(vars(torch.Generator))
    methods["seed"] = seed
    sys._clear_type_cache()


def _branch_off() -> None:
    """Give a forked worker entropy of its own. Python seeds `random` afresh in each fork, and so does this."""
    _entropy.state = _entropy.scrambled()
    random.seed()
