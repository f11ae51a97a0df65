"""A student's notebook as nbgrader runs it: their cells in their order, with the staff's cells restored."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from grader.execution import Files

from ..notebooks.cells import Notebook
from ..notebooks.matching import CellRole, Matching, lines_of
from ..notebooks.work import NotebookProgram
from ..running import ProgramRun, Record
from ..steps import ProgramStep, Remark
from .answers import AnswerCells
from .master import NbgraderMaster, label_of


class NbgraderProgram(NotebookProgram):
    def __init__(self, master: NbgraderMaster, notebook: Notebook, files: Files, given: Files) -> None:
        fixed = [each.cell.text for each in master.originals if each.is_fixed and each.cell.kind == "code"]
        super().__init__(notebook, files, given, fixed)
        self.master = master
        self._labels = [label_of(cell) for cell in notebook.cells]
        self._matching = Matching(notebook.cells, self._labels, master.originals)
        for cell, index in self._matching.original_of.items():
            if self._labels[cell] and len(self._matching.cells_of(index)) == 1:
                notebook.cells[cell].kind = master.originals[index].cell.kind
        self._missing = sorted(set(range(len(master.originals))) - set(self._matching.original_of.values()))
        self.answers = AnswerCells(self, master, self._matching, self._labels).by_question()
        by_hand = [graded.name for graded in master.graded if master.originals[graded.index].role is not CellRole.TEST]
        self._drawn = {step for name in by_hand for step in self.answers[name].steps}
        self._points = {master.step_name(graded.index): graded.points for graded in master.graded}

    def play(self, run: ProgramRun) -> None:
        restored = defaultdict(list)
        for index in self._missing:
            if self.master.originals[index].is_fixed:
                restored[self._place_for(index)].append(index)
        for position in range(len(self.notebook.cells) + 1):
            for index in restored[position]:
                self._run_given(run, index)
            if position == len(self.notebook.cells):
                break
            cell, its = self.notebook.cells[position], self._matching.original_of.get(position)
            if its is not None and self.master.originals[its].is_fixed:
                self._run_given(run, its)
            elif cell.kind == "code" and cell.text.strip() and not self._is_fragment(position):
                run.step(self.step_of(cell, draw=self.name_of(cell) in self._drawn))

    def notes(self) -> Iterator[str]:
        """Name what was wrong with the notebook, which nbgrader would not have graded as it was graded here."""
        labels = [label for label in self._labels if label]
        if repeated := sorted(
            {label for label in labels if labels.count(label) > 1} & {each.label for each in self.master.originals}
        ):
            yield (
                f"These cells of {self.notebook.name} were copied or split: {', '.join(repeated)}. "
                "Unlike in nbgrader, that cost nothing."
            )

    def _run_given(self, run: ProgramRun, index: int) -> None:
        original = self.master.originals[index]
        code = original.cell.text if run.hidden else self.master.visible_code(index)
        is_hidden = self.master.has_hidden_text(index)
        if original.cell.kind != "code" or is_hidden and not code.strip():
            return
        action = "test" if original.role is CellRole.TEST else "cell"
        record = run.step(ProgramStep(action, self.master.step_name(index), code, hidden=run.hidden and is_hidden))
        if record.outcome.credit is not None:
            _bound_credit(record, self._points.get(record.step.name, 0))

    def _place_for(self, index: int) -> int:
        """Return where a deleted cell is put back: after every answer that it may need, but otherwise early."""
        originals, matching = self.master.originals, self._matching
        earlier = [cell for cell, its in matching.original_of.items() if its < index]
        previous = max((its for its in matching.original_of.values() if its < index), default=-1)
        since = {original.role for original in originals[max(previous, 0) : index + 1]}
        place = matching.gap(index).stop if since & {CellRole.ANSWER, CellRole.TEST} else matching.gap(index).start
        answers = [cell + 1 for cell in earlier if originals[matching.original_of[cell]].role is CellRole.ANSWER]
        return max([place, *answers])

    def _is_fragment(self, position: int) -> bool:
        """Say whether a cell only repeats lines of a fixed cell that was copied or split, which runs whole and once."""
        if position in self._matching.original_of:
            return False
        is_copy = position in self._matching.copies
        lines = lines_of(self.notebook.cells[position].text)
        return any(
            original.is_fixed
            and lines <= original.lines
            and (is_copy and original.label == self._labels[position] or self._awaits(index, position))
            for index, original in enumerate(self.master.originals)
        )

    def _awaits(self, index: int, position: int) -> bool:
        """Say whether a fixed cell runs next to this position, though the student's notebook has only a part of it."""
        if index in self._missing:
            return self.master.originals[index].role is CellRole.TEST and position in self._matching.gap(index)
        return any(
            abs(cell - position) == 1 and lines_of(self.notebook.cells[cell].text) < self.master.originals[index].lines
            for cell in self._matching.cells_of(index)
        )


def _bound_credit(record: Record, points: float) -> None:
    outcome = record.outcome
    if outcome.credit is not None and outcome.credit > points:
        record.outcome = replace(outcome, credit=points, remarks=[*outcome.remarks, Remark.EXCESS_CREDIT])
