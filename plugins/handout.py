"""The default release target: the folder that students are given."""

from pathlib import Path

from grader import hookimpl
from grader.api import Assignment, GraderError
from grader.api.targets import ReleaseTarget, write_handout

FORMULAS = r"""## Typing a formula

Put it in a raw string, as plain mathematics, Python or LaTeX. Any equivalent form earns the marks, so these are alike:

```python
answer = r"2 sqrt(a) / (b + lam)^2"
answer = r"2 * np.sqrt(a) / (b + lam)**2"
answer = r"\frac{2 \sqrt{a}}{(b + \lambda)^2}"
```

Use only the symbols that the problem lists. `log` is natural. For matrices there are `A^T`, `inv(A)`, `pinv(A)`, `I`,
`tr(A)` and `norm(v)`. Write `1/(2n)`, as `1/2n` is ambiguous. `grader check` shows how it read your formula, but only
grading tells whether it is right.
"""


@hookimpl
def grader_release_target() -> ReleaseTarget:
    return ReleaseTarget("handout", "Write the files for students. This is the default.", _write)


def _write(assignment: Assignment, out: Path | None) -> list[str]:
    if not out:
        raise GraderError("Give --out DIR for a handout. `grader release --help` lists what else it can write.")
    has_formula = any(heading.kind == "formula" for heading in assignment.outline().problems.values())
    written = [f"  {out / name}" for name in write_handout(assignment, out, FORMULAS if has_formula else "")]
    return [*written, f"Hand out all of {out}. Its stamp is {assignment.fingerprint}."]
