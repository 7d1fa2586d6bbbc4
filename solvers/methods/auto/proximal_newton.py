"""Proximal Newton steps on a working set, for a smooth loss of one score beside l1 or elastic_net.

The outline is that of newGLMNET (Yuan, Ho and Lin, 2012), and the certificate is the problem's own.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import count
from typing import cast

import numpy as np
from scipy.sparse import csr_array

from solvers.compiled import kernel
from solvers.data import Array
from solvers.linalg.gram import row_cost
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import Rows, row_entry, row_span
from solvers.method import Run, Step
from solvers.methods.auto.systems import CHOLESKY_LIMIT, CholeskySystem, Design, stepped
from solvers.methods.backtracking import backtrack
from solvers.methods.coordinate import lasso
from solvers.methods.coordinate.working_set import working_set
from solvers.problems.composite import Composite
from solvers.problems.positions import ScorePosition

ACCURACY = 0.1  # Each subproblem cuts the violation of the optimality conditions to this share.
GRAM_SWEEPS = 15  # What a subproblem is expected to need, until one has been solved.
SUBPROBLEM_PASSES = 50  # The most that a subproblem may cost, in passes over the data.
FIRST_FEATURES = 2000  # The size of the first working set.
NEGLIGIBLE = 0.03  # Rows with less than this share of the mean curvature are left out of the Hessian.
STUBBORN = 200  # The features in a step that is spent on the slowest alone.
DAMPING = 0.5
PATIENCE = 15  # Steps that may pass without narrowing the gap.


def proximal_newton(problem: Composite, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    hessians, penalty = run.carry.setdefault("l1", Hessians(problem)), problem.scaled_regularizer()
    here, bound, least, idle = cast(ScorePosition, problem.at(run.w0)), 0.0, np.inf, 0
    focused, p = False, np.zeros(problem.size)
    for iteration in count(1):
        bound = max(bound, problem.dual_bound(here))
        yield Step(iteration, here.w, bound, here.objective)
        least, idle = min(least, here.objective - bound), 0 if here.objective - bound < least else idle + 1
        if idle > PATIENCE:
            return
        focused = hessians.exhausted and not focused
        if focused:
            chosen = _stubborn(np.abs(p) * hessians.peaks)
        else:
            chosen = working_set(penalty, here.w, here.risk_gradient, 1, FIRST_FEATURES)
        chosen, p = run.rng.permutation(chosen), np.zeros(problem.size)
        p[chosen] = hessians.newton_point(problem, here, chosen, ACCURACY ** (1 + focused)) - here.w[chosen]
        here = _search(problem, here, p)


def _stubborn(moves: Array) -> Array:
    """The few features that moved most in a subproblem that ran out of sweeps.

    Rare features that almost coincide need thousands of sweeps, which are cheap over them alone. They hardly
    affect J, but the certificate is only as good as the worst feature.
    """
    moved = np.flatnonzero(moves)
    return moved[np.argsort(-moves[moved])[:STUBBORN]]


def _search(problem: Composite, here: ScorePosition, p: Array) -> ScorePosition:
    """Armijo's rule, as Tseng and Yun (2009) state it for a composite objective."""
    promised = here.risk_gradient @ p + problem.regularization(here.w + p) - problem.regularization(here.w)
    found = backtrack(
        partial(here.moved, p=p, rates=problem.scores_at(p)),
        lambda step, ahead: ahead.objective <= here.objective * (1 + 1e-14) + 0.01 * step * promised,
        lambda step, _: step < 1e-18,
    )
    return found[1] if found else here


class Hessians:
    """The loss's Hessian on a working set, in whichever form is cheaper to sweep over."""

    def __init__(self, problem: Composite) -> None:
        self.X = X = problem.X
        self.intercept = problem.intercept
        #: Whether the last subproblem ran out of sweeps.
        self.exhausted = False
        self.system: CholeskySystem | None = None
        self._consider_gram(2 * GRAM_SWEEPS * X.n * X.row_length)

    def _consider_gram(self, work: float) -> None:
        """Change to a Gram matrix for good, if it costs less than this work on the columns."""
        X = self.X
        if X.d <= CHOLESKY_LIMIT and X.n * row_cost(X) + 20 * X.d**2 < work:
            self.system, self.exhausted = CholeskySystem(Design(X, self.intercept)), False

    @cached_property
    def columns(self) -> Matrix:
        self.X.passes += 1
        return Matrix(csr_array(self.X.source.T))

    @cached_property
    def peaks(self) -> Array:
        self.X.passes += 1
        return _column_peaks(self.X.rows, self.X.n, self.X.d)

    def newton_point(self, problem: Composite, here: ScorePosition, chosen: Array, accuracy: float) -> Array:
        """The chosen weights after a Newton step.

        A feature that only well-classified rows have is almost flat, and would overshoot. The ridges hold
        its effect on a margin to about 1, and vanish with the violations of the optimality conditions.
        """
        X, penalty, violations = self.X, problem.scaled_regularizer(), np.abs(here.subgradient()[chosen])
        curvatures = X.n * problem.weighted(
            problem.row_loss.smoothed(here.scores, problem.y, here.fit.b).second
        )
        typical = np.clip(violations.sum() / max(len(chosen), 1), 1e-12 * penalty.weight, penalty.weight)
        reach = problem.row_loss.scales(here.scores + here.fit.b, problem.y)[0]
        ridges = X.n * (DAMPING * typical / reach * self.peaks[chosen] + penalty.strength)
        model = lasso.Lasso(X.n * here.smooth_gradient[chosen], here.w[chosen], ridges, X.n * penalty.weight)
        goal = accuracy * X.n * float(violations.sum())
        if self.system:
            self.system.update(*stepped(curvatures))
            gram = np.tril(self.system.gram)
            gram, border = (gram + np.tril(gram, -1).T)[np.ix_(chosen, chosen)], self.system.border
            if self.intercept and border[-1] > 0:
                gram -= np.outer(border[chosen], border[chosen] * ((1 - 1e-12) / border[-1]))
            H = lasso.from_gram(gram)
            return lasso.minimise(H, model, goal / 10, self._sweeps(len(chosen) ** 2 / 4))[0]
        scales = np.sqrt(curvatures * (curvatures > NEGLIGIBLE * curvatures.mean()))
        entries = int(np.diff(cast(csr_array, self.columns.source).indptr)[chosen].sum())
        H = lasso.from_columns(self.columns.rows, chosen, scales, entries, self.intercept)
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
