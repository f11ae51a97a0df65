"""Decides what becomes of the answers that staff mark. None gets a zero while there is anything to read."""

import re
from functools import cache
from inspect import cleandoc

from grader.base.results import CheckResult, ProblemResult, Result
from grader.base.words import first_few
from grader.execution import Files
from grader.judge.answers import UNWRITTEN
from grader.sets.loading import ProblemSet
from grader.sets.model import Problem
from grader.sets.scaffolds import text_of
from grader.sets.starters import has_own_starter, starter_files
from grader.submissions import Cell, cells
from grader.submissions.documents import form_of
from grader.submissions.written import as_markdown, own_writing, sections, with_backslashes

MOST_CHARACTERS = 100_000
NOT_RAW = r"""["']+[^"]*?(?<!\\)\\(xi|[uUN][a-z])"""
"""The start of a string with a command such as \\xi or \\underbrace, which is a syntax error unless it is raw."""
FOUND = "Staff will mark this."
ELSEWHERE = "No answer is typed in its place. Staff will look for it in {}."


class WrittenWork:
    """All that staff could read in one submission. For a set with nothing to mark by hand, it reads nothing."""

    def __init__(self, problem_set: ProblemSet, files: Files) -> None:
        self.set = problem_set
        self.names = [name for name, problem in problem_set.problems.items() if problem.kind.by_hand]
        self.files = {path: data for path, data in files.items() if self.names and path not in problem_set.files}
        self.cells = cells(self.files)
        self.code = "\n".join(cell.text for cell in self.cells if cell.kind == "code")
        self.documents = [path for path, data in self.files.items() if form_of(path, data)]
        self.sections = sections(self.cells, problem_set.problems) if self.cells else {}
        self.starter = _starter_cells(problem_set) if self.cells else []

    def outside_code(self) -> dict[str, ProblemResult]:
        """Return a blank result for each answer that can only be in a text cell or a document, so needs no run."""
        return {
            name: unanswered(self.set.problems[name], UNWRITTEN)
            for name in self.names
            if (name in self.sections or self.documents) and not re.search(rf"\b{name} *(:.*)?=", self.code)
        }

    def complete(self, results: dict[str, ProblemResult]) -> None:
        """Add to the results what the student wrote outside the answers' variables."""
        for name in self.names:
            result = results[name]
            typed, eaten = with_backslashes(result.text, self.code) if result.text else ("", [])
            advice = f'Start it with an r, as in `{name} = r"""`.'
            if eaten:
                result.notes.append(
                    f"Python took the backslash out of `\\{eaten[0]}`, because the string is not raw. {advice}"
                )
            elif result.pending and not typed and re.search(rf"\b{name} *= *{NOT_RAW}", self.code):
                result.notes.append(f"Python cannot read LaTeX in a string that is not raw. {advice}")
            text = "\n\n".join(filter(None, [cleandoc(typed), self._under_heading(name)]))
            if len(text) > MOST_CHARACTERS:
                text = text[:MOST_CHARACTERS] + "\n\n[The answer goes on in the submission.]"
            message = FOUND if text else self._where_to_look(result)
            if message:
                [check] = result.checks
                result.text, result.absent = text or None, False
                check.message, check.pending, check.where = message, True, None

    def without_code(self) -> Result | None:
        """Return the result of a submission that has no code, or None if it has nothing for staff to read either."""
        if not (self.documents or self._has_own_writing()):
            return None
        results = {
            name: unanswered(problem, UNWRITTEN if name in self.names else "No code was handed in.")
            for name, problem in self.set.problems.items()
        }
        self.complete(results)
        return Result("graded", 0, self.set.possible, results, no_code=len(self.names) < len(results))

    def _under_heading(self, name: str) -> str:
        """Return the answer's section. If two files have the same one, such as a notebook and its copy, give one."""
        by_file: dict[str, list[Cell]] = {}
        given = [cell.text for cell in sections(self.starter, self.set.problems).get(name, [])]
        given.append(text_of(self.set.problems[name].stub))
        for cell in self.sections.get(name, []):
            if cell.text.split() not in map(str.split, given):
                by_file.setdefault(cell.file, []).append(cell)
        return "\n\n".join(dict.fromkeys(filter(None, map(as_markdown, by_file.values()))))

    def _where_to_look(self, result: ProblemResult) -> str:
        """Return the message for an answer that is not typed in its place, or nothing if it can be nowhere else."""
        if self.documents:
            return ELSEWHERE.format(first_few(self.documents, 3))
        return ELSEWHERE.format("the rest of your work") if result.absent and self._has_own_writing() else ""

    def _has_own_writing(self) -> bool:
        """Say whether there is a picture, or any text or comment that the starter did not have."""
        if any(b'"image/' in data for path, data in self.files.items() if ".ipynb" in path):
            return True
        problems = self.set.problems.values()
        given = [
            self.set.title,
            self.set.introduction,
            *(f"{lent.heading}\n{lent.text}" for lent in self.set.lent_introductions),
            *(f"{problem.stem}\n{problem.statement}" for problem in problems),
        ]
        given += [problem.kind.starter(problem, problem.statement) for problem in problems]
        given += [cell.text for cell in self.starter]
        return any(map(self._under_heading, self.names)) or any(own_writing(self.cells, "\n".join(given)))


@cache
def _starter_cells(problem_set: ProblemSet) -> list[Cell]:
    """Return the instructor's own narrative and code, which is no part of an answer."""
    return cells(starter_files(problem_set)) if has_own_starter(problem_set) else []


def unanswered(problem: Problem, message: str) -> ProblemResult:
    checks = [CheckResult(check.name, check.title, 0, round(check.points, 6), message) for check in problem.checks]
    return ProblemResult(0, problem.possible, checks, absent=True)
