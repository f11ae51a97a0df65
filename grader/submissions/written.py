"""Written answers: Markdown that opens with `**Answer: NAME**`, in a notebook or in its export as a script."""

import re
from collections.abc import Collection, Iterator

from grader.submissions.statement import Statement
from grader.submissions.text import Cell

HEADING = re.compile(
    r"[\s#*_]{0,20}answer[\s*_]{0,5}:[\s*`]{0,9}(\w[\w\\]{0,99})(?:`?[:.]?\*\*[:.]?|[ \t*`:.]{0,9}(?:\n|$))",
    re.IGNORECASE,
)
COMMENTED = re.compile(r"^# (\*\*Answer: .*(?:\n#(?! ?%%| In\[| \*\*Answer: ).*)*)", re.MULTILINE)
QUOTED = re.compile(r'^(?:""")?(\*\*Answer: (?:(?!"""|\n\*\*Answer: ).)*)', re.MULTILINE | re.DOTALL)


def written(cells: list[Cell], statements: list[Statement], wanted: Collection[str]) -> list[Statement]:
    """An assignment for each written answer. Code that gives the name a value of its own comes first."""
    names = {name.lower(): name for name in wanted}
    texts: dict[str, list[tuple[Cell, str]]] = {}
    for cell in cells:
        for text in _markdown(cell):
            heading = HEADING.match(text)
            if heading and (name := names.get(heading[1].replace("\\", "").lower().strip("_"))):
                texts.setdefault(name, []).append((cell, text[heading.end() :].strip()))
    found = []
    for name, parts in texts.items():
        text = "\n\n".join(dict.fromkeys(text for _, text in parts if text))
        if all(text and each.is_stub for each in statements if name in each.binds):
            found.append(Statement(parts[0][0], 1, f"{name} = {text!r}", "constant", frozenset([name])))
    return found


def _markdown(cell: Cell) -> Iterator[str]:
    if cell.kind != "code":
        yield cell.text
    elif "**Answer: " in cell.text:  # nbconvert and jupytext make comments of Markdown, and Colab makes strings
        yield from (re.sub(r"\n# ?", "\n", text) for text in COMMENTED.findall(cell.text))
        yield from QUOTED.findall(cell.text)
