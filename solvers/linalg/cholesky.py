"""Symmetric positive systems, from the lower triangle, where rounding may have made them indefinite."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from solvers.linalg.data import Array
from solvers.runtime.compiled import vector_kernel


def _lapack(name: str) -> Any:
    """SciPy's routine for compiled code. It is linked by name, since an address could not be cached."""
    add_symbol(f"riskbench_{name}", get_cython_function_address("scipy.linalg.cython_lapack", name))
    return types.ExternalFunction(f"riskbench_{name}", types.void(*[types.uintp] * 5))


_spotrf, _dpotrf = _lapack("spotrf"), _lapack("dpotrf")
_UPPER = int.from_bytes(b"UUUU")  # In Fortran's order, the lower triangle is the upper.


def cholesky(matrix: Array, ridges: Array | None = None) -> Callable[[Array], Array]:
    """A solver for matrix + diag(ridges)."""
    ridges = np.zeros(len(matrix)) if ridges is None else ridges
    return partial(substitute, factorise(np.ascontiguousarray(matrix), ridges))


@vector_kernel
def factorise(matrix: Array, ridges: Array) -> Array:
    """The lower Cholesky factor of matrix + diag(ridges), in the matrix's own precision.

    The diagonal is raised in proportion until rounding leaves the matrix definite. If that fails, as with an
    overflow, the factor is the diagonal's alone.
    """
    size, single = len(matrix), matrix.itemsize == 4
    factor, numbers = np.empty((size, size), matrix.dtype), np.empty(3, np.int32)
    numbers[0], numbers[1], shift = _UPPER, size, 2.0**-21 if single else 2.0**-50
    uplo = numbers.ctypes.data
    order, info = uplo + np.uintp(4), uplo + np.uintp(8)
    for attempt in range(11 if size else 0):
        for u in range(size):
            source, target, diagonal = matrix[u], factor[u], abs(matrix[u, u]) + ridges[u]
            for v in range(u):
                target[v] = source[v] if attempt < 10 else 0.0
            target[u] = (1 + shift) * diagonal if diagonal > 0.0 else 1.0
        if single:
            _spotrf(uplo, order, factor.ctypes.data, order, info)
        else:
            _dpotrf(uplo, order, factor.ctypes.data, order, info)
        if not numbers[2]:
            break
        shift = shift * 100 if attempt < 9 else 0.0
    return factor


@vector_kernel
def substitute(factor: Array, right: Array) -> Array:
    """Solve L·Lᵀ·x = right, in double precision."""
    x = np.empty(len(right))
    for u in range(len(x)):
        row, total = factor[u], right[u]
        for v in range(u):
            total -= row[v] * x[v]
        x[u] = total / row[u]
    for u in range(len(x) - 1, -1, -1):
        row = factor[u]
        x[u] = solved = x[u] / row[u]
        for v in range(u):
            x[v] -= solved * row[v]
    return x
