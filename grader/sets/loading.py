"""Loads a set, joining its public half to its private half by name."""

import inspect
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.base.errors import GraderError
from grader.base.folders import expanded
from grader.base.limits import Limits
from grader.base.numbering import possible_points
from grader.base.outline import LentIntroduction, Outline
from grader.base.places import place
from grader.sets.exercises import grouped_by_exercise
from grader.sets.files import is_handout, reference_of, set_fingerprint
from grader.sets.introductions import lent_introductions, title_and_introduction
from grader.sets.locate import locate
from grader.sets.model import Check, Problem, Settings, make_check
from grader.sets.modules import declared, module
from grader.sets.points import settle_points
from grader.sets.private import role
from grader.sets.recordings import read_recording
from grader.sets.solutions import ModelSolution
from grader.values.types import import_libraries

STAMP_LINE = "# Handout stamp: "


@dataclass
class PrivateHalf:
    """One problem's private half."""

    module: ModuleType
    solution: Any
    mistakes: list[Any] = field(default_factory=list)
    alternatives: list[Any] = field(default_factory=list)
    model: ModelSolution | None = None
    """For a problem that staff mark, this takes the place of the solution."""


@dataclass(eq=False)
class ProblemSet:
    """A loaded set of the native format."""

    path: Path
    title: str
    introduction: str
    problems: dict[str, Problem]
    settings: Settings
    files: dict[str, Path]
    """Data files and helper modules, by the relative path at which answers find them."""
    editable: dict[str, Path]
    """The files that students edit, likewise. A student's copy wins over these, and loses to those in `files`."""
    notebook: Path | None
    private: dict[str, PrivateHalf] | None
    """None in a handout, which has a recording instead."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def possible(self) -> float:
        return possible_points(self.problems.values())

    @cached_property
    def stamp(self) -> str:
        """The set's fingerprint, which tells one release of the handout from another."""
        return set_fingerprint(self.path)

    @property
    def stamp_line(self) -> str:
        return STAMP_LINE + self.stamp

    @cached_property
    def lent_introductions(self) -> tuple[LentIntroduction, ...]:
        return lent_introductions(self.path, self.problems)

    def outline(self) -> Outline:
        headings = {name: problem.heading() for name, problem in self.problems.items()}
        return Outline(self.name, self.title, headings, self.possible, self.introduction, self.lent_introductions)

    def require(self) -> None:
        """Refuse to start without a library that answers need."""
        packages = sorted({name.partition(".")[0] for name in self.settings.requires})
        if missing := [name for name in packages if not find_spec(name)]:
            raise GraderError(f"The set {self.name} needs {', '.join(missing)}: install that with pip.")


def load(spec: str | Path) -> ProblemSet:
    """Return the set with that registered name or path."""
    return _load(locate(str(spec)))


@cache
def _load(path: Path) -> ProblemSet:
    if not __debug__:
        raise GraderError("Python is skipping assertions, and checks rely on them: unset PYTHONOPTIMIZE.")
    problems = grouped_by_exercise({name: replace(p, checks=list(p.checks)) for name, p in declared(path).items()})
    if not problems:
        raise GraderError(f"{path}:1: there is no problem here; declare one with @problem.")
    handout = is_handout(path)
    private = None if handout else {name: _join(problem) for name, problem in problems.items()}
    if not handout:
        settle_points(problems.values())
    title, introduction = title_and_introduction(path)
    homes = dict.fromkeys([*(problem.origin for problem in problems.values()), path])
    settings = {home: settings_of(home) for home in homes}
    files = {name: home.parent / name for home, each in settings.items() for name in each.files}
    editable = {name: home.parent / name for home, each in settings.items() for name in each.editable}
    notebook = path.parent / name if (name := settings[path].notebook) else None
    if missing := [str(file) for file in (*files.values(), *editable.values(), notebook) if file and not file.exists()]:
        raise GraderError(f"{path}: its settings name {', '.join(missing)}, which is missing.")
    files, editable = _fixed_and_editable(files, editable, problems.values())
    requires = tuple(dict.fromkeys(name for each in settings.values() for name in each.requires))
    merged = replace(settings[path], requires=requires)
    if merged.limits == Limits():  # a borrowed problem may need more
        wanted = [asdict(each.limits) for each in settings.values()]
        merged = replace(merged, limits=Limits(**{name: max(each[name] for each in wanted) for name in wanted[0]}))
    import_libraries(requires)
    loaded = ProblemSet(path, title, introduction, problems, merged, files, editable, notebook, private)
    if handout:
        _restore_checks(loaded)
        for problem in problems.values():  # students have no answer that could stand in for those solutions
            left_behind = declared(problem.origin).keys() - {*problems, *problem.parameters}
            problem.checks = [replace(c, staff=True) if left_behind & {*c.needs} else c for c in problem.checks]
    return loaded


def _fixed_and_editable(
    files: dict[str, Path], editable: dict[str, Path], problems: Iterable[Problem]
) -> tuple[dict[str, Path], dict[str, Path]]:
    """Move each file that holds an answer to the editable ones. A folder with such a file is listed file by file."""
    homes = {problem.file for problem in problems}
    editable = expanded(editable) | {name: file for name, file in expanded(files).items() if name in homes}
    fixed: dict[str, Path] = {}
    for name, entry in files.items():
        inside = expanded({name: entry})
        fixed |= {name: entry} if editable.keys().isdisjoint(inside) else inside
    return {name: entry for name, entry in fixed.items() if name not in editable}, editable


def settings_of(path: Path) -> Settings:
    names = vars(module(path))
    settings = names.get("settings", Settings())
    misnamed = "settings" not in names and any(isinstance(each, Settings) for each in names.values())
    if misnamed or not isinstance(settings, Settings):
        raise GraderError(f"{path}: write its settings as `settings = Settings(...)`.")
    return settings


def _join(problem: Problem) -> PrivateHalf:
    """Find a problem's private half, and add its staff-only checks to it."""
    path = reference_of(problem.origin)
    if problem.kind.by_hand:
        return PrivateHalf(
            module(problem.origin), None, model=_model_solution(problem, path) if path.exists() else None
        )
    if not path.exists():
        raise GraderError(f"{place(problem.stub)}: {problem.name} needs a solution in {path}, which is missing.")
    private = PrivateHalf(module(path), getattr(module(path), problem.name, None))
    if private.solution is None:
        raise GraderError(f"{place(problem.stub)}: {problem.name} has no solution of that name in {path}.")
    _validate_model_solutions(problem.origin, path)
    _validate(problem, private.solution)
    for thing in vars(private.module).values():
        if not (cast := role(thing)) or thing.__module__ != private.module.__name__:
            continue
        if cast.problem not in declared(problem.origin):
            raise GraderError(f"{place(thing)}: {problem.origin.name} has no problem named {cast.problem}.")
        if cast.problem != problem.name:
            continue
        if cast.kind == "check":
            options = dict(cast.options)
            points, measure = options.pop("points"), options.pop("measure")
            suite = problem.suite_for(thing, **options)
            problem.checks.append(make_check(thing, points, suite, staff=True, measure=measure))
        else:
            _validate(problem, thing)
            (private.mistakes if cast.kind == "mistake" else private.alternatives).append(thing)
    return private


def _model_solution(problem: Problem, reference: Path) -> ModelSolution | None:
    """Return what the reference has under a problem's name. Plain text is a model solution without a rubric."""
    _validate_model_solutions(problem.origin, reference)
    model = getattr(module(reference), problem.name, None)
    if isinstance(model, str):
        return ModelSolution(inspect.cleandoc(model))
    if not isinstance(model, ModelSolution):
        return None
    if model.rubric and round(model.points, 6) != problem.possible:
        raise GraderError(
            f"{reference}: the rubric of {problem.name} adds up to {model.points:g}, "
            f"but the problem has {problem.possible:g} points."
        )
    return model


def _validate_model_solutions(public: Path, reference: Path) -> None:
    by_hand = [name for name, problem in declared(public).items() if problem.kind.by_hand]
    for name, thing in vars(module(reference)).items():
        if isinstance(thing, ModelSolution) and name not in by_hand:
            raise GraderError(
                f"{reference}: {name} is a model solution, but no problem of that name is marked by staff."
            )


def _validate(problem: Problem, answer: Any) -> None:
    try:
        problem.kind.validate(problem, answer)
    except ValueError as error:
        is_code = inspect.isfunction(answer) or inspect.isclass(answer)
        raise GraderError(f"{place(answer if is_code else problem.stub)}: {str(error).rstrip('.')}.") from None


def _restore_checks(problem_set: ProblemSet) -> None:
    """Give a handout's problems the staff's points, and the titles of the staff-only checks."""
    for name, problem in problem_set.problems.items():
        public = {check.name: check for check in problem.checks}
        problem.checks = [
            replace(public.get(check, Check(check, title, points, lambda: False, staff=True)), points=points)
            for check, title, points in read_recording(problem_set.path)[name]["checks"]
        ]
