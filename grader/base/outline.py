"""An assignment as plain data, so that views and the gradebook never have to import it."""

from collections.abc import Collection

from msgspec import Struct

from grader.base.measures import Measure


class CheckHeading(Struct, frozen=True):
    """What an outline says of one check."""

    name: str
    title: str
    possible: float
    staff_only: bool = False


class Heading(Struct, frozen=True, omit_defaults=True):
    """What there is to say about one problem before anyone has answered it."""

    possible: float
    kind: str
    """The name of its kind, such as "function"."""
    by_hand: bool = False
    """Staff mark it."""
    call: str = ""
    """Its name with its parameters, if it has any."""
    statement: str = ""
    """Markdown, with mathematics."""
    checks: tuple[CheckHeading, ...] = ()
    exercise: str = ""
    """The title of the exercise that it is a part of, if it is. The parts of one follow each other."""
    letter: str = ""
    """Which part it is."""
    stem: str = ""
    """The Markdown that comes before all the parts of its exercise."""
    extra_credit: bool = False
    """Its points raise a score, and are not among the assignment's possible points."""
    measures: tuple[Measure, ...] = ()


class LentIntroduction(Struct, frozen=True):
    """The introduction of another set, which comes with the problems that are borrowed from it."""

    heading: str
    text: str
    """Markdown, which starts by naming the problems."""
    problems: tuple[str, ...]

    def comes_before(self, here: Collection[str], shown: Collection[str]) -> bool:
        """Say whether the first of its problems that a document shows is one of those `here`."""
        return next((name for name in self.problems if name in shown), None) in here


class Outline(Struct, frozen=True, omit_defaults=True):
    """An assignment's title, problems and checks, as plain data."""

    name: str
    title: str
    problems: dict[str, Heading]
    possible: float
    introduction: str = ""
    lent_introductions: tuple[LentIntroduction, ...] = ()

    @property
    def measures(self) -> list[tuple[str, Measure]]:
        """Each measure, after the name of its problem."""
        return [(name, measure) for name, heading in self.problems.items() for measure in heading.measures]
