"""Writing and editing notebooks, for the sample assignments."""

import copy
import json
from textwrap import dedent

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def cell(kind, text, **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": dedent(text).strip("\n")}
    return made | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def code(text, **metadata):
    return cell("code", text, **metadata)


def markdown(text, **metadata):
    return cell("markdown", text, **metadata)


def notebook(cells, metadata=KERNEL):
    cells = [{key: value for key, value in each.items() if key != "id"} for each in cells]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


class Copy:
    """A student's copy of a released notebook. Each edit finds its cell by a piece of its text or metadata."""

    def __init__(self, released):
        saved = json.loads(released)
        self.metadata = saved["metadata"]
        self.cells = [each | {"source": "".join(each["source"])} for each in saved["cells"]]

    def index(self, piece):
        return next(
            at
            for at, each in enumerate(self.cells)
            if each["metadata"].get("nbgrader", {}).get("grade_id") == piece
            or (not piece.isidentifier() and piece in each["source"])
        )

    def write(self, answers):
        for at, text in [(self.index(piece), text) for piece, text in answers.items()]:
            self.cells[at]["source"] = dedent(text).strip("\n")
        return self

    def add(self, after, new):
        self.cells.insert(self.index(after) + 1, new)
        return self

    def duplicate(self, piece, text=None):
        twin = copy.deepcopy(self.cells[self.index(piece)])
        return self.add(piece, twin | {"source": text or twin["source"]})

    def split(self, piece, line):
        """Jupyter gives both halves the cell's metadata."""
        lines = self.cells[self.index(piece)]["source"].split("\n")
        return self.duplicate(piece, "\n".join(lines[line:])).write({piece: "\n".join(lines[:line])})

    def delete(self, *pieces):
        for piece in pieces:
            del self.cells[self.index(piece)]
        return self

    def strip_metadata(self):
        self.cells = [each | {"metadata": {}} for each in self.cells]
        self.metadata = KERNEL
        return self

    def saved(self):
        return notebook(self.cells, self.metadata)
