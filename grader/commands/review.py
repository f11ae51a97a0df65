"""`grader review`"""

import logging
import signal
import sys
import warnings
from pathlib import Path

import click
from waitress.server import create_server

from grader.base.errors import GraderError
from grader.classroom.publish import one_line


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(folder: Path, port: int, no_browser: bool) -> None:
    """Review and mark a graded class in the browser.

    The page answers on this machine alone, to those who have the printed address. Marks go to the gradebook
    at once, and from there to grades.csv and the feedback.
    """
    from grader.review.access import Access
    from grader.review.app import create_app
    from grader.review.course import course
    from grader.review.state import Desk

    warnings.filterwarnings("ignore", category=SyntaxWarning)  # about students' code, which is parsed for display
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    desk, access = Desk(folder), Access()
    now = desk.ledger.now()
    if fault := course(now.cohort.spec).fault:
        click.echo(f"Note: the page lacks the statements, the starter and the reference. {one_line(fault)}")
    try:
        server = create_server(create_app(desk, access), host="127.0.0.1", port=port, threads=8)
    except OSError as error:
        raise GraderError(f"Cannot listen on port {port}: {error.strerror}. Give another --port.") from None
    address = f"http://127.0.0.1:{server.effective_port}{access.prefix}/?token="  # type: ignore[union-attr]
    title = click.style(one_line(now.outline.title or now.outline.name), bold=True)
    signal.signal(signal.SIGTERM, lambda *details: sys.exit())
    with desk.publisher:
        click.echo(f"{title}: {len(now.rows):,} student{'s' * (len(now.rows) != 1)}\n\n  {address}{access.token}\n")
        click.echo("Anyone on this machine who has that address can read and change marks. Stop with Ctrl+C.")
        if sys.stdout.isatty() and not no_browser:
            click.launch(f"{address}{access.ticket}")
        server.run()
