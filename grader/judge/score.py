"""Turns a finished trial into a result, leaving out all that a student may not see."""

from grader.base.causes import Cause
from grader.base.measures import Measured
from grader.base.results import CheckResult, ProblemResult
from grader.judge.answers import UNWRITTEN
from grader.judge.evidence import diagnose
from grader.judge.explanations import explain_by_kind
from grader.judge.hints import behaviour, is_constant, recognise_mistake, traces_of
from grader.judge.trial import Trial, Verdict
from grader.sets.model import Check
from grader.values.text import show

LEFT_TO_GRADING = "This is checked when your work is graded."


def score_trial(trial: Trial, output: str = "", reveal: bool = False) -> ProblemResult:
    """Return the result of a finished trial. With `reveal`, secret cases and staff-only checks are shown in full."""
    problem = trial.problem
    checks = [_check_result(trial, check, reveal) for check in problem.checks]
    result = ProblemResult(0, problem.possible, checks)
    public = [trial.verdicts[check.name] for check in problem.checks if not check.staff]
    result.notes = list(dict.fromkeys(note for verdict in public for note in verdict.remarks.notes))
    result.reading = next((verdict.remarks.reading for verdict in public if verdict.remarks.reading), None)
    for check in problem.checks:
        if check.measure and (verdict := trial.verdicts.get(check.name)) and verdict.measured is not None:
            result.measures.append(Measured(check.measure, verdict.measured))
    if problem.kind.by_hand:
        _leave_to_staff(trial, result)
    elif result.failures:
        _explain(trial, result)
        result.output = output
        if result.absent and not trial.answered:
            _fail_pending_checks(result)
    result.score = round(sum(check.score for check in checks), 6)
    return result


def _leave_to_staff(trial: Trial, result: ProblemResult) -> None:
    """Leave a written answer to staff.

    Only a place that was left empty scores without staff: a missing answer may be elsewhere in the file.
    """
    [check], verdict = result.checks, trial.verdicts["marked"]
    if check.message:
        result.absent = verdict.fault is not None and verdict.fault.cause is Cause.UNWRITTEN
    else:
        result.text = verdict.replies[0].value.strip()[:100_000]
        result.absent = not result.text
        check.message = UNWRITTEN if result.absent else "Staff will mark this."
    check.score, check.pending = 0, not result.absent


def _fail_pending_checks(result: ProblemResult) -> None:
    """Give the checks that only grading runs the same failure as the others, because there is no answer to judge."""
    first = result.failures[0]
    for check in result.checks:
        if check.pending:
            check.pending, check.message, check.where = False, first.message, first.where


def _explain(trial: Trial, result: ProblemResult) -> None:
    traces = traces_of(trial)
    result.behaviour = behaviour(trial, traces)
    failed = [trial.verdicts[name] for name, each in traces.items() if each.site]
    result.absent = bool(failed) and all(verdict.absent for verdict in failed)
    called = any(each.outputs for each in traces.values())
    # A check that only reads the source has no outputs, and so does not show that the answer works.
    earned = any(check.score and traces[check.name].outputs for check in result.checks)
    if called and (not earned or not trial.answered or (is_constant(trial) and trial.had_varied_inputs())):
        for check in result.checks:
            if check.score:
                check.score = 0
                check.message = check.message or "This counts only for an answer that works, at least in part."
    result.absent &= not any(check.score for check in result.checks)
    if explain_by_kind(trial, result):
        return
    if known := recognise_mistake(trial, traces):
        result.mistake, result.hint = known.name, known.hint
    elif found := diagnose(trial):
        result.mistake, result.hint = found


def _check_result(trial: Trial, check: Check, reveal: bool) -> CheckResult:
    verdict = trial.verdicts.get(check.name)
    result = CheckResult(check.name, check.title, 0, round(check.points, 6))
    if not verdict:
        result.pending, result.message = True, LEFT_TO_GRADING
        return result
    result.score = round(check.points * verdict.share, 6) if verdict.share < 1 else check.points
    if verdict.share == 1:
        return result
    fault = verdict.fault
    result.secret, result.where = verdict.secret, fault.where if fault else None
    if reveal or not (verdict.secret or (check.staff and not check.explains)):
        result.message = str(verdict.failure)[:1000]
        shown = verdict.case
        if shown and shown.values and check.reads(shown.values) and not verdict.absent:
            result.case, result.values = shown.number, _shown_values(trial, check, verdict)
            if not verdict.secret:
                names = ", ".join(f'"{name}"' for name in (trial.key.set.name, trial.problem.name, check.name))
                result.replay = f"import grader; case = grader.case({names}, {result.case})"
    else:
        case = "a secret case" if verdict.secret else "this staff-only check"
        result.message = f"Your answer {fault.summary if fault else 'is wrong'} on {case}."
        if not trial.problem.kind.called:
            result.message = "It does not."
    return result


def _shown_values(trial: Trial, check: Check, verdict: Verdict) -> dict[str, str]:
    assert verdict.case
    case = verdict.case
    names = [name for name in trial.problem.parameters if name in case.values]
    values = {name: case.values[name] for name in names or case.values}
    results = {}
    if "expected" in check.needs and "expected" in case.cache:
        results["expected"] = case.cache["expected"]
    if "got" in check.needs and case in trial.got and not trial.got[case].fault:
        results["got"] = trial.got[case].value
    suffix = " result" if values.keys() & results.keys() else ""  # An argument may have one of those names.
    for label, result in results.items():
        if check.part is not None and isinstance(result, dict) and check.name in result:
            result = result[check.name]
        values[label + suffix] = result
    return {name: show(value) for name, value in values.items()}
