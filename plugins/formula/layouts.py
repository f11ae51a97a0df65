"""Rewrites LaTeX's cases and matrices on one line, as `a if c else b` and as lists in square brackets."""

import re

_ENVIRONMENT = re.compile(r"(?s)\\begin\{(d?cases|array|(?:small|[pbBv])?matrix)\}((?:(?!\\begin).)*?)\\end\{\1\}")
_BRACED_ARRAY = re.compile(r"(?s)\\left\s*\\\{\s*\\begin\{array\}(.*?)\\end\{array\}\s*\\right\s*\.")
_COLUMNS = re.compile(r"^\s*\{[lcr| ]+\}")
_NEW_ROW = re.compile(r"\\\\(?:\[[0-9.]+[a-z]{2}\])?")
_WORDS = re.compile(r"\\(?:text|textrm|mbox|mathrm)\s*\{([^{}]*)\}")
_FILLER = re.compile(r"\\[,;:! ]|\\q?quad")


def on_one_line(text: str) -> str:
    if r"\\begin" in text:  # Every backslash was typed twice.
        text = text.replace("\\\\", "\\")
    text = _BRACED_ARRAY.sub(r"\\begin{cases}\1\\end{cases}", text)
    while _ENVIRONMENT.search(text):  # The innermost come first.
        text = _ENVIRONMENT.sub(_rewritten, text)
    return text


def _rewritten(found: re.Match[str]) -> str:
    name, lines = found[1], _NEW_ROW.split(_COLUMNS.sub("", found[2]) if "matrix" not in found[1] else found[2])
    rows = [[_FILLER.sub(" ", cell).strip().rstrip(",.;") for cell in line.split("&")] for line in lines]
    rows = [row for row in rows if any(row)]
    if name.endswith("cases"):
        return f" ({' else '.join(_case(value, ' '.join(rest)) for value, *rest in rows)})"
    lists = ", ".join(f"[{', '.join(row)}]" for row in rows)
    matrix = f"[{lists}]" if len(rows) > 1 else f"{lists}'"
    return f" det({matrix})" if name == "vmatrix" else f" ({matrix})"


def _case(value: str, condition: str) -> str:
    condition = _WORDS.sub(r" \1 ", condition).strip().rstrip(",.;")
    if re.fullmatch(r"(?i)|otherwise|else|elsewhere|o\.?w", condition):
        return value
    return f"{value} if " + re.sub(r"(?i)^(if|for|when)(?![a-z])", "", condition)
