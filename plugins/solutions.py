"""The release target for after the deadline: a page with the solutions."""

from pathlib import Path

from grader import hookimpl
from grader.api import Assignment, GraderError
from grader.api.targets import ReleaseTarget, is_in_handout, solutions_page

GENERATOR = b'<meta name="generator" content="theory-grader solutions">'


@hookimpl
def grader_release_target() -> ReleaseTarget:
    return ReleaseTarget("solutions", "Write a page with the solutions instead, for after the deadline.", _write)


def _write(assignment: Assignment, out: Path | None) -> list[str]:
    out = out or Path()
    if is_in_handout(out):
        raise GraderError(f"{out} is in a handout, which must hold no solutions. Give another --out.")
    path = out / f"{assignment.name}-solutions.html"
    if path.exists() and GENERATOR not in path.read_bytes():
        raise GraderError(f"{path} is not from `grader release`. Move it, or give another --out.")
    page, solved = solutions_page(assignment), assignment.model_solutions()
    out.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
    lacking = [f"{name} has no model solution." for name in assignment.outline().problems if name not in solved]
    return [*lacking, f"Wrote {path}. Keep it from students until the deadline has passed."]
