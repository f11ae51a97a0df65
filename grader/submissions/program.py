"""What the judge knows of a submission, and what it sends to the student's process."""

import posixpath
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import msgspec

from grader.base.errors import Unreadable
from grader.base.modules import is_missing
from grader.base.plan import Plan, Report, SavedAnswer, Script
from grader.base.results import Location
from grader.execution import Files
from grader.submissions import remarks, steps, syntax
from grader.submissions.reach import definition_of
from grader.submissions.select import Selection, StatementChoice
from grader.submissions.starter import Starter
from grader.submissions.statement import REJECTED, Statement, filename
from grader.submissions.text import SOURCE
from grader.submissions.work import Unit, Work

UPWARDS = re.compile(r"""((?:\.\.[/"'), ]{1,8}){1,32})([\w.-]+)""")
"""It matches a path that climbs, as in `"../data"`, `join("..", "data")` and `Path("..") / "data"`."""
READS_SOURCE = {"inspect", "jit", "numba", "multiprocessing", "concurrent", "__file__"}
SHIMMED = {"google", "tqdm"}
"""The libraries that have a stand-in in `grader.runtime.shims`."""


def plan(
    files: Files,
    wanted: Mapping[str, str | None],
    set_name: str,
    given: Collection[str] = (),
    main: str | None = None,
    values: Collection[str] = (),
    starter: Starter | None = None,
    saved: Mapping[str, SavedAnswer] | None = None,
) -> "Program":
    """Choose and compile the statements that the wanted answers name.

    `wanted` maps each answer to the file that it must live in, or to None. `given` lists the set's own
    files, which win over the student's copies. `main` is the file named on the command line. `values` are the
    answers that are read and not called. `saved` are those that are files, which are not among the wanted.
    """
    saved = saved or {}
    with reading():
        work = Work(files, wanted, given, main, starter, any(each.data is not None for each in saved.values()))
        submission = AnswerFiles(work, set_name, main, values, saved)
        return Program(submission, submission.selection.first)


@contextmanager
def reading() -> Iterator[None]:
    """Guard the compiling of a student's code, which may warn, and may exhaust the stack."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except REJECTED as error:
            raise Unreadable("The code is nested too deeply to be read.") from error


class AnswerFiles:
    """The files that hold a student's answers, and the modules of theirs that those import."""

    def __init__(
        self, work: Work, set_name: str, main: str | None, values: Collection[str], saved: Mapping[str, SavedAnswer]
    ) -> None:
        self.work, self.saved = work, dict(saved)
        self.homes = {
            name: home for name, file in work.wanted.items() if (home := work.home(name, file, set_name, main))
        }
        self.entries = [work.link(unit) for unit in dict.fromkeys(self.homes.values())]
        self.units = list(dict.fromkeys(unit for entry in self.entries for unit in entry.reach()))
        for unit in self.units:
            if unit.module and unit not in self.entries:  # The main guard of an imported module never runs.
                unit.statements = [each for each in unit.statements if not each.guarded]
        remarks.refuse_if_unreadable(work, self.homes)
        self.untouched = [name for name, home in self.homes.items() if work.is_untouched(name, home)]
        self.statements = [each for unit in self.units for each in unit.statements]
        self.cells = {filename(cell): cell for unit in self.units for cell in unit.cells if cell.kind == "code"}
        self.selection = Selection(self.statements, list(self.homes), values, work.owns)

    def libraries(self, statements: Collection[Statement]) -> set[str]:
        """Return the libraries that these statements import, at any depth, apart from those that have a stand-in."""
        packages = {found.package for each in statements for found in each.imports}
        return {package for package in packages - SHIMMED if not self.work.owns(package)}


class Program:
    """One run of a submission: a choice of its statements, ready for a student's process."""

    def __init__(self, submission: AnswerFiles, run: StatementChoice, idle_modules: Collection[str] = ()) -> None:
        self.submission, self.run = submission, run
        self._kept = kept = [each for each in submission.statements if each in run.statements]
        self._words = set().union(*(each.words for each in kept))
        self.text = "\n".join(dict.fromkeys(each.text for each in kept))
        """All the source that runs."""
        self.imports = {
            found.module for each in kept for found in each.imports if not submission.work.owns(found.module)
        }
        """The library modules that it imports, anywhere."""
        self._reads_source = not READS_SOURCE.isdisjoint([*self._words, *(name.split(".")[0] for name in self.imports)])
        self.plan = self._plan(sorted(idle_modules))
        self.step_count = len(submission.statements) + len(self.plan.late_imports)
        self.payload = msgspec.msgpack.encode(self.plan)
        alone = len(submission.work.files) == 1 and not self._reads_source
        self.files = {} if alone else _scratch(submission.work, submission.entries)
        """The files to lay in the scratch folder."""

    def wider(self, failed: Collection[str], immutable: Collection[str] = ()) -> Iterator["Program"]:
        """Yield the other runs that may mend the `failed` answers, in the order in which to try them."""
        tried = [self._effect]
        failed = self._in_code(failed)
        with reading():
            runs = list(self.submission.selection.wider(failed, set(immutable)))
        for run in runs:
            if run.statements == self.run.statements and not (run.exact or self._unused_missing(run, failed)):
                continue
            with reading():
                program = Program(self.submission, run, () if run.exact else self._unused_missing(run, failed))
            if program._effect not in tried:
                tried.append(program._effect)
                yield program

    @property
    def _effect(self) -> object:
        """It is equal for two programs that are bound to do the same."""
        bindings = Counter(name for each in self._kept for name in each.binds)
        put_back = {name for name in self.plan.protected if bindings[name] > 1 or name not in self.plan.homes}
        return self.run.statements, self.plan.idle_modules, put_back

    def source(self, name: str) -> str:
        """Return an answer's definition, with the imports, globals and helpers of the student's that it reaches."""
        if not (home := self.submission.homes.get(name)):
            return ""
        statements = [each for unit in home.reach() for each in unit.statements]
        with reading():
            return "\n".join(each.source for each in definition_of(name, statements, self.submission.work.owns))

    def needs(self, names: Collection[str]) -> set[Statement]:
        """Return the statements that bind these answers, and whatever those name."""
        with reading():
            return self.submission.selection.needs(self._in_code(names))

    def _in_code(self, names: Collection[str]) -> list[str]:
        """Leave out the answers that are files. A variable that has the name of one is no answer."""
        return [name for name in names if name not in self.submission.saved]

    def libraries(self, names: Collection[str]) -> set[str]:
        """Return the libraries that these answers, or the statements that they need, import."""
        return self.submission.libraries(self.needs(names))

    def is_unwritten(self, name: str) -> bool:
        """Say whether an answer is defined only as the starter leaves it."""
        versions = self.submission.homes[name].defining(name) if name in self.submission.homes else []
        return bool(versions) and all(each.is_stub for each in versions)

    def notes(self, report: Report, failed: Collection[str]) -> list[str]:
        """Return what to tell the student. A fault is told only if it may have cost one of the `failed` answers."""
        submission = self.submission
        faults = remarks.faults(submission.statements, self.needs(failed), failed, report.failures) if failed else []
        choices = remarks.choices(submission.work, submission.homes)
        return [*choices, *remarks.skipped(submission.statements, self.run.statements), *faults, *report.notes]

    def locate(self, frames: Sequence[tuple[str, int]]) -> Location | None:
        """Return the first of these untrusted (co_filename, line) pairs that is a line of the student's work."""
        for name, line in frames:
            cell = self.submission.cells.get(name) if isinstance(name, str) else None
            if cell and type(line) is int and 1 <= line <= cell.text.count("\n") + 1:
                return Location(cell.file, line, cell.number)
        return None

    def _plan(self, idle_modules: list[str]) -> Plan:
        submission, run, kept = self.submission, self.run, self._kept
        work, units, homes, selection = submission.work, submission.units, submission.homes, submission.selection
        protected = set() if run.exact else steps.reused_functions(kept) | homes.keys() - selection.values
        watched = {*work.wanted, *protected}
        chosen = {
            each: steps.step(each, number, watched, selection.is_lengthy(each), each in run.essential)
            for number, each in enumerate(submission.statements)
            if each in run.statements
        }
        holders = [each for each in kept if each.kind != "import" and ("def " in each.text or "lambda" in each.text)]
        late = [found for each in holders for found in each.imports if not found.module.startswith(".")]
        return Plan(
            scripts=[
                Script(u.module, u.path, [chosen[each] for each in u.statements if each in chosen]) for u in units
            ],
            modules={name: units.index(unit) for name, unit in work.modules.items() if unit in units},
            homes={name: units.index(unit) for name, unit in homes.items()},
            absent=remarks.absent(work, homes),
            stubs=[name for name, home in homes.items() if _only_stub_before(home.defining(name))],
            saved=submission.saved,
            protected=sorted(protected),
            late_imports=[(at, found.module, found.name) for at, found in enumerate(late, len(submission.statements))],
            filenames=set(submission.cells),
            sources={name: cell.text for name, cell in submission.cells.items()} if self._reads_source else {},
            folder=_working_folder(work, submission.entries[0], self.text) if ".." in self.text else "",
            shims=sorted(set(steps.shims(kept, self._words))),
            idle_modules=idle_modules,
        )

    def _unused_missing(self, run: StatementChoice, failed: Collection[str]) -> set[str]:
        """Return the absent libraries that a run imports, and that the `failed` answers do not use."""
        missing = set(filter(is_missing, self.submission.libraries(run.statements)))
        needs = self.needs(failed) if missing else set()
        for each in (each for each in run.statements if each.imports):
            used = set(failed).union(*(other.reads for other in needs if other is not each))
            if each in needs:
                used |= each.reads_later | syntax.assigned_from(each, used | each.reads_later)
            missing -= {found.package for found in each.imports if found.bound in used or each.is_definition}
        return missing


def _only_stub_before(versions: list[Statement]) -> bool:
    """Say whether all that an answer could fall back to is the starter's placeholder."""
    return len(versions) > 1 and all(each.is_stub or each.error for each in versions[:-1])


def _working_folder(work: Work, entry: Unit, text: str) -> str:
    """Return the graded file's folder if its code names data by way of `..`, and otherwise the top."""
    if folder := posixpath.dirname(entry.path):
        data = [f"{path}/" for path in (*work.files, *work.given) if not SOURCE.search(path)]
        for climb, name in set(UPWARDS.findall(text)[:100]):
            named = posixpath.normpath(f"{folder}/{'../' * climb.count('..')}{name}")
            if any(path.startswith(f"{named}/") for path in data):
                return folder
    return ""


def _scratch(work: Work, entries: list[Unit]) -> Files:
    """Return the student's files where they were, and also where the graded file expects its neighbours."""
    files = {path: data for path, data in work.files.items() if not path.lower().endswith(".ipynb")}
    folder = entries and not entries[0].module and posixpath.dirname(entries[0].path)
    if folder:
        taken = {path.partition("/")[0] for path in files}
        moved = {path[len(folder) + 1 :]: files[path] for path in files if path.startswith(f"{folder}/")}
        files |= {path: data for path, data in moved.items() if path.partition("/")[0] not in taken}
    return {path: data for path, data in files.items() if path not in work.given}
