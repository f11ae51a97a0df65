"""What grading gives: plain data that a student may see in full. Every view only formats it."""

from typing import Literal

from msgspec import Struct

from grader.base.measures import Measured

Status = Literal["graded", "unreadable", "error"]
State = Literal["pass", "fail", "wait"]


class Location(Struct, frozen=True, omit_defaults=True):
    """A line of a student's own work."""

    file: str
    line: int
    """From 1, within the cell if there is one."""
    cell: int | None = None
    """From 1, counting every cell of the notebook."""

    def __str__(self) -> str:
        cell = f"cell {self.cell}, " if self.cell else ""
        return f"{self.file}, {cell}line {self.line}"


class CheckResult(Struct, omit_defaults=True):
    """The score and the feedback for one check."""

    name: str
    title: str
    score: float
    possible: float
    message: str = ""
    """Why the check failed or is pending. Empty if it passed."""
    where: Location | None = None
    case: int | None = None
    """The number of the smallest failing case, if it may be shown."""
    values: dict[str, str] = {}
    """That case's arguments, then "expected" and "got", as short text."""
    replay: str = ""
    """Python that loads that case."""
    secret: bool = False
    """The public cases passed, or are none of this check's: only a secret one failed."""
    pending: bool = False
    """This waits for grading or for a marker. Its score counts as 0 until then."""

    @property
    def state(self) -> State:
        return "wait" if self.pending else "fail" if self.message else "pass"


class Behaviour(Struct, frozen=True):
    """A sketch of what a failing answer did on the public cases.

    Two answers behave alike if their shapes are equal and their numbers close.
    """

    shape: str
    numbers: tuple[float, ...] = ()
    mistake: str = ""
    message: str = ""
    """After follow-through credit, these two tell staff what is still wrong. No view for students shows them."""


class Pin(Struct, frozen=True):
    """A marker's comment on one place of a page."""

    document: str
    """The digest of the PDF or picture, so that a pin never moves to other work."""
    name: str
    """What the student knows that document as, such as "proofs.pdf"."""
    page: int
    """The number counts from 1."""
    x: float
    y: float
    """The place, as shares of the page's width and height, from its top left corner."""
    text: str

    @property
    def place(self) -> str:
        return f"{self.name}, page {self.page}" if self.page > 1 or self.name.lower().endswith(".pdf") else self.name


class Reading(Struct, frozen=True):
    """How an answer that was typed as text was understood."""

    text: str
    latex: str


class ProblemResult(Struct, omit_defaults=True):
    """The score and the feedback for one problem."""

    score: float
    possible: float
    checks: list[CheckResult] = []
    mistake: str = ""
    """The name of the known mistake or diagnosis that the answer matches."""
    hint: str = ""
    notes: list[str] = []
    output: str = ""
    """What the answer printed on public cases, if it lost marks."""
    text: str | None = None
    """A written answer, for staff to mark."""
    code: str = ""
    """Code that staff are to mark."""
    figures: list[bytes] = []
    """The pictures that the answer drew, as PNG, for staff to mark."""
    pins: list[Pin] = []
    behaviour: Behaviour | None = None
    absent: bool = False
    """The answer is missing, or still the starter's."""
    reading: Reading | None = None
    reloaded: bool = False
    """The result comes from a later run, which had more of the file's statements than the answers name."""
    short_of_time: bool = False
    """It lost marks, and a host's deadline for the whole submission stopped it before the set's own limit did."""
    measures: list[Measured] = []
    """Views for students take `shown_measures` instead."""
    exercise: str = ""
    letter: str = ""
    extra_credit: bool = False
    """These three are as in the problem's heading."""

    @property
    def shown_measures(self) -> list[Measured]:
        return [each for each in self.measures if each.measure.shown]

    @property
    def pending(self) -> float:
        """The points that are not judged yet."""
        return sum(check.possible for check in self.checks if check.pending)

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if check.state == "fail"]

    @property
    def state(self) -> State:
        if self.failures and not 0 < self.possible <= self.score:  # Staff may have given full marks all the same.
            return "fail"
        return "wait" if self.pending else "pass"


class Result(Struct, omit_defaults=True):
    """One submission's marks. `score` is None unless `status` is "graded", and `message` then says why."""

    status: Status
    score: float | None
    possible: float
    problems: dict[str, ProblemResult] = {}
    message: str = ""
    notes: list[str] = []
    """About the submission as a whole: statements that were skipped or failed, repeated definitions."""
    missing_modules: list[str] = []
    """The libraries that an answer needs and the grading machine lacks. The status is then "error"."""
    no_code: bool = False
    """Only work for staff to read was handed in, so the problems that ask for code have no answers."""
    overridden: bool = False
    """Staff set the score, so it is final even if a problem is not judged."""

    @property
    def pending(self) -> float:
        return sum(problem.pending for problem in self.problems.values())

    @property
    def pins(self) -> list[Pin]:
        return [pin for problem in self.problems.values() for pin in problem.pins]

    @property
    def passed(self) -> bool:
        """Whether no check failed. Extra credit that was not attempted does not count."""
        counted = [problem for problem in self.problems.values() if not (problem.extra_credit and problem.absent)]
        return self.status == "graded" and not any(problem.failures for problem in counted)
