"""Tells when work failed for want of a library or of one of the course's files, which is no fault of the student's."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.api import Result, formats
from grader.execution import Job

from .course import NEVER_GIVEN, SETTINGS, STOOD_IN_FOR, is_installed
from .model import RunnableWork
from .running import Record
from .steps import SKIPS

if TYPE_CHECKING:
    from .assignment import ExistingAssignment

IMPORT_ERRORS = ("ModuleNotFoundError", "ImportError", "Skipped")
"""The last is what `pytest.importorskip` raises."""
UNNAMED = "A hidden test needs a library that this machine does not have. Staff can see which with `grader explain`."


@dataclass
class MissingLibraries:
    assignment: ExistingAssignment
    job: Job
    work: RunnableWork
    records: list[Record]
    lost_marks: bool

    def applied_to(self, result: Result) -> Result:
        """Return the result, or one without a score if something that is lacking may have cost marks."""
        if file := self._file():
            message = (
                f"The work needs {file}, which it was not given. Staff must list that in {SETTINGS}, as files: [NAME]."
            )
            return Result("error", None, result.possible, message=message)
        found = {(name, secret) for text, secret in self._texts(*IMPORT_ERRORS) for name in formats.modules_named(text)}
        if self._texts(*SKIPS):  # A test may skip itself when it finds that a library is missing.
            found |= {(name, False) for name in self._not_installed()}
        if not found:
            return result
        found = {(name, secret) for name, secret in found if name not in self.assignment.student_modules}
        # A process that has seen a hidden test could spell it as a module's name, so the source must have that name.
        imported = {name.partition(".")[0] for program in self.work.programs for name in program.imports}
        nameable = {name for name, secret in found if name in imported or not secret}
        disallowed = self.job.disallowed_modules
        if unscored := formats.missing_library_result(nameable, disallowed, result.possible):
            return unscored
        if formats.missing_library_result({name for name, _ in found}, disallowed, result.possible):
            return Result("error", None, result.possible, message=UNNAMED)
        result.notes += formats.explanations(nameable, disallowed)
        return result

    def _file(self) -> str | None:
        """Return a file that lies beside the assignment and was not found, because no code of the staff's names it."""
        folder, texts = self.assignment.guessed_from, self._texts("FileNotFoundError")
        if not (folder and texts):
            return None
        own = {*self.assignment.files.values(), *(path.resolve() for path in self.job.hidden)}
        words = {word for text, _ in texts for word in re.split(r"""['"/]| not found""", text)}
        entries = [
            entry for entry in sorted(folder.iterdir()) if entry.name in words and not NEVER_GIVEN.fullmatch(entry.name)
        ]
        return next((entry.name for entry in entries if not any(path.is_relative_to(entry) for path in own)), None)

    def _not_installed(self) -> set[str]:
        """Return what the course's code imports, and neither this machine, the course nor the student has."""
        files = [*self.work.places, *self.assignment.files]
        present = {part for name in files for part in name.removesuffix(".py").split("/")} | set(STOOD_IN_FOR)
        imported = {name.partition(".")[0] for name in self.assignment.libraries} - present
        return {name for name in imported if name and not is_installed(name)}

    def _texts(self, *kinds: str) -> list[tuple[str, bool]]:
        """Return the text of each such exception that may have cost marks or a marker's figure, and if it is secret."""
        return [
            (fault.text, record.secret)
            for record in self.records
            if (fault := record.outcome.fault) and fault.kind in kinds and (self.lost_marks or record.step.draw)
        ]
