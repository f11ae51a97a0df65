"""The public part of an answer key as data, which a handout carries in place of the reference."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

from grader.base.errors import GraderError
from grader.judge.answers import Answers, Fault, Reply, Request
from grader.judge.cases import DrawnCase
from grader.judge.hints import alike, known_mistakes, leaves
from grader.judge.key import CheckTrace, Key, KnownMistake
from grader.judge.trial import Trial
from grader.sets.loading import ProblemSet
from grader.sets.model import Problem
from grader.sets.modules import declared, module
from grader.sets.oracle import Oracle
from grader.sets.recordings import read_recording, write_recording
from grader.values.wire import Garbled, pack, unpack

Calls = dict[str, list[tuple[list[Any], Any]]]
"""What checks asked of other problems' solutions: by a name and a seed, the arguments' leaves and the result."""


def record(problem_set: ProblemSet, files: Mapping[str, Path]) -> bytes:
    """Record the public cases, with what the reference and each mistake return on them, but no staff-only check.

    `files` are the public files, by their paths in the handout.
    """
    names = {path: name for name, path in files.items()}

    def refer(thing: Any) -> list[Any]:
        if not isinstance(thing, Oracle):
            raise GraderError("A check's `expected` is an object, and a handout can only record plain data.")
        home = Path(thing.function.__code__.co_filename)
        if home not in names or getattr(module(home), thing.name, None) is not thing.function:
            raise GraderError(f"The oracle {thing.name} must be defined at the top level of a public module.")
        return ["oracle", names[home], thing.name, thing.bound, thing.budget]

    return write_recording(
        {name: _problem(problem_set, problem) for name, problem in problem_set.problems.items()}, refer
    )


def _problem(problem_set: ProblemSet, whole: Problem) -> dict[str, Any]:
    """Return the recording of one problem.

    It works on a copy with the public checks alone, so that no other can leave a trace.
    """
    problem, key = copy(whole), _Recorder(problem_set)
    problem.checks = [check for check in whole.checks if not check.staff]
    for check in [*problem.checks, *problem.plots] if problem.kind.called else problem.checks:
        cases = key.cases(problem, check, False)
        for case in cases if "expected" in check.needs else ():
            key.expected(case)
            if "got" in check.needs:
                key.neighbours(case)
    if problem.kind.called:
        trial = Trial(key, problem, key.variant(problem))
        for check in problem.checks:
            trial.run(check, secret=False)
    for plot in problem.plots:
        if plot.theory and {"got", "expected", "student", *declared(problem.origin)} & {*plot.theory.needs}:
            from grader.judge.plots import add_theory, new_axes  # It imports matplotlib.

            add_theory(key, problem, plot, new_axes())
    mistakes = [
        [known.name, known.hint, {name: vars(each) for name, each in known.traces.items()}]
        for known in known_mistakes(key, problem)
        if any(each.site for each in known.traces.values())
    ]
    return {
        "checks": [[check.name, check.title, check.points] for check in whole.checks],
        "suites": {suite: [[c.seed, c.values, c.cache] for c in cases] for (_, suite, _), cases in key.drawn.items()},
        "mistakes": mistakes,
        "calls": key.calls,
    }


class _RecordedCalls(Answers):
    """Answers a call from `calls` if it can. If not, it calls `missed` and asks `others`.

    With `learn`, it adds their reply to `calls`.
    """

    def __init__(self, calls: Calls, others: Answers, missed: Callable[[], None], learn: bool) -> None:
        self.calls, self.others, self.missed, self.learn = calls, others, missed, learn
        self.owner = others.owner

    def call(self, requests: Sequence[Request], forbid: Sequence[str] = ()) -> list[Reply]:
        return [self._reply(request) for request in requests]

    def _reply(self, request: Request) -> Reply:
        match _plain_call(request):
            case ["call", seed, str(name), arguments, named, False, *_]:
                known, given = self.calls.setdefault(f"{name} {seed}", []), list(leaves([*arguments, *named.values()]))
            case _:
                self.missed()
                return self.others.call([request])[0]
        for recorded, value in known:
            if alike(given, recorded, 1e-9):
                return Reply(value)
        self.missed()
        [reply] = self.others.call([request])
        if fault := reply.fault:
            message = f"This check needs your answer to {name}. {fault}"
            return Reply(
                fault=Fault(message, fault.cause, fault.summary, fault.where, fault.fatal, fault.exception_types)
            )
        if self.learn:
            with suppress(TypeError):
                known.append((given, unpack(pack(reply.value))))
        return reply


def _plain_call(request: Request) -> Any:
    """Return the request as a list, or None if it holds a function or a handle."""
    try:
        return unpack(request.data, lambda tag, content: {"tensor": content}[tag])
    except Garbled:
        return None


class _Recorder(Key):
    """A key that also keeps the calls which checks make of other problems' solutions."""

    def __init__(self, problem_set: ProblemSet) -> None:
        super().__init__(problem_set)
        self.calls: Calls = {}

    def others(self, problem: Problem, own: Answers, borrowed: Callable[[], None] = lambda: None) -> Answers:
        return _RecordedCalls(self.calls, super().others(problem, own), lambda: None, learn=True)


class RecordedKey(Key):
    """A handout's key, which works from a recording and has no reference."""

    def __init__(self, problem_set: ProblemSet) -> None:
        super().__init__(problem_set)
        for name, recorded in read_recording(problem_set.path).items():
            problem = problem_set.problems[name]
            for suite, cases in recorded["suites"].items():
                self.drawn[name, suite, False] = [DrawnCase(problem, n, *case) for n, case in enumerate(cases, 1)]
            self.mistakes[name] = [
                KnownMistake(mistake, hint, {check: CheckTrace(**fields) for check, fields in traces.items()})
                for mistake, hint, traces in recorded["mistakes"]
            ]

    def others(self, problem: Problem, own: Answers, borrowed: Callable[[], None] = lambda: None) -> Answers:
        return _RecordedCalls(read_recording(self.set.path)[problem.name]["calls"], own, borrowed, learn=False)


def open_key(problem_set: ProblemSet, secret: str | None = None) -> Key:
    return Key(problem_set, secret) if problem_set.private else RecordedKey(problem_set)
