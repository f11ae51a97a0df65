"""Which of a course's files a handout's wheel holds, and how much of each."""

import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path

from grader.base.errors import GraderError
from grader.base.folders import expanded
from grader.release.states import problems_of
from grader.release.trimming import Trimming
from grader.sets.files import borrowed_as, borrowed_module, mentions
from grader.sets.loading import ProblemSet, settings_of


def public_files(public: Path) -> dict[str, Path]:
    """Return the files that a handout draws on: a set's public modules, its lenders', and what their settings name."""
    course, files = public.parents[1], [public]
    lent: dict[str, Path] = {}
    for file in (file for file in files if file.suffix == ".py"):
        found = mentions(file, course)
        needed = [*found.imports, *_given_files(file, public.parent)]
        for module, line in found.imports.items():
            if not module.is_relative_to(public.parent):
                raise GraderError(
                    f"{file}:{line}: a public module may import only from its own folder, as students get no other. "
                    f"If they may read {module.name}, move it to {public.parent}."
                )
        for name in found.lenders:
            if name.endswith(".py"):
                needed.append(borrowed_module(file, name))
            else:
                lent |= borrowed_as(name, public_files(borrowed_module(file, name)))
        files += [path for path in dict.fromkeys(needed) if path not in files]
    return {file.relative_to(course).as_posix(): file for file in files} | lent


def needed_contents(problem_set: ProblemSet, public: Collection[Path]) -> dict[Path, bytes]:
    """Return what students get of each of the public files that the set needs.

    They get the set's own module, its helpers and the files that settings name as they are. Of another set and its
    helpers, they get only the statements that this set's problems need.
    """
    folders = {file.parent for file in public}

    def folder_of(file: Path) -> Path:
        """Return the public folder that holds a file, which may be in a package there."""
        return min((folder for folder in folders if file.is_relative_to(folder)), key=lambda each: len(each.parts))

    homes = {home for problem in problem_set.problems.values() for home in problem.homes}
    modules = {file for file in public if file.suffix == ".py"} - {problem_set.path}
    if homes == {problem_set.path} and not any(map(_is_a_set, modules)):
        return {file: file.read_bytes() for file in public}
    given_by = cache(lambda file: _given_files(file, folder_of(file)))
    return Trimming(problem_set, {file: folder_of(file) for file in public}, given_by).contents()


def _is_a_set(file: Path) -> bool:
    """Say whether a module has problems in it. One that was never imported is taken for a set if it could be one."""
    namespaces = (getattr(each, "__dict__", {}) for each in list(sys.modules.values()))
    loaded = [namespace for namespace in namespaces if namespace.get("__file__") == str(file)]
    if not loaded:
        return b"grader" in file.read_bytes()
    return any(problems_of(thing) for namespace in loaded for thing in namespace.values())


def _given_files(file: Path, folder: Path) -> list[Path]:
    """Return the files that a public module's settings name."""
    if file.parent != folder or b"settings" not in file.read_bytes():
        return []
    named = [(folder / name).resolve() for name in (*settings_of(file).files, *settings_of(file).editable)]
    if outside := [path for path in named if not path.is_relative_to(folder)]:
        raise GraderError(f"{file}: its settings name {outside[0]}, which is not in the public folder.")
    return list(expanded({str(path): path for path in named}).values())
