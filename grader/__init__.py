r"""An autograder and problem-set toolkit for courses in machine-learning theory.

A set is two files. `problems/NAME.py` is public:

    '''Scaling: a first set.'''
    from grader import Vector, problem

    def vectors(rng, size):
        return dict(x=rng.normal(size=size + 1))

    @problem(points=2, inputs=vectors)
    def unit(x: Vector) -> Vector:
        r'''Return $x / \|x\|$.'''

and `reference/NAME.py`, beside it, holds a function of the same name.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.authoring.declare import borrow as borrow
    from grader.authoring.declare import problem as problem
    from grader.authoring.declare import value as value
    from grader.authoring.declare import written as written
    from grader.authoring.forms import Array as Array
    from grader.authoring.forms import Indices as Indices
    from grader.authoring.forms import Matrix as Matrix
    from grader.authoring.forms import Tensor as Tensor
    from grader.authoring.forms import Vector as Vector
    from grader.authoring.model import Answer as Answer
    from grader.authoring.model import Case as Case
    from grader.authoring.model import Rng as Rng
    from grader.authoring.model import Settings as Settings
    from grader.authoring.oracle import oracle as oracle
    from grader.authoring.private import alternative as alternative
    from grader.authoring.private import mistake as mistake
    from grader.authoring.private import staff_check as staff_check
    from grader.hooks import hookimpl as hookimpl
    from grader.limits import Limits as Limits
    from grader.notebook import case as case
    from grader.notebook import check as check

__version__ = "0.1.0"

# Imported on first use, so that the command line and each student process load only what they need.
_HOMES = {
    "authoring.declare": "borrow problem value written",
    "authoring.forms": "Array Indices Matrix Tensor Vector",
    "authoring.model": "Answer Case Rng Settings",
    "authoring.oracle": "oracle",
    "authoring.private": "alternative mistake staff_check",
    "hooks": "hookimpl",
    "limits": "Limits",
    "notebook": "case check",
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"grader.{home}"), name)
    raise AttributeError(f"module 'grader' has no attribute {name!r}")
