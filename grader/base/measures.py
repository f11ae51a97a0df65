"""A measure is a number that a check reports besides its verdict, such as a held-out accuracy."""

from typing import Literal

from msgspec import Struct


class Measure(Struct, frozen=True):
    """Give one to a check as `measure=`. The check then takes `report`, and calls it with the number on each case."""

    name: str
    shown: bool = False
    """Students see their own value, and a platform's leaderboard may show it."""
    best: Literal["highest", "lowest"] = "highest"

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and isinstance(self.shown, bool)):
            raise TypeError('a measure takes a name, as in Measure("accuracy", shown=True)')
        if self.best not in ("highest", "lowest"):
            raise ValueError('best is "highest" or "lowest"')


class Measured(Struct, frozen=True):
    """The value of a measure for one answer."""

    measure: Measure
    value: float

    def __str__(self) -> str:
        return f"{self.measure.name}: {self.value:.6g}"
