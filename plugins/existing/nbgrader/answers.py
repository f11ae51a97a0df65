"""Finds what a student wrote for each of a notebook's cells that carry points."""

from dataclasses import dataclass

from ..model import QuestionAnswer
from ..notebooks.matching import CellRole, Matching
from ..notebooks.work import NotebookProgram, answer_cells
from .master import Graded, NbgraderMaster


@dataclass
class AnswerCells:
    program: NotebookProgram
    master: NbgraderMaster
    matching: Matching
    labels: list[str]
    """The `grade_id` of each of the student's cells."""

    def by_question(self) -> dict[str, QuestionAnswer]:
        answers, start = {}, 0
        for graded in self.master.graded:
            if graded.is_task:
                answers[graded.name] = self._task(graded)
            elif self._role(graded.index) is CellRole.ANSWER:
                answers[graded.name] = self._by_hand(graded)
            else:
                answers[graded.name] = self._tested(graded, start)
            start = graded.index + 1
        return answers

    def _tested(self, test: Graded, start: int) -> QuestionAnswer:
        """Return the answers that come between the previous cell with points and this test."""
        places = [index for index in range(start, test.index) if self._role(index) is CellRole.ANSWER]
        answer = self.program.answer(self.matching, [cell for each in places for cell in self.matching.cells_of(each)])
        answer.notes += self._notes(test, if_missing="was deleted, so it was put back")
        return answer

    def _by_hand(self, graded: Graded) -> QuestionAnswer:
        answer = self.program.answer(self.matching, answer_cells(self.matching, graded.index))
        own_cells = self.matching.cells_of(graded.index)
        if not own_cells:  # Any cell that the student wrote could then be the answer.
            written = [index for index, cell in enumerate(self.matching.cells) if cell.text.strip()]
            answer.untouched &= not any(map(self.matching.is_addition, written))
        elif self.program.answer(self.matching, own_cells).untouched and not answer.untouched:
            answer.notes.append("A marker will read the cells beside this answer's own. nbgrader would have given 0.")
        answer.notes += self._notes(graded, if_missing="was not found")
        return answer

    def _task(self, task: Graded) -> QuestionAnswer:
        """Return the cells that a student wrote between a task and the next cell with points."""
        matching = self.matching
        following = {graded.index for graded in self.master.graded if graded.index > task.index}
        start = max(matching.cells_of(task.index), default=matching.gap(task.index).start - 1) + 1
        cells = []
        for cell in range(start, len(matching.cells)):
            if matching.original_of.get(cell) in following:
                break
            if matching.is_addition(cell) or self._role(matching.original_of[cell]) is CellRole.ANSWER:
                cells.append(cell)
        answer = self.program.answer(matching, cells)
        answer.untouched = False  # Its work may lie anywhere, so only a marker can say that there is none.
        return answer

    def _notes(self, graded: Graded, if_missing: str) -> list[str]:
        label = self.master.originals[graded.index].label
        if label in self.labels:
            return []
        fate = "was found without its metadata" if self.matching.cells_of(graded.index) else if_missing
        return [f"The cell {label} {fate}. nbgrader would have given it no score."]

    def _role(self, index: int) -> CellRole:
        return self.master.originals[index].role
