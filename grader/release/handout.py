"""The handout of a native set: starters, statements, data, and one wheel that holds the public checks."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path

from grader.base.errors import CheckError, GraderError
from grader.base.folders import expanded
from grader.base.modules import provided
from grader.execution import Files
from grader.hooks import registry
from grader.judge.leaks import leaks
from grader.judge.numerics import safe_numerics
from grader.judge.recording import record
from grader.release import notebooks
from grader.release.contents import needed_contents, public_files
from grader.release.tryout import try_out
from grader.release.wheel import handout_wheel
from grader.sets.files import mentions
from grader.sets.loading import ProblemSet
from grader.sets.starters import editable_files, scripts
from grader.views.render import render


def handout(problem_set: ProblemSet) -> Files:
    name = problem_set.name
    [(wheel_name, wheel_content)] = _wheel(problem_set).items()
    facts = {"set": problem_set, "wheel": wheel_name, "libraries": provided(problem_set.settings.requires)}
    texts = {
        f"{name}.ipynb": notebooks.notebook(problem_set, wheel_name),
        f"{name}.html": render("statements.html", **facts),
        "README.md": render("README.md", **facts),
    }
    if any(problem.file == f"{name}.py" for problem in problem_set.problems.values()):
        raise GraderError(f'{problem_set.path}: {name}.py is the main starter, so leave out file="{name}.py".')
    written = scripts(problem_set) | {file: text.encode() for file, text in texts.items()}
    homes = {problem.file for problem in problem_set.problems.values()}
    given = {path: file.read_bytes() for path, file in expanded(problem_set.files).items()}
    if clash := sorted(written.keys() & {*given, *problem_set.editable} - homes):
        raise GraderError(
            f"{problem_set.path}: its settings name {clash[0]}, and a release writes a file of that name."
        )
    for problem, where in leaks(problem_set, problem_set.problems):
        raise GraderError(f"The handout would leak a solution to {problem}: {where}. Solutions go in the reference.")
    return {wheel_name: wheel_content} | written | given | editable_files(problem_set)


def required_modules(problem_set: ProblemSet, files: Mapping[str, Path]) -> list[str]:
    """Return the modules that answers need, and those that the set's own modules import as they load."""
    return _required_by(problem_set, [file.read_bytes() for file in files.values() if file.suffix == ".py"])


def _required_by(problem_set: ProblemSet, sources: Iterable[bytes]) -> list[str]:
    names = list(problem_set.settings.requires)
    for node in (node for source in sources for node in ast.parse(source).body):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    helpers = {Path(name).stem for name in (*problem_set.files, *problem_set.editable)}
    return [name for name in names if name.partition(".")[0] not in helpers]


def refuse_built_in_imports(files: Mapping[str, Path]) -> None:
    for file in (file for file in files.values() if file.suffix == ".py"):
        for name, line in mentions(file, file.parent).libraries.items():
            if name.startswith(("grader.problems", "grader.reference")):
                raise GraderError(f"{file}:{line}: a release holds no built-in set; use borrow(), or copy the code.")


def _wheel(problem_set: ProblemSet) -> Files:
    name, offered = problem_set.name, public_files(problem_set.path)
    contents = needed_contents(problem_set, offered.values())
    public = {path: file for path, file in offered.items() if file in contents}
    refuse_built_in_imports(public)
    kinds = [kind for kinds in registry.hooks("grader.kinds").grader_kinds() for kind in kinds]
    for problem in problem_set.problems.values():
        if problem.origin not in public.values():
            raise GraderError(f'To release {problem.name}, write out the name of its set: borrow("SET", ...).')
        kind = type(problem.kind)
        if kind not in kinds and not kind.__module__.startswith("_course_"):
            raise GraderError(f"A handout cannot carry the kind {kind.name}: return it from a grader_kinds hook.")
    try:
        with safe_numerics():
            recording = record(problem_set, public)
    except CheckError as error:
        raise GraderError(f"{error} Run `grader verify`.") from None
    course = {path: contents[file] for path, file in public.items()} | {
        "__init__.py": render("register.py.jinja", file=problem_set.path.name).encode(),
        f"recorded/{name}.bin": recording,
        f"recorded/{name}.stamp": problem_set.stamp.encode(),
    }
    if notebook := problem_set.notebook:
        course[f"problems/{problem_set.settings.notebook}"] = notebooks.without_outputs(notebook)
    try_out(problem_set, course)
    sources = [content for file, content in contents.items() if file.suffix == ".py"]
    return handout_wheel(problem_set.path, course, _required_by(problem_set, sources))
