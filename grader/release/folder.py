"""The handout: starters, statements, data, and one wheel that holds the public checks."""

from hashlib import sha256
from pathlib import Path

from msgspec import json

from grader.base.errors import GraderError
from grader.base.folders import expanded, put
from grader.execution import Files
from grader.judge.grading import quietly
from grader.judge.key import CheckError
from grader.judge.recording import record
from grader.release import starters
from grader.release.rehearsal import rehearse
from grader.release.wheel import checker, requirements, slug, wheel
from grader.sets.files import sources
from grader.sets.loading import ProblemSet, reference_of
from grader.views.render import render

MANIFEST = ".handout"
"""The digest of each file that a release wrote, so that the next replaces those and no others."""
REGISTER = """from pathlib import Path

from grader import hookimpl


@hookimpl
def grader_sets():
    return [Path(__file__).parent / "problems" / {!r}]
"""


def handout(problem_set: ProblemSet) -> Files:
    name = problem_set.name
    [(wheel_name, wheel_content)] = _wheel(problem_set).items()
    texts = {
        f"{name}.py": starters.script(problem_set),
        f"{name}.ipynb": starters.notebook(problem_set, wheel_name),
        f"{name}.html": render("statements.html", set=problem_set, wheel=wheel_name),
        "README.md": render("README.md", set=problem_set, wheel=wheel_name),
    }
    if any(problem.file == f"{name}.py" for problem in problem_set.problems.values()):
        raise GraderError(f'{problem_set.path}: {name}.py is the main starter, so leave out file="{name}.py".')
    texts |= {p.file: starters.script(problem_set, p.file) for p in problem_set.problems.values() if p.file}
    given = {path: file.read_bytes() for path, file in expanded(problem_set.files).items()}
    if clash := sorted(texts.keys() & given.keys()):
        raise GraderError(
            f"{problem_set.path}: its settings name {clash[0]}, and a release writes a file of that name."
        )
    return {wheel_name: wheel_content} | {file: text.encode() for file, text in texts.items()} | given


def _wheel(problem_set: ProblemSet) -> Files:
    name, public = problem_set.name, sources(problem_set.path, private=False)
    for problem in problem_set.problems.values():
        if problem.origin not in public.values():
            raise GraderError(f'To release {problem.name}, write out the name of its set: borrow("SET", ...).')
    try:
        with quietly():
            recording = record(problem_set, public)
    except CheckError as error:
        raise GraderError(f"{error} Run `grader verify`.") from None
    course = {path: source.read_bytes() for path, source in public.items()} | {
        "__init__.py": REGISTER.format(problem_set.path.name).encode(),
        f"recorded/{name}.bin": recording,
        f"recorded/{name}.stamp": problem_set.stamp.encode(),
    }
    rehearse(problem_set, course)
    package = f"grader_handout_{slug(problem_set)}"
    entries = f"[grader.sets]\n{package} = {package}\n[pytest11]\ngrader = grader.plugins.pytest\n"
    files = {f"{package}/{path}": content for path, content in course.items()}
    files |= {f"{package}/checker/{path}": content for path, content in checker("pytest", "collect").items()}
    # The first serves a kernel that is running already. The second outlasts the removal of another handout.
    files["grader.py"] = files[f"{package}/spare/grader.py"] = Path(__file__).with_name("finder.py").read_bytes()
    files[f"{package}.pth"] = f"{package}/spare\n".encode()
    return wheel(problem_set, "handout", files, requirements(problem_set, course), entries)


def write(problem_set: ProblemSet, out: Path) -> Files:
    """Write the handout into a folder that is new, or holds an earlier one and nothing else."""
    if reference_of(problem_set.path).is_relative_to(out.resolve()):
        raise GraderError(f"{out} holds the reference, so it cannot be handed out. Give another --out.")
    manifest = out / MANIFEST
    before = json.decode(manifest.read_bytes(), type=dict[str, str]) if manifest.exists() else {}
    present = [path for path in out.rglob("*") if path.is_file() and not _litter(path.relative_to(out))]
    for path in present:
        if before.get(path.relative_to(out).as_posix()) != _digest(path.read_bytes()):
            raise GraderError(f"{path} is not as a release wrote it, and may be private. Move it, or change --out.")
    files = handout(problem_set)
    for path in present:
        path.unlink()
    out.mkdir(parents=True, exist_ok=True)
    manifest.write_bytes(json.encode({name: _digest(content) for name, content in files.items()}))
    put(files, out)
    return files


def _litter(path: Path) -> bool:
    return path.name in (MANIFEST, ".DS_Store", "Thumbs.db", ".gitkeep", ".gitignore") or path.parts[0] == ".git"


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
