"""What long notebooks cost, against the same answers as bare scripts: python benchmarks/notebooks.py [STUDENTS]"""

import sys
import tempfile
from pathlib import Path

from common import GRADER, SETS, Student, deserved, hand_in, heading, invent, marks_in, require_same, row, timed

from grader.sets.loading import load

SET = SETS / "fitting.py"
SETUP = """\
%matplotlib inline
import time
import matplotlib.pyplot as plt
np.random.seed(0)
np.set_printoptions(precision=3)
plt.rcParams["figure.dpi"] = 90"""
EXPERIMENT = """\
rng = np.random.default_rng({number})
X = rng.normal(size=(2000, 50))
y = X @ rng.normal(size=50) + 0.1 * rng.normal(size=2000)
errors_{number} = []
for lam in np.logspace(-6, 2, 10**5):
    start = time.time()
    w = {problem}(X, y, lam)
    errors_{number}.append(np.mean((X @ w - y) ** 2))
print(f"best: {{min(errors_{number}):.3f}} after {{time.time() - start:.1f}} s")"""
PLOT = """\
fig, ax = plt.subplots(figsize=(6, 4))
ax.semilogx(np.logspace(-6, 2, 10**5), errors_{number}, label="{problem}")
ax.set_xlabel("penalty")
ax.set_ylabel("error")
ax.legend()
plt.show()"""


def with_experiments(student: Student, problems: list[str]) -> Student:
    """Two experiments of minutes each, and their plots, after every answer."""
    imports, *answers = student.cells
    cells = [imports, SETUP]
    for at, (problem, answer) in enumerate(zip(problems, answers)):
        cells.append(answer)
        for number in (2 * at, 2 * at + 1):
            cells += [cell.format(number=number, problem=problem) for cell in (EXPERIMENT, PLOT)]
    return Student(student.id, cells, student.failed)


def seconds_for(students: list[Student], problems: list[str], suffix: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = hand_in(Path(scratch, "class"), students, suffix), Path(scratch, "out")
        seconds = timed(*GRADER, "grade", SET, folder, "--out", out)
        require_same("grader", marks_in(out, problems), deserved(students, problems))
    return seconds


def main(count: int = 300) -> None:
    problems = list(load(SET).problems)
    heading("Class", "Scripts (s)", "Notebooks (s)", "Ratio")
    for title, wrong_every in (("All right", 1), ("A third wrong", 3)):
        students = invent(count, problems, wrong_every)
        scripts = seconds_for(students, problems, ".py")
        notebooks = seconds_for([with_experiments(each, problems) for each in students], problems, ".ipynb")
        row(title, f"{scripts:.1f}", f"{notebooks:.1f}", f"{notebooks / scripts:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
