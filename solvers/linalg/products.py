"""The compiled products behind `Matrix`."""

from solvers.compiled import vector_kernel
from solvers.data import Array
from solvers.linalg.rows import Rows, row_add, row_dot, row_entry, row_span


@vector_kernel
def dot(rows: Rows, which: Array, w: Array, out: Array) -> None:
    for k in range(len(which)):
        out[k] = row_dot(rows, which[k], w)


@vector_kernel
def combine(rows: Rows, which: Array, weights: Array, out: Array) -> None:
    for k in range(len(which)):
        if weights[k] != 0.0:
            row_add(rows, which[k], weights[k], out)


@vector_kernel
def dot_many(rows: Rows, which: Array, W: Array, out: Array) -> None:
    for r in range(len(which)):
        start, stop = row_span(rows, which[r])
        for k in range(start, stop):
            j, value = row_entry(rows, which[r], k)
            for c in range(W.shape[1]):
                out[r, c] += value * W[j, c]


@vector_kernel
def combine_many(rows: Rows, which: Array, weights: Array, out: Array) -> None:
    for r in range(len(which)):
        start, stop = row_span(rows, which[r])
        for k in range(start, stop):
            j, value = row_entry(rows, which[r], k)
            for c in range(weights.shape[1]):
                out[j, c] += value * weights[r, c]


@vector_kernel
def squared_norms(rows: Rows, out: Array) -> None:
    for i in range(len(out)):
        total = 0.0
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            total += float(row_entry(rows, i, k)[1]) ** 2
        out[i] = total
