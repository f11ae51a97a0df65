"""Code as runs of tokens, which stay the same when its names, strings, comments, layout or order change."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from grader.review.listing import Spot, bare
from grader.submissions.excerpts import Excerpt

RUN = 10
"""The tokens in one run: about a short line of code."""
MOST_TOKENS = 50_000

NUMBER = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
TOKEN = re.compile(rf"{NUMBER.pattern}|\w+|\S")
IMPORT = re.compile(r"\s*(import|from)\s")
DEFINED = re.compile(r"\b(?:def|class)\s+(\w+)")
KEYWORDS, BUILT_IN = frozenset(keyword.kwlist), frozenset(vars(builtins))
BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
WEIGHTS = np.random.default_rng(0).integers(2**63, size=RUN, dtype=np.int64) | 1
"""The hash of a run is the sum of its tokens' hashes, each times the weight of its place."""

Hashes = NDArray[np.int64]


class Token(NamedTuple):
    text: str
    spot: Spot


Passage = list[Token]
"""The body of one function, or some statements that follow each other."""


class TokenRuns(NamedTuple):
    """The distinct runs of some code, sorted by their hashes."""

    hashes: Hashes
    openings: Hashes
    """The hash of each run without its last token."""

    def without(self, others: Hashes) -> "TokenRuns":
        kept = np.isin(self.hashes, others, assume_unique=True, invert=True)
        return TokenRuns(self.hashes[kept], self.openings[kept])


def passages_of(code: list[Excerpt]) -> list[Passage]:
    """Split code at each definition, and make all the names that a student may choose the same."""
    passages = [passage for excerpt in code for passage in _split(_tokens(excerpt))]
    defined = {name for cell, _ in code for name in DEFINED.findall(cell.text)}
    kept, room = [], MOST_TOKENS
    for passage in passages:
        if passage and room > 0:
            kept.append(list(_without_names(passage[:room], defined)))
            room -= len(passage)
    return kept


def runs_of(passages: Iterable[Passage]) -> TokenRuns:
    windows = np.concatenate([np.zeros((0, RUN), np.int64), *map(_windows, passages)])
    hashes, first = np.unique(windows @ WEIGHTS, return_index=True)
    return TokenRuns(hashes, windows[first, :-1] @ WEIGHTS[:-1])


def lines_in(passages: Iterable[Passage], runs: Hashes) -> set[Spot]:
    """Return the lines whose tokens lie mostly in these runs."""
    balance: dict[Spot, int] = {}
    for passage in passages:
        ends = np.isin(_windows(passage) @ WEIGHTS, runs)
        ends[: min(RUN, len(ends)) - 1] = False  # These runs are cut short by the passage's start.
        covered = np.convolve(ends, np.ones(RUN))[RUN - 1 :] > 0
        for token, is_covered in zip(passage, covered):
            balance[token.spot] = balance.get(token.spot, 0) + (1 if is_covered else -1)
    return {spot for spot, excess in balance.items() if excess > 0}


def _tokens(excerpt: Excerpt) -> Iterator[Token]:
    cell = excerpt.cell
    for at, line in enumerate(bare(cell.text), 1):
        if at in excerpt.lines and not IMPORT.match(line):
            spot = (cell.file, cell.number, at)
            yield from (Token(_spelled_plainly(text), spot) for text in TOKEN.findall(line))


def _spelled_plainly(text: str) -> str:
    return str(float(text)) if NUMBER.fullmatch(text) else text


def _split(tokens: Iterable[Token]) -> list[Passage]:
    """Leave out the heading of each definition, which the assignment dictates."""
    passages: list[Passage] = [[]]
    in_heading, depth = False, 0
    for token in tokens:
        if token.text in ("def", "class"):
            passages.append([])
            in_heading, depth = True, 0
        elif in_heading:
            depth += BRACKETS.get(token.text, 0)
            in_heading = token.text != ":" or depth > 0
        else:
            passages[-1].append(token)
    return passages


def _without_names(passage: Passage, defined: Collection[str]) -> Iterator[Token]:
    """Keep keywords, libraries' attributes and calls of built-in functions. Drop what formatters add and remove."""
    texts = ["", "", *(token.text for token in passage), ""]
    for owner, before, token, after in zip(texts, texts[1:], passage, texts[3:]):
        text = token.text
        if text.isidentifier() and text not in KEYWORDS:
            is_fixed = owner != "self" if before == "." else text in BUILT_IN and after == "("
            yield token if is_fixed and text not in defined else Token("name", token.spot)
        elif text not in "()\\" and (text != "," or BRACKETS.get(after) != -1):
            yield token


def _windows(passage: Passage) -> Hashes:
    """Return, for each token, the hashes of the run that ends with it."""
    hashes = np.array([0] * RUN + [hash(token.text) for token in passage], np.int64)
    return sliding_window_view(hashes, RUN)[1:]
