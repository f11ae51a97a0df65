"""What the judge knows of a submission, and what it sends to the student process."""

import ast
import marshal
import posixpath
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from grader.base.errors import Unreadable
from grader.base.results import Location
from grader.execution import Files
from grader.submissions import library, magics, remarks
from grader.submissions.parse import REJECTED
from grader.submissions.select import select
from grader.submissions.statement import Statement, filename
from grader.submissions.text import SOURCE, Cell
from grader.submissions.work import Unit, Work, reached

LOOP = re.compile(r"\b(for|while|fit|sleep)\b")
UPWARDS = re.compile(r"""((?:\.\.[/"'), ]{1,8}){1,32})([\w.-]+)""")
"""As in `"../data"`, `join("..", "data")` and `Path("..") / "data"`."""
READS_SOURCE = {"inspect", "jit", "numba", "multiprocessing", "concurrent", "__file__"}


@dataclass
class Program:
    payload: bytes
    """For `grader.runtime.loader.Loaded`."""
    files: Files
    """To lay in the scratch folder."""
    imports: set[str]
    """The library modules that the kept code imports, anywhere."""
    notes: list[str]
    text: str
    """All the kept source."""
    _steps: list[Statement]
    _homes: dict[str, Unit]
    _cells: dict[str, Cell]

    def source(self, name: str) -> str:
        """An answer's definition, with the imports, globals and helpers of the student's that it reaches."""
        home = self._homes.get(name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return "\n".join(each.source for each in reached(home.reach(), name)) if home else ""

    def locate(self, frames: Sequence[tuple[str, int]]) -> Location | None:
        """The first of these untrusted (co_filename, line) pairs that is a line of the student's work."""
        for name, line in frames:
            cell = self._cells.get(name) if isinstance(name, str) else None
            if cell and type(line) is int and 1 <= line <= cell.text.count("\n") + 1:
                return Location(cell.file, line, cell.number)
        return None

    def statement(self, index: int) -> Location:
        """The place of a statement that the student process announced. The index is untrusted."""
        return self._steps[index % len(self._steps)].place if self._steps else Location("the submission", 1)


def plan(
    files: Files,
    wanted: Mapping[str, str | None],
    set_name: str,
    given: Collection[str] = (),
    main: str | None = None,
    values: Collection[str] = (),
) -> Program:
    """Choose and compile the statements that the wanted answers need.

    `wanted` maps each answer to the file that it must live in, or to None. `given` lists the set's own
    files, which win over the student's copies. `main` is the file named on the command line. `values` are the
    answers that are read and not called.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return _plan(Work(files, wanted, given, main), wanted, set_name, main, values)
        except REJECTED as error:
            raise Unreadable("The code is nested too deeply to be read.") from error


def _plan(
    work: Work, wanted: Mapping[str, str | None], set_name: str, main: str | None, values: Collection[str]
) -> Program:
    homes = {name: home for name in wanted if (home := work.home(name, wanted[name], set_name, main))}
    entries = [work.link(unit) for unit in dict.fromkeys(homes.values())]
    units = list(dict.fromkeys(unit for entry in entries for unit in entry.reach()))
    for unit in units:
        if unit.module and unit not in entries:
            unit.statements = [each for each in unit.statements if not each.guarded]
    remarks.refuse_if_unreadable(work, wanted, homes)
    everything = [each for unit in units for each in unit.statements]
    kept = select(everything, homes, work.modules)
    steps = [each for each in everything if each in kept]
    words = set().union(*(each.words for each in steps))
    cells = {filename(cell): cell for unit in units for cell in unit.cells if cell.kind == "code"}
    index = {each: number for number, each in enumerate(steps)}
    own = {name for each in steps if each.is_definition for name in each.binds}
    watched = {*wanted, *_reused(steps, own)}
    late = [
        (each, found)
        for each in steps
        if each.kind != "import" and ("def " in each.text or "lambda" in each.text)
        for found in each.imports
        if not found.module.startswith(".")
    ]
    imports = {found.module for each in steps for found in each.imports}
    text = "\n".join(dict.fromkeys(each.text for each in steps))
    payload = {
        "units": [
            (
                unit.module,
                unit.path,
                [_step(each, index[each], watched, own) for each in unit.statements if each in kept],
            )
            for unit in units
        ],
        "modules": {name: units.index(unit) for name, unit in work.modules.items() if unit in units},
        "homes": {name: units.index(unit) for name, unit in homes.items()},
        "absent": remarks.absent(work, wanted, homes),
        "stubs": [name for name, home in homes.items() if _only_stub_before(home.defining(name))],
        "values": set(values),
        "late": [(len(steps) + at, found.module, found.name) for at, (_, found) in enumerate(late)],
        "filenames": set(cells),
        "sources": {name: cell.text for name, cell in cells.items()} if words & READS_SOURCE else {},
        "folder": _working_folder(work, entries[0], text) if ".." in text else "",
        "comforts": sorted(set(_comforts(steps, words))),
    }
    alone = len(work.files) == 1 and READS_SOURCE.isdisjoint([*words, *map(library.package, imports)])
    return Program(
        payload=marshal.dumps(payload),
        files={} if alone else _scratch(work, entries),
        imports={module for module in imports if not work.owns(module)},
        notes=work.notes + remarks.notes(work, everything, kept, homes),
        text=text,
        _steps=steps + [each for each, _ in late],
        _homes=homes,
        _cells=cells,
    )


def _step(each: Statement, index: int, watched: set[str], own: set[str]) -> tuple[Any, ...]:
    """The fields of a `grader.runtime.loader.Step`."""
    load = each.imports[0][:2] if each.kind == "import" else None
    if load and each.text.endswith(magics.RAN):
        load = load[0], "%run"
    work = each.kind == "other" and not each.is_definition
    lengthy = work and bool(each.words & own or LOOP.search(each.text))
    binds = [(name, work and f"{name} = {name}(" in each.text) for name in each.binds & watched]
    risk = "lengthy" if lengthy else "work" if work else "definition" if each.kind == "other" else ""
    code = each.error or each.compiled()
    return index, code if sys.version_info >= (3, 11) else _ordered(code), str(each.place), binds, load, risk


def _ordered(constant: Any) -> Any:
    """Python 3.10 marshals a set literal with strings in the order of the judge's random hashes. Fix that order."""
    if type(constant) is CodeType:
        return constant.replace(co_consts=tuple(map(_ordered, constant.co_consts)))
    if type(constant) is frozenset and any(isinstance(item, str | bytes | tuple) for item in constant):
        return tuple(sorted(constant, key=repr))
    return constant


def _comforts(steps: list[Statement], words: set[str]) -> Iterator[str]:
    """The stand-ins of `grader.runtime.shims` that the code calls for. One may test for Colab by importing it."""
    if words & {"get_ipython", "display", "_inside"}:
        yield "notebook"
    for each in steps:
        for module, name, _ in each.imports:
            parts = {*module.split("."), name or ""}
            yield from parts & ({"tqdm"} if "except" in each.text else {"tqdm", "colab"})
    if "grader" in words:
        yield "grader"


def _reused(steps: list[Statement], own: set[str]) -> set[str]:
    """The names that definitions use only as functions, and top-level code may take for a result, as in `sum = 0`."""
    taking = [(at, each) for at, each in enumerate(steps) if each.kind != "import" and not each.is_definition]
    taken = {name: at for at, each in reversed(taking) for name in each.binds}
    users = [(at, each) for at, each in enumerate(steps) if not each.words.isdisjoint(taken) and each.is_definition]
    if not any(f"{name}(" in each.text for _, each in users for name in each.words & taken.keys()):
        return set()
    functions, values = set[str](), set[str]()
    for at, each in users:
        calls = [node for node in ast.walk(each.tree) if isinstance(node, ast.Call)]
        called = {call.func for call in calls}
        passed = {value for call in calls for value in [*call.args, *(option.value for option in call.keywords)]}
        for node in ast.walk(each.tree):
            if isinstance(node, ast.Name) and node.id in taken and node.id in each.reads:
                still_own = node.id in own and at < taken[node.id]  # as in `minimize(loss, w)`
                (functions if node in called or still_own and node in passed else values).add(node.id)
    return functions - values


def _only_stub_before(versions: list[Statement]) -> bool:
    """Whether all that an answer could fall back to is the starter's placeholder."""
    return len(versions) > 1 and all(each.is_stub or each.error for each in versions[:-1])


def _working_folder(work: Work, entry: Unit, text: str) -> str:
    """The graded file's folder if its code names data by way of `..`, and otherwise the top."""
    if folder := posixpath.dirname(entry.path):
        data = [f"{path}/" for path in (*work.files, *work.given) if not SOURCE.search(path)]
        for steps, name in set(UPWARDS.findall(text)[:100]):
            named = posixpath.normpath(f"{folder}/{'../' * steps.count('..')}{name}")
            if any(path.startswith(f"{named}/") for path in data):
                return folder
    return ""


def _scratch(work: Work, entries: list[Unit]) -> Files:
    """The student's files where they were, and also where the graded file expects its neighbours."""
    files = {path: data for path, data in work.files.items() if not path.lower().endswith(".ipynb")}
    folder = entries and not entries[0].module and posixpath.dirname(entries[0].path)
    if folder:
        taken = {path.partition("/")[0] for path in files}
        moved = {path[len(folder) + 1 :]: files[path] for path in files if path.startswith(f"{folder}/")}
        files |= {path: data for path, data in moved.items() if path.partition("/")[0] not in taken}
    return {path: data for path, data in files.items() if path not in work.given}
