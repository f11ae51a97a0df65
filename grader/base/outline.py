"""An assignment as plain data, so that views and the gradebook never have to import it."""

from msgspec import Struct


class CheckHeading(Struct, frozen=True):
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


class Outline(Struct, frozen=True):
    name: str
    title: str
    problems: dict[str, Heading]
    possible: float
