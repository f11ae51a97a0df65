"""A wheel of the code that checks, with no reference, no built-in set and none of the staff's tools."""

import ast
import re
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib import resources
from pathlib import Path

import importlib_metadata as metadata  # Python 3.10's own cannot tell who provides pandas or sklearn

from grader.base.archives import zipped
from grader.execution import Files
from grader.sets.loading import ProblemSet

CORE = """
    *.py py.typed base/*.py hooks/*.py judge/*.py runtime/*.py sandbox/**/*.py sets/*.py submissions/*.py values/*.py
    views/*.py views/templates/*.html views/templates/*.css
    commands/__init__.py commands/check.py commands/doctor.py commands/list.py commands/notebook.py
"""
LIBRARIES = """
    click ipython jinja2 latex2mathml markdown-it-py matplotlib mdit-py-plugins msgpack msgspec nbformat nh3 numpy
    pluggy psutil pygments rich scipy
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: theory-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def checker(*plugins: str) -> Files:
    """The package `grader`, with those of its plugins."""
    package = Path(__file__).parents[1]
    files = {
        f"grader/{path.relative_to(package).as_posix()}": path.read_bytes()
        for pattern in CORE.split()
        for path in sorted(package.glob(pattern))
        if path.is_file()
    }
    for name in ("__init__", *plugins):
        files[f"grader/plugins/{name}.py"] = (resources.files("grader.plugins") / f"{name}.py").read_bytes()
    return files


def wheel(problem_set: ProblemSet, kind: str, contents: Files, requires: Iterable[str], entries: str = "") -> Files:
    """One wheel, under its file name. Its version follows its content, so that pip replaces an older one."""
    files = dict(contents)
    name, version = f"{slug(problem_set)}_{kind}", f"1.{int(sha256(b''.join(files.values())).hexdigest()[:7], 16)}"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Requires-Python: >=3.10"]
    fields += [f"Requires-Dist: {each}" for each in requires]
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = "".join(f"{field}\n" for field in fields).encode()
    files[f"{info}/WHEEL"] = WHEEL.encode()
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\ngrader = grader.cli:main\n{entries}".encode()
    rows = [f'"{path}",sha256={_digest(content)},{len(content)}\n' for path, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return {f"{name}-{version}-py3-none-any.whl": zipped(files.items())}


def slug(problem_set: ProblemSet) -> str:
    """The set's name, fit to be a distribution's and a module's."""
    return "_".join(re.findall("[a-z0-9]+", problem_set.name.lower())) or "set"


def requirements(problem_set: ProblemSet, course: Files) -> list[str]:
    """What the checker needs, what answers need, and what the course's own modules import as they load."""
    lines = [line for line in metadata.requires("theory-grader") or () if "extra ==" not in line]
    ours = {re.split(r"[^\w-]", line)[0]: line for line in lines}
    imported = [name for path, content in course.items() if path.endswith(".py") for name in _imports(content)]
    modules = {name.partition(".")[0] for name in (*problem_set.settings.requires, *imported)}
    modules -= {*sys.stdlib_module_names, "grader", *(Path(name).stem for name in problem_set.files)}
    providers = metadata.packages_distributions() if modules - set(ours) else {}
    names = [*LIBRARIES.split(), *(name if name in ours else providers.get(name, [""])[0] for name in sorted(modules))]
    return [ours.get(name, name) for name in dict.fromkeys(names) if name]


def _imports(source: bytes) -> Iterator[str]:
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
