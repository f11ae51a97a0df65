"""What `grader release` can write."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import click


@dataclass(frozen=True)
class ReleaseTarget:
    """Something that `grader release` can build."""

    name: str
    """`grader release --NAME` chooses it. The one named "handout" is written by default."""
    help: str
    write: Callable[..., Iterable[str]]
    """Takes the assignment, the `--out` folder or None, and its options by name. Returns the lines to print."""
    options: Sequence[click.Option] = ()
