"""Random weeks of downloads, marks, removals, changes of team and fixes of the set, against a small model.

The commands run in this process, and a table of scores stands in for the checks, so that a week takes a second.
"""

import random
import shutil

import pytest
from classroom.desk import COURSE, grades, pack
from classroom.model import POINTS, TOTAL, Model, Upload, automatic
from click.testing import CliRunner

from grader.base.results import CheckResult, ProblemResult, Result
from grader.classroom import marking
from grader.classroom.gradebook import Gradebook
from grader.classroom.publish import publish
from grader.classroom.records import Mark
from grader.cli import grader
from grader.hooks import registry

STUDENTS = ["4101", "4102", "4103", "4104"]


class Week:
    """Each step is done to the gradebook and to the model."""

    def __init__(self, folder, seed):
        self.folder, self.out, self.rng, self.model = folder, folder / "out", random.Random(seed), Model()
        self.set = shutil.copytree(COURSE, folder / "course") / "problems/hw1.py"
        self.downloads = [{id: Upload(500 + at, id, False) for at, id in enumerate(STUDENTS)}]
        self.edition, self.teams, self.log = 0, {}, []

    def run(self, *arguments):
        self.log.append(" ".join(str(each) for each in arguments if not hasattr(each, "parent")))
        CliRunner().invoke(grader, list(map(str, arguments)), catch_exceptions=False, standalone_mode=False)

    def executor(self, job):
        def result(files):
            problems = {
                name: ProblemResult(
                    score, POINTS[name], [CheckResult("", "", score, POINTS[name], "No." * (score < POINTS[name]))]
                )
                for name, score in automatic(int(files["hw.py"]), self.edition).items()
            }
            return Result("graded", sum(part.score for part in problems.values()), 10, problems)

        return lambda items: ((key, result(files)) for key, files in items)

    def grade(self):
        """Grade the newest download or, now and then, any other."""
        uploads = self.rng.choice(self.downloads if self.rng.random() < 0.3 else self.downloads[-1:]).values()
        files = {f"name_{'LATE_' * u.late}{u.student}_{u.number}_hw.py": str(u.number) for u in uploads}
        groups = self.folder / "groups.csv"
        groups.write_text("group,student\n" + "".join(f"{team},{id}\n" for id, team in self.teams.items()))
        self.log.append(f"{list(files)}, {self.teams}, edition {self.edition}")
        self.run("grade", self.set, pack(self.folder / "download.zip", files), "--out", self.out, "--groups", groups)
        self.model.grade(uploads, dict(self.teams), self.edition)

    def hand_in(self, student, problem):
        for id in [student, *self.rng.sample(STUDENTS, self.rng.choice([0, 0, 1]))]:
            upload = Upload(600 + len(self.downloads), id, self.rng.random() < 0.3)
            self.downloads.append(self.downloads[-1] | {id: upload})
        self.grade()

    def change_team(self, student, problem):
        self.teams[student] = self.rng.choice(["red", "red", "blue", ""])
        self.teams = {id: team for id, team in self.teams.items() if team}
        self.grade()

    def fix_set(self, student, problem):
        self.edition += 1
        self.set.write_text(self.set.read_text() + "# A fix.\n")
        self.grade()

    def override(self, student, problem):
        score, alone = self.rng.randint(0, POINTS.get(problem, 10)), self.rng.random() < 0.25
        options = ["--problem", problem, "--reason", "appeal", *["--alone"] * alone]
        self.run("adjust", self.out, "override", student, score, *options)
        self.model.override(student, problem, score, alone)

    def mark_group(self, student, problem):
        """The review page gives this mark, and only to answers that fail."""
        model = self.model
        if problem and model.checks(student, problem) < POINTS[problem] and not model.pile(student, problem):
            self.log.append(f"a group's 3 for {student} on {problem}")
            with Gradebook(self.out) as book:
                marking.give_mark(book, book.entries([student]), problem, Mark(marker="Tam", layer="group", score=3))
                publish(book)
            model.give(student, problem, 3, "group")

    def remove(self, student, problem):
        for marked in [name for name in (*POINTS, TOTAL) if self.model.pile(student, name)][:1]:
            self.run("adjust", self.out, "override", student, "--problem", marked, "--remove")
            self.model.remove(student, marked)

    def confirm(self, student, problem):
        model = self.model
        for stale in [name for name in POINTS if model.state(student, name) == "stale"]:
            self.run("adjust", self.out, "confirm", student, "--problem", stale)
            mark = model.pile(student, stale)[-1]
            was_brought_along = mark.team != self.teams.get(student, "") and mark.work != model.work(student)
            model.remove(student, stale)
            model.give(student, stale, mark.score, "alone" if was_brought_along and len(mark.to) == 1 else mark.kind)

    def give_time(self, student, problem):
        self.run("adjust", self.out, "submitted", student, days := self.rng.randint(0, 3))
        self.model.days_late[self.model.work(student)] = days


STEPS = [Week.hand_in, Week.change_team, Week.override, Week.override, Week.confirm] * 2
STEPS += [Week.fix_set, Week.mark_group, Week.remove, Week.remove, Week.give_time]


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 30))])
def test_final_grades_are_those_of_the_model(tmp_path, monkeypatch, seed):
    week = Week(tmp_path, seed)
    monkeypatch.setattr(registry, "executor", week.executor)
    week.grade()
    week.run("adjust", week.out, "late-policy", "--per-day", "10")
    for _ in range(50):
        week.rng.choice(STEPS)(week, week.rng.choice(STUDENTS), week.rng.choice([*POINTS, *POINTS, TOTAL]))
        found = {id: float(score) if score else None for id, score in grades(week.out).items()}
        assert found == {id: week.model.score(id) for id in STUDENTS}, "\n".join(week.log)
