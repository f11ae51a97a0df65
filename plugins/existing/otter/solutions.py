"""Removes the solutions from the code of an otter master notebook."""

import re

from ..markers import Stripped, misspelt, strip_regions

_ONE_LINE = re.compile(r"# ?SOLUTION")
_DROPPED = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")
_TARGET = re.compile(r"\s*(?:[\w.]+(?:\[[^=]*\])*(?:,\s*)?)+\s*=(?!=)")


def strip_ignored(text: str) -> Stripped:
    """Remove what the staff keep from both students and grading."""
    stripped = strip_regions(text, "# BEGIN IGNORE", "# END IGNORE")
    kept = [line for line in stripped.text.split("\n") if not line.rstrip().endswith("# IGNORE")]
    return stripped._replace(
        text="\n".join(kept), faults=[*stripped.faults, *misspelt(stripped.text, ["BEGIN IGNORE"])]
    )


def strip_solutions(text: str) -> Stripped:
    lines = [line for line in text.split("\n") if not line.rstrip().endswith(_DROPPED)]
    regions = strip_regions("\n".join(lines), "# BEGIN SOLUTION", "# END SOLUTION", _prompt)
    kept = "\n".join(map(_without_solution, regions.text.split("\n")))
    trailing = "\n".join(line for line in kept.split("\n") if "#" in line and line.partition("#")[0].strip())
    faults = [*misspelt(kept, ["BEGIN SOLUTION"]), *misspelt(trailing, ["SOLUTION", "SOLUTION NO PROMPT"])]
    return Stripped(kept, kept != text, [*faults, *regions.faults])


def _prompt(opening: str) -> str | None:
    return None if "NO PROMPT" in opening else "..."


def _without_solution(line: str) -> str:
    if not _ONE_LINE.search(line):
        return line
    target = _TARGET.match(line)
    return f"{target[0]} ..." if target else f"{line[: len(line) - len(line.lstrip())]}..."
