"""Reads an answer that is a file. Unpickling runs code, so this is only ever called beside the student's own."""

import csv
import json
import pickle
import re
from io import BytesIO, StringIO
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from grader.base.plan import SavedFile


def read_saved(file: SavedFile, data: bytes) -> Any:
    """Return what a file holds, going by the ending of the name that the problem asks for."""
    match PurePosixPath(file.name).suffix:
        case ".npy":
            return np.load(BytesIO(data))
        case ".npz":
            return dict(np.load(BytesIO(data)))
        case ".json":
            return json.loads(data)
        case ".pkl":
            return pickle.loads(data)
        case ".joblib":
            import joblib

            return joblib.load(BytesIO(data))
        case ".pt" | ".pth":
            import torch

            loaded = torch.load(BytesIO(data), map_location="cpu", weights_only=False)
            return dict(loaded) if isinstance(loaded, dict) else loaded
    text = data.decode("utf-8-sig")
    return _data_frame(text) if file.labelled else _numbers(text, file.rows)


def _data_frame(text: str) -> Any:
    import pandas

    delimiter = _delimiter(text) or ","
    return pandas.read_csv(StringIO(text), sep=delimiter, index_col=0 if text.startswith(delimiter) else None)


def _numbers(text: str, count: int | None) -> Any:
    """Read numbers as numpy, pandas or a spreadsheet saves them, without any header or index."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if not lines:
        raise ValueError("it is empty")
    delimiter = _delimiter(lines[-1])
    rows = list(csv.reader(lines, delimiter=delimiter)) if delimiter else [line.split() for line in lines]
    if _is_header(rows[0]) or (len(rows) - 1 == count and rows[0] == [*map(str, range(len(rows[0])))]):
        has_index = not rows[0][0]
        rows = [row[has_index:] for row in rows[1:]]
    if len(set(map(len, rows))) > 1:
        raise ValueError("its rows differ in length")
    table = np.array([[_number(cell) for cell in row] for row in rows])
    return table.ravel() if 1 in table.shape and not (count == 1 and table.size > 1) else table


def _delimiter(text: str) -> str:
    return next((each for each in ";\t," if each in text.partition("\n")[0]), "")


def _is_header(row: list[str]) -> bool:
    try:
        return not [_number(cell) for cell in row]
    except ValueError:
        return True


def _number(cell: str) -> float:
    truth = re.fullmatch(r"(true)|false", cell.strip().strip('"'), re.IGNORECASE)
    return float(bool(truth[1])) if truth else float(cell.strip().strip('"'))
