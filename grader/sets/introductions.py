"""The introductions of sets. A borrowed problem brings its lender's, which holds the notation that it uses."""

import inspect
from collections.abc import Mapping
from pathlib import Path

from grader.base.errors import GraderError
from grader.base.numbering import numbered
from grader.base.outline import LentIntroduction
from grader.base.words import plural
from grader.sets.model import Problem
from grader.sets.modules import module
from grader.sets.validate import require_raw

NO_MORE = "It may describe further work, which you are not asked to do."
"""An introduction often outlines its whole set, of which only a part is borrowed."""


def title_and_introduction(public: Path) -> tuple[str, str]:
    """Return the first paragraph of a public module's docstring, and the rest of it."""
    try:
        require_raw(module(public).__doc__, "the docstring of the set")
    except ValueError as error:
        raise GraderError(f"{public}:1: {error}.") from None
    title, _, introduction = (inspect.getdoc(module(public)) or public.stem).partition("\n\n")
    return title.rstrip("."), introduction


def lent_introductions(borrower: Path, problems: Mapping[str, Problem]) -> tuple[LentIntroduction, ...]:
    """Return the introduction of each other set that these problems have come from or through, once."""
    governed: dict[tuple[str, str], list[str]] = {}
    for name, problem in problems.items():
        for opening in dict.fromkeys(title_and_introduction(home) for home in problem.homes if home != borrower):
            governed.setdefault(opening, []).append(name)
    return tuple(
        LentIntroduction(
            heading=f'From the set "{" ".join(title.split())}"',
            text=f"This introduction applies only to {_listed(names, problems)}.\n{NO_MORE}\n\n{text}",
            problems=tuple(names),
        )
        for (title, text), names in governed.items()
        if text
    )


def _listed(names: list[str], problems: Mapping[str, Problem]) -> str:
    """Name some problems in words. An exercise's number stands for all of its parts."""
    items = numbered(problems)
    exercises = [item for item in items if item.title and item.problems.keys() <= {*names}]
    words = [f"`{name}`" for name in names if not any(name in item.problems for item in exercises)]
    if exercises:
        words.append(f"{plural('exercise', len(exercises))} {_joined([str(item.number) for item in exercises])}")
    return _joined(words)


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
