"""A submission's scripts and notebooks, how they import each other, and which of them holds each answer."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from grader.base.errors import NoCode, Unreadable
from grader.base.modules import is_missing
from grader.execution import Files
from grader.submissions import magics, parse
from grader.submissions.files import ARCHIVE
from grader.submissions.magics import module_for
from grader.submissions.reach import definition_of
from grader.submissions.starter import Starter
from grader.submissions.statement import Import, Statement
from grader.submissions.text import MAX_CODE_BYTES, SOURCE, Cell, cells_of

COPY = re.compile(r"^Copy of |( ?\(\d+\)|-\d+|-[0-9a-f-]{36}| - Copy| copy( \d+)?)+$")


@dataclass(eq=False)
class Unit:
    """One script or notebook."""

    path: str
    cells: list[Cell]
    statements: list[Statement]
    module: str = ""
    """The name by which it is imported, if it is."""
    uses: list["Unit"] = field(default_factory=list)

    def defining(self, name: str) -> list[Statement]:
        return self._definers.get(name, [])

    @cached_property
    def _definers(self) -> dict[str, list[Statement]]:
        found: dict[str, list[Statement]] = {}
        for each in self.statements:
            for name in each.binds if each.kind != "import" else ():
                found.setdefault(name, []).append(each)
        return found

    def reach(self) -> list["Unit"]:
        """Itself, and all that it imports of the student's."""
        units = [self]
        for unit in units:
            units += [used for used in unit.uses if used not in units]
        return units


def plain_stem(path: str) -> str:
    """Return a file's name without its extension, or what browsers and platforms add to a second copy."""
    return COPY.sub("", SOURCE.sub("", posixpath.basename(path))).lower()


class Work:
    """Work without code is refused, unless `has_saved_answer` says that one of its other files is an answer."""

    def __init__(
        self,
        files: Files,
        wanted: Mapping[str, str | None],
        given: Collection[str],
        main: str | None,
        starter: Starter | None = None,
        has_saved_answer: bool = False,
    ) -> None:
        self.wanted, self.given, self.starter = wanted, given, starter or Starter()
        named = [*filter(None, wanted.values()), *(path for path in self.starter.editable if path.endswith(".py"))]
        self.files = {path: data for path, data in _placed(files, named).items() if path not in given}
        if main in files and main in given:
            self.files[main] = files[main]
        self.notes: list[str] = []
        self.units: dict[str, Unit] = {}
        self.unreadable = {
            path: f"{path} is damaged, needs a password, or is not an archive."
            for path in filter(ARCHIVE.search, self.files)
        }
        """Why each file that could not be read could not."""
        self.modules: dict[str, Unit] = {}
        self._size = 0
        self._read(self.files)
        made = magics.written_files([cell for unit in self.units.values() for cell in unit.cells])
        taken = {*given, *self.files, *(path.partition("/")[0] for path in [*self.files, *made] if "/" in path)}
        self.made = {path: data for path, data in made.items() if path not in taken}
        """The files that notebooks write, and that were not handed in."""
        self.files |= self.made
        self._read(self.made)
        if not any(unit.statements for unit in self.units.values()):
            if causes := list(self.unreadable.values()):
                raise Unreadable(causes[0])
            if not has_saved_answer:
                raise NoCode(_nothing(self.units, files))
        elif lacking := {path: data for path, data in self.starter.editable.items() if path not in self.files}:
            self.notes += [f"{path} was not handed in, so the starter's was used." for path in lacking if path in named]
            self.files |= lacking
            self._read(lacking)
        self._find_scaffolds()

    def _find_scaffolds(self) -> None:
        for unit, name in product(self.units.values(), self.starter.names.intersection(self.wanted)):
            for each in (versions := unit.defining(name)):
                each.is_scaffold = self.starter.has(each)
            if versions and versions[-1].is_scaffold:
                versions[-1].is_scaffold = self.starter.is_untouched(name, unit.statements, self.wanted)

    def is_untouched(self, name: str, home: Unit) -> bool:
        """Say whether an answer is still the instructor's scaffold, as are its helpers in the files that it imports."""
        if not (versions := home.defining(name)) or not versions[-1].is_scaffold:
            return False
        return self.starter.is_untouched(name, [each for unit in home.reach() for each in unit.statements], self.wanted)

    def _read(self, files: Files) -> None:
        for path in filter(SOURCE.search, files):
            try:
                cells = cells_of(path, files[path])
                self._size += sum(len(cell.text) for cell in cells if cell.kind == "code")
                statements = parse.statements(cells) if self._size <= 2 * MAX_CODE_BYTES else []
                self.units[path] = Unit(path, cells, statements)
            except Unreadable as error:
                self.unreadable[path] = str(error)
            if self._size > 2 * MAX_CODE_BYTES:
                raise Unreadable(f"The submission has more than the limit of {MAX_CODE_BYTES >> 19} MB of code.")

    def link(self, unit: Unit) -> Unit:
        """Find the student's modules that `unit` imports, and theirs in turn."""
        if len(self.units) > 1 and not unit.uses:
            for found in (found for each in unit.statements for found in each.imports):
                for name in _module_names(found, unit):
                    if (used := self.modules.get(name) or self._find(name, unit)) and used not in unit.uses:
                        unit.uses.append(used)
                        self.link(self.register(name, used))
                    if used and name == found.module and not used.path.endswith("__init__.py"):
                        break  # what is taken out of a plain module is no module
        return unit

    def register(self, name: str, unit: Unit) -> Unit:
        self.modules[name] = unit
        unit.module = unit.module or name
        return unit

    def owns(self, module: str) -> bool:
        """Say whether a module is the student's or the set's, and so no library."""
        top = module.partition(".")[0]
        return not top or any(
            re.split(r"[./]", name)[0] == top for name in (*self.modules, *self.given) if name.startswith(top)
        )

    def _find(self, name: str, importer: Unit) -> Unit | None:
        base = name.replace(".", "/")
        endings = (f"{base}.py", f"{base}/__init__.py")
        if any(ending in self.given for ending in endings):
            return None
        folder = "" if "." in importer.module else posixpath.dirname(importer.path)
        for path in (posixpath.join(start, ending) for start in (folder, "") for ending in endings):
            if path in self.units:
                return self.units[path] if path != importer.path else None
        # A folder that the student put on sys.path, a wrapper folder that was a package, a renamed copy, a notebook.
        others = [unit for unit in self.units.values() if unit is not importer]
        near = [unit for unit in others if unit.path.endswith(tuple(f"/{ending}" for ending in endings))]
        last = name.rpartition(".")[2].lower()
        near = near or [unit for unit in others if last in (plain_stem(unit.path), module_for(unit.path).lower())]
        near = [unit for unit in near if unit.path.endswith(".py")] or near
        top = name.partition(".")[0]
        return near[0] if len(near) == 1 and is_missing(top) else None

    def home(self, name: str, required: str | None, set_name: str, main: str | None) -> Unit | None:
        """Return the file in which to look for an answer."""
        if required:
            unit = self.units.get(required)
            return unit and self.register(required[:-3].removesuffix("/__init__").replace("/", "."), unit)
        if len(self.units) == 1:
            return next(iter(self.units.values()))
        units = list(self.units.values())
        if main in self.units:
            units = [unit for unit in units if unit in self.link(self.units[main]).reach() or unit.path in self.made]
        renaming = [unit for unit in units if self._renames(unit, name)]
        found = [unit for unit in units if unit.defining(name) or unit in renaming]
        found = found or [unit for unit in units if any(name in each.binds for each in unit.statements)]
        if len(found) > 1:
            filled = [unit for unit in found if not all(each.is_stub for each in unit.defining(name))]
            coded = [unit for unit in filled if any(map(_is_code, unit.defining(name)))]
            found = list(dict.fromkeys(renaming + (coded or filled))) or found[:1]
        if len(found) < 2:
            return found[0] if found else None
        covered = {used for unit in found for used in self.link(unit).reach()[1:] if self._covers(unit, used)}
        best = [unit for unit in found if unit not in covered] or found
        if _differ(best, name):
            named = [unit for unit in best if plain_stem(unit.path) == set_name.lower()]
            if not named or _differ(named, name):
                paths = " and ".join(unit.path for unit in best[:5])
                raise Unreadable(f"{paths} each define `{name}`, differently. Keep the one to be graded.")
            best = named
        if _differ(found, name):
            self.notes.append(f"`{name}` is defined in several files: {best[0].path} is graded.")
        return best[0]

    def _renames(self, unit: Unit, name: str) -> bool:
        """Say whether a file takes an answer from another of the student's, with `from m import a as NAME`."""
        imports = (found for each in unit.statements if name in each.binds for found in each.imports)
        sources = [found.module for found in imports if found.bound == name and found.name not in (None, name)]
        return any(self._find(module.lstrip("."), unit) for module in sources)

    def _covers(self, importer: Unit, used: Unit) -> bool:
        """Say whether a file has as many answers as one that it imports. If not, it may only be trying them out."""
        own = {name for each in importer.statements for name in each.binds}
        filled = [name for name in self.wanted if not all(each.is_stub for each in used.defining(name))]
        return "*" in own or len(own.intersection(self.wanted)) >= len(filled)


def _is_code(each: Statement) -> bool:
    return each.is_definition or isinstance(getattr(each.tree, "value", None), ast.Lambda)


def _differ(units: list[Unit], name: str) -> bool:
    """Say whether these files define a name, or anything that it reaches, in different ways."""
    return len({tuple(ast.dump(each.tree) for each in definition_of(name, unit.statements)) for unit in units[:50]}) > 1


def _module_names(found: Import, importer: Unit) -> Iterator[str]:
    """Yield the modules that an import may load, outermost first."""
    name = found.module.lstrip(".")
    parts = [*filter(None, name.split(".")), *filter(None, [found.name])]
    if level := len(found.module) - len(name):
        package = importer.module.split(".")
        if importer.path.endswith("__init__.py"):  # One dot then means this very package, and not its parent.
            package.append("")
        parts = package[:-level] + parts
    return (".".join(parts[: count + 1]) for count in range(len(parts)))


def _placed(files: Files, named: Collection[str]) -> Files:
    """Return the files, with each that the set asks for by name where the set expects it."""
    for required in dict.fromkeys(named):
        if required in files:
            continue
        found = [path for path in files if path.endswith(f"/{required}")]
        found = found or [p for p in files if p.endswith(".py") and plain_stem(p) == plain_stem(required)]
        depth = min((path.count("/") for path in found), default=0)
        found = [path for path in found if path.count("/") == depth]  # A deeper one is an old or a spare copy.
        if len({files[path] for path in found}) > 1:
            raise Unreadable(f"{' and '.join(found[:5])} could each be {required}. Keep the one to be graded.")
        if found:
            old, new = posixpath.dirname(found[0]), posixpath.dirname(required)
            beside = {
                posixpath.join(new, posixpath.basename(path)): data
                for path, data in files.items()
                if posixpath.dirname(path) == old and path.endswith(".py") and path != found[0]
            }
            files = {**beside, **files, required: files[found[0]]}
    return files


def _nothing(units: Collection[str], files: Files) -> str:
    if units:
        return f"{', '.join(list(units)[:5])} is empty: it holds no code."
    return f"There is no .py or .ipynb file of the student's among: {', '.join(list(files)[:5]) or 'no files'}."
