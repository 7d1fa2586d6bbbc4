"""A quadratic model for an L1 problem whose working set is too large, or too sparse, for a dense Hessian.

It is the scaled columns of the data in single precision, as in newGLMNET (Yuan, Ho and Lin, 2012). With one
output, the intercept is eliminated. Several classes are swept in turn, and each sees what the others did.
"""

from typing import NamedTuple

import numpy as np

from solvers.linalg.column_cache import ColumnCache
from solvers.linalg.data import Array
from solvers.linalg.rows import SparseRows
from solvers.methods.auto.working_set.hessian import Variables
from solvers.methods.auto.working_set.objective import Penalties
from solvers.methods.auto.working_set.risk import Point, Risk
from solvers.methods.coordinate import lasso
from solvers.runtime.compiled import inner, vector_kernel

NEGLIGIBLE = 0.03  # The share of the mean curvature below which a row of the usual length is left out.
ACCURACY = 0.1  # A subproblem cuts the summed violations of the optimality conditions to this share.
SUBPROBLEM_PASSES = 25  # The most that a subproblem may cost, in passes over the data.
SLOW_SHARE, REPEATS = 0.06, 4  # The share of a sweep's entries that is swept again, and how often.


class Columns(NamedTuple):
    """The data by columns, and for each variable its column there, its row in a point and its factor."""

    stored: SparseRows
    slots: Array
    at: Array
    penalised: Array


class Curved(NamedTuple):
    """The rows' weights, and their curvatures or class probabilities, with `width` entries for each row."""

    weights: Array
    curvatures: Array
    #: `relative_lengths`.
    lengths: Array
    outputs: int
    width: int
    #: Whether there is one intercept, which is then no variable.
    centres: bool
    #: `Objective.scale`.
    scale: float


def relative_lengths(risk: Risk) -> Array:
    """Each row's squared length over the median, and at least 1. A long row matters even if it is flat."""
    lengths = risk.X.squared_norms
    return np.maximum(lengths / (np.median(lengths[:: len(lengths) // 200 + 1]) or 1.0), 1.0)


class SparseModel:
    """It serves one whole path, and takes its variables and curvatures anew at each step."""

    work = 0.0  # Its sweeps count as passes.

    def __init__(self, risk: Risk, scale: float, rng: np.random.Generator) -> None:
        self.risk, self.scale, self.rng = risk, scale, rng
        self.centres = risk.intercept and risk.outputs == 1
        self.cache = ColumnCache(risk.X, np.float32, risk.intercept and not self.centres)
        self._lengths = relative_lengths(risk)
        #: For each row of a point, how far its last move could change a score.
        self._effects = np.zeros(len(risk.origin.x))

    def use(self, variables: Variables, curvatures: Array, expected: Array) -> None:
        """The columns of the `expected` weights, which may soon be needed, are copied in the same pass."""
        risk, order = self.risk, self.rng.permutation(len(variables.at) - self.centres)
        if len(self.cache.missing(features := variables.features[order])):
            self.cache.slots(np.concatenate((features, expected // risk.width)))
        slots = self.cache.slots(features)
        self.columns = Columns(self.cache.stored, slots, variables.at[order], variables.penalised[order])
        self.curved = Curved(
            risk.weights,
            curvatures.flatten(),
            self._lengths,
            risk.outputs,
            risk.width,
            self.centres,
            self.scale,
        )

    def minimiser(self, point: Point, penalties: Penalties, accuracies: Array, _proximal: float) -> Array:
        risk, moved = self.risk, point.x.copy()
        lengths = self.cache.entries(self.columns.slots).astype(np.int64)
        order = np.concatenate((np.arange(len(lengths)), self._slowest(lengths)))
        if risk.outputs > 1:
            order = order[np.argsort((self.columns.at % risk.width).astype(np.uint16)[order], kind="stable")]
        entries = int(lengths[order].sum())
        limit = int(
            max(SUBPROBLEM_PASSES * risk.costs.of_pass() / (entries + risk.n * risk.outputs + 2e4), 50)
        )
        for k in np.flatnonzero(accuracies < np.inf):
            x, gradient, (l1, l2) = moved[:, k].copy(), point.gradient[:, k].copy(), (p[k] for p in penalties)
            given = l1, l2, accuracies[k], ACCURACY, limit, order
            effects, sweeps = column_step(self.columns, self.curved, x, gradient, *given)
            moved[:, k], self._effects[self.columns.at] = x, effects
            risk.X.passes += (sweeps + 1) * entries / max(risk.entries, 1)
        return moved

    def forget(self) -> None:
        """It learns nothing from its steps."""

    def _slowest(self, lengths: Array) -> Array:
        """Further visits for the weights that the last step moved most, and yet more for the first of those.

        Rare features that almost coincide need thousands of sweeps, which are cheap over them alone. They
        hardly affect J, but the certificate is only as good as the worst feature.
        """
        order = np.argsort(-self._effects[self.columns.at])
        work = np.cumsum(lengths[order] + 10) / (lengths + 10).sum()
        return np.concatenate([order[work < SLOW_SHARE], *[order[work < SLOW_SHARE**2]] * REPEATS] * REPEATS)


@vector_kernel
def column_step(
    columns: Columns,
    curved: Curved,
    x: Array,
    gradient: Array,
    l1: float,
    l2: float,
    accuracy: float,
    share: float,
    limit: int,
    order: Array,
) -> tuple[Array, int]:
    """Move x in place, until no violation is beyond the accuracy or their sum has fallen to this share.

    Return how far each variable's move could change a score, and the number of sweeps.
    """
    (H, peaks, root), at, size = _scaled(columns, curved), columns.at, len(columns.at)
    model, violated = lasso.Lasso(np.empty(size), np.empty(size), np.empty(size), np.empty(size)), 0.0
    shift = -gradient[-1] / root if root else 0.0
    for v in range(size):
        model.w[v], model.weights[v] = x[at[v]], l1 * columns.penalised[v]
        model.g[v] = gradient[at[v]] + l2 * columns.penalised[v] * x[at[v]] + shift * H.means[v]
        violated += max(lasso.violation(model.g[v], model.w[v], model.weights[v]), 0.0)
    # A feature that only well-fitted rows have is almost flat, and would overshoot. These ridges hold its
    # effect on a score to about the loss's own scale, and vanish with the violations.
    typical = min(max(violated / max(size, 1), 1e-12 * l1), l1) / curved.scale
    for v in range(size):
        model.ridges[v] = l2 * columns.penalised[v] + typical * peaks[v]
    point, sweeps = lasso.minimise(H, model, share * violated, accuracy, limit, order)
    for v in range(size):
        move, x[at[v]] = point[v] - model.w[v], point[v]
        shift, peaks[v] = shift - move * H.means[v], peaks[v] * abs(move)
    x[-1] += shift / root if root else 0.0
    return peaks, sweeps


@inner
def _scaled(columns: Columns, curved: Curved) -> tuple[lasso.Hessian, Array, float]:
    """The Hessian, each column's largest magnitude, and the root of an eliminated intercept's curvature."""
    (stored, slots, at, _), (weights, curvatures, lengths, K, width, centres, _) = columns, curved
    n, size, mean, total, entries, end = len(weights), len(slots), 0.0, 0.0, 1, np.uint64(0)
    scales, roots = np.empty((K, n)), np.empty((K, 2, n) if K > 1 else (0, 2, 0))
    for i in range(n):
        for k in range(K):
            mean += curvatures[i * width + k] * (1.0 - (K > 1) * curvatures[i * width + k]) / (n * K)
    for k in range(K):
        for i in range(n):
            p = curvatures[i * width + k] * 0.999999  # Rounding must not take a row's sum past 1.
            p *= p * (1.0 - (K > 1) * p) * lengths[i] > NEGLIGIBLE * mean
            scales[k, i] = np.sqrt(weights[i] * p * (1.0 - (K > 1) * p))
            total += scales[k, i] * scales[k, i]
            if K > 1:
                roots[k, 0, i], roots[k, 1, i] = np.sqrt(p), 1 / np.sqrt(1.0 - p)
    for v in range(size):
        entries += int(stored.indptr[slots[v] + 1] - stored.indptr[slots[v]])
    indptr, indices = np.zeros(size + 1, np.uint32), np.empty(entries, np.uint32)
    values, root = np.empty(entries, np.float32), np.sqrt(total) if centres else 0.0
    which, classes = np.empty(size, np.int64), np.empty(size, np.int64)
    diagonal, means, peaks = np.empty(size), np.empty(size), np.empty(size)
    for v in range(size):
        k, square, total, peak = at[v] % width, 0.0, 0.0, 0.0
        for entry in range(stored.indptr[slots[v]], stored.indptr[slots[v] + 1]):
            i, value = stored.indices[entry], stored.values[entry]
            scaled, peak = np.float32(value * scales[k, i]), max(peak, abs(value))
            indices[end], values[end] = k * n + i, scaled
            square, total = square + np.float64(scaled) ** 2, total + scaled * scales[k, i]
            end += np.uint64(scaled != 0.0)
        indptr[v + 1], which[v], classes[v], peaks[v] = end, v, k, peak
        means[v] = total / root if root else 0.0
        diagonal[v] = lasso.centred(square, means[v])
    rows, image_size = SparseRows(indptr, indices, values), n * (K + (K > 1)) + 1
    return lasso.Hessian(rows, which, diagonal, means, True, image_size, classes, roots), peaks, root
