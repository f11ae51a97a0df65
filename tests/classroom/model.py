"""The rules of docs/gradebook.md for a class on Canvas, written without any of the grader's code."""

import random
from dataclasses import dataclass

POINTS = {"double": 6, "half": 4}
TOTAL = ""


@dataclass(frozen=True)
class Upload:
    number: int
    """Canvas's attachment id, which also stands for the work."""
    student: str
    late: bool


@dataclass(eq=False)
class Given:
    problem: str
    score: int
    kind: str
    """One of "group", "team" and "alone"."""
    to: set
    team: str
    work: Upload
    automatic: int
    removed_for: frozenset = frozenset()


def automatic(number, edition):
    """What the checks give. A fix of the set changes the scores of about a third of the class."""
    rng = random.Random(f"{number} {(edition + number) // 3}")
    return {problem: rng.choice([0, 1, 2, most]) for problem, most in POINTS.items()}


class Model:
    def __init__(self):
        self.latest, self.run_that_brought, self.runs = {}, {}, 0
        self.teams, self.edition, self.marks, self.days_late = {}, 0, [], {}

    def grade(self, uploads, teams, edition):
        self.runs, self.teams, self.edition = self.runs + 1, teams, edition
        for upload in uploads:
            if upload.student not in self.latest or upload.number > self.latest[upload.student].number:
                self.latest[upload.student], self.run_that_brought[upload.student] = upload, self.runs

    def mates(self, student):
        team = self.teams.get(student)
        return [mate for mate in self.teams if self.teams[mate] == team] if team else [student]

    def work(self, student):
        uploads = [self.latest[mate] for mate in self.mates(student)]
        newest = max(uploads, key=lambda upload: upload.number)
        together = [
            each for each in uploads if self.run_that_brought[each.student] == self.run_that_brought[newest.student]
        ]
        return newest if len(together) == 1 else self.latest[student]

    def sharers(self, student):
        return {mate for mate in self.mates(student) if self.work(mate) == self.work(student)}

    def checks(self, student, problem):
        scores = automatic(self.work(student).number, self.edition)
        return scores[problem] if problem else sum(scores.values())

    def pile(self, student, problem):
        """The student's marks, with the one that counts last."""
        sharers = self.sharers(student)
        marks = [mark for mark in self.marks if mark.problem == problem and student not in mark.removed_for]

        def is_theirs(mark):
            if mark.kind == "alone":
                return student in mark.to
            holders = mark.to - mark.removed_for
            same_team = mark.team == self.teams.get(student, "") or (len(holders) > 1 and holders <= sharers)
            return holders & sharers and (mark.work == self.work(student) or same_team)

        pile = list(filter(is_theirs, marks)) or [mark for mark in marks if mark.to == {student}]
        return sorted(pile, key=lambda mark: ["group", "team", "alone"].index(mark.kind))

    def give(self, student, problem, score, kind):
        to = {student} if kind == "alone" else self.sharers(student)
        facts = (self.teams.get(student, ""), self.work(student), self.checks(student, problem))
        self.marks.append(Given(problem, score, kind, to, *facts))

    def override(self, student, problem, score, alone):
        self.give(student, problem, score, "alone" if alone else "team")
        if not alone and self.pile(student, problem)[-1].kind == "alone":
            self.give(student, problem, score, "alone")

    def remove(self, student, problem):
        """Former teammates who left with the work keep the mark."""
        mark, losers = self.pile(student, problem)[-1], self.sharers(student)
        if mark.kind != "alone" and any(mark in self.pile(other, problem) for other in mark.to - losers):
            mark.removed_for |= losers
        else:
            self.marks.remove(mark)

    def state(self, student, problem, may_lapse=True):
        """Whether the checks count, or the mark on top, or neither until staff confirm it."""
        if not (pile := self.pile(student, problem)):
            return "checks"
        mark, now = pile[-1], self.checks(student, problem)
        if may_lapse and mark.automatic < mark.score <= now or mark.kind == "group" and now == POINTS[problem]:
            return "checks"
        return "mark" if (mark.work, mark.automatic) == (self.work(student), now) else "stale"

    def score(self, student):
        """The final score under a policy of 10% a day, or None if there is none."""
        score, work = 0, self.work(student)
        for problem in POINTS:
            state = self.state(student, problem)
            if state == "stale" or score is None:
                score = None
            else:
                score += self.checks(student, problem) if state == "checks" else self.pile(student, problem)[-1].score
        days = self.days_late.get(work, None if work.late else 0)
        score = None if score is None or days is None else round(score * (1 - days / 10), 6)

        state = self.state(student, TOTAL, may_lapse=score == self.checks(student, TOTAL))
        return score if state == "checks" else None if state == "stale" else self.pile(student, TOTAL)[-1].score
