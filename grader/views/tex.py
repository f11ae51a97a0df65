"""Turns a LaTeX document into Markdown with mathematics. A command that it does not know stays as it was typed."""

import re
from collections.abc import Callable, Iterator
from itertools import count

from grader.views.macros import Macros, Malformed, rewrite
from grader.views.typeset import PIECE, PLACEHOLDER

VERBATIM = re.compile(r"\\begin\{(verbatim|lstlisting|minted)\}[^\n]*\n((?:(?!\\begin\{\1).)*?)\\end\{\1\}", re.DOTALL)
COMMENT = re.compile(r"(\\.)|^[ \t]*%.*\n|%.*", re.MULTILINE)
BLOCK = re.compile(r"\\(?:(begin|end)\{(\w+)\*?\}|(item|question|part)\b(?!\{))(?:[ ]*\[([^][\n]*)\])?\s*")
LAYOUT = re.compile(
    r"\\(?:maketitle|tableofcontents|noindent|indent|centering|newpage|clearpage|pagebreak|(?:small|med|big)skip|hfill"
    r"|[vh]space\*?\{[^{}]*\}|(?:label|title|author|date|(?:this)?pagestyle)\{[^{}]*\})(?![a-zA-Z])"
)
"""Commands that say nothing of the answer."""
LINE_BREAK = r"\\\\(?:\[\d[^][]*\])?[ ]*\n?"
STYLES = {"textbf": "**{}**", "emph|textit": "*{}*", "texttt": "`{}`", "text|textrm|textsc|underline|caption": "{}"}
LISTS = {"enumerate", "itemize", "description", "parts"}
UNNAMED = {"center", "figure", "flushleft", "quote", "questions", "subequations"}
"""The environments whose names mean nothing to a reader."""
PROBLEMS = {"problem", "question", "exercise", "homeworkProblem"}


def tex_as_markdown(tex: str) -> str:
    """Return the body of the document. Each section, and each environment for a problem, gets a `##` heading."""
    try:
        return _converted(tex.replace("\r\n", "\n"))
    except Malformed:
        return f"~~~~~~\n{tex}\n~~~~~~"


def _converted(tex: str) -> str:
    kept: dict[str, str] = {}

    def keep(text: str) -> str:
        """Put a formula or code out of the way of the changes to the text around it."""
        kept[str(len(kept))] = text
        return f"\ue000{len(kept) - 1}\ue001"

    tex = VERBATIM.sub(lambda found: keep(f"\n\n~~~~\n{found[2]}\n~~~~\n\n"), tex)
    macros = Macros({})
    tex = macros.take_definitions(COMMENT.sub(lambda found: found[1] or "", tex))
    body = macros.expand(tex.split(r"\begin{document}", 1)[-1].partition(r"\end{document}")[0])
    body = re.sub(r"``([^`]{0,200}?)''", r"“\1”", body).replace("`", "‘")
    body = PIECE.sub(lambda piece: piece[0] if piece.lastgroup in (None, "literal") else keep(piece[0]), body)
    body = re.sub(r"(?m)^[ \t]+", "", LAYOUT.sub("", body))
    body = re.sub(r"(?m)^[-+*>#]", lambda found: f"&#{ord(found[0])};", body)  # Markdown would read a list or a quote.
    body = re.sub(r"\\(?:eq)?ref\{[^{}]*\}|\\qed\b|\\l?dots\b", lambda found: keep(f"${found[0]}$"), body)
    body = re.sub(r"\\([%&{}])|\\([ ,])|~", lambda found: found[1] or " ", re.sub(LINE_BREAK, "  \n", body))
    for commands, style in STYLES.items():
        body = rewrite(body, commands, _styled(style))
    body = re.sub(r"(\\begin\{(?:problem|question|exercise)\})\{([^{}]*)\}", r"\1[\2]", body)
    body = "".join(_blocks(_with_headings(body)))
    return PLACEHOLDER.sub(lambda found: kept.get(found[1], ""), body)


def _styled(style: str) -> Callable[[str], str]:
    return lambda text: style.format(text.strip())


def _with_headings(body: str) -> str:
    numbers = count(1)
    body = rewrite(body, r"(?:sub)?section\*", _styled("\n\n## {}\n\n"))
    body = rewrite(body, "section", lambda title: f"\n\n## {next(numbers)} {title}\n\n")
    return rewrite(body, r"subsection|subsubsection\*?|paragraph\*?", _styled("\n\n### {}\n\n"))


def _blocks(body: str) -> Iterator[str]:
    """Yield the text, with a label in place of the start of each environment and of each item."""
    lists: list[tuple[str, Iterator[int]]] = []
    problems, done = count(1), 0
    for found in BLOCK.finditer(body):
        yield body[done : found.start()] + "\n\n"
        (edge, name, item, option), done = found.groups(), found.end()
        if item == "question" or (edge == "begin" and name in PROBLEMS):
            title = option if option and option[0].isdigit() and not item else f"{next(problems)} {option or ''}"
            yield f"## Problem {title}\n\n"
        elif item:
            kind, numbers = lists[-1] if lists else ("itemize", count())
            number = next(numbers)
            label = f"({chr(ord('a') + number % 26)})" if len(lists) > 1 or kind == "parts" else f"{number + 1}."
            yield f"**{option or ('•' if kind == 'itemize' else label)}** "
        elif name in LISTS:
            lettered = re.search(r"\ba\b|\\alph", option or "")
            lists = [*lists, ("parts" if lettered else name, count())] if edge == "begin" else lists[:-1]
        elif name not in UNNAMED and edge == "begin":
            yield f"**{name.capitalize()}{f' ({option})' if option else ''}.** "
        elif name == "proof":
            yield "∎\n\n"
    yield body[done:]
