"""`grader new`: a course folder with a working set."""

import re
from pathlib import Path

import click
from jinja2 import Template

from grader.base.errors import GraderError
from grader.execution import Files
from grader.sets.copying import copy_of
from grader.sets.files import BORROWED
from grader.sets.locate import registered

TEMPLATES = Path(__file__).with_name("templates") / "course"
SAMPLE_SET = ("problems/NAME.py", "reference/NAME.py")
PACKAGING = ("plugin.py", "pyproject.toml")
NEXT = """
Next, in {folder}:
  grader verify problems/{name}.py                 test the checks
  grader release problems/{name}.py --out handout  build the handout
  pip install -e .                           {pad}register it, so that `{name}` stands for the path"""


@click.command("new")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@click.option("--from", "original", metavar="SET", help="Start from a copy of SET, with its helpers, data and lenders.")
def command(folder: Path, original: str | None) -> None:
    """Make the course folder NAME, with a set of that name to start from."""
    name = re.sub(r"[- .]+", "_", folder.resolve().name)
    if not re.fullmatch(r"[A-Za-z0-9]\w*", name, re.ASCII):
        raise GraderError(f"{name!r} cannot name a set: use the letters a to z, digits and underscores.")
    if name in registered().paths:
        raise GraderError(f"A set named {name} is installed already. Choose another name.")
    files = _from_templates(PACKAGING, name)
    files = (copy_of(original, name, folder) if original else _from_templates(SAMPLE_SET, name)) | files
    if taken := [folder / file for file in files if (folder / file).exists()]:
        raise GraderError(f"{taken[0]} exists. Choose another name.")
    for file, content in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content)
        click.echo(f"  {folder / file}")
    for lender in sorted({Path(file).parts[1] for file in files if file.startswith(f"{BORROWED}/")}):
        click.echo(f'In this course, borrow("{lender}", ...) takes from the copy in {folder / BORROWED / lender}.')
    click.echo(NEXT.format(folder=folder, name=name, pad=" " * len(name)))


def _from_templates(templates: tuple[str, ...], name: str) -> Files:
    files = {}
    for file in templates:
        template = Template((TEMPLATES / f"{file}.jinja").read_text("utf-8"), keep_trailing_newline=True)
        files[file.replace("NAME", name)] = template.render(package=f"course_{name.lower().rstrip('_')}").encode()
    return files
