"""Finds written answers in the text of a notebook, or of its export as a script.

An answer starts at `**Answer: NAME**`, and goes on through the cells below until something else begins.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from grader.submissions.text import Cell

HEADING = re.compile(
    r"^[ \t#*_>]{0,20}answer[ \t*_]{0,5}:[ \t*`]{0,9}(\w[\w\\]{0,99})(?:`?[:.]?\*\*[:.]?|[ \t*`:.]{0,9}$)",
    re.IGNORECASE | re.MULTILINE,
)
PASTED = re.compile(
    r"!\[[^][]{0,200}\]\((?:attachment:|data:image/)[^()]*\)|<img [^<>]*(?:attachment:|data:image/)[^<>]*>"
)
EXPORTED = re.compile(
    r'^r?"""(?P<quoted>(?s:.*?))"""|(?P<mark>^# ?(?:%%|In\[).*)|(?P<commented>(?:^#(?! ?%%| In\[).*\n?)+)', re.MULTILINE
)
"""The text of a notebook that has become a script: Colab makes strings of it, nbconvert and jupytext comments."""
IN_CODE = re.compile(r"""#.*|(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|"[^"\n]*"|'[^'\n]*'""")
"""A comment or a string."""
WORTH = r"\([\d.]+ points?(?:(?:, and [\d.]+)? of extra credit)?\)"
EXERCISE = rf"Exercise \d+\. .* {WORTH}"
"""The heading that a starter has above an exercise's stem."""
LENT = r'From the set ".*"'
"""The heading that a starter has above the introduction of a set that it borrows from."""
STARTER = re.compile(
    rf"^{EXERCISE}$|grader check |\.whl\b|^Check your work$|[Hh]andout stamp|^Write `\w+` in `"
    rf"|^([\d()a-z]+\. `\w+` )?{WORTH}$"
    r"|^(%%( \[markdown\])?|In\[[\d ]*\]:|!/usr/bin/env python|coding: utf-8)$"
)
"""A line that a starter or an export has, whatever the set."""
ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
EATEN = re.compile(
    r"(?<!\\)\\([abfrv][a-zA-Z]+|n(?:u|e|eq|abla|ot|otin|eg|orm|onumber|otag|ewcommand|i|mid|leq|geq)"
    r"|t(?:heta|au|ext\w*|imes|op?|ilde|ag|anh?|frac|r|herefore|riangle\w*))(?![a-zA-Z])"
)
"""A LaTeX command whose first letter Python takes for an escape, unless the string is raw."""


def sections(cells: Iterable[Cell], names: Collection[str]) -> dict[str, list[Cell]]:
    """Return the cells, or the parts of cells, that stand under each answer's heading.

    `names` are all the problems of the set, since the heading or the code of any of them ends an answer.
    """
    spelt = {name.lower(): name for name in names}
    any_name = "|".join(map(re.escape, names))
    next_problem = re.compile(
        rf"^#+ +(?:\d+(?:\([a-z]\))?\. `(?:{any_name})`|{EXERCISE}|{LENT}|Check your work\s*$)", re.MULTILINE
    )
    defines = re.compile(rf"^(?:(?:def|class) +({any_name})\b|({any_name}) *(?::[^=\n]*)?=(?!=))", re.MULTILINE)
    found: dict[str, list[Cell]] = {}
    current, file = None, None
    for cell in chain.from_iterable(map(_unexported, cells)):
        if cell.file != file:
            current, file = None, cell.file
        if cell.kind == "code":
            defined = {function or variable for function, variable in defines.findall(cell.text)}
            if defined - {current} or "grader.check(" in cell.text:
                current = None
            elif current and not defined:
                found[current].append(cell)
            continue
        for heading, text in _split(cell.text, spelt):
            current = heading or current
            if current:
                answer, *rest = next_problem.split(text, maxsplit=1)
                found.setdefault(current, []).append(cell._replace(text=answer))
                current = None if rest else current
    return found


def as_markdown(cells: Iterable[Cell]) -> str:
    """Return a section as one text. Staff see its pictures below it, and a script's copy of a cell only once."""
    parts = (
        f"````python\n{cell.text.strip()}\n````" if cell.kind == "code" else without_pictures(cell.text).strip()
        for cell in cells
        if cell.text.strip()
    )
    return "\n\n".join(parts)


def without_pictures(markdown: str) -> str:
    return PASTED.sub("[picture]", markdown)


def own_writing(cells: Iterable[Cell], given: str) -> Iterator[str]:
    """Yield the lines of text, comments and strings that the student added to the `given` text of the starter."""
    known = {_bare(each) for line in given.split("\n") for each in (line, *IN_CODE.findall(line))}
    for cell in cells:
        passages = IN_CODE.findall(cell.text) if cell.kind == "code" else [HEADING.sub("", cell.text)]
        for passage in passages:
            is_one_word = cell.kind == "code" and not re.search(r"[\s$]", _bare(passage))  # such as "float32"
            for line in () if is_one_word else map(_bare, HEADING.sub("", passage).split("\n")):
                if line and line not in known and not STARTER.search(line):
                    yield line


def with_backslashes(text: str, code: str) -> tuple[str, list[str]]:
    """Put back the backslashes that the text lost to a string in `code` that is not raw, and name those commands."""
    not_raw = [
        found[0]
        for found in IN_CODE.finditer(code)
        if found[0][0] != "#" and "r" not in code[found.start() - 2 : found.start()].lower()
    ]
    eaten = []
    for command in dict.fromkeys(EATEN.findall("\n".join(not_raw))):
        text, count = re.subn(ESCAPES[command[0]] + command[1:] + "(?![a-zA-Z])", rf"\\{command}", text)
        eaten += [command] if count else []
    return text, eaten


def _bare(line: str) -> str:
    return line.strip().removeprefix('r"""').strip("#\"'. \t")


def _split(text: str, spelt: dict[str, str]) -> Iterator[tuple[str | None, str]]:
    """Yield the text before the first heading, and then each heading's problem with the text after it."""
    name, start = None, 0
    for heading in HEADING.finditer(text):
        if known := spelt.get(heading[1].replace("\\", "").lower().strip("_")):
            yield name, text[start : heading.start()]
            name, start = known, heading.end()
    yield name, text[start:]


def _unexported(cell: Cell) -> Iterator[Cell]:
    """Yield the text and the code that a script was made from, if it has a heading. Any other cell stays whole."""
    if cell.kind != "code" or not HEADING.search(cell.text.replace('"""', "\n")):
        yield cell
        return
    start = 0
    for found in EXPORTED.finditer(cell.text):
        yield cell._replace(text=cell.text[start : found.start()])
        text = found["quoted"] or re.sub(r"(?m)^# ?", "", found["commented"] or "")
        yield cell._replace(text=text, kind="markdown")
        start = found.end()
    yield cell._replace(text=cell.text[start:])
