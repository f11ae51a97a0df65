"""Finds the statements of other sets and their helpers that a set needs, and makes sure that they are enough."""

from collections.abc import Callable, Iterator, Mapping
from importlib.util import decode_source
from pathlib import Path

from grader.base.errors import GraderError
from grader.release.pieces import Piece, pieces_of
from grader.release.rehearsal import Import, Rehearsal
from grader.release.states import Variable
from grader.sets.files import mentions
from grader.sets.loading import ProblemSet
from grader.submissions.reach import closure

Need = Path | Variable | Piece
ADVICE = "Build what the borrowed problems use apart from the other problems, in statements of its own."


class Trimming:
    """What a handout holds of the public files.

    `folders` has the public folder of each file, and `given_by` returns the files that a module's settings name.
    """

    def __init__(
        self, problem_set: ProblemSet, folders: Mapping[Path, Path], given_by: Callable[[Path], list[Path]]
    ) -> None:
        self.set, self.given_by = problem_set, given_by
        self.texts = {file: decode_source(file.read_bytes()) for file in folders if file.suffix == ".py"}
        self.imports = {file: mentions(file, folders[file].parent).imports for file in self.texts}
        imported = {module for modules in self.imports.values() for module in modules}
        self.late = sorted(file for file in imported if file.parent == folders[file] and file.stem != "__init__")
        self.rehearsal = Rehearsal(problem_set.path, self.texts, self.late, watch=True)
        self.sets = {variable.file for variable in self.rehearsal.state if variable.is_problem}
        self.pieces = {file: pieces_of(file, folders[file].parent, problem_set, self.rehearsal) for file in self.texts}
        times = {node: time for time, node in enumerate(self.rehearsal.changes)}
        self.times = {each: times.get(each.node, len(times)) for pieces in self.pieces.values() for each in pieces}
        self.history: dict[Variable, list[Piece]] = {}
        """The pieces that change each variable, in order."""
        for piece in sorted(self.times, key=self.times.__getitem__):
            for variable in piece.changes:
                self.history.setdefault(variable, []).append(piece)

    def contents(self) -> dict[Path, bytes]:
        """Return what students get of each file that the set needs. Refuse if that would not do as the whole does."""
        needed: set[Need] = closure([self.set.path], self._needs)
        whole = {each for each in needed if isinstance(each, Path)}
        kept = [piece for piece in self.times if piece in needed]
        modules = {file for piece in kept for file in (piece.file, *piece.modules)} - whole
        for piece in kept:
            for file in modules & piece.blind_spots.keys():
                raise GraderError(
                    f"{piece.file}:{piece.node.lineno}: a handout holds only what it needs of {file.name}, "
                    f"and cannot tell what that is, as this statement {piece.blind_spots[file]}."
                )
        trimmed = {file: "\n\n".join(each.text for each in kept if each.file == file) + "\n" for file in modules}
        self._require_the_same({file: self.texts[file] for file in whole & self.texts.keys()} | trimmed, kept)
        return {file: text.encode() for file, text in trimmed.items()} | {file: file.read_bytes() for file in whole}

    def _needs(self, thing: Need) -> Iterator[Need]:
        """Yield what a file that is shipped whole needs, or a variable over its whole life, or a piece."""
        if isinstance(thing, Path):
            yield from self.pieces.get(thing, ())
            yield from (module for module in self.imports.get(thing, ()) if module not in self.sets)
        elif isinstance(thing, Variable):
            history = self.history.get(thing, [])
            for piece in history[:1] if thing.is_problem else history:  # The handout's own problems are essential.
                yield from self._for_change(piece, thing)
        else:
            yield from self.given_by(thing.file)
            for file in (thing.file, *thing.modules):
                yield from (piece for piece in self.pieces[file] if piece.is_essential)
            yield from thing.reads_ever
            if thing.node not in self.rehearsal.changes:  # It has not run, so there is no telling when it will.
                yield from thing.reads_now
                return
            for variable in thing.reads_now:
                for piece in reversed(self.history.get(variable, ())):
                    if self.times[piece] < self.times[thing]:
                        yield from self._for_change(piece, variable)
                        if piece.replaces(variable):
                            break

    def _for_change(self, piece: Piece, variable: Variable) -> Iterator[Need]:
        """Yield what it takes for a piece to change a variable in a handout too."""
        yield piece
        yield from (variable._replace(file=module) for module in piece.starred)
        if piece.file != variable.file and piece.file not in self.sets:  # A helper may be imported just for this.
            yield from (each for each in self.times if isinstance(each.node, Import) and piece.file in each.modules)

    def _require_the_same(self, shipped: dict[Path, str], kept: list[Piece]) -> None:
        """Require that the set's problems, and all that their code reads, come out as they do in the course."""
        late = [file for file in self.late if file in shipped and file not in self.sets]
        try:
            trial = Rehearsal(self.set.path, dict.fromkeys(self.texts, "") | shipped, late)
        except GraderError as error:
            cause = str(error).split(": ", 1)[-1].rstrip(".")  # Its line is one of the trimmed text.
            raise GraderError(f"What {self.set.name} borrows would not load in a handout: {cause}. {ADVICE}") from None
        read = {variable for piece in kept for variable in piece.reads_ever if not variable.is_problem}
        read |= {Variable(home, name, True) for name, each in self.set.problems.items() for home in each.homes}
        read |= {Variable(self.set.path, name, True) for name in self.set.problems}
        first = self.rehearsal.state
        if differing := [
            each for each in read if each.file in trial.modules and first.get(each) != trial.state.get(each)
        ]:
            again = Rehearsal(self.set.path, self.texts, self.late).state  # Some values differ on every import.
            steady = [each for each in differing if first.get(each) == again.get(each) and each in self.history]
            for variable in sorted(steady, key=lambda each: (self.times[self.history[each][0]], each)):
                piece = self.history[variable][0]
                raise GraderError(
                    f"{piece.file}:{piece.node.lineno}: {variable.name} would differ in a handout, as it depends on "
                    f"code that is left out, such as another problem's decorator. {ADVICE}"
                )
