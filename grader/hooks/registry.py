"""The installed plugins. A broken one is set aside with its cause, and takes no other down."""

from __future__ import annotations

import json
import sys
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from grader.base.errors import GraderError
from grader.base.package import PACKAGE
from grader.base.places import describe_error, place
from grader.hooks import specs

if TYPE_CHECKING:
    from grader.execution import Executor, Job

JUDGING_GROUPS = ("grader.formats", "grader.kinds", "grader.values", "grader.diagnoses")
"""The plugins of these entry-point groups take part in judging."""
GROUPS = ("grader.sets", *JUDGING_GROUPS, "grader.platforms", "grader.executors", "grader.targets")
SHIPPED = PACKAGE / "hooks/shipped.json"
"""In a release's copy of the grader, this names the plugins that lie beside it. They replace the installed ones."""


class Plugin(NamedTuple):
    group: str
    name: str
    problem: str | None


_installed: dict[str, dict[str, str]] = {}


def adopt(found: dict[str, dict[str, str]]) -> None:
    """Take the entry points that another process has found, which spares this one the search."""
    _installed.update(found)


@cache
def entry_points() -> dict[str, dict[str, str]]:
    """Return the name of each plugin by its group and its module, without importing any."""
    found = _installed or _search()
    if SHIPPED.exists():
        found |= json.loads(SHIPPED.read_bytes())
        if str(PACKAGE.parent) not in sys.path:
            sys.path.insert(0, str(PACKAGE.parent))
    return found


def _search() -> dict[str, dict[str, str]]:
    from importlib import metadata

    installed = metadata.entry_points()
    return {group: {entry.value: entry.name for entry in installed.select(group=group)} for group in GROUPS}


def hooks(group: str) -> pluggy.HookRelay:
    """Return the hooks, with the plugins of one entry-point group loaded."""
    return _load(group)[0].hook


def plugins(groups: tuple[str, ...] = GROUPS) -> list[Plugin]:
    return [plugin for group in groups for plugin in _load(group)[1]]


def broken(group: str) -> list[str]:
    """Return a sentence for each plugin of a group that could not be loaded."""
    return [f"Plugin {plugin.name} is broken: {plugin.problem}" for plugin in plugins((group,)) if plugin.problem]


def executor(job: Job) -> Executor:
    if chosen := hooks("grader.executors").grader_executor(job=job):
        return chosen
    advice = "No installed executor takes this job; see `grader doctor`."
    raise GraderError(" ".join([advice, *broken("grader.executors")]))


@cache
def _load(group: str) -> tuple[pluggy.PluginManager, list[Plugin]]:
    manager = pluggy.PluginManager("grader")
    manager.add_hookspecs(specs)
    found = []
    for target, name in sorted(entry_points()[group].items()):
        try:
            module, _, attribute = target.partition(":")
            plugin = getattr(import_module(module), attribute) if attribute else import_module(module)
            problem = _misspelt(manager, plugin)
            if not problem:
                manager.register(plugin, target)
        except pluggy.PluginValidationError as error:
            manager.unregister(name=target)
            problem = f"{_first_hook(manager, plugin)}: {' '.join(str(error).split())}"
        except Exception as error:
            problem = describe_error(error)
        found.append(Plugin(group, name, problem))
    return manager, found


def _first_hook(manager: pluggy.PluginManager, module: Any) -> str:
    return next(place(getattr(module, name)) for name in dir(module) if manager.parse_hookimpl_opts(module, name))


def _misspelt(manager: pluggy.PluginManager, module: Any) -> str | None:
    known = [name for name in vars(specs) if name.startswith("grader_")]
    for name in dir(module):
        marked = manager.parse_hookimpl_opts(module, name) is not None
        if marked and name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            return f"{place(getattr(module, name))}: there is no hook {name}; did you mean {nearest}?"
        if name in known and not marked:
            return f"{place(getattr(module, name))}: {name} needs the decorator @hookimpl"
    return None
