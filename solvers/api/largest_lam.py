"""The λ at which a path begins."""

from typing import Any

import numpy as np

from solvers.problems.linear.loss import Loss
from solvers.regularizers.base import HasDualNorm
from solvers.runtime.errors import InputError

#: With no norm to hold w at 0, a path begins where the risk falls by about the reciprocal of this.
RIDGE_START = 30.0
#: Under a loss with kinks, w = 0 is only one of the optima at the least such λ. A path begins just above it.
KINK_MARGIN = 1e-3


def largest_lam(problem: Any) -> tuple[float, bool]:
    """The first λ for a problem that was built with λ = 1, and whether it is the least at which w = 0.

    Under a ridge with a large λ, w is about −g/λ for the risk's gradient g at 0, so the risk falls by ‖g‖²/λ.
    """
    if isinstance(problem, Loss):
        penalty = problem.scaled_regularizer()
        if penalty.weight and isinstance(penalty.term, HasDualNorm):
            return float(problem.lam_max()) * (1.0 if problem.smooth else 1 + KINK_MARGIN), True
    if not hasattr(problem, "risk"):
        raise InputError("a path cannot choose its own λ for this problem: give lams as a list of values")
    risk, gradient = problem.risk(problem.start())
    return RIDGE_START * float(np.vdot(gradient, gradient)) / (abs(risk) or 1.0), False
