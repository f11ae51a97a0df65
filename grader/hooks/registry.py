"""The installed plugins. A broken one is set aside with its cause, and takes no other down."""

from __future__ import annotations

import traceback
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from grader.base.errors import GraderError
from grader.hooks import specs as specifications

if TYPE_CHECKING:
    from grader.execution import Executor, Job

GROUPS = ("grader.sets", "grader.platforms", "grader.executors")


class Plugin(NamedTuple):
    group: str
    name: str
    problem: str | None


def fault(error: BaseException) -> str:
    """An error in an author's code as one line, with the innermost file and line that are theirs."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    sets = [frame for frame in frames if Path(frame.filename).parent.name in ("problems", "reference")]
    ours = (str(Path(__file__).parents[1]), "<", str(Path(traceback.__file__).parent / "importlib"))
    theirs = sets[-1:] or [frame for frame in frames if not frame.filename.startswith(ours)][:1]
    place = "".join(f"{frame.filename}:{frame.lineno}: " for frame in theirs)
    return f"{place}{type(error).__name__}: {' '.join(str(error).split())}"


def place(function: Any) -> str:
    """The file and line of a function or class."""
    import inspect

    return f"{inspect.getfile(function)}:{inspect.getsourcelines(function)[1]}"


@cache
def _installed() -> EntryPoints:
    return entry_points()  # type: ignore[return-value,unused-ignore]


@cache
def _group(group: str) -> tuple[pluggy.PluginManager, list[Plugin]]:
    manager = pluggy.PluginManager("grader")
    manager.add_hookspecs(specifications)
    found = []
    for entry in sorted(_installed().select(group=group), key=lambda entry: entry.value):
        try:
            module = entry.load()
            problem = _misspelt(manager, module)
            if not problem:
                manager.register(module, entry.value)
        except pluggy.PluginValidationError as error:
            manager.unregister(name=entry.value)
            problem = f"{_first_hook(manager, module)}: {' '.join(str(error).split())}"
        except Exception as error:
            problem = fault(error)
        found.append(Plugin(group, entry.name, problem))
    return manager, found


def _first_hook(manager: pluggy.PluginManager, module: Any) -> str:
    return next(place(getattr(module, name)) for name in dir(module) if manager.parse_hookimpl_opts(module, name))


def _misspelt(manager: pluggy.PluginManager, module: Any) -> str | None:
    known = [name for name in vars(specifications) if name.startswith("grader_")]
    for name in dir(module):
        marked = manager.parse_hookimpl_opts(module, name) is not None
        if marked and name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            return f"{place(getattr(module, name))}: there is no hook {name}; did you mean {nearest}?"
        if name in known and not marked:
            return f"{place(getattr(module, name))}: {name} needs the decorator @hookimpl"
    return None


def hooks(group: str) -> pluggy.HookRelay:
    """The hooks, with the plugins of one entry-point group loaded."""
    return _group(group)[0].hook


def plugins(groups: tuple[str, ...] = GROUPS) -> list[Plugin]:
    return [plugin for group in groups for plugin in _group(group)[1]]


@cache
def sets() -> tuple[dict[str, Path], list[str]]:
    """The path of each registered set by name, and a line for each that could not be registered.

    Of two sets with one name neither is chosen, as the wrong one would give wrong grades.
    """
    faults = [f"Plugin {p.name} is broken: {p.problem}" for p in plugins(("grader.sets",)) if p.problem]
    offers: dict[str, dict[Path, Any]] = {}
    for plugin in hooks("grader.sets").grader_sets.get_hookimpls():
        try:
            for path in map(Path, plugin.function()):  # type: ignore[call-overload]
                offers.setdefault(path.stem, {})[path.resolve()] = plugin.function
        except Exception as error:
            faults.append(f"Plugin {plugin.plugin_name} is broken: {fault(error)}")
    for name, paths in offers.items():
        if whole := {path: by for path, by in paths.items() if not (path.parents[1] / "recorded").exists()}:
            offers[name] = paths = whole  # staff may have installed their own handout to try it
        if len(paths) > 1:
            rivals = " and ".join(f"{path} (from {place(function)})" for path, function in paths.items())
            faults.append(f"Two sets are named {name}: {rivals}. Rename one, or give its path.")
    return {name: next(iter(paths)) for name, paths in sorted(offers.items()) if len(paths) == 1}, faults


def locate(spec: str) -> Path:
    """The public module of a set, given its registered name or its path."""
    if spec.endswith(".py") or Path(spec).name != spec:
        path = Path(spec).resolve()
        if not path.is_file() or path.suffix != ".py" or path.parent.name != "problems":
            raise GraderError(f"{spec} is not a set: give a name from `grader list`, or a problems/NAME.py.")
        return path
    found, faults = sets()
    if spec in found:
        return found[spec]
    if clash := [line for line in faults if line.startswith(f"Two sets are named {spec}:")]:
        raise GraderError(clash[0])
    near = "".join(f" Did you mean {name}?" for name in get_close_matches(spec.lower(), found, n=1))
    raise GraderError(" ".join([f"There is no set named {spec}.{near} `grader list` shows them all.", *faults]))


def executor(job: Job) -> Executor:
    if chosen := hooks("grader.executors").grader_executor(job=job):
        return chosen
    broken = [f"{p.name}: {p.problem}" for p in plugins(("grader.executors",)) if p.problem]
    raise GraderError(" ".join(["No installed executor takes this job; see `grader doctor`.", *broken]))
