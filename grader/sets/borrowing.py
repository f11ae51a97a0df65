"""Borrows a problem or an exercise from another set."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.base.errors import GraderError
from grader.sets.files import borrowed_module
from grader.sets.model import Exercise, Inputs, Problem
from grader.sets.modules import declared, module
from grader.sets.validate import require_module_path


def borrow(
    problem_set: str,
    name: str,
    *,
    points: float | None = None,
    inputs: Inputs | None = None,
    file: str | None = None,
) -> Any:
    """Return a problem or a whole exercise of another set, with its reference, hints and checks.

    `problem_set` is a registered name, or a file name such as "week1.py" beside this module. Its checks
    share `points` as they shared their own. `inputs` replaces a problem's generator. The lender's introduction
    comes too, and a part brings its stem.
    """
    require_module_path(file)
    public = _lender(Path(sys._getframe(1).f_code.co_filename), problem_set)
    problems = declared(public)
    exercises = {key: each for key, each in vars(module(public)).items() if isinstance(each, Exercise)}
    if name in problems:
        return _borrow_problem(problems[name], public, points, inputs, file)
    if name not in exercises:
        raise LookupError(f"{problem_set} has no problem {name!r}; it has {', '.join([*problems, *exercises])}")
    if inputs:
        raise TypeError(f"{name} is an exercise, so it takes no inputs: borrow its parts one by one")
    return _borrow_exercise(exercises[name], public, points, file)


def _lender(borrower: Path, name: str) -> Path:
    """Return the public module to borrow from, which must be one that a release can carry."""
    try:
        public = borrowed_module(borrower, name)
    except GraderError as error:
        raise LookupError(f'{error} For a set of this course, write "{name}.py".') from None
    meant = [(folder / name).resolve() for folder in borrower.parents[:2]]
    if name.endswith(".py") and not (public.is_file() and public.resolve() in meant):
        raise LookupError(
            f"{name} is not a set in {borrower.parent}. To borrow from another course, install that with "
            f'`pip install -e FOLDER` and write "{public.stem}", or copy the set into this course.'
        )
    return public


def _borrow_problem(
    original: Problem, lender: Path, points: float | None, inputs: Inputs | None, file: str | None
) -> Problem:
    return replace(
        original,
        suite=replace(original.suite, inputs=inputs or original.suite.inputs),
        checks=list(original.checks),
        plots=list(original.plots),
        worth=original.worth if points is None else points,
        file=original.file if original.kind.saved else file,
        lenders=(lender, *original.lenders),
        extra_credit=False,
    )


def _borrow_exercise(original: Exercise, lender: Path, points: float | None, file: str | None) -> Exercise:
    if points is not None and not points > 0:
        raise ValueError("points must be a number above 0")
    parts = tuple(_borrow_problem(part, lender, None, None, file) for part in original.parts)
    whole = replace(original, parts=parts, worth=original.worth if points is None else points)
    for part, lent in zip(parts, original.parts):
        part.part_of, part.extra_credit = whole, lent.extra_credit
    return whole
