"""How problems are arranged in a set: as the parts of an exercise, and as extra credit."""

import inspect
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import TypeVar

from grader.base.errors import GraderError
from grader.base.places import place
from grader.sets.model import Exercise, Problem
from grader.sets.validate import require_raw

ProblemOrExercise = TypeVar("ProblemOrExercise", Problem, Exercise)


def exercise(title: str, stem: str, *, parts: Sequence[Problem]) -> Exercise:
    """Make problems the parts (a), (b) and so on of one exercise. The stem is Markdown, and comes before them all.

    Each part is still graded and marked under its own name. A borrowed part adds the stem that it came with.
    """
    if not (isinstance(title, str) and title.strip() and isinstance(stem, str)):
        raise TypeError("an exercise takes a title and a stem, both as text")
    require_raw(f"{title}\n{stem}", f"the exercise {title!r}")
    if not (isinstance(parts, list | tuple) and parts and all(isinstance(part, Problem) for part in parts)):
        raise TypeError("parts takes a list of problems that are defined above, without quotes")
    if len(parts) > len(ascii_lowercase):
        raise ValueError("an exercise has at most 26 parts")
    stems = [inspect.cleandoc(stem), *(part.stem for part in parts)]
    made = Exercise(" ".join(title.split()), "\n\n".join(filter(None, dict.fromkeys(stems))), tuple(parts))
    for part in parts:
        if part.part_of and part in part.part_of.parts:
            raise ValueError(f"{part.name} is already a part of {part.exercise!r}")
        part.part_of = made
    return made


def extra_credit(work: ProblemOrExercise) -> ProblemOrExercise:
    """Let a problem, or each part of an exercise, raise the score and not the possible points.

    Write it above the problem's own decorator, or around a call of `borrow` or `exercise`.
    """
    if not isinstance(work, Problem | Exercise):
        raise TypeError("write @extra_credit above the decorator that declares the problem")
    for problem in work.parts if isinstance(work, Exercise) else [work]:
        problem.extra_credit = True
    return work


def grouped_by_exercise(problems: Mapping[str, Problem]) -> dict[str, Problem]:
    """Return the problems with each exercise's parts together, where its first one stood. Give them their letters."""
    ordered: dict[str, Problem] = {}
    exercises: dict[str, Exercise] = {}
    for name, problem in problems.items():
        if not (whole := problem.part_of):
            ordered[name] = problem
        elif exercises.setdefault(whole.title, whole) is not whole:
            raise GraderError(f"{place(problem.stub)}: {name} is in a second exercise with the title {whole.title!r}.")
        else:
            parts = [problems[part.name] for part in whole.parts if part.name in problems]
            for letter, part in zip(ascii_lowercase, (part for part in parts if part.part_of is whole)):
                ordered[part.name], part.letter = part, letter
    return ordered
