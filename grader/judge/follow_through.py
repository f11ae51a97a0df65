"""Follow-through credit: a failed answer is tried again, with right answers to what it builds on."""

import inspect
from collections.abc import Callable
from time import process_time
from typing import Any

from msgspec.structs import replace

from grader.base.errors import Failure
from grader.base.results import CheckResult, ProblemResult
from grader.judge.answers import Answers, Request, request
from grader.judge.bounds import OutOfTime, memory_limit, time_limit
from grader.judge.key import Key
from grader.judge.proxies import Caller, Proxy
from grader.sets.model import Problem
from grader.sets.oracle import Oracle
from grader.submissions.reach import names_in


def failed_earlier(problem: Problem, results: dict[str, ProblemResult]) -> list[Problem]:
    """Return the problems that this one builds on, directly or not, and that lost marks."""
    found: dict[str, Problem] = {}
    for earlier in problem.builds_on:
        if earlier.name in results and results[earlier.name].failures:
            found[earlier.name] = earlier
        found |= {each.name: each for each in failed_earlier(earlier, results)}
    return list(found.values())


def relied_on(problem: Problem, results: dict[str, ProblemResult], source: Callable[[str], str]) -> list[Problem]:
    """Return those of the failed earlier problems whose answers this answer, or one of its checks, uses."""
    earlier = failed_earlier(problem, results)
    if not earlier or any("student" in check.needs for check in problem.checks):
        return earlier
    used = names_in(source(problem.name))
    return [each for each in earlier if each.name in used]


def stand_in(key: Key, problem: Problem, student: Answers) -> Request:
    """Return a request that makes a student's process call the judge's solution in place of its own.

    Student code then chooses the solution's arguments, so the judge limits what it spends on them.
    """
    solutions, limits = key.variant(problem), key.set.settings.limits
    left = 2 * limits.seconds

    def solve(*arguments: Any) -> Any:
        nonlocal left
        start = process_time()
        try:
            with memory_limit(limits.memory_mb), time_limit(left):
                given = map(Caller(student, 0).receive, arguments, problem.parameters.values())
                return Proxy(Caller(solutions, 0), problem)(*given)
        except OutOfTime:
            raise Failure(f"{problem.name} was given too much to do.") from None
        finally:
            left -= process_time() - start

    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in problem.parameters]
    vars(solve)["__signature__"] = inspect.Signature(parameters)
    return request("replace", 0, problem.name, Oracle(solve, {}, 100_000), len(parameters))


def follow_through_result(retried: ProblemResult, earlier: list[Problem]) -> ProblemResult:
    """Return the scores of the second run. The student is shown nothing that it printed, raised or returned."""
    checks = [check if check.pending else _score_alone(check) for check in retried.checks]
    names = " and ".join(problem.name for problem in earlier)
    note = f"Follow-through credit: this was marked with a right {names} in place of yours."
    behaviour = None
    if retried.behaviour and retried.failures:
        behaviour = replace(retried.behaviour, mistake=retried.mistake, message=retried.failures[0].message)
    return ProblemResult(retried.score, retried.possible, checks, notes=[note], behaviour=behaviour)


def _score_alone(check: CheckResult) -> CheckResult:
    message = "It fails even so." if check.message else ""
    return CheckResult(check.name, check.title, check.score, check.possible, message)
