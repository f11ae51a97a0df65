"""Runs one problem's checks on one set of answers."""

from __future__ import annotations

import traceback
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from math import isfinite
from numbers import Real
from time import process_time
from typing import Any

import numpy as np

from grader.base.causes import Cause
from grader.base.errors import CheckError, Failure, GraderError
from grader.base.places import describe_error
from grader.judge.answers import Answers, Fault, Reply, Request
from grader.judge.cases import DrawnCase, derive_seed
from grader.judge.key import Key
from grader.judge.proxies import Caller, StudentProxy, answer
from grader.sets.model import Check, Problem
from grader.sets.modules import declared
from grader.values.forms import NumericForm, Vector, form, output
from grader.values.large import is_large, release_memory
from grader.values.remarks import Remarks, remarks
from grader.values.wire import pieces, unpack


@dataclass
class Verdict:
    """How one check has gone so far."""

    share: float = 1
    failure: Failure | None = None
    case: DrawnCase | None = None
    secret: bool = False
    site: str = ""
    replies: list[Reply] = field(default_factory=list)
    """The replies to its calls on the cases of the public seed."""
    remarks: Remarks = field(default_factory=Remarks)
    seconds: float = 0
    """The most CPU time that this process spent on it at one go."""
    measured: float | None = None
    """The mean of what it reported on the cases that ran last, if it reported a finite number on every one."""

    @property
    def fault(self) -> Fault | None:
        """The failure, if it is that a call gave no result."""
        return self.failure if isinstance(self.failure, Fault) else None

    @property
    def absent(self) -> bool:
        """Whether the check failed because the answer is missing or not written yet."""
        return self.fault is not None and self.fault.cause in (Cause.MISSING, Cause.UNWRITTEN)


class Trial:
    """One problem's checks on one set of answers.

    With `check_reference`, a failure counts only if the reference passes that case, and is a `CheckError` if not.
    """

    def __init__(self, key: Key, problem: Problem, answers: Answers, check_reference: bool = True) -> None:
        self.key = key
        self.problem = problem
        self.answers = answers
        self.check_reference = check_reference
        self.verdicts: dict[str, Verdict] = {}
        self.got: dict[DrawnCase, Reply] = {}
        self.sent: list[Request] = []
        self.borrowed: dict[str, set[str]] = defaultdict(set)
        """For each check or plot, the other problems for which a handout had to use the student's own answer."""
        self._reported: list[float] = []
        self.answered = False
        """Some call has returned."""
        self._first_fatal: Fault | None = None
        self._owner = answers.owner

    def run(self, check: Check, secret: bool) -> None:
        """Run a check on its public or its secret cases, up to the first that earns nothing.

        A check goes on for as long as it reports its measure, so that everyone's value is from the same cases.
        """
        verdict = self.verdicts.setdefault(check.name, Verdict())
        cases = self.key.cases(self.problem, check, secret)
        if not cases or (not verdict.share and verdict.measured is None):
            return
        start = process_time()
        token = remarks.set(Remarks(used=verdict.remarks.used) if secret else verdict.remarks)
        try:
            self._run(check, cases, secret, verdict)
        finally:
            verdict.remarks.used = remarks.get().used
            remarks.reset(token)
            verdict.seconds = max(verdict.seconds, process_time() - start)

    def _run(self, check: Check, cases: list[DrawnCase], secret: bool, verdict: Verdict) -> None:
        self.answers.allow()
        self._forget_lost_objects()
        replies = self._fetch(cases) if "got" in check.needs and not self._first_fatal else []
        self._forget_lost_objects()  # One of those calls may have ended the process.
        values = []
        for case in cases:
            release_memory()
            if check.compares and self._plainly_passes(check, case):
                continue
            caller = self.caller(check, case)
            self._reported = []
            share, failure, site = self._attempt(check, case, caller)
            replies += caller.replies
            values += self._reported[-1:]
            if share < verdict.share:
                self._require_reference_passes(check, case)
                verdict.share, verdict.failure, verdict.site = share, failure, site
                verdict.case, verdict.secret = case, secret
            if not verdict.share and not self._reported:
                break
        mean = sum(values) / len(cases)
        is_complete = len(values) == len(cases) and (not secret or verdict.measured is not None)
        verdict.measured = mean if is_complete and isfinite(mean) else None
        self.answered = self.answered or any(not reply.fault for reply in replies)
        if not secret:
            verdict.replies = replies
        if fatal := next((reply.fault for reply in replies if reply.fault and reply.fault.fatal), None):
            self.answers.reset()
            self._forget_lost_objects()
            if not self.answered:  # so that an endless loop is waited for once, not once for each check
                self._first_fatal = fatal

    def _forget_lost_objects(self) -> None:
        """If the process has changed, drop the results that held its objects, so that they are asked for again."""
        if self._owner is not self.answers.owner:
            self._owner = self.answers.owner
            self.got = {case: reply for case, reply in self.got.items() if not _holds_handles(reply.value)}

    def _plainly_passes(self, check: Check, case: DrawnCase) -> bool:
        """Compare two arrays that need no converting, without copying them. Anything else takes the long way."""
        if self._first_fatal or check.part is not None or case not in self.got or check.needs != ("got", "expected"):
            return False
        got, expected, wanted = self.got[case].value, case.cache.get("expected"), form(self.problem.returns)
        if not (isinstance(wanted, NumericForm) and wanted.holds(got) and wanted.holds(expected)):
            return False
        try:
            return check.function(got, expected) is None
        except Exception:
            return False

    def _fetch(self, cases: list[DrawnCase]) -> list[Reply]:
        """Return the answer to every case, asked for in one message."""
        if new := [case for case in cases if case not in self.got]:
            requests = [case.request for case in new]
            self.sent += requests
            self.got.update(zip(new, self.answers.call(requests, self.problem.forbid)))
        return [self.got[case] for case in cases]

    def caller(self, check: Check, case: DrawnCase) -> Caller:
        return Caller(self.answers, derive_seed(case.seed, check.name), self.problem.forbid, sent=self.sent)

    def can_replay(self, check: Check, case: DrawnCase) -> bool:
        """Say whether a check can judge a case from the result already in hand, with no further call of the answer."""
        calls_again = self.problem.name in check.needs or "student" in check.needs
        in_hand = case in self.got and not _holds_handles(self.got[case].value)
        return "got" in check.needs and in_hand and not calls_again

    def replay(self, check: Check, case: DrawnCase) -> bool:
        """Say whether a check passes on one case. This changes no verdict."""
        return self._attempt(check, case, self.caller(check, case))[0] == 1

    def had_varied_inputs(self) -> bool:
        """Say whether the answer was asked more than one thing. If not, equal results are no sign of a constant."""
        return len(set(map(_question, self.sent))) > 1

    def _attempt(self, check: Check, case: DrawnCase, caller: Caller) -> tuple[float, Failure | None, str]:
        """Return the share earned on one case.

        If that is not all, return also the failure and where in the check it arose.
        """
        if self._first_fatal:
            return 0, self._first_fatal, self._first_fatal.label
        try:
            outcome = self.invoke(check, case, caller)
        except (CheckError, GraderError):
            raise
        except Fault as error:
            return 0, error, error.label
        except Exception as error:
            steps = traceback.walk_tb(error.__traceback__)
            lines = [number for frame, number in steps if frame.f_code is check.function.__code__]
            site = f"{type(error).__name__} at {lines[0] - check.function.__code__.co_firstlineno if lines else ''}"
            if isinstance(error, AssertionError):
                return 0, Failure(str(error) or "That does not hold."), site
            unusable = Failure(f"The check could not use your result: {type(error).__name__}: {error}")
            unusable.__cause__ = error
            return 0, unusable, site
        except BaseException as error:
            if type(error).__name__ != "Failed":  # `pytest.raises` and `pytest.fail` raise this.
                raise
            return 0, Failure(str(error)), "failed"
        if outcome is None:
            return 1, None, ""
        if not isinstance(outcome, Real | np.bool_) or not 0 <= float(outcome) <= 1:
            raise CheckError(
                f"The check {self.problem.name}.{check.name} returned {outcome!r}, not a share from 0 to 1."
            )
        share = float(outcome)
        return (
            share,
            Failure(f"That holds only in part ({share:.0%})." if share else "That does not hold."),
            "returned",
        )

    def invoke(self, check: Check, case: DrawnCase, caller: Caller, **extra: Any) -> Any:
        """Call a check or a plot with what its parameters name."""
        return check.function(
            *(extra[name] if name in extra else self._supply(name, check, case, caller) for name in check.needs)
        )

    def _supply(self, name: str, check: Check, case: DrawnCase, caller: Caller) -> Any:
        problem = self.problem
        if name == "got":
            return self.received(check, (self.got.get(case) or self._fetch([case])[0]).result(), caller, is_got=True)
        if name == "expected":
            return case.targets[check.name] if check.name in case.targets else self._expected(check, case, caller)
        if name == problem.name:
            return answer(caller, problem)
        if name == "report" and check.measure:
            return lambda value: self._reported.append(float(value))
        if name in case.values:
            return case.values[name]
        if name in problem.defaults and name not in ("rng", "source", "student"):
            return problem.defaults[name]
        if name == "rng":
            return np.random.default_rng(derive_seed(case.seed, check.name, "rng"))
        if name == "source":
            return self.answers.source(problem.name)
        others = declared(problem.origin)
        if name == "student":
            return StudentProxy(caller, others | self.key.set.problems)
        if name in others:
            solutions = self.key.others(problem, self.answers, partial(self.borrowed[check.name].add, name))
            return answer(Caller(solutions, caller.seed), others[name])
        raise CheckError(
            f"The check {problem.name}.{check.name} takes {name}, which is no key of its case and no problem."
        )

    def _expected(self, check: Check, case: DrawnCase, caller: Caller) -> Any:
        solutions = Caller(self.key.others(self.problem, self.answers), caller.seed)
        try:
            expected = self.received(check, self.key.expected(case), solutions)
        except Failure as failure:
            raise CheckError(f"The reference of {self.problem.name} does not fit its annotation: {failure}") from None
        # An author's check gets a copy of its own, which it may change.
        if check.compares and not is_large(self.key.expected(case)):
            case.targets[check.name] = expected
        return expected

    def received(self, check: Check, value: Any, caller: Caller, is_got: bool = False) -> Any:
        """Put a returned value, or the one output of it that a check is for, in its annotated form."""
        annotation = self.problem.returns
        what = "The result" if self.problem.kind.called else self.problem.name
        if check.part is not None:
            value, annotation = output(value, annotation, check.part, check.name, what)
            what = f"The output `{check.name}`"
        if is_got and check.compares and type(value) is float and form(annotation) is form(Vector):
            return value  # It is right if one entry is expected. A comparison never broadcasts it.
        return caller.receive(value, annotation, what, copy=not check.compares)

    def _require_reference_passes(self, check: Check, case: DrawnCase) -> None:
        """Raise `CheckError` if the reference fails this case too, because the set is then at fault."""
        if not self.check_reference or not self.key.set.private or self.problem.kind.by_hand:
            return
        label = f"reference fails {check.name}"
        if label not in case.cache:
            retrial = Trial(self.key, self.problem, self.key.variant(self.problem), check_reference=False)
            token = remarks.set(Remarks())
            share, failure, _ = retrial._attempt(check, case, retrial.caller(check, case))
            remarks.reset(token)
            case.cache[label] = failure if share < 1 else None
        if failure := case.cache[label]:
            cause = describe_error(failure.__cause__).partition(": ")[0] if failure.__cause__ else "see `grader verify`"
            raise CheckError(f"The check {self.problem.name}.{check.name} fails on the reference too ({cause}).")


def _question(request: Request) -> bytes:
    """Return a digest of what a request asks, without its seed."""
    release_memory()
    digest = sha256()
    for piece in pieces(unpack(request.data, lambda *reference: reference)[2:]):
        digest.update(piece)
    return digest.digest()


def _holds_handles(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return any(map(_holds_handles, value.values() if type(value) is dict else value))
    return hasattr(value, "_owner")
