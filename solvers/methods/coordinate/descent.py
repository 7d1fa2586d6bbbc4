"""Cyclic proximal coordinate descent (Tseng and Yun, 2009), on working sets and with extrapolation.

A step on a block of weights is a prox step with that block's own Lipschitz constant, and so is exact for one
weight of least squares. An iteration is a sweep over the working set. Between working sets all features are
checked, which gives the certificate.
"""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from solvers.driver.method import Run, Step, needs
from solvers.linalg.columns import column_squares, transposed
from solvers.linalg.data import Array
from solvers.linalg.matrix import Matrix
from solvers.linalg.rows import Rows, row_entry, row_span
from solvers.losses.row_function import RowFunction, dual_step
from solvers.methods.checks import ROUNDING, Checks, check_curvature
from solvers.methods.coordinate.extrapolation import EXTRAPOLATION_SWEEPS, extrapolation_weights
from solvers.methods.coordinate.quadratic import Quadratic
from solvers.methods.coordinate.working_set import working_set
from solvers.problems.abilities import HasBlockNorm, HasFiniteSum, HasGradient
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.positions import ScorePosition
from solvers.regularizers.norms import Groups
from solvers.runtime.compiled import vector_kernel

FIRST_FEATURES = 100  # The size of the first working set.
# The sweeps on a working set end when the violation of the optimality conditions has fallen to this fraction.
VIOLATION_REDUCTION = 0.1
# They also end when they have cost this many passes over the data.
MOST_PASSES = 20


@needs(HasFiniteSum, HasGradient, HasBlockNorm, check=check_curvature)
def cd(problem: Composite, run: Run) -> Iterator[Step]:
    yield Step(0, run.w0)
    penalty, K = problem.scaled_regularizer(), problem.scores_per_row()
    assert penalty.norm is not None
    exact = problem.row_loss.quadratic and penalty.norm.labels is None
    descent = run.carry["cd"] = run.carry.get("cd") or (Quadratic if exact else _Smooth)(problem)
    here, checks, sweeps = cast(ScorePosition, problem.at(run.w0)), Checks(run), 0
    while not checks.stalled:
        chosen = working_set(penalty, here.w, here.risk_gradient, K, FIRST_FEATURES)
        pass_fraction = descent.entries(chosen) / max(problem.X.nnz, 1)
        limit = min(int(MOST_PASSES / (pass_fraction + 1e4 / (problem.X.nnz + 1e4) / MOST_PASSES)), 2000) + 1
        limit = min(limit, (run.max_iterations or 2**62) - sweeps)
        w, done = descent.improve(problem, here, chosen, VIOLATION_REDUCTION, limit)
        problem.X.passes += done * pass_fraction
        here, sweeps = ScorePosition(problem, w, problem.scores_at(w), here.fit.b), sweeps + max(done, 1)
        bound = problem.dual_bound(here)
        yield Step(sweeps, w, bound, here.objective, {"working_set": len(chosen)})
        checks.note(sweeps, bound, here.objective)
    run.notes.append(ROUNDING)


class _Smooth:
    """Any smooth loss. A block is a group, or one feature with all its outputs."""

    def __init__(self, problem: Composite) -> None:
        X, norm = problem.X, problem.scaled_regularizer().norm
        assert norm is not None
        self.columns, self.grouped = transposed(X), norm.labels is not None
        self.counts, self.y = _entries(self.columns), problem.y.astype(np.float64)
        self.blocks = norm.groups() or Groups(np.arange(X.d), np.arange(X.d + 1), np.arange(X.d))
        self.lipschitz = problem.curvature * np.bincount(
            self.blocks.labels, column_squares(X, problem.row_weights)
        )

    def entries(self, chosen: Array) -> float:
        return float(self.counts[chosen].sum())

    def improve(
        self, problem: Composite, here: ScorePosition, chosen: Array, accuracy: float, limit: int
    ) -> tuple[Array, int]:
        K, penalty = problem.scores_per_row(), problem.scaled_regularizer()
        indices = (chosen[:, None] * K + np.arange(K)).ravel()
        w, scores = here.w.copy(), (here.scores + here.fit.b).ravel()
        slopes, blocks = here.fit.slopes.ravel().copy(), np.unique(self.blocks.labels[chosen])
        data = self.columns.rows, self.y, problem.row_weights, problem.row_loss.row_function(), K
        prox = self.blocks, self.lipschitz, self.grouped, penalty.weight, penalty.strength
        points, images, goal = [w[indices]], [scores.copy()], 0.0
        for sweeps in range(1, limit + 1):
            violated = _sweep(*data, *prox, blocks, problem.intercept / problem.curvature, w, scores, slopes)
            if violated <= (goal := goal or accuracy * violated):
                break
            points, images = [*points, w[indices]], [*images, scores.copy()]
            if sweeps % EXTRAPOLATION_SWEEPS == 0:
                self._extrapolate(problem, indices, np.array(points), np.array(images), w, scores, slopes)
                points, images = [w[indices]], [scores.copy()]
        return w, sweeps

    def _extrapolate(
        self,
        problem: Composite,
        indices: Array,
        points: Array,
        images: Array,
        w: Array,
        scores: Array,
        slopes: Array,
    ) -> None:
        """Move w, the scores and the slopes to the extrapolated point, if J is lower there."""
        curvatures = self.lipschitz[self.blocks.labels[indices // problem.scores_per_row()]]
        if not np.isfinite(mixture := extrapolation_weights(points, curvatures)).all():
            return
        ahead, ahead_scores = w.copy(), scores + mixture @ (images[1:] - scores)
        ahead[indices] += mixture @ (points[1:] - points[-1])
        risk, ahead_slopes = problem.loss(problem.by_feature(ahead_scores))
        now = problem.loss(problem.by_feature(scores))[0] + problem.regularization(w)
        if risk + problem.regularization(ahead) < now:
            w[:], scores[:], slopes[:] = ahead, ahead_scores, ahead_slopes.ravel()


def _entries(columns: Matrix) -> Array:
    source = columns.source
    return np.full(columns.n, columns.d) if isinstance(source, np.ndarray) else np.diff(source.indptr)


@vector_kernel
def _sweep(
    columns: Rows,
    y: Array,
    row_weights: Array,
    loss: RowFunction,
    K: int,
    blocks: Groups,
    lipschitz: Array,
    grouped: bool,
    weight: float,
    ridge: float,
    chosen: Array,
    intercept_step: float,
    w: Array,
    scores: Array,
    slopes: Array,
) -> float:
    """Return the 1-norm of the moves, each times its curvature."""
    violated, targets = 0.0, np.empty(K * np.diff(blocks.starts).max())
    for block in chosen:
        members, L = blocks.members[blocks.starts[block] : blocks.starts[block + 1]], lipschitz[block]
        length = 0.0
        for place, j in enumerate(members):
            start, stop = row_span(columns, j)
            for k in range(K):
                target = L * w[j * K + k]
                for entry in range(start, stop):
                    i, value = row_entry(columns, j, entry)
                    target -= value * slopes[np.uint64(np.int64(i) * K + k)]
                targets[place * K + k], length = target, length + target * target
        for place, j in enumerate(members):
            (start, stop), moved = row_span(columns, j), False
            for k in range(K):
                target = targets[place * K + k]
                size = math.sqrt(length) if grouped else abs(target)
                new = target * (1 - weight / size) / (L + ridge) if size > weight else 0.0
                move, w[j * K + k] = new - w[j * K + k], new
                if move != 0.0:
                    violated, moved = violated + abs(move) * (L + ridge), True
                    for entry in range(start, stop):
                        i, value = row_entry(columns, j, entry)
                        scores[np.uint64(np.int64(i) * K + k)] += move * value
            if moved:
                for entry in range(start, stop):
                    _update_slopes(
                        np.int64(row_entry(columns, j, entry)[0]), y, row_weights, loss, K, scores, slopes
                    )
    if intercept_step:
        for k in range(K):
            move = -intercept_step * slopes[k::K].sum()
            scores[k::K] += move
            violated += abs(move) / intercept_step
        for row in range(len(y)):
            _update_slopes(row, y, row_weights, loss, K, scores, slopes)
    return violated


@vector_kernel
def _update_slopes(
    i: Any, y: Array, row_weights: Array, loss: RowFunction, K: int, scores: Array, slopes: Array
) -> None:
    dual_step(loss, scores, i * K, slopes, i * K, K, y[i], 0.0)
    for k in range(K):
        slopes[i * K + k] *= row_weights[i]
