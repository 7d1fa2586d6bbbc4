"""The working set: the weights in use, and the others whose gradient is nearest to λ or furthest past it."""

from typing import Any

import numpy as np

from solvers.linalg.data import Array
from solvers.methods.auto.working_set.costs import LARGEST_HESSIAN
from solvers.methods.auto.working_set.hessian import Variables
from solvers.methods.auto.working_set.risk import Point, Risk
from solvers.methods.coordinate.lasso import violation
from solvers.regularizers.penalty import Penalty
from solvers.runtime.compiled import vector_kernel

#: A set may hold so many weights, with a dense or a sparse model, or twice as many as are in use.
LEAST_DENSE, LEAST_SPARSE = 120, 2000
PER_ROOT = 1.5  # More rows bear more weights: so many for each unit of their number's square root.
#: So few weights are all taken, which spares choosing again. At one λ of tall data, five times as many are.
FEW_WEIGHTS = 64
#: Columns are copied out of so many entries, if they hold at most this share of dense or sparse ones.
LEAST_ENTRIES, DENSE_SHARE, SPARSE_SHARE = 100_000, 0.35, 0.7
#: A path takes every weight once it has chosen this share of them, and can then keep its Hessian.
PATH_SHARE = 0.7


class WorkingSet:
    """`risk` is that of the chosen features, or the whole. `variables` are the chosen weights' rows in it."""

    def __init__(self, whole: Risk, takes_all: bool, is_path: bool) -> None:
        self.whole = self.risk = whole
        self._weights, self.is_path = whole.d * whole.width, is_path
        few = FEW_WEIGHTS * (1 if is_path or whole.outputs > 1 or whole.n < 20 * whole.d else 5)
        self.is_complete = takes_all or whole.d * whole.outputs <= few
        self.chosen = self._every_weight() if self.is_complete else np.arange(0)
        self.variables = Variables.of(whole, self.chosen)
        #: Whether it has outgrown a dense Hessian, and then the weights that may soon be needed.
        self.is_sparse, self.expected = False, self.chosen
        #: By what share of λ the gradient of a weight outside the set was last past λ.
        self.excluded = 0.0

    def survey(self, gradient: Array, l1: Array) -> Array:
        """Each weight's largest ratio of its gradient to λ. This also renews `excluded`."""
        ratios = _ratios(gradient[: self._weights], l1)
        if len(self.whole.factors):
            ratios = np.nan_to_num(ratios / self.whole.factors.repeat(self.whole.width), posinf=np.inf)
        self._note_excluded(ratios)
        return ratios

    def violations(self, point: Point, l1: Array, l2: Array) -> Array:
        """For each point, how far the chosen weights are off their optimality conditions.

        The first row has the worst as a share of λ, and the second their mean over the sizes of the features.
        """
        return _violations(
            *point[:2], *self.variables[:2], self.variables.penalised, self.risk.columns.sizes, l1, l2
        )

    def choose(self, point: Point, gradient: Array, ratios: Array, threshold: float) -> Point:
        """Take the weights whose ratio is above the threshold. Return the point in the new risk's rows.

        Far from the optimum most weights are past λ, so the set's size is limited.
        """
        old, nonzero = self.risk, np.flatnonzero(_ratios(point.x, np.ones(point.x.shape[1])) > 0)
        used = self._rows(old)[nonzero] if old is not self.whole else nonzero
        ratios[used[used < self._weights]] = np.inf
        least = max(LEAST_DENSE, int(PER_ROOT * self.whole.n**0.5))
        least, threshold = (LEAST_SPARSE, 0.9) if self.is_sparse else (least, threshold)
        chosen = _largest(ratios, threshold, max(least, 2 * len(used)))
        if self.is_sparse:
            self.expected = _largest(ratios, 0.6, 2 * max(least, 2 * len(used)))
        elif 0.7 * len(self.chosen) < len(chosen) == len(np.intersect1d(chosen, self.chosen, True)):
            return point
        self.chosen = chosen
        self._choose_risk(point.x.shape[1])
        self._note_excluded(ratios)
        rows = None if self.risk is self.whole else self._rows(self.risk)
        weights = self.chosen if rows is None else np.searchsorted(rows, self.chosen)
        self.variables = Variables.of(self.risk, weights)
        if self.risk is old:
            return point
        gradient = gradient if rows is None else gradient[rows]
        x = np.zeros((len(gradient), point.x.shape[1]))
        x[used if rows is None else np.searchsorted(rows, used)] = point.x[nonzero]
        return Point(x, np.ascontiguousarray(np.broadcast_to(gradient, x.shape)), point.means)

    def recentred(self, x: Array, penalty: Penalty) -> Array:
        """Softmax does not see what a feature's classes share, and the L1 norm is least if their median is 0.

        Left alone, that part would drift. A dense model's weights outside the set have to stay at 0.
        """
        if self.whole.outputs > 1 and penalty.weight:
            W, factors = x.reshape(-1, self.whole.width), self.risk.factors
            rows = np.append(np.flatnonzero(factors == 0), -1) if penalty.strength else np.arange(len(W))
            _subtract_medians(W, rows, self.whole.outputs, self.is_sparse)
        return x

    def _choose_risk(self, points: int) -> None:
        whole, size = self.whole, len(self.chosen)
        self.risk = whole
        if self.is_sparse:
            return
        if self.is_path and whole.d * whole.outputs <= min(LARGEST_HESSIAN, size / PATH_SHARE):
            self.is_complete, self.chosen = True, self._every_weight()
            return
        features = self.chosen if whole.width == 1 else np.unique(self.chosen // whole.width)
        is_large = whole.entries + 8 * (whole.width > 1) * self._weights > LEAST_ENTRIES
        if size and is_large and whole.share_of(features) < (DENSE_SHARE if whole.dense else SPARSE_SHARE):
            self.risk = whole.restricted(features)
        limit = whole.costs.limit(points, size / whole.d)
        if size > LARGEST_HESSIAN or self.risk.costs.of_hessian(size, points) > limit:
            self.is_sparse, self.risk, self.expected = True, whole, self.chosen

    def _every_weight(self) -> Array:
        is_used = np.zeros((self.whole.d, self.whole.width), bool)
        is_used[:, : self.whole.outputs] = self.whole.columns.sizes[:, None]
        return is_used.ravel().nonzero()[0]

    def _note_excluded(self, ratios: Array) -> None:
        inside, ratios[self.chosen] = ratios[self.chosen], 0.0
        self.excluded, ratios[self.chosen] = float(ratios.max(initial=1.0)) - 1, inside

    def whole_rows(self, at: Any = slice(None)) -> Any:
        """The rows of the whole risk's arrays that these rows of the present one stand for."""
        return at if self.risk is self.whole else self._rows(self.risk)[at]

    def _rows(self, risk: Risk) -> Array:
        width = risk.width
        return (np.append(risk.features, self.whole.d)[:, None] * width + np.arange(width)).ravel()


def _largest(ratios: Array, threshold: float, limit: int) -> Array:
    above = np.flatnonzero(ratios > threshold)
    return np.sort(above[np.argpartition(-ratios[above], limit)[:limit]]) if len(above) > limit else above


@vector_kernel
def _ratios(gradient: Array, l1: Array) -> Array:
    out, inverses = np.zeros(len(gradient)), 1 / l1
    for v in range(len(gradient) if len(l1) == 1 else 0):
        size = abs(gradient.flat[v]) * inverses[0]
        out[v] = size if size > 0.0 else 0.0
    for v in range(len(gradient) if len(l1) > 1 else 0):
        largest = 0.0
        for point in range(len(l1)):
            largest = max(largest, abs(gradient[v, point]) * inverses[point])
        out[v] = largest
    return out


@vector_kernel
def _violations(
    x: Array, gradient: Array, at: Array, features: Array, factors: Array, sizes: Array, l1: Array, l2: Array
) -> Array:
    out = np.zeros((2, len(l1)))
    for v in range(len(at)):
        if features[v] < len(sizes) and sizes[features[v]] > 0.0:
            for point in range(len(l1)):
                weight = x[at[v], point]
                slope = gradient[at[v], point] + factors[v] * l2[point] * weight
                off = max(violation(slope, weight, factors[v] * l1[point]), 0.0)
                out[0, point] = max(out[0, point], off / l1[point])
                out[1, point] += off / sizes[features[v]] / len(at)
    return out


@vector_kernel
def _subtract_medians(W: Array, rows: Array, K: int, moves_zeros: bool) -> None:
    for j in rows:
        signs = zeros = 0
        for k in range(K):
            signs, zeros = signs + (W[j, k] > 0.0) - (W[j, k] < 0.0), zeros + (W[j, k] == 0.0)
        if not zeros or (moves_zeros and abs(signs) > zeros):
            low, high = np.inf, -np.inf
            for k in range(K):
                above = below = 0
                for other in range(K):
                    above, below = above + (W[j, other] > W[j, k]), below + (W[j, other] < W[j, k])
                if 2 * max(above, below) <= K:
                    low, high = min(low, W[j, k]), max(high, W[j, k])
            for k in range(K):
                W[j, k] -= (low + high) / 2
