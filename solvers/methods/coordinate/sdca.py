"""Proximal stochastic dual coordinate ascent (Shalev-Shwartz and Zhang, 2016, Figure 1) for linear models.

The weights are w = ∇Ψ*(v), where v = −Σ cᵢaᵢxᵢ. A step maximises over one row's aᵢ the lower model of the
dual that Ψ's strong convexity gives. An iteration is a pass in a fresh random order.
"""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from solvers.compiled import vector_kernel
from solvers.data import Array
from solvers.linalg.rows import Rows, row_entry, row_prefetch, row_span
from solvers.losses.row_function import RowFunction, dual_step
from solvers.method import Run, Step, needs
from solvers.methods.checks import ROUNDING, Checks
from solvers.problems.abilities import HasBlockNorm, HasFiniteSum, HasRisk
from solvers.problems.composite import Composite

AHEAD = 4  # Rows are fetched this many steps early.


def _check(problem: Composite, _settings: object) -> str | None:
    if problem.intercept:
        return "an intercept's constraint on the dual variables leaves none free to move alone"
    return None


@needs(HasFiniteSum, HasRisk, HasBlockNorm, check=_check)
def sdca(problem: Composite, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    if run.w0.any():
        run.notes.append("the warm start was not used: a dual method starts from dual variables of 0")
    ascent, checks = DualAscent(problem), Checks(run)
    for epoch in count(1):
        ascent.sweep(run.rng.permutation(problem.n))
        if not checks.due(epoch):
            yield Step(epoch, ascent.weights, objective=math.inf)
            continue
        w = ascent.weights()
        objective = problem.objective(w)
        bound = problem.bound_from(ascent.a, objective)
        yield Step(epoch, w, bound, objective)
        checks.note(epoch, bound, objective)
        if checks.stalled:
            run.notes.append(ROUNDING)
            return


class DualAscent:
    """`u` is v over the ridge, so that w is u shrunk by the L1 term's threshold."""

    def __init__(self, problem: Composite) -> None:
        penalty = problem.scaled_regularizer()
        self.problem, self.u = problem, np.zeros(problem.size)
        self.outputs = problem.scores_per_row() if problem.task == "multiclass" else None
        self.a = np.zeros(problem.n if self.outputs is None else (problem.n, self.outputs))
        self.threshold = penalty.weight / penalty.strength if penalty.weight else None
        self.gains, self.y = problem.shares / penalty.strength, problem.y.astype(np.float64)
        self.curvatures = self.gains * problem.X.squared_norms

    def weights(self) -> Array:
        return self.u - np.clip(self.u, -self.threshold, self.threshold) if self.threshold else self.u

    def sweep(self, order: Array) -> None:
        problem = self.problem
        data = problem.X.rows, self.y, problem.row_loss.row_function(), self.outputs, self.threshold
        _sweep(*data, self.gains, self.curvatures, order, self.a.reshape(-1), self.u)
        problem.X.passes += len(order) / problem.n


@vector_kernel
def _sweep(
    rows: Rows,
    y: Array,
    loss: RowFunction,
    outputs: int | None,
    threshold: float | None,
    gains: Array,
    curvatures: Array,
    order: Array,
    a: Array,
    u: Array,
) -> None:
    K = np.uint64(1 if outputs is None else outputs)
    scores, old = np.empty(K), np.empty(K)
    for t in range(len(order)):
        i = order[t]
        row_prefetch(rows, order[min(t + AHEAD, len(order) - 1)])
        (start, stop), first = row_span(rows, i), np.uint64(i) * K
        for k in range(K):
            total = 0.0
            for entry in range(start, stop):
                j, value = row_entry(rows, i, entry)
                weight = u[np.uint64(j) * K + k]
                if threshold is not None:
                    weight -= min(max(weight, -threshold), threshold)
                total += value * weight
            scores[k], old[k] = total, a[first + k]
        dual_step(loss, scores, 0, a, first, K, y[i], curvatures[i])
        for k in range(K):
            move = gains[i] * (old[k] - a[first + k])
            if move != 0.0:
                for entry in range(start, stop):
                    j, value = row_entry(rows, i, entry)
                    u[np.uint64(j) * K + k] += move * value
