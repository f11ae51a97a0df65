"""The columns and the indexes of pandas, as data that can travel."""

import re
from importlib import import_module
from typing import Any

import numpy as np

from .times import decode_zone, encode_zone

NAMED_DTYPE = re.compile(r"str|string|boolean|U?Int(8|16|32|64)|Float(32|64)")
"""The dtypes of pandas that are rebuilt from their names. A name from student code could ask for anything."""


def encode_column(column: Any) -> list[Any]:
    """Return a Series or a flat index as its entries, followed by what else its dtype needs."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return [column.to_numpy(), "numpy"]
    if zone := getattr(dtype, "tz", None):
        return [column.array.tz_convert(None).to_numpy(), "zoned", encode_zone(zone)]
    entries = [None if missing else entry for entry, missing in zip(column.tolist(), column.isna())]
    if dtype.name == "category":
        return [entries, "category", encode_column(dtype.categories), dtype.ordered]
    return [entries, dtype.name]


def decode_column(data: list[Any]) -> Any:
    """Return the column as an index, which keeps its dtype when it is put into a table."""
    pandas = import_module("pandas")
    match data:
        case [np.ndarray() as entries, "numpy"]:
            return pandas.Series(entries, copy=True).array if entries.dtype == np.float16 else pandas.Index(entries)
        case [np.ndarray() as entries, "zoned", zone]:
            return pandas.DatetimeIndex(entries).tz_localize("UTC").tz_convert(decode_zone(zone))
        case [list(entries), "category", categories, ordered]:
            return pandas.CategoricalIndex(entries, decode_column(categories), ordered)
        case [list(entries), str(name)] if NAMED_DTYPE.fullmatch(name):
            return pandas.Index(entries, dtype=name)
        case [list(entries), str(name)]:
            # The dtype of periods and intervals follows from the entries.
            return pandas.Index(entries, dtype=object if name == "object" else None, tupleize_cols=False)
    raise ValueError("this is not a column")


def encode_index(index: Any) -> list[Any]:
    levels = [encode_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return [levels, list(index.names)]


def decode_index(data: list[Any]) -> Any:
    levels, names = [decode_column(level) for level in data[0]], data[1]
    if len(levels) == 1:
        return levels[0].rename(names[0])
    return import_module("pandas").MultiIndex.from_arrays(levels, names=names)
