"""What `grader verify` says about one problem of a native set."""

from dataclasses import asdict

from grader.sets.assignment import Finding, Verification
from grader.sets.files import reference_of
from grader.sets.loading import ProblemSet
from grader.verify.proof import Proof


def findings(problem_set: ProblemSet, proof: Proof) -> Verification:
    name = proof.problem
    found = [
        Finding("note", f"{name}: a right answer uses {used:.0%} of the tolerance or bound of {check}")
        for check, used in proof.tolerance.items()
        if used > 0.5
    ]
    file = reference_of(problem_set.problems[name].origin).name
    for survivor in proof.survivors:
        place = f"{file}:{survivor.line}" if survivor.line else file
        text = f"{name}: a mutant earns full marks, {place}: {survivor.change}"
        found.append(Finding("note", f"{text}  ({survivor.remark})") if survivor.remark else Finding("warning", text))
    found += [Finding("warning", warning) for warning in proof.warnings]
    found += [Finding("fault", complaint) for complaint in proof.complaints()]
    figures = {
        "Right": str(proof.right),
        "Mistakes": str(proof.mistakes),
        "Mutants\ncaught": f"{proof.mutants - len(proof.survivors)}/{proof.mutants}" if proof.mutants else "",
        "Tolerance\nused": f"{max(proof.tolerance.values(), default=0):.1%}",
        "Time limit\nused": f"{max(proof.seconds.values(), default=0) / problem_set.settings.limits.seconds:.1%}",
    }
    return Verification(name, found, figures, proof.cost / proof.seeds, asdict(proof))
