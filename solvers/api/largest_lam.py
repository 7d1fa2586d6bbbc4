"""The λ at which a path begins."""

from typing import Any

import numpy as np

from solvers.driver.method import Run
from solvers.driver.trial import Trial
from solvers.linalg.data import Array
from solvers.methods.auto.lagrangian.method import lagrangian
from solvers.problems.linear.loss import Loss
from solvers.regularizers.base import HasDualNorm
from solvers.regularizers.factors import Factored
from solvers.regularizers.l1 import L1
from solvers.regularizers.penalty import Penalty
from solvers.runtime.errors import InputError

#: With no norm to hold w at 0, a path begins where the risk falls by about the reciprocal of this.
RIDGE_START = 30.0
#: Under a loss with kinks, w = 0 is only one of the optima at the least such λ. With unpenalised features, a
#: solver comes to it from outside, and would leave a weight just off 0. A path then begins just above that λ.
MARGIN = 1e-3
#: The tolerance of the fit of the unpenalised features alone, and the relative gradient that it may leave.
FREE_TOLERANCE, FREE_NOISE = 1e-10, 1e-7


def largest_lam(problem: Any) -> tuple[float, bool]:
    """The first λ for a problem that was built with λ = 1, and whether it is the least at which w = 0.

    Under a ridge with a large λ, w is about −g/λ for the risk's gradient g at 0, so the risk falls by ‖g‖²/λ.
    """
    if isinstance(problem, Loss):
        penalty, margin = problem.scaled_regularizer(), 1.0 if problem.smooth else 1 + MARGIN
        if isinstance(regularizer := problem.regularizer, Factored):
            risk, gradient = _with_unpenalised_alone(problem, regularizer.factors)
            if regularizer.plain.weight:
                margin = margin if regularizer.factors.all() else 1 + MARGIN
                return margin * regularizer.norm.dual_norm(gradient) / regularizer.plain.weight, True
            return RIDGE_START * float(gradient**2 @ regularizer.norm.reciprocals) / (risk or 1.0), False
        if penalty.weight and isinstance(penalty.term, HasDualNorm):
            return margin * float(problem.lam_max()), True
    if not hasattr(problem, "risk"):
        raise InputError("a path cannot choose its own λ for this problem: give lams as a list of values")
    if isinstance(problem, Loss) and problem.intercept:  # Constant columns then have no gradient.
        fit = problem.fit(problem.scores_at(problem.start()))
        risk, gradient = fit.value - fit.slack, problem.signal_in(fit.slopes)
    else:
        risk, gradient = problem.risk(problem.start())
    return RIDGE_START * float(np.vdot(gradient, gradient)) / (abs(risk) or 1.0), False


def _with_unpenalised_alone(problem: Any, factors: Array) -> tuple[float, Array]:
    """The risk and a subgradient in every weight, at the best point whose penalised weights are 0."""
    (free,) = np.nonzero(factors == 0)
    if not len(free):
        return problem.objective(problem.start()), problem.signal_in(problem.slopes_at_zero())
    narrow = problem.on_columns(free)
    narrow.regularizer = Factored(Penalty(1.0, term=L1()), factors[free], problem.scores_per_row())
    trial = Trial(narrow, run := Run(narrow.start(), FREE_TOLERANCE), traced=False, has_outliers=False)
    trial.complete(narrow, lagrangian)
    return trial.objective, problem.signal_in(problem.weighted(run.carry["dual"]), FREE_NOISE)
