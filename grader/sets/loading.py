"""Loads a set, joining its public half to its private half by name."""

import inspect
import sys
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.base.errors import GraderError
from grader.base.limits import Limits
from grader.hooks.registry import fault, locate, place
from grader.sets.files import release_stamp
from grader.sets.model import Problem, Settings, make_check
from grader.sets.private import role
from grader.sets.validate import require_raw

STAMP_LINE = "# Handout stamp: "


@dataclass
class Private:
    """One problem's private half."""

    module: ModuleType
    solution: Any
    mistakes: list[Any] = field(default_factory=list)
    alternatives: list[Any] = field(default_factory=list)


@dataclass(eq=False)
class ProblemSet:
    path: Path
    title: str
    introduction: str
    problems: dict[str, Problem]
    settings: Settings
    files: dict[str, Path]
    """Data files and helper modules, by the relative path at which answers find them."""
    private: dict[str, Private] | None
    """None in a handout, which has `recording` instead."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def possible(self) -> float:
        return round(sum(problem.possible for problem in self.problems.values()), 6)

    @property
    def recording(self) -> Path:
        return recording_of(self.path)

    @cached_property
    def stamp(self) -> str:
        """Tells one release of the handout from another."""
        return release_stamp(self.path) if self.private else self.recording.with_suffix(".stamp").read_text()

    @property
    def stamp_line(self) -> str:
        return STAMP_LINE + self.stamp

    def require(self) -> None:
        """Refuse to start without a library that answers need."""
        packages = sorted({name.partition(".")[0] for name in self.settings.requires})
        if missing := [name for name in packages if not find_spec(name)]:
            raise GraderError(f"The set {self.name} needs {', '.join(missing)}: install that with pip.")


def reference_of(public: Path) -> Path:
    return public.parents[1] / "reference" / public.name


def recording_of(public: Path) -> Path:
    return public.parents[1] / "recorded" / f"{public.stem}.bin"


def module(path: Path) -> ModuleType:
    """Import a course's module, with the course folder as a package so that siblings import relatively."""
    course = "_course_" + sha256(bytes(path.parents[1])).hexdigest()[:8]
    if course not in sys.modules:
        sys.modules[course] = module_from_spec(ModuleSpec(course, None, is_package=True))
        sys.modules[course].__path__ = [str(path.parents[1])]
    try:
        return import_module(f"{course}.{path.parent.name}.{path.stem}")
    except GraderError:
        raise
    except Exception as error:
        raise GraderError(fault(error)) from error


def declared(path: Path) -> dict[str, Problem]:
    """The problems of a public module, in order."""
    problems: dict[str, Problem] = {}
    for name, problem in vars(module(path)).items():
        if isinstance(problem, Problem) and problems.setdefault(problem.name, problem) is not problem:
            raise GraderError(f"{place(problem.stub)}: {name} is a second problem named {problem.name}.")
    return problems


def load(spec: str | Path) -> ProblemSet:
    """The set with that registered name or path."""
    return _load(locate(str(spec)))


@cache
def _load(path: Path) -> ProblemSet:
    if not __debug__:
        raise GraderError("Python is skipping assertions, and checks rely on them: unset PYTHONOPTIMIZE.")
    problems = {name: replace(p, checks=list(p.checks)) for name, p in declared(path).items()}
    if not problems:
        raise GraderError(f"{path}:1: there is no problem here; declare one with @problem.")
    handout = recording_of(path).exists() and not reference_of(path).exists()
    private = None if handout else {name: _join(problem) for name, problem in problems.items()}
    if not handout:
        for problem in problems.values():
            _settle_points(problem)
    try:
        require_raw(module(path).__doc__, "the set")
    except ValueError as error:
        raise GraderError(f"{path}:1: {error}.") from None
    title, _, introduction = (inspect.getdoc(module(path)) or path.stem).partition("\n\n")
    homes = dict.fromkeys([*(problem.origin for problem in problems.values()), path])
    settings = {home: _settings(home) for home in homes}
    files = {name: home.parent / name for home, each in settings.items() for name in each.files}
    if missing := [str(file) for file in files.values() if not file.exists()]:
        raise GraderError(f"{path}: its settings name {', '.join(missing)}, which is missing.")
    requires = tuple(dict.fromkeys(name for each in settings.values() for name in each.requires))
    merged = replace(settings[path], requires=requires)
    if merged.limits == Limits():  # a borrowed problem may need more
        wanted = [asdict(each.limits) for each in settings.values()]
        merged = replace(merged, limits=Limits(**{name: max(each[name] for each in wanted) for name in wanted[0]}))
    loaded = ProblemSet(path, title.rstrip("."), introduction, problems, merged, files, private)
    if handout:
        from grader.judge.recording import restore_checks

        restore_checks(loaded)
        for problem in problems.values():  # students have no answer that could stand in for those solutions
            left_behind = declared(problem.origin).keys() - {*problems, *problem.parameters}
            problem.checks = [replace(c, staff=True) if left_behind & {*c.needs} else c for c in problem.checks]
    return loaded


def _settings(path: Path) -> Settings:
    names = vars(module(path))
    settings = names.get("settings", Settings())
    misnamed = "settings" not in names and any(isinstance(each, Settings) for each in names.values())
    if misnamed or not isinstance(settings, Settings):
        raise GraderError(f"{path}: write its settings as `settings = Settings(...)`.")
    return settings


def _join(problem: Problem) -> Private:
    """Find a problem's private half, and add its staff-only checks to it."""
    path = reference_of(problem.origin)
    if problem.kind == "written":
        return Private(module(problem.origin), None)
    if not path.exists():
        raise GraderError(f"{place(problem.stub)}: {problem.name} needs a solution in {path}, which is missing.")
    private = Private(module(path), getattr(module(path), problem.name, None))
    if private.solution is None:
        raise GraderError(f"{place(problem.stub)}: {problem.name} has no solution of that name in {path}.")
    _match(problem, private.solution)
    for thing in vars(private.module).values():
        if not (cast := role(thing)) or thing.__module__ != private.module.__name__:
            continue
        if cast.problem not in declared(problem.origin):
            raise GraderError(f"{place(thing)}: {problem.origin.name} has no problem named {cast.problem}.")
        if cast.problem != problem.name:
            continue
        if cast.kind == "check":
            options = dict(cast.options)
            points = options.pop("points")
            problem.checks.append(make_check(thing, points, problem.suite_for(thing, **options), staff=True))
        else:
            _match(problem, thing)
            (private.mistakes if cast.kind == "mistake" else private.alternatives).append(thing)
    return private


def _match(problem: Problem, answer: Any) -> None:
    if problem.kind == "value":
        return
    if not callable(answer):
        raise GraderError(f"{place(problem.stub)}: the solution of {problem.name} is not a {problem.kind}.")
    taken = inspect.signature(answer).parameters
    needed = [name for name, p in taken.items() if p.default is p.empty or name in problem.parameters]
    if needed != list(problem.parameters):
        raise GraderError(
            f"{place(answer)}: {answer.__name__} takes ({', '.join(taken)}), "
            f"but the problem {problem.name} takes ({', '.join(problem.parameters)})."
        )


def _settle_points(problem: Problem) -> None:
    if not problem.possible > 0 or (problem.worth is not None and not problem.worth > 0):
        raise GraderError(f"{place(problem.stub)}: {problem.name} has no points: give it some, or a check.")
    name, count = Counter(check.name for check in problem.checks).most_common(1)[0]
    if count > 1:
        raise GraderError(f"{place(problem.stub)}: {problem.name} has {count} checks named {name}.")
    if problem.worth is not None:
        scale = problem.worth / problem.possible
        problem.checks = [replace(check, points=check.points * scale) for check in problem.checks]
