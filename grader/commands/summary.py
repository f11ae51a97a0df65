"""What a TA reads during and after a run, and the sections and notes that other commands print in the same style."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

import click

from grader.base.words import plural
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, number
from grader.classroom.publish import FEEDBACK, GRADES, one_line
from grader.classroom.roster import some, who
from grader.classroom.statistics import Statistics

MOST_ROWS = 15
BAR = 20

T = TypeVar("T")


class Summary:
    """Takes each student's marks in turn, and keeps only the little that it will print."""

    def __init__(self, book: Gradebook) -> None:
        self.book, self.outline = book, book.outline
        self.statistics = Statistics(self.outline)
        self.reported = book.store.students.reported()
        self.unreported: dict[str, str] = {}
        self.attention: list[tuple[str, str]] = []
        self.absent: list[tuple[str, str]] = []
        self.moved: list[tuple[str, str]] = []
        self.missing_modules: dict[str, list[str]] = defaultdict(list)
        self.pending = self.unconfirmed = self.late = self.timeless = 0

    def add(self, marks: Marks) -> None:
        id, entry = marks.student.id, marks.entry
        self.statistics.add(marks)
        self.pending += bool(marks.pending)
        self.unconfirmed += bool(marks.unconfirmed)
        self.late += bool(marks.days_late)
        self.timeless += bool(marks.days_late is None and entry.attempt and not marks.untimed and not entry.ruling)
        if marks.status == "absent":
            self.absent.append((who(marks.student), ""))
        elif marks.concerns:
            self.attention.append((who(marks.student), "; ".join(marks.concerns)))
        for module in entry.result.missing_modules if marks.status == "error" else ():
            self.missing_modules[module].append(id)
        before, now = self.reported.get(id), number(marks.raw) or entry.result.status
        if entry.attempt and now != before:
            self.unreported[id] = now
            if before:
                self.moved.append((who(marks.student), f"{before} -> {now}"))

    def show(self, graded: int, notes: list[str], *, err: bool) -> None:
        """Print the summary, and only then record that the moved scores were reported."""
        click.echo("\n".join(self._lines(graded, notes)), err=err)
        with self.book.transaction():
            self.book.store.students.put_reported(self.unreported)

    def _lines(self, graded: int, notes: list[str]) -> list[str]:
        outline, folder, statistics = self.outline, self.book.folder, self.statistics
        news = f"{graded} {plural('submission', graded)} graded now" if graded else "nothing new to grade"
        title = click.style(one_line(outline.title or outline.name), bold=True)
        lines = ["", f"{title}: {statistics.students} {plural('student', statistics.students)}, {news}"]
        if scores := statistics.scores:
            lines.append(
                f"{statistics.kind.capitalize()} scores of {len(scores)} {plural('student', len(scores))}: "
                f"mean {statistics.mean:.2f} of {number(statistics.possible)}, median {statistics.median:.2f}, "
                f"from {min(scores):g} to {max(scores):g}" + (f"; {self.late} late" if self.late else "")
            )
        if any(tally.judged or tally.waiting for tally in statistics.problems.values()):
            lines += ["", *_table([(name, self._bar(name)) for name in outline.problems])]
        lines += _first_rows("Needs attention", self.attention) + _first_rows("Handed in nothing", self.absent)
        modules = sorted(self.missing_modules.items())
        lines += section("Modules that this machine lacks", [(module, some(ids)) for module, ids in modules])
        lines += section("Raw scores that moved", self.moved)
        lines += noted([*notes, *self._advice(), *lateness_unknown(self.book, self.timeless)])
        return [*lines, "", f"Grades are in {folder / GRADES}, and feedback in {folder / FEEDBACK}."]

    def _advice(self) -> Iterator[str]:
        folder = self.book.folder
        if self.missing_modules:
            yield f"Install each module and grade again, or rule it out with `grader adjust {folder} disallow MODULE`."
        if self.pending:
            yield f"Students with answers to mark: {self.pending}. Run `grader review {folder}`."
        if self.unconfirmed:
            yield f"Students with marks to confirm: {self.unconfirmed}. See `grader adjust {folder} confirm --help`."
        if self.absent:
            yield f"Settle missing work with `grader adjust {folder} zero STUDENT` or `excuse STUDENT`."

    def _bar(self, problem: str) -> str:
        tally, possible = self.statistics.problems[problem], self.outline.problems[problem].possible
        if (mean := tally.mean) is None:
            return click.style(f"{tally.waiting} to mark" if tally.waiting else "not yet marked", dim=True)
        filled = min(round(BAR * mean / possible), BAR) if possible else BAR
        bar = click.style("━" * filled, fg="green") + click.style("·" * (BAR - filled), dim=True)
        extra = ", extra credit" if self.outline.problems[problem].extra_credit else ""
        progress = f" ({tally.counted} marked, {tally.waiting} to mark)" if tally.waiting else ""
        return f"{bar}  {mean:.2f} of {number(possible)}{extra}{progress}"


def with_progress(results: Iterator[T], count: int) -> Iterator[T]:
    with click.progressbar(
        results,
        length=count,
        label=f"Grading {count} {plural('submission', count)}",
        file=sys.stderr,
        show_pos=True,
        fill_char=click.style("━", fg="green"),
        empty_char=" ",
        bar_template="%(label)s  %(bar)s  %(info)s",
    ) as progress:
        yield from progress


def section(heading: str, rows: list[tuple[str, str]], most: int | None = None) -> list[str]:
    """Return the lines that list who, and why, under a heading. Without rows there are none."""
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


def _first_rows(heading: str, rows: list[tuple[str, str]]) -> list[str]:
    more = [f"  and {len(rows) - MOST_ROWS} more, in the note column of {GRADES}"] if len(rows) > MOST_ROWS else []
    return section(heading, rows, MOST_ROWS) + more


def _table(rows: list[tuple[str, str]]) -> list[str]:
    width = min(max((len(left) for left, _ in rows), default=0), 40)
    return [f"  {left:{width}}  {right}".rstrip() for left, right in rows]
