"""`grader check`: a student's own file against the public cases."""

import json
import re
from pathlib import Path

import click

from grader import registry, sets
from grader.errors import GraderError, Unreadable
from grader.feedback import record
from grader.judge.grading import Judge
from grader.results import Result
from grader.submissions import read, read_beside
from grader.terminal import show


@click.command("check")
@click.argument("words", nargs=-1, metavar="[SET] FILE")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one line of JSON.")
def command(words: tuple[str, ...], as_json: bool) -> int:
    """Check FILE (a .py, a .ipynb, a folder or a zip) against the public cases of SET.

    Without SET, the set is the one that FILE is named after or answers. Exits with 0 if all checks pass.
    """
    if len(words) not in (1, 2):
        raise GraderError("Give the file to check: `grader check [SET] FILE`.")
    path = Path(words[-1])
    if not path.exists():
        raise GraderError(f"There is no file {path}. Give the path of your .py or .ipynb, after the set's name.")
    problem_set = sets.load(words[0] if len(words) == 2 else _guess(path))
    with Judge(problem_set, confined=False) as judge:
        try:
            single = path.suffix.lower() in (".py", ".ipynb")
            result = judge.grade(read_beside(path), path.name) if single else judge.grade(read(path))
        except Unreadable as cause:
            result = Result("unreadable", None, problem_set.possible, message=str(cause))
    if as_json:
        click.echo(json.dumps(record(path.stem, result)))
    else:
        show(result)
    return 0 if result.passed else 1


def _guess(path: Path) -> str:
    if path.stem.lower() in registry.sets()[0]:
        return path.stem.lower()
    content = path.read_bytes() if path.is_file() else b""
    return registry.guess({name.decode() for name in re.findall(rb"(?:def|class) (\w+)", content)})
