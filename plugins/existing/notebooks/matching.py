"""Finds the cells of the released notebook in a student's, whatever was copied, split, deleted or stripped."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum
from functools import cached_property

from .cells import NotebookCell

_DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=[^=])", re.MULTILINE)
_OTTER_ADDITION = re.compile(r"<!-- (BEGIN|END) QUESTION -->|^_Points:_ .*", re.MULTILINE)


class CellRole(Enum):
    PLAIN = "plain"
    LOCKED = "locked"
    TEST = "test"
    ANSWER = "answer"


@dataclass
class Original:
    """A cell of the staff's notebook."""

    cell: NotebookCell
    released: str
    """Its text as students are given it."""
    role: CellRole = CellRole.PLAIN
    label: str = ""
    """The name that the format's metadata gives it."""

    @property
    def is_fixed(self) -> bool:
        """Whether it runs as the staff wrote it, whatever a student has done to it."""
        return self.role in (CellRole.LOCKED, CellRole.TEST)

    @cached_property
    def lines(self) -> set[str]:
        return lines_of(self.released)

    @cached_property
    def names(self) -> set[str]:
        return _defined_in(self.cell.text)


def lines_of(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}


def essence(text: str) -> str:
    """Return a text without its spacing, and without what otter adds to a question when it releases it."""
    return "".join(_OTTER_ADDITION.sub("", text).split())


class Matching:
    """Says which original each of a student's cells is, if any. Several cells may be one answer."""

    def __init__(self, cells: Sequence[NotebookCell], labels: Sequence[str], originals: Sequence[Original]) -> None:
        self.cells = cells
        self.originals = originals
        self.original_of: dict[int, int] = {}
        self.copies: list[int] = []
        """The cells that carry the label of a fixed cell, and were not taken for it."""
        self._by_label(labels)
        if len(set(self.original_of.values())) < len(originals):
            self._by_id()
            self._by_text()

    def cells_of(self, original: int) -> list[int]:
        return sorted(cell for cell, its in self.original_of.items() if its == original)

    def gap(self, original: int) -> range:
        """Return the cells that lie between the neighbours of an original that is missing."""
        start = max(self._nearest(range(original - 1, -1, -1)), default=-1) + 1
        end = min(
            (cell for cell in self._nearest(range(original + 1, len(self.originals))) if cell >= start), default=None
        )
        return range(start, len(self.cells) if end is None else end)

    def additions(self, start: int, step: int) -> list[int]:
        """Return the student's own cells that come next, going forwards or backwards from `start`."""
        found = []
        while 0 <= (start := start + step) < len(self.cells) and self.is_addition(start):
            found.append(start)
        return sorted(found)

    def is_addition(self, cell: int) -> bool:
        """Say whether the student added this cell, or wrote in one that was not meant for an answer."""
        if cell not in self.original_of:
            return True
        original = self.originals[self.original_of[cell]]
        return original.role is CellRole.PLAIN and essence(self.cells[cell].text) != essence(original.released)

    def _nearest(self, originals: range) -> list[int]:
        return next(filter(None, map(self.cells_of, originals)), [])

    def _by_label(self, labels: Sequence[str]) -> None:
        carriers = defaultdict(list)
        for cell, label in enumerate(labels):
            carriers[label].append(cell)
        previous = -1
        for index, original in enumerate(self.originals):
            cells = carriers.get(original.label, []) if original.label else []
            if original.is_fixed and len(cells) > 1:
                ranks = {cell: (self._likeness(cell, original), cell > previous) for cell in cells}
                best = max(cells, key=ranks.__getitem__)
                self.copies += [cell for cell in cells if cell != best]
                cells = [best]
            self.original_of |= dict.fromkeys(cells, index)
            previous = max(cells, default=previous)

    def _by_id(self) -> None:
        """Jupyter gives each cell an id, which outlives its metadata. Other tools number cells, so text must agree."""
        found = set(self.original_of.values())
        ids = {str(each.cell.saved.get("id")): index for index, each in enumerate(self.originals) if index not in found}
        for index, cell in enumerate(self.cells):
            if (
                index not in self.original_of
                and "id" in cell.saved
                and (its := ids.get(str(cell.saved["id"]))) is not None
            ):
                original = self.originals[its]
                if (
                    original.cell.kind == cell.kind
                    and original.role is CellRole.ANSWER
                    or self._is_unchanged(index, its)
                ):
                    self.original_of[index] = ids.pop(str(cell.saved["id"]))

    def _by_text(self) -> None:
        """Match unchanged cells in order, then the answers between them, then fixed cells that were moved."""
        found = set(self.original_of.values())
        ours = [
            index if index in found else essence(each.released) or object() for index, each in enumerate(self.originals)
        ]
        theirs = [self.original_of.get(index, essence(cell.text)) for index, cell in enumerate(self.cells)]
        for tag, first, last, start, end in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            if tag == "equal":
                self.original_of |= zip(range(start, end), range(first, last))
            elif tag == "replace":
                self._by_names([index for index in range(first, last) if index not in found], range(start, end))
        for index in set(range(len(self.originals))) - set(self.original_of.values()):
            if self.originals[index].is_fixed and isinstance(ours[index], str):
                free = [
                    cell for cell, text in enumerate(theirs) if text == ours[index] and cell not in self.original_of
                ]
                self.original_of |= dict.fromkeys(free[:1], index)

    def _by_names(self, originals: list[int], cells: range) -> None:
        """Match answers by the names that they define.

        An answer in code is the first cell that defines one of the names which the solution defines.
        """
        start = cells.start
        for index in originals:
            original = self.originals[index]
            if original.role is CellRole.ANSWER and original.cell.kind == "code":
                for cell in range(start, cells.stop):
                    is_free = cell not in self.original_of and self.cells[cell].kind == "code"
                    if is_free and original.names & _defined_in(self.cells[cell].text):
                        self.original_of[cell], start = index, cell + 1
                        break

    def _is_unchanged(self, cell: int, original: int) -> bool:
        return essence(self.cells[cell].text) == essence(self.originals[original].released)

    def _likeness(self, cell: int, original: Original) -> float:
        lines = lines_of(self.cells[cell].text)
        return len(lines & original.lines) / len(lines | original.lines) if lines or original.lines else 1


def _defined_in(text: str) -> set[str]:
    return {function or variable for function, variable in _DEFINITION.findall(text)}
