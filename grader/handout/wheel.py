"""A wheel of the code that checks, with no reference, no built-in set and none of the staff's tools."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Collection, Iterator
from hashlib import sha256
from importlib import metadata, resources
from pathlib import Path

from grader.classroom.entries import zipped
from grader.execution import Files
from grader.sets import ProblemSet

CORE = """
    *.py py.typed authoring/*.py judge/*.py pages/*.py pages/templates/*.html pages/templates/*.css
    process/*.py student/*.py submissions/*.py
    commands/__init__.py commands/check.py commands/doctor.py commands/list.py
"""
LIBRARIES = """
    click ipython jinja2 latex2mathml markdown-it-py matplotlib mdit-py-plugins msgpack msgspec nbformat nh3 numpy
    pluggy psutil pygments rich scipy
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: theory-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel(problem_set: ProblemSet, kind: str, extra: Files, plugins: Collection[str], entries: str = "") -> Files:
    """One wheel, under its file name. Its version follows its content, so that pip replaces an older one."""
    package = Path(__file__).parents[1]
    files = {
        f"grader/{path.relative_to(package).as_posix()}": path.read_bytes()
        for pattern in CORE.split()
        for path in sorted(package.glob(pattern))
        if path.is_file()
    }
    for name in ("__init__", *plugins):
        files[f"grader/plugins/{name}.py"] = (resources.files("grader.plugins") / f"{name}.py").read_bytes()
    files |= extra
    name, version = f"{slug(problem_set)}_{kind}", f"1.{int(sha256(b''.join(files.values())).hexdigest()[:7], 16)}"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Requires-Python: >=3.10"]
    fields += [f"Requires-Dist: {each}" for each in requirements(problem_set)]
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


def requirements(problem_set: ProblemSet) -> Iterator[str]:
    ours = {re.split(r"[^\w-]", line)[0]: line for line in metadata.requires("theory-grader") or ()}
    modules = {name.partition(".")[0] for name in problem_set.settings.requires} - set(LIBRARIES.split())
    providers = metadata.packages_distributions() if modules - set(ours) else {}
    yield from (ours[name] for name in LIBRARIES.split() if name in ours)
    for module in sorted(modules):
        yield from [ours[module]] if module in ours else providers.get(module, [])[:1]


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
