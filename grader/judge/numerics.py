"""Makes NumPy safe for the values that wrong answers give to checks and to the reference."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.linalg import _umath_linalg as lapack


def _finite_only(routine: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(matrix: Any, *others: Any, **options: Any) -> Any:
        if np.isinf(matrix).any():
            raise np.linalg.LinAlgError("the matrix holds an infinity")
        return routine(matrix, *others, **options)

    return guarded


_GUARDED = {name: _finite_only(each) for name, each in vars(lapack).items() if name.startswith(("svd", "lstsq"))}
"""LAPACK's singular value decomposition may never return from an infinity, and no time limit can interrupt it.

`pinv`, `lstsq`, `matrix_rank`, `cond` and the spectral norm all come through here. SciPy and torch refuse one.
"""


@contextmanager
def safe_numerics() -> Iterator[None]:
    """Keep an infinity from hanging the judge, and silence warnings, because wrong answers often overflow."""
    before = {name: getattr(lapack, name) for name in _GUARDED}
    vars(lapack).update(_GUARDED)
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        vars(lapack).update(before)
