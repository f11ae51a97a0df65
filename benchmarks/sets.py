"""Verify every built-in set, and print the table of docs/sets.md. On 200 seeds this takes over an hour of CPU."""

import argparse
import json
import subprocess
from pathlib import Path

from common import GRADER, HERE, heading, row

from grader.sets.loading import load


def proofs(name: str, seeds: int, folder: Path) -> list[dict]:
    kept = folder / f"{name}.json"
    if not kept.exists():
        done = subprocess.run([*GRADER, "verify", name, "--seeds", str(seeds), "--json"], stdout=subprocess.PIPE)
        kept.write_bytes(done.stdout)
    return [json.loads(line) for line in kept.read_text().splitlines()]


def caught(found: list[dict]) -> str:
    mutants = sum(problem["mutants"] for problem in found)
    return f"{mutants - sum(len(problem['survivors']) for problem in found)}/{mutants}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps each set's results, so that a run can be resumed")
    parser.add_argument("--seeds", type=int, default=200)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    heading(
        "Set",
        "Problems",
        "Points",
        "Right",
        "Mistakes",
        "Seeds",
        "Faults",
        "Lucky",
        "One answer",
        "Many answers",
        "CPU",
    )
    for name in sorted(path.stem for path in (HERE.parent / "problems").glob("[!_]*.py")):
        found = proofs(name, options.seeds, options.folder)
        row(
            f"`{name}`",
            len(found),
            f"{load(name).possible:g}",
            sum(problem["right"] for problem in found),
            sum(problem["mistakes"] for problem in found),
            min(problem["seeds"] for problem in found),
            sum(len(problem["faults"]) for problem in found),
            sum(len(problem["lucky"]) for problem in found),
            caught([problem for problem in found if problem["one_answer"]]),
            caught([problem for problem in found if not problem["one_answer"]]),
            f"{sum(problem['cost'] / problem['seeds'] for problem in found):.2f}",
        )
