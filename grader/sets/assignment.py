"""What the commands ask of whatever they are given as SET. Each format of set implements these two classes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from grader.base.errors import Unreadable
from grader.base.outline import Outline
from grader.base.package import JUDGING, core_files, plugin_files
from grader.base.results import Result
from grader.execution import Files, Job
from grader.hooks.registry import JUDGING_GROUPS, entry_points
from grader.sets.solutions import ModelSolution

if TYPE_CHECKING:
    from grader.submissions.excerpts import Excerpt

AnyJudge = TypeVar("AnyJudge", bound="Judge")


class Illustrations(NamedTuple):
    """What a report shows of one answer besides its marks."""

    source: str = ""
    plots: Sequence[tuple[str, str]] = ()
    """The caption and the base64 PNG of each plot."""


class Finding(NamedTuple):
    """One thing that `grader verify` has to say about a problem."""

    severity: Literal["fault", "warning", "note"]
    """Any fault makes `grader verify` fail."""
    text: str


@dataclass
class Verification:
    """What `grader verify` found about one problem."""

    problem: str
    findings: list[Finding] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)
    """The problem's row in the printed table, by the title of each column."""
    seconds: float = 0
    """The CPU time that a right answer takes."""
    details: dict[str, Any] = field(default_factory=dict)
    """Further keys for its line of `--json`."""

    @property
    def faults(self) -> list[str]:
        return [finding.text for finding in self.findings if finding.severity == "fault"]


class Judge(ABC):
    """Grades one submission at a time. Use it as a context manager, from one thread.

    A judge is made and prepared once, and then forked for each core. So it must start no process until it grades.
    """

    possible: float
    """The points of the whole assignment."""

    def __enter__(self: AnyJudge) -> AnyJudge:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @abstractmethod
    def grade(self, files: Files, main: str | None = None) -> Result:
        """Grade a submission. `main` is the file that the student named, if they did. This never raises."""

    @abstractmethod
    def read(self, path: Path) -> tuple[Files, str | None]:
        """Return the arguments of `grade` for the path that `grader check` was given. Raises `Unreadable`."""

    @abstractmethod
    def close(self) -> None:
        """End every process that the judge has started."""

    def check(self, path: Path) -> tuple[Result, Files, str | None]:
        """Grade the path that `grader check` was given. Also return what was read, for a report."""
        try:
            files, main = self.read(path)
        except Unreadable as cause:
            return Result("unreadable", None, self.possible, message=str(cause)), {}, None
        self.prepare()  # The student's libraries are still loading meanwhile.
        return self.grade(files, main), files, main

    def prepare(self) -> None:  # noqa: B027
        """Do the work that all submissions share."""

    def try_process(self) -> None:  # noqa: B027
        """Start a student process and end it, so that a machine that cannot do so raises `GraderError` at once."""

    def illustrate(self, files: Files, main: str | None, result: Result) -> dict[str, Illustrations]:
        """Return what a student's report shows for each problem."""
        return {}


class Assignment(ABC):
    """A set in any format. Making one must be quick, because even a run with nothing to grade does it."""

    caveat = ""
    """A sentence that the summary of every `grader grade` repeats."""
    has_seeds = False
    """Its cases are drawn from seeds, so `grader verify` tries several."""

    def __init__(self, path: Path, root: Path) -> None:
        self.path = path
        """The file or folder that stands for the assignment on the command line."""
        self.root = root
        """A folder that holds `path`. The names in `files` are relative to it."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    @abstractmethod
    def files(self) -> dict[str, Path]:
        """Every file that can decide a mark, found without running any. A cluster's workers get a copy of these."""

    @cached_property
    def fingerprint(self) -> str:
        """Eight digits that change with the assignment's own files, and with nothing else."""
        return fingerprint(self.files)

    @cached_property
    def version(self) -> str:
        """A digest of all that can decide a mark: the fingerprint, and the code of the judge and of its plugins."""
        code = core_files(JUDGING)
        for group in JUDGING_GROUPS:
            for target in entry_points()[group]:
                code |= plugin_files(target)
        return self.fingerprint + fingerprint(code)

    @property
    def libraries(self) -> list[str]:
        """A quick guess at the modules that answers import, which are then loaded early. Only speed depends on it."""
        return []

    def required_modules(self) -> list[str]:
        """Return the modules that must be installed wherever it is graded."""
        return self.libraries

    def staff_copy(self) -> Files:
        """Return its files, for grading elsewhere. Raises `GraderError` if they would not work there."""
        return {name: path.read_bytes() for name, path in self.files.items()}

    @abstractmethod
    def outline(self) -> Outline:
        """Return its title and its problems."""

    @abstractmethod
    def judge(self, job: Job) -> Judge:
        """Return a judge. Raises `GraderError` if this machine cannot grade the job."""

    @abstractmethod
    def verify(self, problem: str, seeds: int, thorough: bool) -> Verification:
        """Test one problem's checks. This runs in a worker process, which may be given other problems too."""

    @abstractmethod
    def handout(self) -> Files:
        """Return the files for students. Raises `GraderError` if they would not work, or would leak a solution."""

    @abstractmethod
    def starter(self) -> Files:
        """Return the scripts and notebooks that every student is given, whose code is no sign of copying."""

    @abstractmethod
    def solutions(self) -> Files:
        """Return the scripts and notebooks that hold the staff's solutions."""

    def model_solutions(self) -> dict[str, ModelSolution]:
        """Return each problem's solution as a reader is to see it, with the rubric that marking starts from."""
        return {}

    def graded_code(self, files: Files) -> "list[Excerpt] | None":
        """Return the lines of a submission that decide its marks, or None if all do. Raises `Unreadable`."""
        return None


def fingerprint(files: Mapping[str, Path]) -> str:
    """Return a digest of some files that is the same on every system."""
    contents = [
        # Two data files can swap contents without any code changing, so their names count too.
        (b"" if name.endswith(".py") else name.encode(errors="replace")) + path.read_bytes().replace(b"\r\n", b"\n")
        for name, path in files.items()
    ]
    return sha256(b"\0".join(sorted(contents))).hexdigest()[:8]
