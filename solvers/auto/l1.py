"""`auto` for the L1-regularized logistic loss: proximal Newton steps on a working set of features.

The outline is that of newGLMNET (Yuan, Ho and Lin, 2012), and the certificate is the problem's own.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from solvers.auto import lasso
from solvers.auto.systems import CHOLESKY_LIMIT, CholeskySystem, Design, stepped
from solvers.data import Array
from solvers.linalg.gram import row_cost
from solvers.linalg.matrix import Matrix
from solvers.method import Run, Step, needs
from solvers.problems.l1_logistic import L1Logistic, L1Position

ACCURACY = 0.1  # Each subproblem cuts the violation of the optimality conditions to this share.
GRAM_SWEEPS = 100  # A Gram matrix is used if it costs less than this many sweeps over the columns.
FIRST_FEATURES, GROWTH = 2000, 1.0
NEGLIGIBLE = 0.01
SWEEPS = 200
PATIENCE = 15  # Steps that may pass without narrowing the gap, before rounding is blamed.


def _is_l1_logistic(problem: Any, _settings: object) -> str | None:
    return None if isinstance(problem, L1Logistic) else "it needs the L1-regularized logistic loss"


@needs(check=_is_l1_logistic)
def auto_l1(problem: L1Logistic, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    hessians = run.carry.setdefault("l1", Hessians(problem.X))
    here, bound, least, idle = problem.at(run.w0), 0.0, np.inf, 0
    for iteration in count(1):
        bound = max(bound, problem.dual_bound(here))
        yield Step(iteration, here.w, bound, here.objective)
        least, idle = min(least, here.objective - bound), 0 if here.objective - bound < least else idle + 1
        if idle > PATIENCE:
            run.notes.append("rounding errors keep the duality gap from narrowing further")
            return
        chosen = _working_set(here, run.rng)
        p = np.zeros(problem.size)
        p[chosen] = hessians.newton_point(here, chosen) - here.w[chosen]
        here = _backtrack(here, p)


def _working_set(here: L1Position, rng: np.random.Generator) -> Array:
    """The features in use and the most wanted others, in a random order."""
    used = np.flatnonzero(here.w != 0)
    pressure = np.abs(here.loss_gradient)
    pressure[used] = 0.0
    wanted = np.flatnonzero(pressure > 0.9 * here.problem.lam)
    room = max(FIRST_FEATURES, int(GROWTH * len(used)))
    if len(wanted) > room:
        wanted = wanted[np.argpartition(-pressure[wanted], room)[:room]]
    return rng.permutation(np.concatenate([used, wanted]))


def _backtrack(here: L1Position, p: Array) -> L1Position:
    """Armijo's rule, as Tseng and Yun (2009) state it for a composite objective."""
    problem = here.problem
    rates = problem.X.dot(p) * problem.y
    promised = here.loss_gradient @ p + problem.lam * (np.abs(here.w + p) - np.abs(here.w)).sum()
    for step in 0.5 ** np.arange(60):
        ahead = L1Position(problem, here.w + step * p, here.margins + step * rates)
        if ahead.objective <= here.objective * (1 + 1e-14) + 0.01 * step * promised:
            return ahead
    return here


class Hessians:
    """The loss's Hessian on a working set, in whichever form is cheaper to sweep over."""

    def __init__(self, X: Matrix) -> None:
        self.X = X
        sweep_work = 2 * X.n * X.row_length
        small = X.d <= CHOLESKY_LIMIT and X.n * row_cost(X) + 20 * X.d**2 < GRAM_SWEEPS * sweep_work
        self.system = CholeskySystem(Design(X, intercept=False)) if small else None

    @cached_property
    def columns(self) -> Matrix:
        self.X.passes += 1
        return Matrix(csr_array(self.X.source.T))

    def newton_point(self, here: L1Position, chosen: Array) -> Array:
        X, curvatures = self.X, here.errors * (1 - here.errors)
        model = X.n * here.loss_gradient[chosen], here.w[chosen], X.n * here.problem.lam
        if self.system:
            self.system.update(*stepped(curvatures))
            gram = np.tril(self.system.gram)
            gram = (gram + np.tril(gram, -1).T)[np.ix_(chosen, chosen)]
            sweeps = int(np.clip(X.n * row_cost(X) / (len(chosen) ** 2 / 4 + 2e4), SWEEPS, 5000))
            return lasso.minimise(lasso.from_gram(gram), *model, ACCURACY / 10, sweeps)[0]
        scales = np.sqrt(curvatures * (curvatures > NEGLIGIBLE * curvatures.mean()))
        entries = int(np.diff(cast(csr_array, self.columns.source).indptr)[chosen].sum())
        H = lasso.from_columns(self.columns.rows, chosen, scales, entries)
        point, sweeps = lasso.minimise(H, *model, ACCURACY, SWEEPS)
        X.passes += (1 + sweeps) * entries / max(X.nnz, 1)
        return point
