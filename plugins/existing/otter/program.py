"""A student's notebook as otter runs it: their own calls to `check` decide when each question is graded."""

from collections.abc import Mapping
from functools import partial

from grader.execution import Files

from ..model import QuestionAnswer
from ..notebooks.cells import Notebook, NotebookCell
from ..notebooks.matching import CellRole, Matching
from ..notebooks.work import NotebookProgram, answer_cells
from ..running import ProgramRun
from ..steps import ProgramStep
from .master import MasterQuestion, OtterMaster
from .test_files import TestFile


def step_name(stem: str, case: int) -> str:
    return f"<{stem}, case {case + 1}>"


class Checks:
    """The steps that test each question, with and without its hidden cases. They are the same for every student."""

    def __init__(self, tests: Mapping[str, TestFile]) -> None:
        self.steps = {hidden: {stem: _steps(stem, tests[stem], hidden) for stem in tests} for hidden in (True, False)}

    def code(self, with_hidden: bool) -> list[str]:
        return [step.code for steps in self.steps[with_hidden].values() for step in steps]


def _steps(stem: str, test: TestFile, with_hidden: bool) -> list[ProgramStep]:
    cases = [(number, case) for number, case in enumerate(test.cases) if with_hidden or not case.hidden]
    if not test.source:
        return [
            ProgramStep("doctest", step_name(stem, number), case.code, hidden=case.hidden) for number, case in cases
        ]
    is_hidden = any(case.hidden for _, case in cases)
    load = ProgramStep(
        "load", f"<the tests of {stem}>", test.source if with_hidden else test.visible_source(), hidden=is_hidden
    )
    return [load, *(ProgramStep("call", step_name(stem, number), case.code) for number, case in cases)]


class OtterProgram(NotebookProgram):
    def __init__(self, notebook: Notebook, files: Files, given: Files, checks: Checks, seeding: str) -> None:
        super().__init__(notebook, files, given, checks.code(True))
        self._checks = checks
        self._seeding = seeding
        self._drawn: set[str] = set()

    def answers(self, master: OtterMaster) -> dict[str, QuestionAnswer]:
        """Find each question's cells, and have the figures of those for a marker drawn."""
        matching = Matching(self.notebook.cells, [""] * len(self.notebook.cells), master.originals)
        answers = {question.name: self._answer(matching, question) for question in master.questions}
        self._drawn = {step for each in master.questions if each.is_manual for step in answers[each.name].steps}
        return answers

    def play(self, run: ProgramRun) -> None:
        checked: set[str] = set()
        check = partial(self._check, run, checked)
        for cell in filter(_is_run, self.notebook.cells):
            if cell.kind == "code" and cell.text.strip():
                prelude = "" if cell.text.startswith("%%") else self._seeding
                run.step(self.step_of(cell, self.name_of(cell) in self._drawn, prelude), check)
            if stems := listed_checks(cell):
                run.step(ProgramStep("cell", "<seeding>", prelude=self._seeding))
                for stem in stems:
                    check(stem)
        for stem in self._checks.steps[run.hidden]:
            if stem not in checked:
                check(stem)

    def _check(self, run: ProgramRun, checked: set[str], stem: str) -> None:
        checked.add(stem)
        for step in self._checks.steps[run.hidden].get(stem, ()):
            run.step(step)

    def _answer(self, matching: Matching, question: MasterQuestion) -> QuestionAnswer:
        """Return what staff are shown for one question.

        A marker sees the question's answers and its given code, which may draw a figure for them.
        """
        span = range(question.start, question.end)
        places = [index for index in span if matching.originals[index].role is CellRole.ANSWER]
        cells = [cell for index in places for cell in answer_cells(matching, index)]
        for cell in (cell for index in span for cell in matching.cells_of(index)):
            if matching.cells[cell].kind == "code" or matching.is_addition(cell):
                cells.append(cell)
            cells += matching.additions(cell, 1)
        answer = self.answer(matching, [cell for cell in cells if not _is_scaffold(matching.cells[cell])])
        # With no place for it, or with its place deleted, the answer may be on paper or elsewhere in the notebook.
        answer.untouched &= bool(places) and all(map(matching.cells_of, places))
        return answer


def listed_checks(cell: NotebookCell) -> list[str]:
    """Return the questions that a cell's metadata says to check after it."""
    stems = cell.metadata("otter").get("tests")
    return list(map(str, stems)) if isinstance(stems, list) else []


def _is_run(cell: NotebookCell) -> bool:
    return "otter_ignore" not in cell.tags and not cell.metadata("otter").get("ignore")


def _is_scaffold(cell: NotebookCell) -> bool:
    """Say whether otter itself added the cell to the student's version."""
    return cell.text.startswith(("## Submission\n", "---\n\nTo double-check")) or (
        cell.kind == "code"
        and cell.text.strip().rpartition("\n")[2].startswith("grader.")
        and cell.text.count("\n") < 3
    )
