"""Vector arithmetic without temporaries."""

import numpy as np

from solvers.linalg.data import Array
from solvers.runtime.compiled import vector_kernel


def mix(a: Array, b: Array, share: float) -> Array:
    """(1 − share)·a + share·b. Arrays whose rows are in shards do their own arithmetic."""
    return _mix(a, b, share) if isinstance(a, np.ndarray) else (1.0 - share) * a + share * b


@vector_kernel
def _mix(a: Array, b: Array, share: float) -> Array:
    out = np.empty(len(a))
    for i in range(len(a)):
        out[i] = (1.0 - share) * a[i] + share * b[i]
    return out
