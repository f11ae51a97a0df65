"""The default release target: the folder that students are given."""

from pathlib import Path

from grader import hookimpl
from grader.api import Assignment, GraderError
from grader.api.targets import ReleaseTarget, write_handout


@hookimpl
def grader_release_target() -> ReleaseTarget:
    return ReleaseTarget("handout", "Write the files for students. This is the default.", _write)


def _write(assignment: Assignment, out: Path | None) -> list[str]:
    if not out:
        raise GraderError("Give --out DIR for a handout. `grader release --help` lists what else it can write.")
    written = [f"  {out / name}" for name in write_handout(assignment, out)]
    return [*written, f"Hand out all of {out}. Its stamp is {assignment.fingerprint}."]
