"""Wall time and peak memory of each command on formulas, PDFs, other graders' assignments, a migration and a term."""

import argparse
import io
import random
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from commands import measure, measured, reviewing
from common import GRADER, HERE, SETS, heading, invent, machine, timed
from formats import write_course
from peers import environment
from PIL import Image

from grader.base.folders import put
from grader.sets.loading import load

FORMULAS = {
    "minimiser": ["inv({c} X^T X + {c} n lam I) {c} X^T y", r"X^\top (X X^\top + n \lambda I)^{{-1}} y {c} / {c}"],
    "squared_bias": ["(n * lam * a / (s**2 + n * lam))**2 * {c} / {c}", "a^2 (1 - {c} s^2 / ({c} s^2 + {c} n lam))^2"],
    "variance": [r"\frac{{{c} \sigma^2 s^2}}{{{c} (s^2 + n \lambda)^2}}", "({c} sigma s / ({c} s^2 + {c} n lam))^2"],
}
"""Right answers to `ridge_theory`, for any number c."""
PAPER = b'from grader import written\n\n@written(points=3)\ndef proof():\n    "Prove it."\n'
PROBLEMS = ["ridge", "least_squares_gd"]


def through_each_command(what: str, spec: object, handed_in: Path, ids: list[str]) -> None:
    out, count = Path(f"{handed_in}-graded"), len(ids)
    measure(f"{what}: `grade`", count, "grade", spec, handed_in, "--out", out)
    measure(f"{what}: `grade` again", count, "grade", spec, handed_in, "--out", out)
    lines = ["Username,HW [Total Pts: 10 Score] |7", *(f"{id}," for id in ids)]
    (sheet := out.with_suffix(".csv")).write_text("\n".join(lines))
    measure(f"{what}: `export`", count, "export", out, "--to", "blackboard", "--sheet", sheet, "--scale")
    with measured(f"{what}: `review`, start and three pages", count), reviewing(out) as visit:
        for page in ("students/?by=score", f"students/{ids[-1]}"):
            visit(page)
    measure(f"{what}: `report`", count, "report", out)


def formulas(folder: Path, count: int) -> None:
    """Each student gives three formulas. A third of these are wrong, and one in five is typed in a new way."""
    rng, ids = random.Random(0), [f"s{number}" for number in range(count)]

    def formula(ways: list[str]) -> str:
        text = rng.choice(ways).format(c=rng.randrange(2, 10**6) if rng.random() < 0.2 else 2)
        return text.replace(" n ", " ") if rng.random() < 1 / 3 else text

    for id in ids:
        lines = [f"# {id}", *(f"{name} = {formula(ways)!r}" for name, ways in FORMULAS.items())]
        lines.append('limit_proof = r"""Expand $w$ in the right singular vectors."""')
        put({f"{id}.py": "\n".join(lines).encode()}, folder / "class")
    through_each_command("Formulas", "ridge_theory", folder / "class", ids)


def pdfs(folder: Path, count: int) -> None:
    """Each student hands in one small page. marking.py times large scans."""
    Image.new("L", (850, 1100), 240).save(page := io.BytesIO(), "PDF")
    ids = [f"s{number}" for number in range(count)]
    put({f"{id}.pdf": page.getvalue() + f"%{id}\n".encode() for id in ids}, folder / "class")
    put({"problems/paper.py": PAPER, "reference/paper.py": b""}, folder)
    through_each_command("PDFs", folder / "problems/paper.py", folder / "class", ids)


def existing(format: str, folder: Path, count: int) -> None:
    cases = Path(environment(folder, load(SETS / "fitting.py"), secret=True)["CASES"])
    given = {"checks.py": (HERE / "others/checks.py").read_bytes(), "cases.pickle": cases.read_bytes()}
    students, course = invent(count, PROBLEMS), folder / "course"
    spec = write_course(format, course, students, PROBLEMS, given)
    shutil.move(course / "submitted", folder / "submitted")
    through_each_command(format, spec, folder / "submitted", [student.id for student in students])


def migration(folder: Path, count: int) -> None:
    """The tests' gradebook of format 1 gains copies of one student, each with work, a result and a mark."""
    copies = """
        CREATE TEMP TABLE new AS WITH RECURSIVE up(n) AS (SELECT 6 UNION SELECT n + 1 FROM up WHERE n < {count})
            SELECT 's' || n AS id, printf('%032x', n) AS own FROM up;
        CREATE TEMP VIEW ben AS SELECT digest AS old FROM handins WHERE student = 'ben';
        INSERT INTO files SELECT own, content FROM new, files, ben WHERE digest = old;
        INSERT INTO results SELECT own, current, status, result FROM new, results, ben WHERE digest = old;
        INSERT INTO marks SELECT NULL, id, problem, replace(mark, old, own) FROM new, marks, ben WHERE student = 'ben';
        INSERT INTO handins SELECT id, own, '', '2026-02-03T12:00:00', NULL, json_object('id', id), '', NULL FROM new;
        INSERT INTO students SELECT id, '', json_array(id), id, '0', NULL, NULL FROM new;
    """
    with closing(sqlite3.connect(folder / "gradebook.sqlite")) as db:
        db.executescript((HERE.parent / "tests/classroom/format-1.sql").read_text() + copies.format(count=count))
    measure("Format 1: `adjust`, which upgrades it", count, "adjust", folder, "extension", "ben", "2")
    measure("Format 1: `adjust` again", count, "adjust", folder, "extension", "ben", "3")


def term(folder: Path, count: int) -> None:
    """The class shares twenty submissions, because only the work after grading is timed."""
    work, numbers = invent(20, PROBLEMS), range(1000, 1000 + count)
    name = "Invented {0}_{0}_assignsubmission_file/hw.py"
    put({name.format(number): work[number % 20].script().encode() for number in numbers}, folder / "class")
    outs = [folder / f"hw{number}" for number in range(1, 5)]
    timed(*GRADER, "grade", SETS / "fitting.py", folder / "class", "--out", outs[0])
    lines = ["Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission)"]
    lines[0] += ",Last modified (grade),Feedback comments"
    for number in numbers:
        when = f'"{datetime(2026, 2, 3, 12) + timedelta(minutes=number % 3000):%A, %d %B %Y, %I:%M %p}"'
        lines.append(f"Participant {number},Invented {number},s{number}@example.edu,Submitted,,2,{when},-,")
    (sheet := folder / "sheet.csv").write_text("\n".join(lines))
    timed(*GRADER, "adjust", outs[0], "deadline", "2026-02-03")
    measure("Moodle: `export`, with feedback files", count, "export", outs[0], "--to", "moodle", "--sheet", sheet)
    for out in outs[1:]:
        shutil.copytree(outs[0], out)
    options = ["--drop", 1, "--slip-days", 3, "--out", folder / "term.csv"]
    measure("`term`, four folders with slip days", count, "term", *outs, *options)
    measure("`term` again", count, "term", *outs, *options)


FEATURES: dict[str, Callable[[Path, int], None]] = {
    "formulas": formulas,
    "pdfs": pdfs,
    **{format: partial(existing, format) for format in ("nbgrader", "otter", "pytest")},
    "migration": migration,
    "term": term,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES), help="what to measure")
    parser.add_argument("--students", nargs="+", type=int, default=[10, 10_000], help="sizes of class")
    options = parser.parse_args()
    heading("Command", "Students", "Seconds", "Peak MB")
    for feature in options.features:
        for count in options.students:
            with tempfile.TemporaryDirectory() as scratch:
                FEATURES[feature](Path(scratch), count)
    print(f"\n{machine()}")
