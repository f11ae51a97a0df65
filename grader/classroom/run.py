"""One run of `grader grade`: store the download, grade what is new, and then switch the class over in one step.

Until that step the gradebook shows the class as it was, so markers can go on, and a killed run mixes nothing.
"""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.base.results import Result
from grader.base.secret import read_secret
from grader.classroom import publish, teams
from grader.classroom.course import address
from grader.classroom.downloads import PLAIN, read_download
from grader.classroom.gradebook import Gradebook
from grader.classroom.intake import Delivery, store_files, take_in
from grader.classroom.marking import seed_rubric
from grader.classroom.publication import Publication
from grader.classroom.records import GradingSetup, Trust
from grader.classroom.roster import StudentIndex, some
from grader.classroom.staff import claim_times
from grader.classroom.store import database
from grader.classroom.trust import judge_download
from grader.execution import Executor, Job
from grader.hooks import registry
from grader.sets.locate import open_assignment

Progress = Callable[[Iterator[tuple[str, Result]], int], Iterable[tuple[str, Result]]]
"""Passes results on, and may show how many of the given number have come."""


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    set: str
    download: Path | None
    """None grades only what the gradebook holds."""
    out: Path
    confined: bool = True
    secret_file: Path | None = None
    change_secret: bool = False
    regrade: bool = False
    accept_unanswered: bool = False
    as_latest: bool = False
    groups: Path | None = None
    disallowed_modules: tuple[str, ...] | None = None
    """None keeps staff's rulings as they are."""
    jobs: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """The values of the options that executors add."""


class GradingRun:
    """A wrong set, path or secret is refused before anything in the gradebook changes."""

    def __init__(
        self,
        request: RunRequest,
        progress: Progress = lambda results, count: results,
        tell: Callable[[str], None] = lambda news: None,
    ) -> None:
        self.request, self.progress, self.tell = request, progress, tell
        self.assignment = open_assignment(request.set)
        self.private = [path.resolve() for path in (request.out, request.secret_file, request.groups) if path]
        self.given_secret = read_secret(request.secret_file) if request.secret_file else None
        self.download = None
        if request.download:
            self._check_paths(request.download.resolve(), request.out.resolve())
            self.download = read_download(request.download, ignore=self.private, assignment=self.assignment.path)
        self.notes = [self.assignment.caveat] if self.assignment.caveat else []
        self.graded: set[str] = set()
        """The digests of the work that this run has graded."""

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        """Open the gradebook, and lock it against other runs."""
        out = self.request.out
        out.mkdir(parents=True, exist_ok=True)
        with database.sole_run(out), Gradebook(out, create=True) as book:
            yield book

    def grade(self, book: Gradebook) -> None:
        settings, old = book.store.settings, book.store.settings.setup()
        is_first = not book.store.students.placements()
        setup = self._setup(book, old, is_first)
        executor = cache(lambda hurried: self._executor(setup, self._disallowed(book), hurried))
        if changed := not old or old.grading != setup.grading:
            executor(True)  # It may refuse the job.
        delivery = None
        if self.download:
            delivery = store_files(book, self.download, repairs=setup.platform != self.download.platform)
            delivery.as_latest = self.request.as_latest
        listed = self._listed_teams(book, delivery)
        notes = self._switch(book, setup, delivery, listed, "doubted") if is_first else []

        was_unfinished = settings.unfinished()
        delivered = [attempt.digest for attempt in delivery.attempts] if delivery else []
        if digests := self._ungraded(book, setup, delivered + book.store.attempts.counted_digests()):
            with book.transaction():
                settings.put_unfinished(not is_first)
                settings.put_disallowed_modules(settings.disallowed_modules() + self._disallowed(book))
            self._grade(book, setup, executor(True), digests)
        if slow := [digest for digest in digests if digest not in self.graded]:
            if self._trust(book, setup, delivery) == "trusted":
                name = (
                    self._publish_first(book) if is_first else self._publish_provisional(book, setup, delivery, listed)
                )
                self.tell(f"All but {len(slow)} are graded, in {book.folder / name}. The rest are slow, and may hang.")
            self._grade(book, setup, executor(False), slow)

        trust = self._trust(book, setup, delivery)
        if delivery and trust == "rejected":
            self._reject(book, delivery, was_unfinished)
        notes += self._switch(book, setup, delivery, listed, trust)
        if digests := self._ungraded(book, setup, book.store.attempts.counted_digests()):
            self._grade(book, setup, executor(False), digests)  # A change of teams has brought back earlier work.

        if trust == "doubted":
            notes.append(
                f"Nothing here answers {setup.outline.name}. If it is the wrong download, grade the right one."
            )
        if changed and not is_first and not self.request.regrade:
            notes.append("The set, the grader, the secret or the confinement changed: all were regraded.")
        self.notes = list(dict.fromkeys(self.notes + notes))

    def _ungraded(self, book: Gradebook, setup: GradingSetup, digests: Iterable[str]) -> list[str]:
        """Return those that have no result, or only an error from an earlier run."""
        done = book.store.results.settled(setup.grading) | self.graded
        return [digest for digest in dict.fromkeys(digests) if digest and digest not in done]

    def _grade(self, book: Gradebook, setup: GradingSetup, executor: Executor, digests: list[str]) -> None:
        results = executor((digest, book.files(digest)) for digest in digests)
        for digest, result in self.progress(results, len(digests)):
            book.store.results.put(setup.grading, digest, result)
            self.graded.add(digest)

    def _trust(self, book: Gradebook, setup: GradingSetup, delivery: Delivery | None) -> Trust:
        if not delivery or self.request.accept_unanswered:
            return "trusted"
        return judge_download(book, delivery, setup.grading)

    def _publish_first(self, book: Gradebook) -> str:
        """Write the results so far, which replace nothing. Return the name of their table."""
        self.notes += publish.publish(book)
        return publish.GRADES

    def _publish_provisional(
        self, book: Gradebook, setup: GradingSetup, delivery: Delivery | None, listed: dict[str, list[str]] | None
    ) -> str:
        """Write the results so far beside the earlier ones, which still count. Return the name of their table."""
        with book.store.undone():
            self._switch(book, setup, delivery, listed, "trusted")
            table = publish.grades_table(book)
        with Publication(book) as files:
            files.add(publish.PROVISIONAL, table)
        self.notes += files.notes
        return publish.PROVISIONAL

    def _switch(
        self,
        book: Gradebook,
        setup: GradingSetup,
        delivery: Delivery | None,
        listed: dict[str, list[str]] | None,
        trust: Trust,
    ) -> list[str]:
        """Make the new setup, attempts and teams count, all at once. Return notes for the TA."""
        settings = book.store.settings
        with book.transaction():
            if not (old := settings.setup()) or old.stamp != setup.stamp:
                self._start_rubrics(book, setup)
            settings.put_setup(setup)
            settings.put_unfinished(False)
            settings.put_disallowed_modules(self._disallowed(book))
            book.store.results.keep_only(setup.grading)
            notes = take_in(book, delivery, trust) if delivery else []
            if listed is not None:
                book.store.students.put_listed_teams(listed)
            notes += teams.place_students(book)
            if unknown := claim_times(book):
                notes.append(f"Given an extension or a time, but matching no one student: {some(unknown)}.")
        return notes

    def _start_rubrics(self, book: Gradebook, setup: GradingSetup) -> None:
        """Give each problem that has no rubric yet the one from the set. From then on it is the markers' own."""
        started = {item.problem for item in book.rubric().values()}
        if any(heading.by_hand and name not in started for name, heading in setup.outline.problems.items()):
            for name, solution in self.assignment.model_solutions().items():
                seed_rubric(book, name, () if name in started else solution.rubric)

    def _reject(self, book: Gradebook, delivery: Delivery, was_unfinished: bool) -> None:
        with book.transaction():
            book.store.attempts.put_trust(delivery.digest, "rejected")
            book.store.settings.put_unfinished(was_unfinished)
            teams.place_students(book)
        raise GraderError(
            f"Hardly anything in {self.request.download} answers {self.assignment.name}. Is it the download of "
            "another assignment? No grade was changed. If it is the right one, add --accept-unanswered."
        )

    def _listed_teams(self, book: Gradebook, delivery: Delivery | None) -> dict[str, list[str]] | None:
        """Read the list of groups, so that a fault in it is refused before the grading."""
        if not self.request.groups:
            return None
        from grader.classroom.lists import read_groups

        roster, placements = book.roster_rows(), book.store.students.placements()
        known = [each for each in book.students() if placements[each.id].own_attempt or each.id in roster]
        index = StudentIndex([*known, *(delivery.students if delivery else ())])
        listed = read_groups(self.request.groups, index)
        teams.resolve(listed, index)
        return listed

    def _check_paths(self, download: Path, out: Path) -> None:
        if download == out or download.is_relative_to(out / publish.FEEDBACK):
            raise GraderError(f"The results would mix with the submissions in {out}. Give another --out.")
        if (out / database.FILE).exists() or not out.is_dir():
            return
        present = set(os.listdir(out)) - {database.LOCK}
        if present and out.is_relative_to(download):
            raise GraderError(f"{self.request.out} may be a student's folder. Give another --out.")
        for name in (publish.GRADES, publish.FEEDBACK, publish.SECRET):
            if os.path.lexists(out / name) and not (name == publish.SECRET and out / name in self.private):
                raise GraderError(f"{self.request.out} has {name} but no gradebook. Move it, or give another --out.")

    def _setup(self, book: Gradebook, old: GradingSetup | None, is_first: bool) -> GradingSetup:
        """Return how the class is to be graded now."""
        request, established = self.request, None if is_first else old
        platform = self.download.platform if self.download else book.setup.platform
        if established and established.outline.name != self.assignment.name:
            raise GraderError(f"{request.out} holds grades for {established.outline.name}. Give another --out.")
        if established and platform not in (established.platform, PLAIN):
            raise GraderError(
                f"{request.out} was graded from a {established.platform} download, whose ids differ from "
                f"{platform}'s. Give another --out."
            )
        version, download = self.assignment.version, request.download or Path(book.setup.download)
        setup = GradingSetup(
            set=address(request.set, self.assignment),
            stamp=version,
            outline=established.outline if established and established.stamp == version else self._new_outline(),
            secret=self._secret(old),
            confined=request.confined,
            platform=established.platform if established else platform,
            download=os.fsencode(download.resolve()).decode(errors="replace"),
            regrades=old.regrades if old else 0,
        )
        anew = replace(setup, regrades=setup.regrades + 1)
        allowed_again = set(book.store.settings.disallowed_modules()) - set(self._disallowed(book))
        was_cut_short = book.store.results.version(anew.grading) is not None
        return anew if request.regrade or allowed_again or was_cut_short else setup

    def _new_outline(self) -> Outline:
        """Load the set. Everyone is about to be graded, so their libraries are imported meanwhile on another core."""
        from grader.sandbox.prestart import head_start  # A run with nothing to grade starts no process.

        head_start(self.assignment.libraries)
        return self.assignment.outline()

    def _secret(self, old: GradingSetup | None) -> str:
        if not old or self.request.change_secret:
            return self.given_secret or secrets.token_hex(16)
        if self.given_secret not in (None, old.secret):
            raise GraderError(
                f"{self.request.out} was graded with another secret. Leave out --secret-file, "
                "or add --change-secret to regrade everyone on new cases."
            )
        return old.secret

    def _disallowed(self, book: Gradebook) -> tuple[str, ...]:
        asked = self.request.disallowed_modules
        return book.store.settings.disallowed_modules() if asked is None else asked

    def _executor(self, setup: GradingSetup, disallowed_modules: tuple[str, ...], hurried: bool) -> Executor:
        request = self.request
        download = (request.download or Path(setup.download)).resolve()
        job = Job(
            set=request.set,
            secret=setup.secret,
            confined=request.confined,
            hidden=(download, *self.private) if download.exists() else tuple(self.private),
            disallowed_modules=disallowed_modules,
            jobs=request.jobs,
            hurried=hurried,
            options=request.options,
        )
        return registry.executor(job)
