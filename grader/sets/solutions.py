"""The staff's own answer to a problem that they mark by hand, and the rubric that marking starts from."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

from grader.sets.validate import require_raw


@dataclass(frozen=True)
class ModelSolution:
    """The solution to a written problem, with its rubric."""

    text: str
    """Markdown, with mathematics."""
    rubric: tuple[tuple[str, float], ...] = ()

    @property
    def points(self) -> float:
        """What an answer earns with every item that adds points."""
        return sum(points for _, points in self.rubric if points > 0)

    def scaled_to(self, possible: float) -> "ModelSolution":
        """Return it with a rubric for that many points, which differ from its own if the problem was borrowed."""
        return ModelSolution(self.text, tuple((text, points * possible / self.points) for text, points in self.rubric))


def model_solution(text: str, *, rubric: Sequence[tuple[str, float]] = ()) -> ModelSolution:
    """Give the answer to a written problem, in Markdown. Assign it to the problem's name in the reference.

    Each item of the rubric is a description and its points. Those above zero add up to the problem's points.
    """
    if not (isinstance(text, str) and text.strip()):
        raise TypeError("a model solution takes its text first")
    if not (isinstance(rubric, list | tuple) and all(map(_is_item, rubric))):
        raise TypeError('rubric takes a list of pairs, such as [("States the bound", 1)]')
    if len({description for description, _ in rubric}) < len(rubric):
        raise ValueError("two items of the rubric have the same text")
    for each in (text, *(description for description, _ in rubric)):
        require_raw(each, "a model solution")
    return ModelSolution(inspect.cleandoc(text), tuple((" ".join(words.split()), points) for words, points in rubric))


def _is_item(item: object) -> bool:
    match item:
        case (str(description), int(points) | float(points)):
            return bool(description.strip()) and isfinite(points)
    return False
