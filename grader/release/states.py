"""Digests of what a module's variables hold, by which to tell whether anything in them has changed."""

import marshal
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from hashlib import sha256
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from grader.sets.model import Exercise, Problem


class Variable(NamedTuple):
    """A global of a module, or one of its problems with all that has been added to it."""

    file: Path
    name: str
    is_problem: bool = False


RANDOM = Variable(Path(), "the random generators of libraries")
State = dict[Variable, bytes]


def problems_of(thing: Any) -> list[Problem]:
    """Return a problem, or the parts of an exercise, or nothing."""
    return list(thing.parts) if isinstance(thing, Exercise) else [thing] if isinstance(thing, Problem) else []


def state_of(modules: Mapping[Path, ModuleType], with_lines: bool = False) -> State:
    """Return a digest of each variable. `with_lines` tells functions apart by where they stand, too."""
    state = {}
    for file, module in modules.items():
        for name, thing in list(vars(module).items()):
            if not (name.startswith("__") and name.endswith("__")):
                state[Variable(file, name)] = _digest(thing, with_lines)
            for problem in problems_of(thing):
                contents = [getattr(problem, field.name) for field in fields(problem)]
                state[Variable(file, problem.name, is_problem=True)] = _digest(contents, with_lines)
    return state


def random_state() -> bytes:
    torch = sys.modules.get("torch")
    return _digest([random.getstate(), np.random.get_state(), torch and torch.get_rng_state()], False)


def stir_random_state() -> None:
    """Move each library's generator on, so that seeding it is a change even if it was just seeded so."""
    random.random()
    np.random.random()
    if torch := sys.modules.get("torch"):
        torch.rand(1)


def _digest(thing: Any, with_lines: bool) -> bytes:
    digest, waiting, seen = sha256(), [thing], dict[int, Any]()
    while waiting:
        each = waiting.pop()
        try:
            digest.update(marshal.dumps(each, 2))  # That is quick, and takes plain data and most arrays.
        except (ValueError, BufferError):
            digest.update(type(each).__name__.encode())
            if id(each) not in seen:
                seen[id(each)] = each
                with suppress(Exception):  # What cannot be looked into, such as an open file, counts by its type.
                    waiting += _parts(each, with_lines)
    return digest.digest()


def _parts(thing: Any, with_lines: bool) -> Iterator[Any]:
    """Yield what an object is made of. Problems, modules and libraries' classes count by their names alone."""
    if isinstance(thing, Problem):
        yield thing.name
    elif isinstance(thing, ModuleType):
        yield thing.__name__
    elif isinstance(thing, type):
        yield thing.__qualname__
        if thing.__module__.startswith("_course_"):
            yield thing.__bases__
            yield [(name, each) for name, each in vars(thing).items() if callable(each) or not name.endswith("__")]
    elif isinstance(thing, FunctionType):
        yield from (thing.__qualname__, with_lines and thing.__code__.co_firstlineno)
        yield from (thing.__defaults__, thing.__kwdefaults__, vars(thing))
        yield from (cell.cell_contents for cell in thing.__closure__ or ())
    elif type(thing) in (list, tuple):
        yield from thing
    elif isinstance(thing, Mapping):
        yield from thing.items()
    elif (torch := sys.modules.get("torch")) and isinstance(thing, torch.Tensor):
        yield thing.detach().numpy()
    else:
        yield getattr(thing, "__wrapped__", None)
        recipe = thing.__reduce_ex__(4)
        yield from [recipe] if isinstance(recipe, str) else [*recipe[:3], *(list(items or ()) for items in recipe[3:5])]
