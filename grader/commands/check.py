"""`grader check`: a student's own file against the public cases."""

import json
import re
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.base.errors import GraderError
from grader.sandbox.preloading import to_preload
from grader.sandbox.prestart import end_head_start, head_start

if TYPE_CHECKING:
    from grader.sets.assignment import Assignment, Judge

SLOW_IMPORT = re.compile(rb'(?m)^[\s"]*(?:import|from) (torch|scipy[\w.]*)')
REPORT_MARK = b'<meta name="generator" content="theory-grader report">'
WATCHING = "Save your work to check it again, or press Ctrl+C to stop."


@click.command("check")
@click.argument("words", nargs=-1, metavar="[SET] FILE")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one line of JSON.")
@click.option(
    "--report",
    "page",
    metavar="FILE.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a page with the statements, the marks and plots.",
)
@click.option("--watch", is_flag=True, help="Check again whenever you save, until Ctrl+C.")
def command(words: tuple[str, ...], as_json: bool, page: Path | None, watch: bool) -> int:
    """Check FILE (a .py, a .ipynb, a folder or a zip) against the public cases of SET.

    Without SET, the set is the one that FILE is named after or answers. Exits with 0 if all checks pass.
    """
    if len(words) not in (1, 2):
        raise GraderError("Give the file to check: `grader check [SET] FILE`.")
    path = Path(words[-1])
    if not path.exists():
        raise GraderError(f"There is no file {path}. Give the path of your .py or .ipynb, after the set's name.")
    if page and page.exists() and REPORT_MARK not in page.read_bytes():
        raise GraderError(f"{page} exists, and is not an earlier report. Give --report another name.")
    content = path.read_bytes() if path.is_file() and path.stat().st_size < 2**22 else b""
    imports = [name.decode() for name in SLOW_IMPORT.findall(content)]
    head_start(imports, for_class=False)
    # All else is imported only now, while the student's libraries load on another core.
    from grader.execution import Job
    from grader.sets import guess
    from grader.sets.locate import open_assignment
    from grader.sets.shipped import hand_over_command

    assignment = open_assignment(words[0] if len(words) == 2 else guess.for_file(path))
    hand_over_command(assignment.path, tidy=end_head_start)
    if not to_preload(assignment.libraries) <= to_preload(imports):
        end_head_start()
        head_start([*assignment.libraries, *imports], for_class=False)
    with assignment.judge(Job(set=str(assignment.path), secret=None, confined=False)) as judge:
        check = partial(_check, assignment, judge, path, page, as_json)
        if not watch:
            return 0 if check() else 1
        from grader.commands.watch import on_each_save

        passed = False

        def check_afresh() -> None:
            nonlocal passed
            if not as_json:
                click.clear()
            passed = False  # Ctrl+C may come before the check has ended.
            passed = check()
            click.secho(f"Checked at {time.strftime('%X')}. {WATCHING}", dim=True, err=True)

        with suppress(KeyboardInterrupt):
            on_each_save(check_afresh, assignment, judge, path, page)
        return 0 if passed else 1


def _check(assignment: "Assignment", judge: "Judge", path: Path, page: Path | None, as_json: bool) -> bool:
    """Check the work, show the result, and return whether all checks passed."""
    from grader.sets.files import is_handout
    from grader.views.feedback import record
    from grader.views.terminal import show

    result, files, main = judge.check(path)
    if page:
        from grader.views.report import report

        shown = judge.illustrate(files, main, result) if result.problems else {}
        page.write_text(report(assignment.outline(), path.name, result, files, shown), encoding="utf-8")
    if as_json:
        click.echo(json.dumps(record(path.stem, result)))
    else:
        show(result)
        if is_handout(assignment.path):
            click.secho(f"These are the public cases of the handout stamped {assignment.fingerprint}.", dim=True)
    return result.passed
