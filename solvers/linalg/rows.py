"""One row interface for compiled loops, whatever the storage.

A kernel takes `matrix.rows` and calls these functions; numba specialises it for each storage. They can
only be called from compiled code. Indices are unsigned, which spares the test for negative ones.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.extending import overload, register_jitable

from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.runtime.compiled import options


class DenseRows(NamedTuple):
    """The values may be in single precision, so a loop must never multiply one by another."""

    values: Array


class SparseRows(NamedTuple):
    indptr: Array
    indices: Array
    values: Array


class UniformRows(NamedTuple):
    """Sparse rows whose entries all equal the row's scale, as in 0/1 data: a third of the memory to read."""

    indptr: Array
    indices: Array
    scales: Array


Rows: TypeAlias = DenseRows | SparseRows | UniformRows
_OPTIONS = options(forceinline=True)


def row_span(rows: Rows, i: int) -> tuple[int, int]:
    """The range of positions k at which `row_entry` finds row i."""
    raise NotImplementedError


def row_entry(rows: Rows, i: int, k: int) -> tuple[int, float]:
    """The column and value at position k of row i."""
    raise NotImplementedError


def row_dot(rows: Rows, i: int, w: Array) -> float:
    """⟨xᵢ, w⟩."""
    raise NotImplementedError


def row_dots(rows: Rows, i: int, W: Array, which: Array, out: Array) -> None:
    """out[k] = ⟨xᵢ, W[which[k]]⟩."""
    raise NotImplementedError


def row_add(rows: Rows, i: int, scale: float, w: Array) -> None:
    """w += scale·xᵢ."""
    raise NotImplementedError


def row_add_twice(rows: Rows, i: int, W: Array, p: int, a: float, q: int, b: float) -> None:
    """W[p] += a·xᵢ and W[q] += b·xᵢ, in one walk along the row."""
    raise NotImplementedError


def row_prefetch(rows: Rows, i: int) -> None:
    """Start loading row i. A loop that jumps between rows calls this a few rows ahead."""
    raise NotImplementedError


@overload(row_span, jit_options=_OPTIONS, strict=False)
def _row_span(rows: Any, i: Any) -> Any:
    if rows.instance_class is DenseRows:
        return lambda rows, i: (0, rows.values.shape[1])
    return lambda rows, i: (rows.indptr[np.uint64(i)], rows.indptr[np.uint64(i) + np.uint64(1)])


@overload(row_entry, jit_options=_OPTIONS, strict=False)
def _row_entry(rows: Any, i: Any, k: Any) -> Any:
    if rows.instance_class is DenseRows:
        return lambda rows, i, k: (k, np.float64(rows.values[i, k]))
    if rows.instance_class is UniformRows:
        return lambda rows, i, k: (rows.indices[k], rows.scales[np.uint64(i)])
    return lambda rows, i, k: (rows.indices[k], rows.values[k])


@overload(row_dot, jit_options=_OPTIONS, strict=False)
def _row_dot(rows: Any, i: Any, w: Any) -> Any:
    def dense(rows: Any, i: Any, w: Any) -> float:
        total = 0.0
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            j, value = row_entry(rows, i, k)
            total += value * w[j]
        return total

    def sparse(rows: Any, i: Any, w: Any) -> float:
        return _gathered_dot(rows, i, rows.values, w)

    def uniform(rows: Any, i: Any, w: Any) -> float:
        return _gathered_dot(rows, i, None, w) * rows.scales[np.uint64(i)]

    return {DenseRows: dense, SparseRows: sparse, UniformRows: uniform}[rows.instance_class]


@register_jitable(**options({"contract"}, forceinline=True))
def _gathered_dot(rows: Any, i: Any, values: Any, w: Any) -> float:
    """Four scalar sums, in a fixed order.

    A sum that may be reordered is compiled to vector gathers, which most processors run more slowly.
    """
    start, stop = row_span(rows, i)
    k, end, at, one = np.uint64(start), np.uint64(stop), rows.indices, np.uint64(1)
    a = b = c = d = 0.0
    while k + np.uint64(4) <= end:
        a += w[at[k]] if values is None else values[k] * w[at[k]]
        k += one
        b += w[at[k]] if values is None else values[k] * w[at[k]]
        k += one
        c += w[at[k]] if values is None else values[k] * w[at[k]]
        k += one
        d += w[at[k]] if values is None else values[k] * w[at[k]]
        k += one
    while k < end:
        a += w[at[k]] if values is None else values[k] * w[at[k]]
        k += one
    return (a + b) + (c + d)


@overload(row_dots, jit_options=_OPTIONS, strict=False)
def _row_dots(rows: Any, i: Any, W: Any, which: Any, out: Any) -> Any:
    def dense(rows: Any, i: Any, W: Any, which: Any, out: Any) -> None:
        X, i, last = rows.values, np.uint64(i), len(which) - 1
        for k in range(0, last + 1, 2):
            p, q, a, b = np.uint64(which[k]), np.uint64(which[min(k + 1, last)]), 0.0, 0.0
            for j in range(X.shape[1]):
                a, b = a + X[i, j] * W[p, j], b + X[i, j] * W[q, j]
            out[k], out[min(k + 1, last)] = a, b

    def sparse(rows: Any, i: Any, W: Any, which: Any, out: Any) -> None:
        _gathered_dots(rows, i, W, which, out)

    return dense if rows.instance_class is DenseRows else sparse


@register_jitable(**options({"contract"}))
def _gathered_dots(rows: Any, i: Any, W: Any, which: Any, out: Any) -> None:
    """Four sums in one walk along the row, so that their waits on memory overlap."""
    (start, stop), last = row_span(rows, i), len(which) - 1
    for k in range(0, last + 1, 4):
        p, q = np.uint64(which[k]), np.uint64(which[min(k + 1, last)])
        a = b = c = d = 0.0
        if k + 2 > last:
            for at in range(np.uint64(start), np.uint64(stop)):
                j, value = row_entry(rows, i, at)
                a, b = a + value * W[p, j], b + value * W[q, j]
        else:
            r, s = np.uint64(which[k + 2]), np.uint64(which[min(k + 3, last)])
            for at in range(np.uint64(start), np.uint64(stop)):
                j, value = row_entry(rows, i, at)
                a, b = a + value * W[p, j], b + value * W[q, j]
                c, d = c + value * W[r, j], d + value * W[s, j]
            out[k + 2], out[min(k + 3, last)] = c, d
        out[k], out[min(k + 1, last)] = a, b


@overload(row_add, jit_options=_OPTIONS, strict=False)
def _row_add(rows: Any, i: Any, scale: Any, w: Any) -> Any:
    def add(rows: Any, i: Any, scale: Any, w: Any) -> None:
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            j, value = row_entry(rows, i, k)
            w[j] += scale * value

    def add_uniform(rows: Any, i: Any, scale: Any, w: Any) -> None:
        start, stop = row_span(rows, i)
        step = scale * rows.scales[np.uint64(i)]
        for k in range(start, stop):
            w[rows.indices[k]] += step

    return add_uniform if rows.instance_class is UniformRows else add


@overload(row_add_twice, jit_options=_OPTIONS, strict=False)
def _row_add_twice(rows: Any, i: Any, W: Any, p: Any, a: Any, q: Any, b: Any) -> Any:
    def add(rows: Any, i: Any, W: Any, p: Any, a: Any, q: Any, b: Any) -> None:
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            j, value = row_entry(rows, i, k)
            W[np.uint64(p), j] += a * value
            W[np.uint64(q), j] += b * value

    return add


@overload(row_prefetch, jit_options=_OPTIONS, strict=False)
def _row_prefetch(rows: Any, i: Any) -> Any:
    def dense(rows: Any, i: Any) -> None:
        for k in range(0, min(rows.values.shape[1], 64), 8):
            prefetch(rows.values, i * rows.values.shape[1] + k)

    def sparse(rows: Any, i: Any) -> None:
        start, stop = np.int64(rows.indptr[i]), np.int64(rows.indptr[i + 1])
        for k in range(start, min(stop + 15, start + 256), 16):  # The processor follows a longer row itself.
            prefetch(rows.indices, k)
            prefetch(rows.values, k)
            prefetch(rows.values, k + 8)

    def uniform(rows: Any, i: Any) -> None:
        start = rows.indptr[i]
        prefetch(rows.scales, i)
        for k in range(4):
            prefetch(rows.indices, start + 16 * k)

    return {DenseRows: dense, SparseRows: sparse, UniformRows: uniform}[rows.instance_class]
