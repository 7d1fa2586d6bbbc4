"""`auto` for the L1-regularized logistic loss: proximal Newton steps on a working set of features.

The outline is that of newGLMNET (Yuan, Ho and Lin, 2012), and the certificate is the problem's own.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from solvers.compiled import kernel
from solvers.data import Array
from solvers.linalg.gram import row_cost
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import Rows, row_entry, row_span
from solvers.method import Run, Step, needs
from solvers.methods.auto import lasso
from solvers.methods.auto.systems import CHOLESKY_LIMIT, CholeskySystem, Design, stepped
from solvers.problems.l1_logistic import L1Logistic, L1Position

ACCURACY = 0.1  # Each subproblem cuts the violation of the optimality conditions to this share.
GRAM_SWEEPS = 15  # What a subproblem is expected to need, until one has been solved.
SUBPROBLEM_PASSES = 50  # The most that a subproblem may cost, in passes over the data.
FIRST_FEATURES = 2000  # The size of the first working set.
NEGLIGIBLE = 0.03  # Rows with less than this share of the mean curvature are left out of the Hessian.
STUBBORN = 200  # The features in a step that is spent on the slowest alone.
DAMPING = 0.5
PATIENCE = 15  # Steps that may pass without narrowing the gap, before rounding is blamed.


def _is_l1_logistic(problem: Any, _settings: object) -> str | None:
    return None if isinstance(problem, L1Logistic) else "it needs the L1-regularized logistic loss"


@needs(check=_is_l1_logistic)
def auto_l1(problem: L1Logistic, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    hessians = run.carry.setdefault("l1", Hessians(problem.X))
    here, bound, least, idle = problem.at(run.w0), 0.0, np.inf, 0
    focused, p = False, np.zeros(problem.size)
    for iteration in count(1):
        bound = max(bound, problem.dual_bound(here))
        yield Step(iteration, here.w, bound, here.objective)
        least, idle = min(least, here.objective - bound), 0 if here.objective - bound < least else idle + 1
        if idle > PATIENCE:
            run.notes.append("rounding errors keep the duality gap from narrowing further")
            return
        violations = np.abs(here.subgradient())
        focused = hessians.exhausted and not focused
        chosen = run.rng.permutation(_stubborn(np.abs(p) * hessians.peaks) if focused else _working_set(here))
        accuracy = ACCURACY**2 if focused else ACCURACY
        p = np.zeros(problem.size)
        p[chosen] = hessians.newton_point(here, chosen, violations[chosen], accuracy) - here.w[chosen]
        here = _backtrack(here, p)


def _working_set(here: L1Position) -> Array:
    """The features in use, and at most as many of the most wanted others."""
    used = np.flatnonzero(here.w != 0)
    pressure = np.abs(here.loss_gradient)
    pressure[used] = 0.0
    wanted = np.flatnonzero(pressure > 0.9 * here.problem.lam)
    room = max(FIRST_FEATURES, len(used))
    if len(wanted) > room:
        wanted = wanted[np.argpartition(-pressure[wanted], room)[:room]]
    return np.concatenate([used, wanted])


def _stubborn(moves: Array) -> Array:
    """The few features that moved most in a subproblem that ran out of sweeps.

    Rare features that almost coincide need thousands of sweeps, which are cheap over them alone. They hardly
    affect J, but the certificate is only as good as the worst feature.
    """
    moved = np.flatnonzero(moves)
    return moved[np.argsort(-moves[moved])[:STUBBORN]]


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
        #: Whether the last subproblem ran out of sweeps.
        self.exhausted = False
        self.system: CholeskySystem | None = None
        self._consider_gram(2 * GRAM_SWEEPS * X.n * X.row_length)

    def _consider_gram(self, work: float) -> None:
        """Change to a Gram matrix for good, if it costs less than this work on the columns."""
        X = self.X
        if X.d <= CHOLESKY_LIMIT and X.n * row_cost(X) + 20 * X.d**2 < work:
            self.system, self.exhausted = CholeskySystem(Design(X, intercept=False)), False

    @cached_property
    def columns(self) -> Matrix:
        self.X.passes += 1
        return Matrix(csr_array(self.X.source.T))

    @cached_property
    def peaks(self) -> Array:
        self.X.passes += 1
        return _column_peaks(self.X.rows, self.X.n, self.X.d)

    def newton_point(self, here: L1Position, chosen: Array, violations: Array, accuracy: float) -> Array:
        """The chosen weights after a Newton step.

        A feature that only well-classified rows have is almost flat, and would overshoot. The ridges hold
        its effect on a margin to about 1, and vanish with the violations of the optimality conditions.
        """
        X, curvatures, lam = self.X, here.errors * (1 - here.errors), here.problem.lam
        typical = np.clip(violations.sum() / max(len(chosen), 1), 1e-12 * lam, lam)
        ridges = DAMPING * X.n * typical * self.peaks[chosen]
        model = lasso.Lasso(X.n * here.loss_gradient[chosen], here.w[chosen], ridges, X.n * lam)
        goal = accuracy * X.n * float(violations.sum())
        if self.system:
            self.system.update(*stepped(curvatures))
            gram = np.tril(self.system.gram)
            H = lasso.from_gram((gram + np.tril(gram, -1).T)[np.ix_(chosen, chosen)])
            return lasso.minimise(H, model, goal / 10, self._sweeps(len(chosen) ** 2 / 4))[0]
        scales = np.sqrt(curvatures * (curvatures > NEGLIGIBLE * curvatures.mean()))
        entries = int(np.diff(cast(csr_array, self.columns.source).indptr)[chosen].sum())
        H = lasso.from_columns(self.columns.rows, chosen, scales, entries)
        point, sweeps = lasso.minimise(H, model, goal, limit := self._sweeps(entries + 2 * X.n))
        self.exhausted = sweeps == limit
        X.passes += (1 + sweeps) * entries / max(X.nnz, 1)
        self._consider_gram(2 * sweeps * entries)
        return point

    def _sweeps(self, work: float) -> int:
        """How many sweeps of this cost a subproblem may take."""
        return int(max(SUBPROBLEM_PASSES * self.X.n * self.X.row_length / (work + 2e4), 50))


@kernel
def _column_peaks(rows: Rows, n: int, d: int) -> Array:
    peaks = np.zeros(d)
    for i in range(n):
        start, stop = row_span(rows, i)
        for k in range(start, stop):
            j, value = row_entry(rows, i, k)
            peaks[j] = max(peaks[j], abs(value))
    return peaks
