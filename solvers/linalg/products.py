"""The compiled products behind `Matrix`. Row `which[k]` goes with the output or weight at `slots[k]`."""

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.linalg.registers import add_to, load, store, vector_of
from solvers.linalg.rows import Rows, row_add, row_dot, row_entry, row_span
from solvers.runtime.compiled import vector_kernel

#: Products with several outputs hold this many of them in registers. Fewer take a plain, slower loop.
BLOCK = 12


@vector_kernel
def dot(rows: Rows, which: Array, slots: Array, w: Array, out: Array) -> None:
    for k in range(len(which)):
        out[np.uint64(slots[k])] = row_dot(rows, which[k], w)


@vector_kernel
def combine(rows: Rows, which: Array, slots: Array, weights: Array, out: Array) -> None:
    for k in range(len(which)):
        weight = weights[np.uint64(slots[k])]
        if weight != 0.0:
            row_add(rows, which[k], weight, out)


@vector_kernel
def column_sizes(rows: Rows, n: int, out: Array) -> None:
    for i in range(n):
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            j, value = row_entry(rows, i, k)
            out[j] += abs(value)


@vector_kernel
def dot_many(rows: Rows, which: Array, slots: Array, W: Array, out: Array) -> None:
    """`out` may be narrower than W, whose further columns are then padding."""
    width, sums = W.shape[1], np.empty(W.shape[1])
    for r in range(len(which)):
        i = which[r]
        start, stop = row_span(rows, i)
        if width < BLOCK:
            for column in range(width):
                total = 0.0
                for k in range(start, stop):
                    j, value = row_entry(rows, i, k)
                    total += value * W[j, column]
                sums[column] = total
        else:
            for block in range(0, width, BLOCK):
                first = min(block, width - BLOCK)  # The last block overlaps the one before.
                a = b = c = vector_of(0.0, 4)
                for k in range(start, stop):
                    j, value = row_entry(rows, i, k)
                    at = np.int64(j) * width + first
                    if width > 2 * BLOCK:
                        prefetch(W, at + 2 * BLOCK)
                        prefetch(W, at + 2 * BLOCK + 8)
                    a = a + value * load(W, at, 4)
                    b = b + value * load(W, at + 4, 4)
                    c = c + value * load(W, at + 8, 4)
                store(sums, first, a)
                store(sums, first + 4, b)
                store(sums, first + 8, c)
        for column in range(out.shape[1]):
            out[slots[r], column] = sums[column]


@vector_kernel
def combine_many(rows: Rows, which: Array, slots: Array, weights: Array, out: Array) -> None:
    """`out` may be wider than the weights: its further columns are padding. Blocks of zeros are skipped."""
    width, part = out.shape[1], np.empty(BLOCK)
    for r in range(len(which)):
        i = which[r]
        start, stop = row_span(rows, i)
        for block in range(0, width, BLOCK):
            first, used = max(min(block, width - BLOCK), 0), 0
            for lane in range(BLOCK):
                column = first + lane
                part[lane] = weights[slots[r], column] if block <= column < weights.shape[1] else 0.0
                used += part[lane] != 0.0
            if used > 1 and width >= BLOCK:
                a, b, c = load(part, 0, 4), load(part, 4, 4), load(part, 8, 4)
                for k in range(start, stop):
                    j, value = row_entry(rows, i, k)
                    at = np.int64(j) * width + first
                    add_to(out, at, value * a)
                    add_to(out, at + 4, value * b)
                    add_to(out, at + 8, value * c)
            elif used:
                for lane in range(BLOCK):
                    weight = part[lane]
                    if weight != 0.0:
                        for k in range(start, stop):
                            j, value = row_entry(rows, i, k)
                            out[j, first + lane] += value * weight


@vector_kernel
def squared_norms(rows: Rows, out: Array) -> None:
    for i in range(len(out)):
        total = 0.0
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            total += float(row_entry(rows, i, k)[1]) ** 2
        out[i] = total
