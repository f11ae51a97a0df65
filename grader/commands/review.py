"""`grader review`"""

import logging
import signal
import socket
import sys
import warnings
from contextlib import closing
from pathlib import Path

import click
from waitress.server import create_server

from grader.base.errors import GraderError
from grader.base.words import plural
from grader.classroom.publish import one_line


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: one that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--unconfined", is_flag=True, help="Open students' PDFs and pictures with all of your own rights.")
def command(folder: Path, port: int, no_browser: bool, unconfined: bool) -> None:
    """Review and mark a graded class in the browser.

    The page answers on this machine alone, to those who have the printed address. Marks go to the gradebook
    at once, and from there to grades.csv and the feedback.
    """
    from grader.review.access import Access
    from grader.review.app import create_app
    from grader.review.materials import materials_of
    from grader.review.site import Site

    warnings.filterwarnings("ignore", category=SyntaxWarning)  # about students' code, which is parsed for display
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    site = Site(folder, unconfined)
    now = site.snapshots.latest()
    if fault := materials_of(now.cohort.spec).fault:
        click.echo(f"Note: the page lacks the statements, the starter and the reference. {one_line(fault)}")

    # A folder keeps its port and its path, so that a page that was open before a restart can still be saved.
    listener = _listen(port, usual=20000 + int(site.scramble(str(folder.resolve())), 16) % 10000)
    port = listener.getsockname()[1]
    access = Access(site.scramble(f"{folder.resolve()} {port}"))
    server = create_server(create_app(site, access), sockets=[listener], threads=8)
    address = f"http://127.0.0.1:{port}{access.prefix}/?token="
    title = click.style(one_line(now.outline.title or now.outline.name), bold=True)
    signal.signal(signal.SIGTERM, lambda *details: sys.exit())
    site.publisher.tell = lambda note: click.echo(f"Note: {one_line(note)}")
    with closing(site.snapshots), site.publisher, site.works:
        click.echo(f"{title}: {len(now.rows):,} {plural('student', len(now.rows))}\n\n  {address}{access.token}\n")
        click.echo("Anyone on this machine who has that address can read and change marks. Stop with Ctrl+C.")
        if sys.stdout.isatty() and not no_browser:
            click.launch(f"{address}{access.ticket}")
        server.run()


def _listen(port: int, usual: int) -> socket.socket:
    """Listen on the port that was asked for. If none was, take the usual one, or else any that is free."""
    try:
        return socket.create_server(("127.0.0.1", port or usual))
    except OSError as error:
        if port or not usual:
            raise GraderError(f"Cannot listen on port {port}: {error.strerror}. Give another --port.") from None
    return _listen(0, usual=0)
