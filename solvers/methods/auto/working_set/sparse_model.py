"""A quadratic model for an L1 problem whose working set is too large for a dense Hessian.

It keeps the scaled columns of the data in single precision, as newGLMNET does (Yuan, Ho and Lin, 2012). With
several classes a row's Hessian is diag(p) − ppᵀ, so a column has two entries for each of its rows, and the
square of the second is subtracted.
"""

import numpy as np

from solvers.linalg.column_cache import ColumnCache
from solvers.linalg.data import Array
from solvers.linalg.rows import SparseRows
from solvers.methods.auto.working_set.hessian import Variables
from solvers.methods.auto.working_set.objective import Penalties
from solvers.methods.auto.working_set.risk import Point, Risk
from solvers.methods.coordinate import lasso
from solvers.runtime.compiled import kernel

NEGLIGIBLE = 0.03  # The share of the mean curvature below which a row is left out.
ACCURACY = 0.1  # Each subproblem cuts the summed violations of the optimality conditions to this share.
SUBPROBLEM_PASSES = 25  # The most that a subproblem may cost, in passes over the data.
SLOW_SHARE, REPEATS = 0.06, 4  # The share of a sweep's entries that is swept again, and how often.


class SparseModel:
    """It serves one whole path, and takes its variables and curvatures anew at each step."""

    def __init__(self, risk: Risk, scale: float, rng: np.random.Generator) -> None:
        self.risk, self.scale, self.rng = risk, scale, rng
        self.cache = ColumnCache(risk.X, np.float32, risk.intercept)
        self._last_move: Array | None = None

    def use(self, variables: Variables, curvatures: Array, expected: Array) -> None:
        """The columns of the `expected` weights, which may soon be needed, are copied in the same pass."""
        risk, K, n = self.risk, self.risk.outputs, self.risk.n
        order = self.rng.permutation(len(variables.at))
        self.at, features, classes = variables.at[order], variables.features[order], variables.classes[order]
        if len(self.cache.missing(features)):
            self.cache.slots(np.concatenate((features, expected // risk.width)))
        slots, roots = self.cache.slots(features), np.sqrt(risk.weights)
        own = np.ascontiguousarray(curvatures.reshape(n, -1)[:, :K].T)
        shared, curved = (own * roots, own * (1 - own)) if K > 1 else (None, own)
        own = np.sqrt(own) * roots * (curved > NEGLIGIBLE * curved.mean())
        entries = int(self.cache.entries(slots).sum())
        rows, diagonal, self.peaks = _scaled(
            self.cache.stored, slots, classes, own, shared, entries * min(K, 2)
        )
        size, signed = n * (K + (K > 1)), None
        if K > 1:
            signs, used = np.where(np.arange(size) < n * K, 1, -1).astype(np.float32), rows.indptr[-1]
            signed = (
                SparseRows(rows.indptr, rows.indices, rows.values[:used] * signs[rows.indices[:used]]),
                signs,
            )
        risk.X.passes += entries / max(risk.entries, 1)
        self.penalised = variables.penalised[order]
        self.H = lasso.Hessian(
            rows, np.arange(len(slots)), diagonal, np.zeros(len(slots)), True, size + 1, signed
        )

    def minimiser(self, point: Point, penalties: Penalties, accuracies: Array, _damping: float) -> Array:
        lengths, moved = np.diff(self.H.rows[0].astype(np.int64)), point.x.copy()
        again = self._slowest(lengths)
        entries = int(lengths.sum() + lengths[again].sum())
        limit = int(
            max(SUBPROBLEM_PASSES * self.risk.costs.of_pass() / (entries + self.H.image_size + 2e4), 50)
        )
        for k in np.flatnonzero(accuracies < np.inf):
            x, l1, l2 = point.x[self.at, k], *(penalty[k] * self.penalised for penalty in penalties)
            g = point.gradient[self.at, k] + l2 * x
            violation = float(lasso.violations(g, x, l1).sum())
            # A feature that only well-fitted rows have is almost flat, and would overshoot. These ridges hold
            # its effect on a score to about the loss's own scale, and vanish with the violations.
            typical = np.clip(violation / len(x) / penalties.l1[k], 1e-12, 1.0) * penalties.l1[k]
            model = lasso.Lasso(g, x, l2 + typical / self.scale * self.peaks, l1)
            moved[self.at, k], sweeps = lasso.minimise(
                self.H, model, ACCURACY * violation, limit, again=again
            )
            self.risk.X.passes += sweeps * entries / max(self.risk.entries, 1)
        self._last_move = moved[:, -1] - point.x[:, -1]
        if self.risk.outputs > 1 and not penalties.l2[0]:
            _recentre(moved.reshape(-1, self.risk.width)[:-1, : self.risk.outputs])
        return moved

    def forget(self) -> None:
        """It learns nothing from its steps."""

    def _slowest(self, lengths: Array) -> Array:
        """Further visits for the weights that the last step moved most, and yet more for the first of those.

        Rare features that almost coincide need thousands of sweeps, which are cheap over them alone. They
        hardly affect J, but the certificate is only as good as the worst feature.
        """
        if self._last_move is None:
            return self.at[:0]
        order = np.argsort(-np.abs(self._last_move[self.at]) * self.peaks)
        work = np.cumsum(lengths[order] + 10) / (lengths + 10).sum()
        return np.concatenate([order[work < SLOW_SHARE], *[order[work < SLOW_SHARE**2]] * REPEATS] * REPEATS)


def _recentre(W: Array) -> None:
    """Softmax does not see what a feature's classes share, and the L1 norm is least if their median is 0."""
    K = W.shape[1]
    crowded = np.flatnonzero(np.abs(np.sign(W) @ np.ones(K)) > (W == 0) @ np.ones(K))
    middle = np.sort(W[crowded], axis=1)[:, [(K - 1) // 2, K // 2]]
    W[crowded] -= np.clip(0.0, middle[:, :1], middle[:, 1:])


@kernel
def _scaled(
    columns: SparseRows, features: Array, classes: Array, own: Array, shared: Array | None, entries: int
) -> tuple[SparseRows, Array, Array]:
    """The scaled columns, the Hessian's diagonal, and the largest magnitude in each column of the data."""
    (K, n), at = own.shape, 0
    indptr = np.zeros(len(features) + 1, np.uint32)
    diagonal, peaks = np.empty(len(features)), np.empty(len(features))
    indices, values = np.empty(entries + 2, np.uint32), np.empty(entries + 2, np.float32)
    for v in range(len(features)):
        j, k, total, peak = features[v], classes[v], 0.0, np.float32(0.0)
        scales = own[k]
        for entry in range(columns.indptr[j], columns.indptr[j + 1]):
            i, peak = columns.indices[entry], max(peak, abs(columns.values[entry]))
            scaled = np.float32(columns.values[entry] * scales[i])
            indices[np.uint64(at)], values[np.uint64(at)] = k * n + i, scaled
            total += np.float64(scaled) ** 2
            at += scaled != 0.0
            if shared is not None and scaled != 0.0:
                other = np.float32(0.999999 * columns.values[entry] * shared[k, i])
                indices[at], values[at], at = K * n + i, other, at + 1
                total -= np.float64(other) ** 2
        indptr[v + 1], diagonal[v], peaks[v] = at, total, peak
    return SparseRows(indptr, indices, values), diagonal, peaks
