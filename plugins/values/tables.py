"""Series and DataFrames. They are compared by label, so the order of rows and columns is free."""

from collections import Counter
from importlib import import_module
from typing import Any

import numpy as np

from grader.api.values import Close, Failure, ValueType, describe, note, show

from .columns import decode_column, decode_index, encode_column, encode_index
from .times import meaning


class Table(ValueType):
    library = "pandas"

    def show(self, value: Any) -> str:
        options = {"max_cols": 8, "max_colwidth": 20} if value.ndim == 2 else {}
        return value.to_string(max_rows=8, float_format="{:.5g}".format, **options)

    def labelled(self, got: Any, expected: Any, what: str) -> Any:
        """Return a result as this type. Where no annotation asks for labels, an array is taken in the same order."""
        if isinstance(got, np.ndarray | list | tuple) and np.asarray(got, dtype=object).shape == expected.shape:
            note(f"The result has no labels, so it was compared by position. A {self.name} would be safer.")
            return type(expected)(got, *expected.axes)
        return self.conform(got, what)


class Series(Table):
    name = "Series"
    classes = ("pandas.Series",)

    def encode(self, value: Any) -> Any:
        return [encode_column(value), encode_index(value.index), value.name]

    def decode(self, data: Any) -> Any:
        column, index, name = data
        return import_module("pandas").Series(decode_column(column), decode_index(index), name=name, copy=True)

    def plain(self, data: Any) -> Any:
        return data[0][0]

    def conform(self, value: Any, what: str) -> Any:
        pandas = import_module("pandas")
        if isinstance(value, pandas.DataFrame) and value.shape[1] == 1:
            return value.iloc[:, 0]
        if not isinstance(value, pandas.Series | dict | list | np.ndarray) or getattr(value, "ndim", 1) != 1:
            raise Failure(f"{what} should be a Series, but is {describe(value)}.")
        return pandas.Series(value)

    def compare(self, got: Any, expected: Any, close: Close, what: str) -> None:
        got = self.labelled(got, expected, what)
        _compare_entries(got.iloc[_positions(got.index, expected.index, what, "label")], expected, close, what)


class DataFrame(Table):
    name = "DataFrame"
    classes = ("pandas.DataFrame",)

    def encode(self, value: Any) -> Any:
        columns = [encode_column(column) for _, column in value.items()]
        return [columns, encode_index(value.index), encode_index(value.columns)]

    def decode(self, data: Any) -> Any:
        pandas, index = import_module("pandas"), decode_index(data[1])
        columns = {number: pandas.Series(decode_column(column)) for number, column in enumerate(data[0])}
        if any(len(column) != len(index) for column in columns.values()):  # pandas would pad them all.
            raise ValueError("a column does not fit the index")
        frame = pandas.DataFrame(columns, index=range(len(index)), copy=True)
        frame.index, frame.columns = index, decode_index(data[2])
        return frame

    def plain(self, data: Any) -> Any:
        columns = [column[0] for column in data[0]]
        if all(isinstance(column, np.ndarray) and column.dtype.kind in "biuf" for column in columns):
            return np.array(columns).T
        return [list(row) for row in zip(*columns)]

    def conform(self, value: Any, what: str) -> Any:
        pandas = import_module("pandas")
        try:
            if isinstance(value, pandas.DataFrame | pandas.Series | dict | np.ndarray):
                return pandas.DataFrame(value)
        except (TypeError, ValueError):
            pass
        raise Failure(f"{what} should be a DataFrame, but is {describe(value)}.")

    def compare(self, got: Any, expected: Any, close: Close, what: str) -> None:
        got = self.labelled(got, expected, what)
        columns = _positions(got.columns, expected.columns, what, "column")
        rows = _positions(got.index, expected.index, what, "row")
        for position, (label, column) in zip(columns, expected.items()):
            _compare_entries(got.iloc[rows, position], column, close, f"{what}, in the column {show(label)},")


class Label(ValueType):
    """The other scalars that pandas puts in tables: periods, intervals and missing values."""

    name = "pandas label"
    classes = ("pandas.Period", "pandas.Interval", "pandas.NAType", "pandas.NaTType")
    library = "pandas"

    def encode(self, value: Any) -> Any:
        if hasattr(value, "closed"):
            return ["interval", value.left, value.right, value.closed]
        return ["period", value.ordinal, value.freqstr] if hasattr(value, "ordinal") else None

    def decode(self, data: Any) -> Any:
        match data:
            case ["interval", left, right, closed]:
                return import_module("pandas").Interval(left, right, closed)
            case ["period", ordinal, frequency]:
                return import_module("pandas").Period(ordinal=ordinal, freq=frequency)
        return None

    def plain(self, data: Any) -> Any:
        return data and tuple(data)


def _key(label: Any) -> Any:
    """Return a key that is equal for labels that mean the same."""
    if isinstance(label, tuple):
        return tuple(map(_key, label))
    if import_module("pandas").isna(label) is True:
        return None
    return float(f"{label:.6g}") if isinstance(label, float) and not label.is_integer() else meaning(label)


def _numbered(labels: Any) -> list[tuple[Any, int]]:
    """Return each label's key with its count so far, so that repeated labels are matched in order."""
    counts: Counter[Any] = Counter()
    numbered = []
    for key in map(_key, labels):
        counts[key] += 1
        numbered.append((key, counts[key]))
    return numbered


def _positions(got: Any, expected: Any, what: str, noun: str) -> list[int]:
    """Return the position among a result's labels of each expected one. Raises `Failure` if the labels differ."""
    if got.equals(expected):
        return list(range(len(got)))
    left = {key: position for position, key in enumerate(_numbered(got))}
    positions = []
    for label, key in zip(expected, _numbered(expected)):
        if key not in left:
            raise Failure(f"{what} lacks the {noun} {show(label)}.")
        positions.append(left.pop(key))
    if left:
        raise Failure(f"{what} has the extra {noun} {show(got[min(left.values())])}.")
    return positions


def _compare_entries(got: Any, expected: Any, close: Close, what: str) -> None:
    """Compare two columns whose rows are in the same order. An entry must be missing in both or in neither."""
    present = ~expected.isna().to_numpy()
    if (got.isna().to_numpy() == present).any():
        raise Failure(f"{what} does not have its missing entries in the expected places.")
    close(got[present].tolist(), expected[present].tolist(), what)
