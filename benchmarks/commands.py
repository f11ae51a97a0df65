"""Wall time and peak memory of each command on the built-in set `ridge`, and on large or awkward input."""

import argparse
import base64
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psutil
from common import GRADER, SETS, Student, hand_in, heading, invent, machine, marks_in, require_same, row, timed

PROBLEMS = ["ridge", "ridge_operator", "pseudoinverse", "limit_gap", "least_squares_gd", "gd_limit"]
ON_A_CLASS = ["grade", "regrade", "export", "report", "review", "similarity"]
PARTS = ["list", "check", "verify", "release", *ON_A_CLASS, "notebook", "arrays", "training", "failing"]
TRAINING = """\
import time
X, y, w = np.random.randn(500, 50), np.random.randn(500), np.zeros(50)
losses, start = [], time.time()
while time.time() < start + 600:
    w = least_squares_gd(X, y, w, 1e-4, 100)
    losses.append(np.mean((X @ w - y) ** 2))
print(losses[-1])"""
HANGS = ["while True: pass", "import time; time.sleep(600)"]
ARRAYS = [
    ("arrays.py", "float64", "centred", "X - X.mean(0)", "X - X.mean()"),
    ("images.py", "uint8 in 100 arrays", "negatives", "[255 - x.T for x in X]", "[255 - x for x in X]"),
]
"""Each set, the words for its data, its problem, and a right and a wrong result."""


def memory() -> int:
    """Of all that this process has started. A page that several processes share is counted once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total


@contextmanager
def measured(title: str, students: int = 1) -> Iterator[None]:
    """Print a row for the block. Memory is sampled less often as time passes, as sampling takes from the cores."""
    start, done, samples = time.perf_counter(), threading.Event(), []

    def watch() -> None:
        while not done.wait(min(0.25, 0.01 + (time.perf_counter() - start) / 20)):
            samples.append(memory())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
    seconds = time.perf_counter() - start
    row(title, f"{students:,}" if students else "", f"{seconds:.2f}", f"{max([*samples, memory()]) / 1e6:.0f}")


@contextmanager
def time_to_appear(file: Path, title: str) -> Iterator[None]:
    """Print a row with the seconds after which the block has first written a file."""
    start, seconds = time.perf_counter(), []

    def watch() -> None:
        while not file.exists():
            time.sleep(0.02)
        seconds.append(time.perf_counter() - start)

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    yield
    watcher.join()
    row(title, "", f"{seconds[0]:.2f}", "")


def measure(title: str, students: int, *arguments: object) -> None:
    with measured(title, students):
        timed(*GRADER, *arguments)


def grade(title: str, students: list[Student], handed_in: Path) -> Path:
    """Grade, and require that just the wrong answers lose marks. The first student is right throughout."""
    out = Path(f"{handed_in}-graded")
    measure(title, len(students), "grade", "ridge", handed_in, "--out", out)
    marks = marks_in(out, PROBLEMS)
    full = marks[students[0].id]
    for student in students:
        if not all(full.values()) or {name for name in full if marks[student.id][name] < full[name]} != student.failed:
            sys.exit(f"{title}: {student.id} got {marks[student.id]}, and was wrong in {student.failed or 'none'}.")
    return out


@contextmanager
def reviewing(out: Path) -> Iterator[Callable[[str], bytes]]:
    """Start `grader review` and open its overview. Give a function that fetches a page."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    command = [*GRADER, "review", str(out), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.strip() for line in server.stdout or () if "?token=" in line)
            origin, home = address.rsplit("/", 2)[0], address.partition("?")[0]
            browser.open(address).read()
            browser.open(Request(home + "name", b"marker=Benchmark", {"Origin": origin})).read()
            yield lambda path: browser.open(home + path).read()
        finally:
            server.terminate()


def review(out: Path, students: list[Student], parts: list[str]) -> None:
    with ExitStack() as stack:
        with measured("`review`, start and overview", len(students)):
            visit = stack.enter_context(reviewing(out))
        first, last = students[0].id, students[-1].id
        views = {
            "overview": "",
            "groups": "groups/",
            "students": "students/?by=score",
            "search": f"students/?q={last}",
            "one student": f"students/{last}",
        }
        for title, path in views.items() if "review" in parts else ():
            with measured(f"`review`, {title}", len(students)):
                visit(path)
        if "similarity" in parts:
            with measured("`review`, similar pairs", len(students)):
                while b'http-equiv="refresh"' in visit("similar/"):
                    pass  # Each request waits a while for the comparison.
            with measured("`review`, one pair", len(students)):
                visit(f"similar/{first}/{last}")


def whole_class(folder: Path, count: int, parts: list[str]) -> None:
    students = invent(count, PROBLEMS)
    handed_in = hand_in(folder / f"class-{count}", students)
    out = grade("`grade`", students, handed_in)
    if "regrade" in parts:
        grade("`grade` again, unchanged", students, handed_in)
    if "export" in parts:
        lines = ["Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (7)", "Points Possible,,,,,100"]
        lines += [f'"{student.id}, Invented",{student.id},,,A,' for student in students]
        (sheet := folder / "sheet.csv").write_text("\n".join(lines))
        measure("`export`", count, "export", out, "--to", "canvas", "--sheet", sheet, "--scale")
    if "report" in parts:
        measure("`report`", count, "report", out)
    if {"review", "similarity"} & set(parts):
        review(out, students, parts)


def notebook(folder: Path, what: str, student: Student, plots: int = 0) -> None:
    """Check and grade one notebook, whose outputs have half a megabyte for each plot."""
    image = {"image/png": base64.b64encode(random.Random(0).randbytes(375_000)).decode()}
    (file := Path(tempfile.mkdtemp(dir=folder), f"{student.id}.ipynb")).write_text(
        student.notebook([dict(output_type="display_data", metadata={}, data=image)] * plots)
    )
    measure(f"`check`, {what}", 1, "check", "ridge", file)
    grade(f"`grade`, {what}", [student], file.parent)


def large_arrays(folder: Path) -> None:
    """Check and grade one answer at a time, to a problem with 100 MB in and out."""
    for problem_set, what, problem, right, wrong in ARRAYS:
        for verdict, result, score in ("right", right, 1), ("wrong", wrong, 0):
            student = Student("ada", [f"def {problem}(X):\n    return {result}"], set())
            handed_in, title = hand_in(folder / f"{problem}-{verdict}", [student]), f"100 MB of {what}, {verdict}"
            if score:
                measure(f"`check`, {title}", 1, "check", SETS / problem_set, handed_in / "ada.py")
            measure(f"`grade`, {title}", 1, "grade", SETS / problem_set, handed_in, "--out", f"{handed_in}-graded")
            require_same("grader", marks_in(Path(f"{handed_in}-graded"), [problem]), {"ada": {problem: score}})


def main(options: argparse.Namespace, folder: Path) -> None:
    parts, [right] = options.parts, invent(1, PROBLEMS)
    timed(*GRADER, "list", "ridge")  # fills the disk cache
    heading("Command", "Students", "Seconds", "Peak MB")
    if "list" in parts:
        measure("`list`", 0, "list")
        measure("`list ridge`", 0, "list", "ridge")
    if "check" in parts:
        measure("`check`", 1, "check", "ridge", hand_in(folder / "one", [right]) / f"{right.id}.py")
    if "verify" in parts:
        measure("`verify`", 0, "verify", "ridge")
    if "release" in parts:
        measure("`release`", 0, "release", "ridge", "--out", folder / "handout")
    for count in options.students if set(ON_A_CLASS) & set(parts) else ():
        whole_class(folder, count, parts)
    if "notebook" in parts:
        notebook(folder, "a 50 MB notebook", right, plots=100)
    if "arrays" in parts:
        large_arrays(folder)
    if "training" in parts:
        notebook(folder, "a plain notebook", right)
        notebook(folder, "the same with an unused ten-minute cell", Student(right.id, [*right.cells, TRAINING], set()))
    if "failing" in parts:
        students = invent(options.failing, PROBLEMS, wrong_every=3)
        grade("`grade`, a third wrong", students, hand_in(folder / "wrong", students))
        for number, student in enumerate(hanging := students[2::50]):
            student.cells.append(f"def least_squares_gd(X, y, w0, step, steps):\n    {HANGS[number % 2]}")
            student.failed.add("least_squares_gd")
        handed_in = hand_in(folder / "hanging", students)
        with time_to_appear(Path(f"{handed_in}-graded/grades.csv"), "The same, until the others' grades are written"):
            grade(f"`grade`, a third wrong and {len(hanging)} hanging", students, handed_in)
    print(f"\nMemory is the proportional set size, summed over the command's processes.\n{machine()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help="what to measure")
    parser.add_argument("--students", nargs="+", type=int, default=[10, 1000, 10_000], help="sizes of class")
    parser.add_argument("--failing", type=int, default=300, help="the size of the class in which a third fail")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
