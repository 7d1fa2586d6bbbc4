"""Anderson extrapolation of coordinate descent (Bertrand and Massias, 2021)."""

import numpy as np

from solvers.linalg.cholesky import factorise, substitute
from solvers.linalg.data import Array
from solvers.runtime.compiled import vector_kernel

EXTRAPOLATION_SWEEPS = 6  # Sweeps between extrapolations.


@vector_kernel
def extrapolation_weights(points: Array, curvatures: Array) -> Array:
    """Return the weights, which sum to 1, of all points but the first.

    They make the same combination of the moves between the points as short as possible. They are not finite
    if the points have stopped moving.
    """
    count, trace = len(points) - 1, 0.0
    products, ridges = np.empty((count, count)), np.empty(count)
    for a in range(count):
        for b in range(a + 1):
            total = 0.0
            for j in range(len(curvatures)):
                total += curvatures[j] * (points[a + 1, j] - points[a, j]) * (points[b + 1, j] - points[b, j])
            products[a, b] = total
        trace += products[a, a]
    for a in range(count):
        ridges[a] = 1e-12 * trace
    # Any constant right side serves, since the weights are then divided by their sum.
    weights, total = substitute(factorise(products, ridges), ridges), 0.0
    for a in range(count):
        total += weights[a]
    for a in range(count):
        weights[a] /= total
    return weights
