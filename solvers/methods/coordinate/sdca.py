"""Proximal stochastic dual coordinate ascent (Shalev-Shwartz and Zhang, 2016, Figure 1) for linear models.

The weights are w = ∇Ψ*(v), where v = −Σ cᵢaᵢxᵢ. A step maximises over one row's aᵢ the lower model of the
dual that Ψ's strong convexity gives. An iteration is a pass in a fresh random order.

The paper has no intercept. Ours is the multiplier of Σ cᵢaᵢ = 0 in an augmented Lagrangian: within a
pass it is the weight of a constant feature, and after it the multiplier moves.
"""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.linalg.rows import (
    DenseRows,
    Rows,
    row_add,
    row_add_twice,
    row_dot,
    row_dots,
    row_entry,
    row_prefetch,
    row_span,
)
from solvers.losses.row_function import RowFunction, dual_step
from solvers.methods.checks import ROUNDING, Checks
from solvers.methods.coordinate.sweeps import shuffle
from solvers.problems.abilities import HasBlockNorm, HasFiniteSum, HasRisk
from solvers.problems.linear.composite import Composite
from solvers.runtime.compiled import vector_kernel

#: The intercept's constant feature adds to the dual's curvature in a row: this share of what a typical row's
#: features add, or if that is more, this share of what the loss adds.
ROW_SHARE, LOSS_SHARE = 0.1, 0.03
PREFETCH_STEPS = 4  # Rows are fetched this many steps early.


@needs(HasFiniteSum, HasRisk, HasBlockNorm)
def sdca(problem: Composite, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    if run.w0.any():
        run.notes.append("the warm start was not used: a dual method starts from dual variables of 0")
    ascent, checks = DualAscent(problem, run.rng), Checks(run)
    for epoch in count(1):
        ascent.sweep(np.arange(problem.n))
        ascent.move_multiplier()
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


def constant_square(problem: Composite) -> float:
    """That of the constant feature which stands for the intercept within a sweep, or 0 without one.

    Under a strong ridge it has to grow with λ, or the intercept would hardly move.
    """
    if not problem.intercept:
        return 0.0
    per_dual = problem.row_loss.scales(np.zeros(problem.n), problem.y)[1] + 1 / problem.curvature
    of_loss = problem.n * problem.scaled_regularizer().strength * per_dual
    return max(ROW_SHARE * (problem.mean(problem.X.usual_squares) or 1.0), LOSS_SHARE * of_loss)


class DualAscent:
    """The method's state. `u` is v divided by the ridge's strength, and w is u soft-thresholded."""

    def __init__(self, problem: Composite, rng: np.random.Generator) -> None:
        penalty, K = problem.scaled_regularizer(), problem.scores_per_row()
        self.problem, self.rng, self.u, self.b = problem, rng, np.zeros(problem.size), np.zeros(K)
        self.outputs = K if problem.task == "multiclass" else None
        self.a = np.zeros(problem.n if self.outputs is None else (problem.n, K))
        self.threshold = penalty.weight / penalty.strength if penalty.weight else None
        self.rho, self._loss = constant_square(problem), problem.row_loss.row_function()
        self.set_strength(penalty.strength)

    def set_strength(self, strength: float) -> None:
        """Take steps as under a ridge of this strength, which may include a proximal term's."""
        self.row_factors = self.problem.row_weights / strength
        self.curvatures = self.row_factors * (self.problem.X.squared_norms + self.rho)
        self._table = np.column_stack([self.problem.y, self.row_factors, self.curvatures])

    def weights(self) -> Array:
        return self.u - np.clip(self.u, -self.threshold, self.threshold) if self.threshold else self.u

    def estimate(self) -> float:
        """Estimate the dual value without a pass over the data.

        The result is not a bound, because v holds rounding errors and the intercept's constraint is not yet
        met.
        """
        problem, penalty = self.problem, self.problem.scaled_regularizer()
        loss_term = problem.mean(self.a @ self.b if self.outputs else self.a * self.b)
        loss_term -= problem.mean(problem.row_loss.conjugate(self.a, problem.y))
        return loss_term - penalty.support(penalty.strength * self.u)

    def sweep(self, rows: Array, relax: float = 1.0) -> None:
        """Visit these rows, which are shuffled in place. A step counts 1/`relax` of the ridge's curvature."""
        problem = self.problem
        shuffle(rows, int(self.rng.integers(2**48)))
        given = (
            problem.X.rows,
            self._loss,
            self.threshold,
            self._table,
            rows,
            relax,
            self.rho,
        )
        if self.outputs is None:
            _sweep(*given, self.a, self.u, self.b)
        elif isinstance(problem.X.rows, DenseRows) and self.threshold is None:
            by_class = problem.by_feature(self.u).T.copy()
            _sweep_classes(*given, self.a, None, by_class, self.b)
            self.u[:] = by_class.T.ravel()
        else:
            _sweep_classes(*given, self.a, problem.by_feature(self.u), None, self.b)
        problem.X.passes += len(rows) / problem.n

    def move_multiplier(self) -> None:
        """Make the present intercept the centre from which the constant feature's weight counts."""
        if self.rho:
            self.b = self.b - self.rho * (self.row_factors @ self.a)


@vector_kernel
def _shrunk(weight: float, threshold: float | None) -> float:
    return weight if threshold is None else weight - min(max(weight, -threshold), threshold)


@vector_kernel
def _sweep(
    rows: Rows,
    loss: RowFunction,
    threshold: float | None,
    table: Array,
    order: Array,
    relax: float,
    rho: float,
    a: Array,
    u: Array,
    b: Array,
) -> None:
    score = np.empty(1)
    for t in range(len(order)):
        i, ahead = order[t], order[min(t + PREFETCH_STEPS, len(order) - 1)]
        row_prefetch(rows, ahead)
        prefetch(table, 3 * ahead)
        prefetch(a, ahead)
        (start, stop), total, old = row_span(rows, i), b[0], a[i]
        if threshold is None:
            total += row_dot(rows, i, u)
        else:
            for entry in range(start, stop):
                j, value = row_entry(rows, i, entry)
                total += value * _shrunk(u[j], threshold)
        score[0] = total
        dual_step(loss, score, 0, a, i, 1, table[i, 0], table[i, 2] / relax)
        if a[i] != old:
            row_add(rows, i, table[i, 1] * (old - a[i]), u)
            b[0] += rho * table[i, 1] * (old - a[i])


@vector_kernel
def _sweep_classes(
    rows: Rows,
    loss: RowFunction,
    threshold: float | None,
    table: Array,
    order: Array,
    relax: float,
    rho: float,
    a: Array,
    u: Array | None,
    by_class: Array | None,
    b: Array,
) -> None:
    """The weights are u, as features × classes, or its transpose, which suits dense rows."""
    K = len(b)
    scores, moves, classes = np.empty(K), np.empty(K), np.arange(K)
    for t in range(len(order)):
        i, ahead = order[t], order[min(t + PREFETCH_STEPS, len(order) - 1)]
        row_prefetch(rows, ahead)
        prefetch(a, K * ahead)
        start, stop = row_span(rows, i)
        if by_class is not None:
            row_dots(rows, i, by_class, classes, moves)
        for k in range(K):
            scores[k], moves[k] = b[k] if by_class is None else b[k] + moves[k], a[i, k]
        if u is not None:
            for entry in range(start, stop):
                j, value = row_entry(rows, i, entry)
                for k in range(K):
                    scores[k] += value * _shrunk(u[j, k], threshold)
        dual_step(loss, scores, 0, a, i * K, K, table[i, 0], table[i, 2] / relax)
        for k in range(K):
            moves[k] = table[i, 1] * (moves[k] - a[i, k])
            b[k] += rho * moves[k]
        if u is not None:
            for entry in range(start, stop):
                j, value = row_entry(rows, i, entry)
                for k in range(K):
                    u[j, k] += value * moves[k]
        if by_class is not None:
            for k in range(1, K, 2):
                row_add_twice(rows, i, by_class, k - 1, moves[k - 1], k, moves[k])
            if K % 2:
                row_add(rows, i, moves[-1], by_class[K - 1])
