"""An exercise gives several problems one title, one stem and a subtotal."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

from grader.sets.model import Problem
from grader.sets.validate import require_raw


@dataclass(frozen=True, eq=False)
class Exercise:
    title: str
    stem: str
    parts: tuple[Problem, ...]


def exercise(title: str, stem: str, *, parts: Sequence[Problem]) -> Exercise:
    """Make problems the parts (a), (b) and so on of one exercise. The stem is Markdown, and comes before them all.

    Each part is still graded and marked under its own name.
    """
    if not (isinstance(title, str) and title.strip() and isinstance(stem, str)):
        raise TypeError("an exercise takes a title and a stem, both as text")
    require_raw(f"{title}\n{stem}", f"the exercise {title!r}")
    if not (isinstance(parts, list | tuple) and parts and all(isinstance(part, Problem) for part in parts)):
        raise TypeError("parts takes a list of problems that are defined above, without quotes")
    return Exercise(" ".join(title.split()), inspect.cleandoc(stem), tuple(parts))
