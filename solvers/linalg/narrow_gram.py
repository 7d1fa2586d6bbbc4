"""The Gram matrix of dense rows with few features, where BLAS spends most of its time on packing them."""

import numpy as np

from solvers.linalg.blocks import LANES, aligned
from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch, vector_add, vector_load, vector_store, vector_zero
from solvers.runtime.compiled import vector_kernel

NARROW = 128  # With more features, BLAS is as fast.
TILE = 2 * LANES  # Four rows of so many columns of the sum are held in registers.
BLOCK_ENTRIES = 2048  # Two blocks with so many entries stay in the first-level cache.


@vector_kernel
def narrow_gram(X: Array, which: Array, weights: Array) -> Array:
    """The lower triangle of Σₖ weights[k]·xxᵀ, where x is row which[k] with a last feature of 1."""
    d = X.shape[1]
    width = (d // TILE + 1) * TILE
    plain = aligned(2 * BLOCK_ENTRIES + width * width)
    weighted, sums, end = plain[BLOCK_ENTRIES:], plain[2 * BLOCK_ENTRIES :], 0
    for k in range(len(which)):
        i, weight, ahead = which[k], weights[k], which[min(k + 24, len(which) - 1)]
        if weight != 0.0:
            if i * d + width <= X.size:  # What a vector reads of the next row goes to sums that are not used.
                for j in range(0, d, LANES):
                    prefetch(X, ahead * d + j)
                    part = vector_load(X, i * d + j, LANES)
                    vector_store(plain, end + j, part)
                    vector_store(weighted, end + j, vector_add(vector_zero(LANES), weight, part))
            else:
                for j in range(d):
                    plain[end + j], weighted[end + j] = X[i, j], weight * X[i, j]
            plain[end + d], weighted[end + d], end = 1.0, weight, end + width
        if end + width > BLOCK_ENTRIES or k == len(which) - 1:
            for u in range(0, d + 1, 4):
                for v in range(0, u + 4, TILE):
                    a = b = c = e = vector_zero(TILE)
                    for start in range(0, end, width):
                        columns, at = vector_load(plain, start + v, TILE), np.uint64(start + u)
                        a = vector_add(a, weighted[at], columns)
                        b = vector_add(b, weighted[at + np.uint64(1)], columns)
                        c = vector_add(c, weighted[at + np.uint64(2)], columns)
                        e = vector_add(e, weighted[at + np.uint64(3)], columns)
                    to = u * width + v
                    for total in (a, b, c, e):
                        vector_store(sums, to, vector_add(vector_load(sums, to, TILE), 1.0, total))
                        to += width
            end = 0
    gram = np.zeros((d + 1, d + 1))
    for u in range(d + 1):
        for v in range(u + 1):
            gram[u, v] = sums[u * width + v]
    return gram
