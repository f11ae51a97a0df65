"""Builds the files that students hand in."""

import io
import json
import textwrap
import zipfile

from basics import RIGHT

PARTS = RIGHT.strip().split("\n\n")
"""A right submission to the set `basics`: the imports, then one answer each."""


def markdown(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def code(text, **more):
    lines = textwrap.dedent(text).strip("\n").splitlines(keepends=True)
    return {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": lines, **more}


def notebook(*cells, **top):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    saved = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4, **top}
    return json.dumps({key: value for key, value in saved.items() if value is not None}, indent=1).encode()


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return buffer.getvalue()
