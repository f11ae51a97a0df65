"""A student's notebook as nbgrader runs it: their cells in their order, with the staff's cells restored."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from grader.execution import Files

from ..model import Answer
from ..notebooks.cells import Notebook
from ..notebooks.matching import Matching, Role, lines_of
from ..notebooks.work import NotebookProgram, answer_cells
from ..running import Record, Run
from ..steps import Remark, Step
from .master import Graded, Master, label_of


class NbgraderProgram(NotebookProgram):
    def __init__(self, master: Master, notebook: Notebook, files: Files, given: Files) -> None:
        fixed = [each.cell.text for each in master.originals if each.is_fixed and each.cell.kind == "code"]
        super().__init__(notebook, files, given, fixed)
        self.master = master
        self._labels = [label_of(cell) for cell in notebook.cells]
        self._matching = Matching(notebook.cells, self._labels, master.originals)
        for cell, index in self._matching.original_of.items():
            if self._labels[cell] and len(self._matching.cells_of(index)) == 1:
                notebook.cells[cell].kind = master.originals[index].cell.kind
        self._missing = sorted(set(range(len(master.originals))) - set(self._matching.original_of.values()))
        self.answers = dict(self._answers())
        by_hand = [graded.name for graded in master.graded if master.originals[graded.index].role is not Role.TEST]
        self._drawn = {step for name in by_hand for step in self.answers[name].steps}
        self._points = {master.step_name(graded.index): graded.points for graded in master.graded}

    def play(self, run: Run) -> None:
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
        if repeated := sorted({label for label in labels if labels.count(label) > 1} & self._own_labels()):
            yield (
                f"These cells of {self.notebook.name} were copied or split: {', '.join(repeated)}. "
                "Unlike in nbgrader, that cost nothing."
            )

    def _own_labels(self) -> set[str]:
        return {original.label for original in self.master.originals}

    def _run_given(self, run: Run, index: int) -> None:
        original = self.master.originals[index]
        code = original.cell.text if run.hidden else self.master.visible_code(index)
        is_hidden = self.master.has_hidden_text(index)
        if original.cell.kind != "code" or not (run.hidden or lines_of(code) or not is_hidden):
            return
        action = "test" if original.role is Role.TEST else "cell"
        record = run.step(Step(action, self.master.step_name(index), code, hidden=run.hidden and is_hidden))
        if record.outcome.credit is not None:
            _bound_credit(record, self._points.get(record.step.name, 0))

    def _place_for(self, index: int) -> int:
        """Return where a deleted cell is put back: after every answer that it may need, but otherwise early."""
        originals, matching = self.master.originals, self._matching
        earlier = [cell for cell, its in matching.original_of.items() if its < index]
        previous = max((its for its in matching.original_of.values() if its < index), default=-1)
        since = {original.role for original in originals[max(previous, 0) : index + 1]}
        place = matching.gap(index).stop if since & {Role.ANSWER, Role.TEST} else matching.gap(index).start
        answers = [cell + 1 for cell in earlier if originals[matching.original_of[cell]].role is Role.ANSWER]
        return max([place, *answers])

    def _is_fragment(self, position: int) -> bool:
        """Whether a cell only repeats lines of a fixed cell that was copied or split, which runs whole and once."""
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
        """Whether a fixed cell runs next to this position, though the student's notebook has only a part of it."""
        if index in self._missing:
            return self.master.originals[index].role is Role.TEST and position in self._matching.gap(index)
        return any(
            abs(cell - position) == 1 and lines_of(self.notebook.cells[cell].text) < self.master.originals[index].lines
            for cell in self._matching.cells_of(index)
        )

    def _answers(self) -> Iterator[tuple[str, Answer]]:
        start = 0
        for graded in self.master.graded:
            original = self.master.originals[graded.index]
            if graded.is_task:
                answer = self.answer(self._matching, self._task_cells(graded))
                answer.untouched = False  # Its work may lie anywhere, so only a marker can say that there is none.
            elif original.role is Role.ANSWER:
                answer = self.answer(self._matching, answer_cells(self._matching, graded.index))
                answer.untouched &= graded.index not in self._missing or not self._has_strays()
            else:
                tested = [i for i in range(start, graded.index) if self.master.originals[i].role is Role.ANSWER]
                answer = self.answer(self._matching, [cell for i in tested for cell in self._matching.cells_of(i)])
            if original.label not in self._labels and not graded.is_task:
                fate = "deleted, so it was put back" if graded.index in self._missing else "found without its metadata"
                fate = "not found" if graded.index in self._missing and original.role is Role.ANSWER else fate
                answer.notes.append(f"The cell {original.label} was {fate}. nbgrader would have given it no score.")
            start = graded.index + 1
            yield graded.name, answer

    def _has_strays(self) -> bool:
        """Whether the student wrote any cell of their own, which could be an answer that has been moved."""
        cells = self.notebook.cells
        return any(self._matching.is_addition(index) and cell.text.strip() for index, cell in enumerate(cells))

    def _task_cells(self, task: Graded) -> list[int]:
        """Return the cells that a student wrote between a task and the next cell with points."""
        matching = self._matching
        following = {graded.index for graded in self.master.graded if graded.index > task.index}
        cells = []
        for cell in range(
            max(matching.cells_of(task.index), default=matching.gap(task.index).start - 1) + 1, len(matching.cells)
        ):
            its = matching.original_of.get(cell)
            if its in following:
                break
            if matching.is_addition(cell) or its is not None and self.master.originals[its].role is Role.ANSWER:
                cells.append(cell)
        return cells


def _bound_credit(record: Record, points: float) -> None:
    outcome = record.outcome
    if outcome.credit is not None and outcome.credit > points:
        record.outcome = replace(outcome, credit=points, remarks=[*outcome.remarks, Remark.EXCESS_CREDIT])
