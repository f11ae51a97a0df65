"""Linear algebra at any precision, on NumPy arrays whose entries are mpmath numbers."""

from typing import Any

import numpy as np

Precision = Any
"""An mpmath context, which works to a set number of bits."""
Value = Any
"""An mpmath number, or a two-dimensional array of them."""


def array(mp: Precision, entries: Any) -> Value:
    return np.frompyfunc(mp.mpf, 1, 1)(np.asarray(entries, dtype=object))


def product(mp: Precision, left: Value, right: Value) -> Value:
    return np.array([[mp.fdot(row, column) for column in right.T] for row in left], dtype=object)


def size(value: Value) -> Value:
    """Return the largest absolute value of any entry."""
    return max(map(abs, value.flat)) if isinstance(value, np.ndarray) else abs(value)


def frobenius(mp: Precision, value: Value) -> Value:
    return mp.sqrt(mp.fsum(np.ravel(value), squared=True))


def inverse(mp: Precision, matrix: Value) -> Value:
    """Return the inverse of a matrix.

    Raises `ZeroDivisionError` if the matrix is singular, or differs from a singular one only by rounding.
    """
    try:
        result = np.array(mp.inverse(mp.matrix(matrix.tolist())).tolist(), dtype=object)
    except TypeError:  # mpmath finds no pivot in a column of zeros
        raise ZeroDivisionError from None
    if mp.mag(size(result) * size(matrix)) > mp.prec - 64:
        raise ZeroDivisionError
    return result


def basis(mp: Precision, matrix: Value) -> Value:
    """Return orthonormal columns that span those of a matrix."""
    found: list[Value] = []
    rounding = mp.ldexp(size(matrix), -mp.prec // 2)
    for column in matrix.T:
        for unit in found:
            column = column - unit * mp.fdot(unit, column)
        if (length := frobenius(mp, column)) > rounding:
            found.append(column / length)
    return np.array(found, dtype=object).reshape(len(found), len(matrix)).T


def pseudoinverse(mp: Precision, matrix: Value) -> Value:
    """Return the pseudoinverse of a matrix.

    It factors the matrix as Q R, where Q has orthonormal columns and R has full row rank.
    """
    q = basis(mp, matrix)
    if not q.size:
        return matrix.T
    r = product(mp, q.T, matrix)
    return product(mp, product(mp, r.T, inverse(mp, product(mp, r, r.T))), q.T)


def determinant(mp: Precision, matrix: Value) -> Value:
    return mp.det(mp.matrix(matrix.tolist())) if basis(mp, matrix).shape == matrix.shape else mp.zero


def is_symmetric(mp: Precision, matrix: Value) -> bool:
    return size(matrix - matrix.T) <= mp.ldexp(size(matrix), 64 - mp.prec)


def eigen(mp: Precision, matrix: Value) -> tuple[list[Value], Value, Value]:
    """Return the eigenvalues, the matrix of eigenvectors and its inverse. Raises `ValueError` on a complex value."""
    rounding = mp.ldexp(size(matrix), 64 - mp.prec)
    symmetric = is_symmetric(mp, matrix)
    try:
        values, columns = (mp.eigsy if symmetric else mp.eig)(mp.matrix(matrix.tolist()))[:2]
    except RuntimeError:  # It did not converge.
        raise ValueError("the eigenvalues cannot be found") from None
    if any(abs(mp.im(value)) > rounding for value in values):
        raise ValueError("an eigenvalue is not real")
    vectors = np.array(columns.tolist(), dtype=object)
    reals = [mp.zero if abs(value) < rounding else mp.re(value) for value in values]
    return reals, vectors, vectors.T if symmetric else inverse(mp, vectors)


def whole_power(mp: Precision, matrix: Value, exponent: int) -> Value:
    base = inverse(mp, matrix) if exponent < 0 else matrix
    return array(mp, np.linalg.matrix_power(base, abs(exponent)))
