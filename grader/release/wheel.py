"""Wheels that hold a copy of the grader and of its plugins, with no reference and no built-in set."""

import json
import re
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path, PurePosixPath

from grader.base.archives import zipped
from grader.base.errors import GraderError
from grader.base.package import FOR_STAFF, FOR_STUDENTS, core_files, plugin_files
from grader.execution import Files
from grader.hooks import registry
from grader.sets.assignment import Assignment
from grader.sets.shipped import CHECKER

LIBRARIES = """
    click ipython jinja2 lark markdown-it-py math-core matplotlib mpmath msgpack msgspec nbformat nh3 numpy
    pluggy psutil pygments rich scipy
"""
NUMPY_FOR_TORCH = 'numpy<2; sys_platform == "darwin" and platform_machine == "x86_64"'
"""The last torch for Intel Macs is 2.2.2, which does not work with numpy 2."""
WHEEL = "Wheel-Version: 1.0\nGenerator: theory-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
FINDER = "grader-finder"
"""The folder of a handout that holds its spare `grader.py`."""
FINDER_FIRST = f"import sys; sys.path.sort(key=lambda entry: not entry.endswith({FINDER!r}))"
"""A line of a .pth file. It puts that folder ahead of the `grader.py` that an older handout may install later."""


def handout_wheel(public: Path, course: Files, modules: Iterable[str]) -> Files:
    """Return the wheel that installs a course's public files, under its file name."""
    package = f"grader_handout_{_slug(public.stem)}"
    checker = _checker(public, FOR_STUDENTS, ["grader.plugins.pytest", "grader.plugins.collect"])
    files = {f"{package}/{path}": content for path, content in course.items()}
    files |= {f"{package}/{CHECKER}/{path}": content for path, content in checker.items()}
    # The first serves a kernel that is running already. The second outlasts whatever another handout does to it.
    files["grader.py"] = files[f"{package}/{FINDER}/grader.py"] = Path(__file__).with_name("finder.py").read_bytes()
    files[f"{package}.pth"] = f"{package}/{FINDER}\n{FINDER_FIRST}\n".encode()
    entries = f"[grader.sets]\n{package} = {package}\n[pytest11]\ngrader = grader.plugins.pytest\n"
    return _wheel(f"{_slug(public.stem)}_handout", files, requirements(modules), entries)


def autograder_wheel(assignment: Assignment, module: str) -> Files:
    """Return a wheel that can grade an assignment, under its file name. It holds `module` too, but not the set."""
    files = _checker(assignment.path, FOR_STAFF, [module])
    return _wheel(f"{_slug(assignment.name)}_autograder", files, requirements(assignment.required_modules()))


def requirements(modules: Iterable[str]) -> list[str]:
    """Return what pip must install for the checker and for these modules."""
    import importlib_metadata as metadata  # Python 3.10's own cannot tell who provides pandas or sklearn.

    def required_by(distribution: str) -> dict[str, str]:
        lines = [line for line in metadata.requires(distribution) or () if "extra ==" not in line]
        lines.sort(key=lambda line: ";" not in line)  # A name's line for all systems wins over one with a marker.
        return {re.split(r"[^\w-]", line)[0]: line for line in lines}

    ours = required_by("theory-grader")
    packages = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, "grader"}
    plugins = {
        re.split("[.:]", each)[0] for group in registry.JUDGING_GROUPS for each in registry.entry_points()[group]
    }
    providers = metadata.packages_distributions() if packages - set(ours) else {}
    needed = {name: ours.get(name, name) for name in LIBRARIES.split()}
    for package in sorted(packages):
        if package in ours:
            needed[package] = ours[package]
        elif package in plugins and package in providers:  # The wheel holds the plugin itself.
            needed = required_by(providers[package][0]) | needed
        elif package in providers:
            needed[providers[package][0]] = ours.get(providers[package][0], providers[package][0])
    lines = [line for name, line in needed.items() if name != "theory-grader"]
    return [*lines, NUMPY_FOR_TORCH] if "torch" in needed else lines


def _checker(path: Path, parts: Iterable[str], modules: Iterable[str]) -> Files:
    """Return these parts of the grader, these modules, and the plugins that judge the assignment at `path`."""
    shipped = {group: registry.entry_points()[group] for group in registry.JUDGING_GROUPS}
    formats = registry.hooks("grader.formats").grader_format.get_hookimpls()
    reader = next(hook.plugin_name for hook in reversed(formats) if hook.function(path))
    shipped["grader.formats"] = {reader: shipped["grader.formats"][reader]}
    paths = core_files(parts)
    for target in [*modules, *(target for targets in shipped.values() for target in targets)]:
        own = plugin_files(target)
        if any("/reference/" in name for name in own):
            raise GraderError(f"The plugin {target} holds a reference folder. Put its hooks in a module of their own.")
        paths |= own
    # A plugin's module travels without the rest of its package, which may be a course.
    parents = {parent for name in paths if name.endswith(".py") for parent in PurePosixPath(name).parents[:-1]}
    files = {f"{parent}/__init__.py": b"" for parent in sorted(parents)}
    files |= {name: file.read_bytes() for name, file in paths.items()}
    files[f"grader/hooks/{registry.SHIPPED.name}"] = json.dumps(shipped).encode()
    return files


def _wheel(name: str, contents: Files, requires: Iterable[str], entries: str = "") -> Files:
    """Return one wheel, under its file name. Its version follows its content, so that pip replaces an older one."""
    files = dict(contents)
    version = f"1.{int(sha256(b''.join(files.values())).hexdigest()[:7], 16)}"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Requires-Python: >=3.10"]
    fields += [f"Requires-Dist: {each}" for each in requires]
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = "".join(f"{field}\n" for field in fields).encode()
    files[f"{info}/WHEEL"] = WHEEL.encode()
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\ngrader = grader.cli:main\n{entries}".encode()
    rows = [f'"{path}",sha256={_digest(content)},{len(content)}\n' for path, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return {f"{name}-{version}-py3-none-any.whl": zipped(files.items())}


def _slug(name: str) -> str:
    """Return a set's name, fit to be a distribution's and a module's."""
    return "_".join(re.findall("[a-z0-9]+", name.lower())) or "set"


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
