"""`grader release`: a set's handout, or its Gradescope autograder."""

from pathlib import Path

import click

from grader.base.errors import GraderError
from grader.sets.loading import load


@click.command("release")
@click.argument("spec", metavar="SET")
@click.option("--out", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), help="Where to write.")
@click.option("--gradescope", is_flag=True, help="Write the autograder zip instead. It holds the solutions.")
@click.option(
    "--secret-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Give the autograder this secret, such as the secret.txt of a graded class.",
)
def command(spec: str, out: Path | None, gradescope: bool, secret_file: Path | None) -> None:
    """Write the handout of SET: starters, statements, and a wheel with the public checks and no solution."""
    problem_set = load(spec)
    problem_set.require()
    if gradescope:
        from grader.release.gradescope import write as write_autograder

        archive, secret = write_autograder(problem_set, out or Path(), secret_file)
        click.echo(f"Upload {archive} to Gradescope. It holds the solutions and the secret: keep it from students.")
        click.echo(f"For the same cases on your own machine: grader grade --secret-file {secret} ...")
    elif not out or secret_file:
        raise GraderError("Give --out DIR for a handout, which has no secret, or --gradescope for an autograder.")
    else:
        from grader.release.folder import write

        click.echo("\n".join(f"  {out / name}" for name in write(problem_set, out)))
        click.echo(f"Hand out all of {out}. Its stamp is {problem_set.stamp}.")
