"""The Gram matrix of dense rows with few features, where BLAS spends most of its time on packing them."""

import numpy as np

from solvers.linalg.blocks import LANES, aligned
from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.linalg.registers import WIDEST, add_to, load, load_doubles, store, vector_of
from solvers.runtime.compiled import vector_kernel

NARROW = 128  # With more features, BLAS is as fast.
TILE = min(WIDEST, 2 * LANES)  # Four rows of so many columns of the sum are held in registers.
BLOCK_ENTRIES = 2048  # Two blocks with so many entries stay in the first-level cache.


@vector_kernel
def narrow_gram(X: Array, which: Array, weights: Array, targets: Array) -> Array:
    """The lower triangle of Σₖ weights[k]·zzᵀ, where z is row which[k], any target of its, and 1."""
    d = X.shape[1]
    size = d + (2 if len(targets) else 1)
    width = -(-size // TILE) * TILE
    plain = aligned(2 * BLOCK_ENTRIES + width * width)
    weighted, sums, end = plain[BLOCK_ENTRIES:], plain[2 * BLOCK_ENTRIES :], 0
    for k in range(len(which)):
        i, weight = which[k], weights[k]
        if weight != 0.0:
            if i * d + width <= X.size:  # What a vector reads of the next row goes to sums that are not used.
                for j in range(0, d, LANES):
                    part = load_doubles(X, i * d + j, LANES)
                    store(plain, end + j, part)
                    store(weighted, end + j, weight * part)
            else:
                for j in range(d):
                    plain[end + j], weighted[end + j] = X[i, j], weight * X[i, j]
            if len(targets):
                at = np.uint64(end + d)
                plain[at], weighted[at] = targets[i], weight * targets[i]
            at, end = np.uint64(end + size - 1), end + width
            plain[at], weighted[at] = 1.0, weight
        if end + width > BLOCK_ENTRIES or k == len(which) - 1:
            ahead, last = k + 1, min(k + 1 + BLOCK_ENTRIES // width, len(which))
            for u in range(0, size, 4):
                for _ in range(min(4 * BLOCK_ENTRIES // (width * size) + 1, last - ahead)):
                    for j in range(0, d + LANES, LANES):  # The next block arrives while this one is summed.
                        prefetch(X, which[ahead] * d + j)
                    ahead += 1
                for v in range(0, u + 4, TILE):
                    a = b = c = e = vector_of(0.0, TILE)
                    for start in range(0, end, width):
                        columns, at = load(plain, start + v, TILE), np.uint64(start + u)
                        a = a + weighted[at] * columns
                        b = b + weighted[at + np.uint64(1)] * columns
                        c = c + weighted[at + np.uint64(2)] * columns
                        e = e + weighted[at + np.uint64(3)] * columns
                    to = u * width + v
                    for total in (a, b, c, e):
                        add_to(sums, to, total)
                        to += width
            end = 0
    gram = np.zeros((size, size))
    for u in range(size):
        for v in range(u + 1):
            gram[u, v] = sums[u * width + v]
    return gram
