"""What `grader verify` says about one problem of a native set."""

from dataclasses import asdict

from grader.sets.assignment import Finding, Verification
from grader.sets.files import reference_of
from grader.sets.loading import ProblemSet
from grader.verify.problem import VerifiedProblem


def findings(problem_set: ProblemSet, verified: VerifiedProblem) -> Verification:
    name = verified.problem
    found = [
        Finding("note", f"{name}: a right answer uses {used:.0%} of the tolerance or bound of {check}")
        for check, used in verified.tolerance.items()
        if used > 0.5
    ]
    file = reference_of(problem_set.problems[name].origin).name
    for survivor in verified.survivors:
        place = f"{file}:{survivor.line}" if survivor.line else file
        text = f"{name}: a mutant earns full marks, {place}: {survivor.change}"
        found.append(Finding("note", f"{text}  ({survivor.remark})") if survivor.remark else Finding("warning", text))
    found += [Finding("warning", warning) for warning in verified.warnings]
    found += [Finding("fault", complaint) for complaint in verified.complaints()]
    caught = verified.mutants - len(verified.survivors)
    figures = {
        "Right": str(verified.right),
        "Mistakes": str(verified.mistakes),
        "Mutants\ncaught": f"{caught}/{verified.mutants}" if verified.mutants else "",
        "Tolerance\nused": f"{max(verified.tolerance.values(), default=0):.1%}",
        "Time limit\nused": f"{max(verified.seconds.values(), default=0) / problem_set.settings.limits.seconds:.1%}",
    }
    return Verification(name, found, figures, verified.cost / verified.seeds, asdict(verified))
