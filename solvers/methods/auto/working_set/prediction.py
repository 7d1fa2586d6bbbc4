"""Where a step along a path starts: at the last three solutions and their gradients, extrapolated.

The step's error is then of third order in the change of λ, however stale its Hessian is.
"""

import math

from solvers.linalg.data import Array
from solvers.linalg.machine import inlined


@inlined
def extrapolation(lams: Array, k: int) -> tuple[float, float, float]:
    """Lagrange's coefficients in ln λ for the points k − 1 to k − 3, or zeros if k is too far from them."""
    p = math.log(lams[k - 1] / lams[k])
    q = math.log(lams[k - 2] / lams[k])
    r = math.log(lams[k - 3] / lams[k])
    if not 0 < p < min(q, 0.4) or not q < r:
        return 0.0, 0.0, 0.0
    a, b = q * r / ((p - q) * (p - r)), p * r / ((q - p) * (q - r))
    return (a, b, 1 - a - b) if abs(a) + abs(b) < 12 else (0.0, 0.0, 0.0)
