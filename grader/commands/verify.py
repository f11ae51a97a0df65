"""`grader verify`: tests a set's checks."""

import json
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import asdict
from functools import partial

import click
from rich.console import Console
from rich.table import Table

from grader.base.errors import GraderError
from grader.judge.pool import cores, keep_off_stdout
from grader.sets.loading import ProblemSet, load, reference_of
from grader.verify.proof import Proof, prove


@click.command("verify")
@click.argument("spec", metavar="SET")
@click.option("--seeds", type=click.IntRange(1), default=20, show_default=True, help="How many seeds to try.")
@click.option("--mutants/--no-mutants", default=True, help="Whether to mutate the reference, and try the plots.")
@click.option("--only", multiple=True, metavar="PROBLEM", help="Verify only this problem. May be repeated.")
@click.option("--jobs", type=click.IntRange(1), help="How many processes to use. The default is one for each core.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each problem.")
def command(spec: str, seeds: int, mutants: bool, only: tuple[str, ...], jobs: int | None, as_json: bool) -> int:
    """Show that right answers to SET earn full marks, and that mistakes, constants and the starter do not.

    Also lists the mutants of the reference that lose no marks. Exits with 1 if any rule is broken.
    """
    problem_set = load(spec)
    problem_set.require()
    if not problem_set.private:
        raise GraderError(f"This is the handout of {problem_set.name}, and verifying needs its reference.")
    if unknown := set(only) - set(problem_set.problems):
        raise GraderError(f"There is no problem {', '.join(unknown)}; `grader list {spec}` shows them.")
    names = list(only or problem_set.problems)
    task = partial(prove, str(problem_set.path), seeds=seeds, thorough=mutants)
    try:
        with ProcessPoolExecutor(min(jobs or cores(), len(names)), initializer=keep_off_stdout) as pool:
            proofs = list(pool.map(task, names))
    except BrokenExecutor:
        raise GraderError("An answer or a mutant crashed Python. Find it with --only and --no-mutants.") from None
    if as_json:
        click.echo("\n".join(json.dumps({**asdict(proof), "complaints": [*proof.complaints()]}) for proof in proofs))
    else:
        _report(problem_set, proofs, seeds)
    return int(any(proof.faults for proof in proofs))


def _report(problem_set: ProblemSet, proofs: list[Proof], seeds: int) -> None:
    console = Console(markup=False, highlight=False)
    table = Table("", "Problem", box=None, pad_edge=False)
    for heading in ("Right", "Mistakes", "Mutants\ncaught", "Tolerance\nused", "Time limit\nused"):
        table.add_column(heading, justify="right")
    for proof in proofs:
        table.add_row(
            "✗" if proof.faults else "✓",
            proof.problem,
            str(proof.right),
            str(proof.mistakes),
            f"{proof.mutants - len(proof.survivors)}/{proof.mutants}" if proof.mutants else "",
            f"{max(proof.tolerance.values(), default=0):.1%}",
            f"{max(proof.seconds.values(), default=0) / problem_set.settings.limits.seconds:.1%}",
            style="red" if proof.faults else None,
        )
    console.print(table)
    say = partial(console.print, soft_wrap=True)
    say()
    for proof in proofs:
        file = reference_of(problem_set.problems[proof.problem].origin).name
        for check, used in proof.tolerance.items():
            if used > 0.5:
                say(
                    f"{proof.problem}: a right answer uses {used:.0%} of the tolerance or bound of {check}", style="dim"
                )
        for survivor in proof.survivors:
            remark = f"  ({survivor.remark})" if survivor.remark else ""
            line = f"{proof.problem}: a mutant earns full marks, {file}:{survivor.line}: {survivor.change}{remark}"
            say(line, style="dim" if remark else "yellow")
        for warning in proof.warnings:
            say(warning, style="yellow")
        for complaint in proof.complaints():
            say(complaint, style="red")
    verdict = "FAILED" if any(proof.faults for proof in proofs) else "verified"
    cost = sum(proof.cost for proof in proofs) / seeds
    say(f"{problem_set.name}: {verdict} on {seeds} seeds. A right submission takes {cost:.2f} s of CPU.", style="bold")
