"""Imports the modules of a course."""

import sys
from hashlib import sha256
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from grader.base.errors import GraderError
from grader.base.places import describe_error, place
from grader.sets.model import Exercise, Problem


def module(path: Path) -> ModuleType:
    """Import a course's module, with the course folder as a package so that siblings import relatively."""
    course = "_course_" + sha256(bytes(path.parents[1])).hexdigest()[:8]
    if course not in sys.modules:
        sys.modules[course] = module_from_spec(ModuleSpec(course, None, is_package=True))
        sys.modules[course].__path__ = [str(path.parents[1])]
    try:
        return import_module(f"{course}.{path.parent.name}.{path.stem}")
    except GraderError:
        raise
    except Exception as error:
        raise GraderError(describe_error(error)) from error


def declared(path: Path) -> dict[str, Problem]:
    """Return the problems of a public module in order, with the parts of its exercises."""
    problems: dict[str, Problem] = {}
    for name, thing in vars(module(path)).items():
        for problem in thing.parts if isinstance(thing, Exercise) else [thing]:
            if isinstance(problem, Problem) and problems.setdefault(problem.name, problem) is not problem:
                raise GraderError(f"{place(problem.stub)}: {name} is a second problem named {problem.name}.")
    return problems
