"""What a TA reads at the end of a run."""

from statistics import fmean, median

import click

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, number
from grader.classroom.publish import FEEDBACK, GRADES, one_line
from grader.platforms import Student

MOST_ROWS = 15
BAR = 20


class Summary:
    """Takes each student's marks in turn, and keeps only the little that it will print."""

    def __init__(self, book: Gradebook) -> None:
        self.book, self.outline = book, book.outline
        self.reported: dict[str, str | None] = dict(book.db.execute("SELECT id, reported FROM students"))
        self.scores: list[float] = []
        self.earned = dict.fromkeys(self.outline.problems, 0.0)
        self.marked = dict.fromkeys(self.outline.problems, 0)
        self.attention: list[tuple[str, str]] = []
        self.moved: list[tuple[str, str]] = []
        self.unreported: list[tuple[str, str]] = []
        self.pending = self.late = self.timeless = 0

    def add(self, marks: Marks) -> None:
        id, result = marks.student.id, marks.result
        if result.score is not None:
            self.scores.append(result.score)
        for problem, part in result.problems.items():
            if problem in self.earned and not part.pending:
                self.earned[problem] += part.score
                self.marked[problem] += 1
        self.pending += bool(marks.pending)
        self.late += bool(marks.days_late)
        self.timeless += marks.days_late is None and not marks.entry.late
        if reasons := marks.attention[bool(marks.pending) :]:
            self.attention.append((who(marks.student), "; ".join(reasons)))
        before, now = self.reported.get(id), number(marks.raw) or marks.entry.result.status
        if now != before:
            self.unreported.append((now, id))
            if before:
                self.moved.append((who(marks.student), f"{before} -> {now}"))

    def show(self, graded: int, notes: list[str], *, err: bool) -> None:
        """Print it, and only then record that the moved scores were reported."""
        click.echo("\n".join(self._lines(graded, notes)), err=err)
        with self.book.transaction():
            self.book.db.executemany("UPDATE students SET reported = ? WHERE id = ?", self.unreported)

    def _lines(self, graded: int, notes: list[str]) -> list[str]:
        outline, folder, students = self.outline, self.book.folder, len(self.reported)
        news = f"{graded} submission{'s' * (graded > 1)} graded now" if graded else "nothing new to grade"
        title = click.style(one_line(outline.title or outline.name), bold=True)
        lines = ["", f"{title}: {students} student{'s' * (students != 1)}, {news}"]
        if scores := self.scores:
            lines.append(
                f"Mean {fmean(scores):.2f} of {number(outline.possible)}, median {median(scores):.2f}, "
                f"from {min(scores):g} to {max(scores):g}" + (f"; {self.late} late" if self.late else "")
            )
            lines += ["", *_table([(name, self._bar(name)) for name in outline.problems])]
        lines += section("Needs attention", self.attention, MOST_ROWS)
        if len(self.attention) > MOST_ROWS:
            lines.append(f"  and {len(self.attention) - MOST_ROWS} more, in the note column of {GRADES}")
        lines += section("Raw scores that moved", self.moved)
        notes = list(notes)
        if self.pending:
            notes.append(f"Answers of {self.pending} wait for staff: mark them with `grader review {folder}`.")
        lines += noted(notes + lateness_unknown(self.book, self.timeless))
        return [*lines, "", f"Grades are in {folder / GRADES}, and feedback in {folder / FEEDBACK}."]

    def _bar(self, problem: str) -> str:
        if not self.marked[problem]:
            return click.style("not yet marked", dim=True)
        mean, possible = self.earned[problem] / self.marked[problem], self.outline.problems[problem].possible
        filled = round(BAR * mean / possible) if possible else BAR
        bar = click.style("━" * filled, fg="green") + click.style("·" * (BAR - filled), dim=True)
        return f"{bar}  {mean:.2f} of {number(possible)}"


def who(student: Student) -> str:
    id, name = student.id, student.name
    return f"{id} ({name})" if name and name != id else id


def section(heading: str, rows: list[tuple[str, str]], most: int | None = None) -> list[str]:
    """Who, and why, under a heading. Nothing if there are no rows."""
    table = _table([(one_line(left), one_line(right)[:200]) for left, right in rows[:most]])
    return ["", click.style(f"{heading} ({len(rows)})", bold=True, fg="yellow"), *table] if rows else []


def noted(notes: list[str]) -> list[str]:
    return ["", *(f"{click.style('Note:', fg='yellow')} {one_line(note)}" for note in notes)] if notes else []


def lateness_unknown(book: Gradebook, students: int) -> list[str]:
    policy = book.policy
    if not students or not (policy.deadline or policy.percent or policy.cutoff is not None):
        return []
    return [
        f"Days late are unknown for {students}, so no penalty was taken. "
        f"Give times with `grader adjust {book.folder} submitted`."
    ]


def _table(rows: list[tuple[str, str]]) -> list[str]:
    width = min(max((len(left) for left, _ in rows), default=0), 40)
    return [f"  {left:{width}}  {right}".rstrip() for left, right in rows]
