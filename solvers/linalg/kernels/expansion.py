"""Weighted sums of kernel values at new rows, which is what a kernel model predicts."""

import numpy as np

from solvers.linalg.data import Array, Features
from solvers.linalg.kernels.functions import Kernel
from solvers.linalg.kernels.gram import DEFAULT_CACHE_MB, Gram
from solvers.linalg.kernels.tiles import TiledGram, fits_tiles

#: So many rows are scored at once. With several outputs, a block of values has to stay in the cache.
ROWS, SHARED_ROWS, BLOCK_VALUES = 2**14, 2**11, 2**18


def expansion(kernel: Kernel, vectors: Features, coef: Array, X: Features) -> Array:
    """Σᵢ coef[k, i]·K(vectorsᵢ, x), as rows × outputs. The outputs share each value."""
    scores, step = np.zeros((len(coef), X.shape[0])), ROWS if len(coef) == 1 else SHARED_ROWS
    for start in range(0, X.shape[0] if coef.size else 0, step):
        sets, own = (vectors, X[start : start + step]), scores[:, start : start + step]
        kind = TiledGram if all(fits_tiles(kernel, part, DEFAULT_CACHE_MB) for part in sets) else Gram
        gram, (count, width) = kind.of(kernel, *sets, 0), (coef.shape[1], BLOCK_VALUES // own.shape[1])
        if len(coef) == 1:
            own += gram.combine(coef[0], keep=False)
            continue
        for first in range(0, count, width):
            own += coef[:, first : first + width] @ gram.block(np.arange(first, min(first + width, count)))
    return scores.T
