"""Turns the records of a submission's steps into marks and feedback."""

import builtins
import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from grader.api import CheckResult, ProblemResult
from grader.api.formats import Behaviour

from .model import Question, QuestionAnswer, RunnableWork, Test, Visibility
from .running import Record
from .steps import SKIPS, Remark, StepFault

BY_HAND = "marked"
"""The name of the check that holds a marker's points."""
MOST_CELL_NOTES = 5
MOST_FIGURES = 12
MOST_BYTES = 4 << 20
"""For one figure."""
NAMING = re.compile(r"\n *\+ +(where|and) +<(module|function|built-in function|class|ufunc) [^>\n]*> = .*")
"""A line in which pytest only says what a function or a module is called. It may hold a path of the TA's machine."""


@dataclass
class Scoring:
    work: RunnableWork
    records: Mapping[str, Record]
    """These decide the marks."""
    shown: Mapping[str, Record]
    """These come from a process that had seen no hidden test. All text in the feedback is taken from them."""
    with_hidden: bool
    reveal: bool
    departures: Mapping[Remark, str]
    """What to tell a student about each remark that makes a mark differ from the format's own grader."""

    def problem(self, question: Question) -> ProblemResult:
        answer = self.work.answers.get(question.name, QuestionAnswer())
        checks = [self._check(question, test) for test in question.tests]
        result = ProblemResult(0, question.possible, checks, notes=list(answer.notes))
        records = [self.records[test.step] for test in question.tests if test.step in self.records]
        result.notes += self._departures(records)
        if result.failures:
            self._explain(question, result, records)
        if question.all_or_nothing:
            _all_or_nothing(result)
        if question.by_hand is not None:
            self._hand_over(question, answer, result)
        result.score = round(sum(check.score for check in result.checks), 6)
        return result

    def notes(self, lost_marks: bool) -> list[str]:
        """Return the notes on the student's own cells. Their errors matter only if marks were lost."""
        own = [record for name, record in self.records.items() if name in self.work.places]
        errors = []
        for record in own:
            shown = record if record.stop else self.shown.get(record.step.name)
            fault = shown and shown.outcome.fault
            if shown and fault and (shown.stop or lost_marks and fault.kind != "NotImplementedError"):
                where = self.work.locate(fault.frames) or self.work.places[record.step.name]
                errors.append(f"Your code {shown.stop or _raised(fault)} ({where}). The rest of that cell did not run.")
        return self._departures(own) + errors[:MOST_CELL_NOTES]

    def _departures(self, records: list[Record]) -> list[str]:
        remarks = {remark for record in records for remark in record.outcome.remarks}
        return [text for remark, text in self.departures.items() if remark in remarks]

    def _check(self, question: Question, test: Test) -> CheckResult:
        check = CheckResult(test.name, test.title, 0, round(test.points, 6))
        record = self.records.get(test.step)
        undecided = not self.with_hidden and test.visibility is not Visibility.VISIBLE
        if question.name in self.work.not_handed_in:
            check.message = self.work.not_handed_in[question.name]
        elif record and not passed(record, test):
            check.score = round(_score(record, test), 6)
            check.message = "\n".join(filter(None, [self._why(test, record), test.advice]))
            check.where = self.work.locate(record.outcome.fault.frames) if record.outcome.fault else None
            check.secret = (
                record.secret and test.visibility is not Visibility.VISIBLE and self._hidden_part_failed(test)
            )
        elif undecided:
            check.pending = True
            check.message = f"{'The visible part passes. ' if record else ''}Only staff can run the hidden tests."
        elif record:
            check.score = _score(record, test)
        else:
            check.message = "This test did not run."
        return check

    def _hidden_part_failed(self, test: Test) -> bool:
        shown = self.shown.get(test.step)
        return shown is None or not shown.outcome.fault

    def _why(self, test: Test, record: Record) -> str:
        fault = record.outcome.fault
        if record.stop:
            return f"Your code {record.stop}."
        if not fault:
            return f"The test awarded {_score(record, test):g} of its {test.points:g} points."
        if (shown := self.shown.get(test.step)) and shown.outcome.fault:
            return f"Your code {shown.stop}." if shown.stop else self._describe(shown.outcome.fault)
        if test.visibility is Visibility.VISIBLE:
            return "This test failed when it ran among the hidden tests, so the details are hidden."
        # The name of the student's own exception could carry a hidden test's text.
        nameable = fault.kind != "AssertionError" and isinstance(getattr(builtins, fault.kind, None), type)
        return f"A hidden test failed{f' with {fault.kind}' if nameable else ''}."

    def _describe(self, fault: StepFault) -> str:
        if fault.kind == "NotImplementedError":
            return "This is not answered yet: it raised NotImplementedError."
        if fault.kind in SKIPS:
            return f"The test was skipped, so it earns nothing. {fault.text}".strip()
        if self.work.locate(fault.frames):
            return f"Your code {_raised(fault)}"
        if fault.kind in ("AssertionError", "Failed"):
            return f"The test failed: {fault.statement}\n{NAMING.sub('', fault.text)}".strip(": \n")
        return f"The test {_raised(fault)}" + (f"\nIt was running: {fault.statement}" if fault.statement else "")

    def _explain(self, question: Question, result: ProblemResult, records: list[Record]) -> None:
        failed = [test for test, check in zip(question.tests, result.checks) if check.state == "fail"]
        printed = (self.shown[test.step].printed for test in failed if test.step in self.shown)
        result.output = next(filter(None, printed), "")
        faults = [record.outcome.fault for record in records if record.outcome.fault]
        unanswered = bool(faults) and all(fault.kind == "NotImplementedError" for fault in faults)
        earned = any(check.score for check in result.checks)
        result.absent = question.name in self.work.not_handed_in or unanswered and not earned
        # A digest can group those who fail a hidden test in the same way, and tells nothing of the test.
        conduct = [(fault.kind, fault.statement, fault.text) for fault in faults]
        result.behaviour = Behaviour(sha256(repr(conduct).encode()).hexdigest()[:16])

    def _hand_over(self, question: Question, answer: QuestionAnswer, result: ProblemResult) -> None:
        """Add what a marker needs. Only an answer that is missing or untouched is scored without one."""
        check = CheckResult(BY_HAND, "Marked by staff", 0, question.by_hand or 0)
        result.checks.append(check)
        if answer.untouched or question.name in self.work.not_handed_in:
            check.message = self.work.not_handed_in.get(question.name, "This is not answered yet.")
            result.absent = not any(each.score for each in result.checks)
            return
        check.pending, check.message, result.absent = True, "Staff will mark this.", False
        records = [self.shown[step] for step in answer.steps if step in self.shown]
        result.text, result.code = answer.text[:100_000], answer.code[:100_000]
        drawn = [figure for record in records for figure in record.outcome.figures if len(figure) < MOST_BYTES]
        result.figures = [*answer.images, *drawn][:MOST_FIGURES]
        result.output = "".join(record.printed for record in records) or result.output
        for record in records:
            if record.outcome.fault:
                result.notes.append(f"Your code {record.stop or _raised(record.outcome.fault)}.")


def passed(record: Record, test: Test) -> bool:
    return not record.outcome.fault and _score(record, test) >= test.points


def _score(record: Record, test: Test) -> float:
    if record.outcome.credit is not None:
        return record.outcome.credit
    return 0 if record.outcome.fault else test.points


def _raised(fault: StepFault) -> str:
    return f"raised {fault.kind}: {fault.text}".rstrip(": .")


def _all_or_nothing(result: ProblemResult) -> None:
    lost = bool(result.failures)
    if lost or any(check.pending for check in result.checks):
        for check in result.checks:
            if check.score:
                check.score, check.pending = 0, not lost
                check.message = "It passes, but counts only if every test of this question does."
