"""One run of `grader grade`: settle how the class is graded, take in the download, grade what is new."""

import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import click

from grader.base.errors import GraderError
from grader.base.secret import read_secret
from grader.classroom import database, publish
from grader.classroom.downloads import PLAIN, read_download
from grader.classroom.gradebook import Gradebook
from grader.classroom.intake import some, take_in
from grader.classroom.records import Setup
from grader.classroom.staff import claim_times
from grader.classroom.teams import apply_groups, share_marks
from grader.execution import Executor, Job
from grader.hooks import registry
from grader.sets.locate import open_assignment, registered


@dataclass(frozen=True, kw_only=True)
class Request:
    set: str
    download: Path
    out: Path
    confined: bool = True
    secret_file: Path | None = None
    change_secret: bool = False
    groups: Path | None = None
    jobs: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """The values of the options that executors add."""


class Run:
    """A wrong set, path or secret is refused before any result in the gradebook is touched."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.assignment = open_assignment(request.set)
        self.private = [path.resolve() for path in (request.out, request.secret_file, request.groups) if path]
        self._check_paths()
        self.given_secret = read_secret(request.secret_file) if request.secret_file else None
        self.download = read_download(request.download, ignore=self.private)
        self.notes = [self.assignment.caveat] if self.assignment.caveat else []
        self.executor = cache(self._executor)

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        """The gradebook, locked against other runs, with the download in it."""
        out = self.request.out
        out.mkdir(parents=True, exist_ok=True)
        with database.sole_run(out), Gradebook(out, create=True) as book:
            setup = self._settle(book)
            self.notes += take_in(book, self.download, supplement=setup.platform != self.download.platform)
            self.notes += apply_groups(book, self.request.groups)
            share_marks(book)
            if unknown := claim_times(book):
                self.notes.append(f"Given an extension or a time, but matching no one student: {some(unknown)}.")
            yield book

    def grade(self, book: Gradebook) -> int:
        """Grade what has no result, saving each as it comes, and return how many that was."""
        if digests := book.ungraded():
            results = self.executor(book.setup.secret)((digest, book.files(digest)) for digest in digests)
            with click.progressbar(
                results,
                length=len(digests),
                label=f"Grading {len(digests)} submission{'s' * (len(digests) > 1)}",
                file=sys.stderr,
                show_pos=True,
                fill_char=click.style("━", fg="green"),
                empty_char=" ",
                bar_template="%(label)s  %(bar)s  %(info)s",
            ) as progress:
                for digest, result in progress:
                    book.save(digest, result)
        return len(digests)

    def _check_paths(self) -> None:
        request = self.request
        download, out = request.download.resolve(), request.out.resolve()
        if download == out or download.is_relative_to(out / publish.FEEDBACK):
            raise GraderError(f"The results would mix with the submissions in {out}. Give another --out.")
        if (out / database.FILE).exists() or not out.is_dir():
            return
        present = set(os.listdir(out)) - {database.LOCK}
        if present and out.is_relative_to(download):
            raise GraderError(f"{request.out} may be a student's folder. Give another --out.")
        for name in (publish.GRADES, publish.FEEDBACK, publish.SECRET):
            if os.path.lexists(out / name) and not (name == publish.SECRET and out / name in self.private):
                raise GraderError(f"{request.out} has {name} but no gradebook. Move it, or give another --out.")

    def _settle(self, book: Gradebook) -> Setup:
        """Record how the class is graded now. Results of another set, secret or confinement stop counting."""
        request, old = self.request, book.setting("setup", Setup)
        platform = self.download.platform
        if old and old.outline.name != self.assignment.name:
            raise GraderError(f"{request.out} holds grades for {old.outline.name}. Give another --out.")
        if old and platform not in (old.platform, PLAIN):
            raise GraderError(
                f"{request.out} was graded from a {old.platform} download, whose ids differ from "
                f"{platform}'s. Give another --out."
            )
        version, secret = self.assignment.version, self._secret(old)
        changed = not old or (old.stamp, old.secret, old.confined) != (version, secret, request.confined)
        if changed:
            self.executor(secret)  # It may refuse, and the old results must then stand.
        setup = Setup(
            set=request.set if request.set in registered().paths else str(self.assignment.path),
            stamp=version,
            outline=old.outline if old and not changed else self.assignment.outline(),
            secret=secret,
            confined=request.confined,
            platform=old.platform if old else platform,
            download=os.fsencode(request.download.resolve()).decode(errors="replace"),
        )
        with book.transaction():
            if changed:
                book.db.execute("UPDATE results SET current = 0")
            if setup != old:
                book.put("setup", setup)
        if old and changed:
            self.notes.append("The set, the grader, the secret or the confinement changed: all were regraded.")
        self.notes += publish.write(book, publish.SECRET, f"{secret}\n", mode=0o600)
        return setup

    def _secret(self, old: Setup | None) -> str:
        if not old or self.request.change_secret:
            return self.given_secret or secrets.token_hex(16)
        if self.given_secret not in (None, old.secret):
            raise GraderError(
                f"{self.request.out} was graded with another secret. Leave out --secret-file, "
                "or add --change-secret to regrade everyone on new cases."
            )
        return old.secret

    def _executor(self, secret: str) -> Executor:
        request = self.request
        return registry.executor(
            Job(
                set=request.set,
                secret=secret,
                confined=request.confined,
                hidden=(request.download.resolve(), *self.private),
                jobs=request.jobs,
                options=request.options,
            )
        )
