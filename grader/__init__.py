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

from typing import TYPE_CHECKING

from grader.base.lazy import lazy_names

if TYPE_CHECKING:
    from grader.base.limits import Limits as Limits
    from grader.base.measures import Measure as Measure
    from grader.commands.notebook import case as case
    from grader.commands.notebook import check as check
    from grader.hooks.specs import hookimpl as hookimpl
    from grader.plugins.formula import formula as formula
    from grader.sets.borrowing import borrow as borrow
    from grader.sets.declare import problem as problem
    from grader.sets.declare import value as value
    from grader.sets.declare import written as written
    from grader.sets.exercises import exercise as exercise
    from grader.sets.exercises import extra_credit as extra_credit
    from grader.sets.model import Answer as Answer
    from grader.sets.model import Case as Case
    from grader.sets.model import Rng as Rng
    from grader.sets.model import Settings as Settings
    from grader.sets.oracle import oracle as oracle
    from grader.sets.private import alternative as alternative
    from grader.sets.private import mistake as mistake
    from grader.sets.private import staff_check as staff_check
    from grader.sets.saved import saved as saved
    from grader.sets.solutions import model_solution as model_solution
    from grader.values.forms import Array as Array
    from grader.values.forms import Indices as Indices
    from grader.values.forms import Matrix as Matrix
    from grader.values.forms import Tensor as Tensor
    from grader.values.forms import Vector as Vector

__version__ = "0.2.0"

# Imported on first use, so that the command line and each student process load only what they need.
_HOMES = {
    "sets.declare": "problem value written",
    "sets.borrowing": "borrow",
    "values.forms": "Array Indices Matrix Tensor Vector",
    "sets.model": "Answer Case Rng Settings",
    "sets.exercises": "exercise extra_credit",
    "sets.saved": "saved",
    "sets.solutions": "model_solution",
    "sets.oracle": "oracle",
    "sets.private": "alternative mistake staff_check",
    "hooks.specs": "hookimpl",
    "plugins.formula": "formula",
    "base.measures": "Measure",
    "base.limits": "Limits",
    "commands.notebook": "case check",
}
__all__, __getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
