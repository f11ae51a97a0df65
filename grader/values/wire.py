"""Plain data as bytes: the only thing that passes between the judge and a student process.

A message is a msgpack head followed by the raw bytes of its arrays. Reading one runs no code that it names.
"""

import numbers
import sys
from collections import deque
from collections.abc import Callable, Mapping, MappingView
from dataclasses import dataclass
from math import prod
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from grader.values.large import LARGE, Message
from grader.values.types import decoded, type_of

TAG = b"\xff"
ALIGNMENT = 16
"""Arrays are read in place, and numpy is slow on those that are not aligned."""
DTYPES = {dtype.str: np.dtype(dtype.str) for dtype in map(np.dtype, "?bhilqBHILQefdFD")}
HEAD_LIMIT = 16 * 2**20
"""The bytes of an untrusted message outside its arrays. Each can become a Python object in the judge."""
COMMON = (np.floating, np.int64, np.bool_, np.ndarray)
"""No plugin is asked about these."""


class Garbled(Exception):
    """Bytes that are not a message."""


class Remote:
    """Something that stays in the student process, such as a closure or a model."""

    _kind: str

    def _typed(self, returns: Any, interface: type | None) -> "Remote":
        raise NotImplementedError


@dataclass(frozen=True)
class Tensorial:
    """An array that arrives as a torch tensor."""

    array: NDArray[Any]


def _refuse(*part: Any) -> Any:
    raise TypeError(f"not plain data: {part[0]!r}")


def pack(value: Any, refer: Callable[[Any], list[Any]] = _refuse) -> bytes:
    """Write a value. For each part that is not plain data, `refer` gives a list to send in its place."""
    return b"".join(pieces(value, refer))


def pieces(value: Any, refer: Callable[[Any], list[Any]] = _refuse) -> list[Message]:
    """Write a value as `pack` does, in pieces. Large arrays are not copied, so use the pieces before those change."""
    arrays: list[Any] = []
    size = 0

    def simplify(part: Any) -> Any:
        nonlocal size
        if type(part) is not np.ndarray or part.dtype.str not in DTYPES:
            return _simpler(part, refer)
        if not part.ndim:
            return _simpler(part[()], refer)
        offset, padding = size, bytes(-part.nbytes % ALIGNMENT)
        arrays.extend((np.ascontiguousarray(part), padding))
        size += part.nbytes + len(padding)
        return {TAG: ["array", part.dtype.str, list(part.shape), offset]}

    def default(part: Any) -> Any:
        simple = simplify(part)
        while isinstance(simple, np.ndarray | tuple):
            simple = simplify(simple)
        return simple

    head = msgpack.packb(value, default=default, strict_types=True, unicode_errors="replace")
    found = [len(head).to_bytes(4, "little"), head, bytes(-(4 + len(head)) % ALIGNMENT), *arrays]
    return [b"".join(found)] if size < LARGE else [np.frombuffer(each, np.uint8).data for each in found]


def _simpler(part: Any, refer: Callable[[Any], list[Any]]) -> Any:
    """Return something nearer to msgpack's own types, with the same value."""
    if (torch := sys.modules.get("torch")) and isinstance(part, torch.Tensor):
        return (part.float() if part.dtype == torch.bfloat16 else part).to_dense().numpy(force=True)
    if not isinstance(part, COMMON) and (typed := _typed(part)):
        return typed
    if isinstance(part, bool | np.bool_):
        return bool(part)
    if isinstance(part, numbers.Integral):
        whole = int(part)
        return whole if whole.bit_length() < 64 else {TAG: ["integer", hex(whole)]}
    if isinstance(part, numbers.Real):
        return float(part)
    if isinstance(part, complex | np.complexfloating):
        return {TAG: ["complex", float(part.real), float(part.imag)]}
    if isinstance(part, str):
        return "".join(part)
    if isinstance(part, tuple | set | frozenset):
        return {TAG: ["tuple" if isinstance(part, tuple) else "set", *part]}
    if isinstance(part, list | range | deque | MappingView):
        return list(part)  # type: ignore[arg-type]
    if isinstance(part, Mapping):
        return dict(part)
    is_array = hasattr(type(part), "__array__") or hasattr(type(part), "toarray")
    if is_array and all(isinstance(size, numbers.Integral) for size in getattr(part, "shape", ())):  # not symbolic
        array = np.asarray(part.toarray() if hasattr(type(part), "toarray") else part)
        if array.dtype.str in DTYPES:
            return array
        if array.dtype.kind in "iuf":
            return array.astype(np.float64)
        if array.dtype.kind in "mM" and array.ndim:  # `tolist` would turn some times into whole numbers.
            return {TAG: ["times", array.dtype.str, array.astype(np.int64)]}
        return (
            array.tolist() if array.ndim else _simpler(array[()] if array.dtype.kind in "mM" else array.item(), refer)
        )
    return {TAG: refer(part)}


def _typed(part: Any) -> Any:
    """Return the message for a value of one of the plugins' types, or None for any other."""
    own = type_of(part)
    if not own or (data := own.encode(part)) is NotImplemented:
        return None
    return {TAG: ["typed", own.name, data]}


def unpack(data: Message, resolve: Callable[..., Any] = _refuse, *, copy: bool = False, trusted: bool = True) -> Any:
    """Read a value, with `resolve(*reference)` for each part that is not plain data.

    Arrays are read-only unless `copy` is set. Raises `Garbled`.
    """
    end = 4 + int.from_bytes(data[:4], "little")
    start = end + -end % ALIGNMENT
    left = len(data) - start

    def revive(part: dict[Any, Any]) -> Any:
        nonlocal left
        if TAG not in part:
            return part
        tag, *fields = part[TAG]
        if tag == "array":
            dtype, shape, offset = fields
            array = np.frombuffer(data, DTYPES[dtype], prod(shape), start + offset).reshape(shape)
            left -= array.nbytes
            if left < 0 or (not array.size and max(shape) > 2**20):
                raise ValueError("the arrays are larger than the message")
            return array.copy() if copy else array
        if tag in ("tuple", "set"):
            return tuple(fields) if tag == "tuple" else set(fields)
        if tag == "typed":
            return decoded(fields[0], fields[1], trusted)
        if tag == "times" and fields[0][1] in "mM":
            return fields[1].astype(np.dtype(fields[0]))
        if tag == "integer":
            return int(fields[0], 16)
        return complex(*fields) if tag == "complex" else resolve(tag, *fields)

    if start > HEAD_LIMIT and not trusted:
        raise Garbled("returned too many separate values: use an array")
    try:
        return msgpack.unpackb(memoryview(data)[4:end], object_hook=revive, strict_map_key=False)
    except Exception as error:
        raise Garbled("sent a garbled reply") from error
