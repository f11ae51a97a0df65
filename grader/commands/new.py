"""`grader new`: a course folder with a working set."""

import re
from pathlib import Path

import click
from jinja2 import Template

from grader.base.errors import GraderError
from grader.sets.locate import registered

TEMPLATES = Path(__file__).with_name("templates") / "course"
FILES = ("problems/NAME.py", "reference/NAME.py", "plugin.py", "pyproject.toml")
NEXT = """
Next, in {folder}:
  grader verify problems/{name}.py                 test the checks
  grader release problems/{name}.py --out handout  build the handout
  pip install -e .                           {pad}register it, so that `{name}` stands for the path"""


@click.command("new")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Make the course folder NAME, with a set of that name to start from."""
    name = re.sub(r"[- .]+", "_", folder.resolve().name)
    if not re.fullmatch(r"[A-Za-z0-9]\w*", name, re.ASCII):
        raise GraderError(f"{name!r} cannot name a set: use the letters a to z, digits and underscores.")
    if name in registered().paths:
        raise GraderError(f"A set named {name} is installed already. Choose another name.")
    paths = {file: folder / file.replace("NAME", name) for file in FILES}
    if taken := [path for path in paths.values() if path.exists()]:
        raise GraderError(f"{taken[0]} exists. Choose another name.")
    for file, path in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        template = Template((TEMPLATES / f"{file}.jinja").read_text("utf-8"), keep_trailing_newline=True)
        path.write_text(template.render(package=f"course_{name.lower().rstrip('_')}"), encoding="utf-8")
        click.echo(f"  {path}")
    click.echo(NEXT.format(folder=folder, name=name, pad=" " * len(name)))
