"""`auto` for the elastic net: coordinate descent with Anderson extrapolation (Bertrand and Massias, 2021)."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from solvers.compiled import vector_kernel
from solvers.data import Array
from solvers.linalg.gram import row_cost, solve_positive
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import Rows, row_add, row_dot
from solvers.method import Run, Step, needs
from solvers.methods.accelerated.agm import agm_inf
from solvers.problems.elastic_net import ElasticNet

SWEEPS = 5  # Between extrapolations.
GRAM_PASSES = 60  # The Gram matrix is used if it is smaller than the data and costs at most so many passes.
ROUND_PASSES = 20  # The most work between two looks at the gap.


@needs(check=lambda problem, _: None if isinstance(problem, ElasticNet) else "it needs the elastic net")
def auto_elastic_net(problem: ElasticNet, run: Run) -> Iterator[Step]:
    """Sweep the features that are non-zero or would like to be, then check them all against the dual.

    The constraint does not separate by feature, so that form goes to AGM with restarts.
    """
    if problem.ball:
        yield from agm_inf(problem, run, restart=True)
        return
    w, penalty, descent = run.w0, problem.penalty(), None
    least, narrowest = math.inf, math.inf
    for t in count():
        risk, slope = problem.risk(w)
        objective, bound = penalty.value(w) + risk, float(penalty.least(slope, risk - slope @ w))
        yield Step(t, w, bound, objective)
        if objective >= least and objective - bound >= narrowest:
            run.notes.append("rounding allows no more progress")
            return
        least, narrowest = min(least, objective), min(narrowest, objective - bound)
        descent = descent or _Descent(problem, w)
        descent.improve(w, np.flatnonzero((w != 0) | (np.abs(slope) > penalty.l1)))


class _Descent:
    """Works in units of n·J/2. `state` is Xw − y followed by its sum, or XᵀXw − Xᵀy with the Gram matrix."""

    def __init__(self, problem: ElasticNet, w: Array) -> None:
        X, self.n = problem.X, problem.n
        self.X, self.l2 = X, problem.lam * X.n / 2
        self.l1 = self.l2 * problem.gamma
        self.gram = X.d**2 <= X.nnz and row_cost(X) <= GRAM_PASSES * X.row_length
        if self.gram:
            gram = problem.gram()
            self.columns, self.sums = Matrix(gram), np.zeros(X.d)
            self.curvatures = gram.diagonal().copy()
            self.target = X.combine(problem.y) - problem.sums * problem.y.mean()
        else:
            source = X.source.T
            self.columns = Matrix(
                np.ascontiguousarray(source) if isinstance(source, np.ndarray) else source.tocsr()
            )
            self.sums, self.target = problem.sums, problem.y
            self.curvatures = self.columns.squared_norms - self.sums**2 / X.n
            X.passes += 3
        state = self.columns.combine(w) - self.target
        self.state = np.append(state, state.sum() if problem.intercept and not self.gram else 0.0)

    def improve(self, w: Array, which: Array) -> None:
        """Extrapolated sweeps, until they gain a thousandth of what the first did."""
        cost = SWEEPS * self.columns.nnz * len(which) / len(w) / max(self.X.nnz, 1)
        value, first_gain = self._value(w[which], self.state, which), 0.0
        for _ in range(min(math.ceil(ROUND_PASSES / (cost + 1e-9)), 200)):
            before, value = value, self._extrapolated_sweeps(w, which)
            self.X.passes += cost
            first_gain = max(first_gain, before - value)
            if before - value <= 1e-3 * first_gain:
                break

    def _extrapolated_sweeps(self, w: Array, which: Array) -> float:
        points, states = np.empty((SWEEPS + 1, len(which))), np.empty((SWEEPS, len(self.state)))
        points[0] = w[which]
        for k in range(SWEEPS):
            constants = self.curvatures, self.sums, float(self.n), self.l1, self.l2, self.gram
            _sweep(self.columns.rows, which, w, self.state, *constants)
            points[k + 1], states[k] = w[which], self.state
        value, moves = self._value(points[-1], self.state, which), np.diff(points, axis=0)
        shares = solve_positive(moves @ moves.T, np.ones(SWEEPS))
        if (
            np.abs(shares).sum() < 1e4 * shares.sum()
        ):  # Larger shares would leave rounding errors in the state.
            shares /= shares.sum()
            point, state = shares @ points[1:], shares @ states
            if (extrapolated := self._value(point, state, which)) < value:
                w[which], self.state, value = point, state, extrapolated
        return value

    def _value(self, point: Array, state: Array, which: Array) -> float:
        """The objective up to a constant, for weights that are 0 outside `which`."""
        if self.gram:
            squares = point @ (state[which] - self.target[which])
        else:
            squares = state[:-1] @ state[:-1] - state[-1] ** 2 / self.n
        return float(0.5 * (squares + self.l2 * point @ point) + self.l1 * np.abs(point).sum())


@vector_kernel
def _sweep(
    columns: Rows,
    which: Array,
    w: Array,
    state: Array,
    curvatures: Array,
    sums: Array,
    n: float,
    l1: float,
    l2: float,
    gram: bool,
) -> None:
    for j in which:
        slope = state[j] if gram else row_dot(columns, j, state) - sums[j] * state[-1] / n
        pull = curvatures[j] * w[j] - slope
        new = (pull - min(max(pull, -l1), l1)) / (curvatures[j] + l2)
        if new != w[j]:
            row_add(columns, j, new - w[j], state)
            state[-1] += (new - w[j]) * sums[j]
            w[j] = new
