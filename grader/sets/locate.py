"""Finds what a command is given as SET: a registered name, or a path."""

from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from grader.base.errors import GraderError
from grader.base.places import describe_error, place
from grader.hooks import registry
from grader.sets.assignment import Assignment


class RegisteredSets(NamedTuple):
    """The sets that plugins offer."""

    paths: dict[str, Path]
    clashes: dict[str, str]
    """What to say of each name that two sets have. Neither is chosen, as the wrong one would give wrong grades."""
    broken: list[str]
    """What to say of each plugin that could not offer its sets."""

    @property
    def faults(self) -> list[str]:
        return [*self.broken, *self.clashes.values()]


@cache
def registered() -> RegisteredSets:
    found = RegisteredSets({}, {}, registry.broken("grader.sets"))
    offers: dict[str, dict[Path, Any]] = {}
    for plugin in registry.hooks("grader.sets").grader_sets.get_hookimpls():
        try:
            for path in map(Path, plugin.function()):  # type: ignore[call-overload]
                offers.setdefault(path.stem, {})[path.resolve()] = plugin.function
        except Exception as error:
            found.broken.append(f"Plugin {plugin.plugin_name} is broken: {describe_error(error)}")
    for name, paths in sorted(offers.items()):
        # Staff may have installed their own handout, to try it. The whole set then wins.
        paths = {path: hook for path, hook in paths.items() if not (path.parents[1] / "recorded").exists()} or paths
        if len(paths) == 1:
            [found.paths[name]] = paths
        else:
            rivals = " and ".join(f"{path} (from {place(hook)})" for path, hook in paths.items())
            found.clashes[name] = f"Two sets are named {name}: {rivals}. Rename one, or give its path."
    return found


def locate(spec: str | Path) -> Path:
    """Return the path that SET stands for. A registered name wins over a file or folder of that name."""
    path = Path(spec)
    if path.name == str(spec) and not path.suffix:
        sets = registered()
        if path.name in sets.paths:
            return sets.paths[path.name]
        if path.name in sets.clashes:
            raise GraderError(sets.clashes[path.name])
        if not path.exists():
            raise _unknown(path.name)
    if not path.exists():
        raise _not_a_set(spec)
    return path.resolve()


def open_assignment(spec: str | Path) -> Assignment:
    """Return the assignment that SET stands for, in whichever format it has."""
    if assignment := registry.hooks("grader.formats").grader_format(path=locate(spec)):
        return assignment
    raise _unknown(str(spec)) if Path(spec).stem == str(spec) else _not_a_set(spec)


def _unknown(name: str) -> GraderError:
    sets = registered()
    near = "".join(f" Did you mean {other}?" for other in get_close_matches(name.lower(), sets.paths, n=1))
    return GraderError(" ".join([f"There is no set named {name}.{near} `grader list` shows them all.", *sets.faults]))


def _not_a_set(spec: str | Path) -> GraderError:
    advice = "give a name from `grader list`, a problems/NAME.py, or an assignment of another grader."
    return GraderError(" ".join([f"{spec} is not a set: {advice}", *registry.broken("grader.formats")]))
