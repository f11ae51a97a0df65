"""A class's gradebook: who handed in what, how it was graded, and what staff have said of it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache, lru_cache, partial
from pathlib import Path

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.base.results import Result
from grader.classroom import lateness
from grader.classroom.arrivals import Arrivals
from grader.classroom.layers import combined, layers_of
from grader.classroom.records import (
    Attempt,
    ExportedGrade,
    GradingSetup,
    Mark,
    Policy,
    RosterRow,
    RubricItem,
    StudentRecord,
)
from grader.classroom.store import database
from grader.classroom.store.students import Member
from grader.classroom.store.tables import Tables
from grader.execution import Files
from grader.platforms import Student


class Gradebook:
    """One connection to the gradebook in `folder`. Open one for each thread; many may write at once.

    `grader.classroom.marks.final_marks` reads everyone's marks, and `grader.classroom.staff` changes them.
    """

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self.store = Tables(folder, create=create)

    def __enter__(self) -> "Gradebook":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        database.explain(self.folder, error)

    def close(self) -> None:
        self.store.close()

    def transaction(self, *, writes: bool = True) -> AbstractContextManager[None]:
        """Inside this, nobody else's changes show, and ours are saved together or not at all."""
        return self.store.transaction(writes=writes)

    @property
    def setup(self) -> GradingSetup:
        if setup := self.store.settings.setup():
            return setup
        raise database.no_gradebook(self.folder)

    @property
    def outline(self) -> Outline:
        return self.setup.outline

    @property
    def private(self) -> tuple[Path, ...]:
        """The paths that student code must not read when it is run again."""
        return tuple(path.resolve() for path in (self.folder, Path(self.setup.download)) if path.exists())

    @property
    def policy(self) -> Policy:
        return self.store.settings.policy()

    def require_finished(self) -> None:
        """Refuse to pass on marks that a run has begun to replace."""
        if self.store.settings.unfinished():
            raise GraderError(
                f"`grader grade` has not finished in {self.folder}, so its marks may be out of date. "
                "Wait for it, or run it again."
            )

    def students(self) -> list[Student]:
        return [member.student for member in self.store.students.members()]

    def roster_rows(self) -> dict[str, list[RosterRow]]:
        return self.store.students.roster()

    def entries(self, students: Iterable[str] | None = None) -> Iterator[StudentRecord]:
        """Yield these students by id, or everyone in order of id. Results are read one at a time."""
        reader = _Reader(self)
        return map(reader.record, self.store.students.members(students))

    def entry(self, student: str) -> StudentRecord:
        for record in self.entries([student]):
            return record
        raise GraderError(f"No student has the id {student!r}.")

    def files(self, digest: str) -> Files:
        """Return what was handed in. The files of earlier attempts are kept too."""
        return self.store.work.files(digest)

    def file(self, digest: str, path: str) -> bytes | None:
        """Return one file without reading the others."""
        return self.store.work.file(digest, path)

    def file_sizes(self, digest: str) -> dict[str, int]:
        return self.store.work.sizes(digest)

    def start_pages(self, problem: str) -> dict[str, str]:
        """Return the page at which markers have said that this problem starts, by the digest of the work."""
        return self.store.work.start_pages(problem)

    def set_start_page(self, digest: str, problem: str, page: str) -> None:
        self.store.work.put_start_page(digest, problem, page)

    def rubric(self) -> dict[int, RubricItem]:
        """Return every problem's items by id, oldest first."""
        return self.store.rubric.items()

    def history(self, student: str, problem: str) -> list[Mark]:
        """Return every mark that this student was ever given here, oldest first."""
        return [given.mark for given in self.store.marks.given_to([student]) if given.problem == problem]

    def exports(self, platform: str) -> dict[str, list[ExportedGrade]]:
        """Return what each export to this platform wrote for each student, oldest first."""
        return self.store.outputs.exports(platform)

    def record_exports(self, platform: str, exports: Mapping[str, ExportedGrade]) -> None:
        self.store.outputs.add_exports(platform, exports)


class _Reader:
    """Puts students' records together, and reads what they have in common only once."""

    def __init__(self, book: Gradebook) -> None:
        self.store, self.policy = book.store, book.policy
        setup = book.setup
        self.possible = setup.outline.possible
        self.extensions, self.arrivals = self.store.times.extensions(), Arrivals(self.store)
        self.team = cache(self.store.students.team)
        self.result_of = lru_cache(maxsize=64)(partial(self.store.results.get, setup.grading))

    def record(self, member: Member) -> StudentRecord:
        id, (team, counted_id, own_id) = member.student.id, member.placement
        attempt = self.store.attempts.get(counted_id) if counted_id else None
        own = attempt if own_id == counted_id else self.store.attempts.get(own_id) if own_id else None
        digest = attempt.digest if attempt else ""
        teammates = self.team(team) if team else {id: digest}
        sharers = tuple(mate for mate, their_digest in teammates.items() if their_digest == digest)
        layers = layers_of(id, team, digest, sharers, self.store.marks.given_to(sharers))
        arrival = self.arrivals.counting(attempt, id, sharers) if attempt else None
        extensions = (extension for mate in teammates for extension in self.extensions.get(mate, ()))
        return StudentRecord(
            student=member.student,
            file=member.file,
            team=team,
            sharers=sharers,
            attempt=attempt,
            origin=own.origin if own else {},
            result=self._result(attempt),
            layers=layers,
            marks={problem: combined(marks) for problem, marks in layers.items()},
            extension=lateness.longest(extensions, self.policy),
            arrival=arrival,
            timed_before=not arrival and bool(self.arrivals.of_students(sharers)),
            slip_days=member.slip_days,
            ruling=member.ruling,
        )

    def _result(self, attempt: Attempt | None) -> Result:
        if not attempt or not attempt.digest:
            message = attempt.refusal if attempt else "Nothing was handed in."
            return Result("unreadable", None, self.possible, message=message)
        not_graded = "This has not been graded yet: run `grader grade`."
        result = self.result_of(attempt.digest)
        return result or Result("error", None, self.possible, message=not_graded)
