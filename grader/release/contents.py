"""Which of a course's files a handout's wheel holds, and how much of each."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from grader.base.errors import GraderError
from grader.base.folders import expanded
from grader.release.pieces import Piece, pieces_of, problems_in
from grader.sets.files import borrowed_as, borrowed_module, mentions
from grader.sets.loading import ProblemSet, settings_of
from grader.submissions.reach import closure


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


def needed_contents(problem_set: ProblemSet, public: Iterable[Path]) -> dict[Path, bytes]:
    """Return what students get of each of the public files that the set needs.

    They get the set's own module, its helpers and the files that settings name as they are. Of another set and its
    helpers, they get only the statements that this set's problems need.
    """
    folders = {file.parent for file in public}

    def folder_of(file: Path) -> Path:
        """Return the public folder that holds a file, which may be in a package there."""
        return min((folder for folder in folders if file.is_relative_to(folder)), key=lambda each: len(each.parts))

    @cache
    def pieces(file: Path) -> list[Piece]:
        return pieces_of(file, folder_of(file).parent, problem_set) if file.suffix == ".py" else []

    def needs(thing: Piece | Path) -> Iterator[Piece | Path]:
        """Yield what a piece needs, or what a file does that is shipped whole."""
        if isinstance(thing, Path):
            yield from pieces(thing)
            if thing.suffix == ".py":
                yield from (each for each in mentions(thing, folder_of(thing).parent).imports if not problems_in(each))
            return
        yield from _given_files(thing.file, folder_of(thing.file))
        for file, names in thing.uses.items():
            yield from (each for each in pieces(file) if each.is_essential or each.serves & names)

    needed: set[Piece | Path] = closure([problem_set.path], needs)
    modules = {file for each in needed if isinstance(each, Piece) for file in each.uses}
    trimmed = {file: "\n\n".join(each.text for each in pieces(file) if each in needed) + "\n" for file in modules}
    whole = {file: file.read_bytes() for file in needed if isinstance(file, Path)}
    return {file: text.encode() for file, text in trimmed.items()} | whole


def _given_files(file: Path, folder: Path) -> list[Path]:
    """Return the files that a public module's settings name."""
    if file.parent != folder or b"settings" not in file.read_bytes():
        return []
    named = [(folder / name).resolve() for name in (*settings_of(file).files, *settings_of(file).editable)]
    if outside := [path for path in named if not path.is_relative_to(folder)]:
        raise GraderError(f"{file}: its settings name {outside[0]}, which is not in the public folder.")
    return list(expanded({str(path): path for path in named}).values())
