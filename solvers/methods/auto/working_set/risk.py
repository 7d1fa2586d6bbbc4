"""A smooth risk with its gradient, at up to eight points for the price of one pass over the data.

Arrays of variables have a column for each point. A feature has `width` rows in them, which is 1, or the
number of classes with padding. The intercepts come last, as a feature that is always 1, and stay 0 in a
problem that has none.
"""

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

import numpy as np

from solvers.linalg.blocks import BLOCK_ENTRIES, aligned_zeros, padded
from solvers.linalg.columns import block, spare_entries, weighted_row_squares
from solvers.linalg.data import Array
from solvers.linalg.rows import DenseRows, Rows, SparseRows
from solvers.linalg.storage import count_entries, frozen
from solvers.linalg.threads import split
from solvers.losses.row_function import RowFunction
from solvers.methods.auto.working_set import passes
from solvers.methods.auto.working_set.costs import Costs
from solvers.problems.linear.composite import Composite
from solvers.regularizers.factors import Factored

#: The damping, as in the Levenberg-Marquardt method, falls after a full step and rises after a shortened one.
FIRST_DAMPING, LEAST_DAMPING, FALL, RISE = 0.5, 1e-4, 0.3, 5.0
_NONE = np.zeros(0)


class Point(NamedTuple):
    x: Array
    gradient: Array
    #: The means of `passes.evaluate`.
    means: Array


class Columns(NamedTuple):
    """What the first pass learns of each feature."""

    means: Array
    #: Root mean squares, to which rounding errors and curvatures are proportional.
    sizes: Array
    #: For each group of rows, its part of the gradient at w = 0. `certificate` says what groups are for.
    parts: Array


class Risk:
    """The risk as a function of all features, or of some of them with the others at 0."""

    def __init__(self, problem: Composite) -> None:
        self.X, self.n, self.weights = problem.X, problem.n, problem.row_weights
        self.outputs, self.intercept = problem.scores_per_row(), problem.intercept
        self.width, self.loss = padded(self.outputs), cast(RowFunction, problem.row_loss.block_function())
        self.y = frozen(problem.y.astype(np.float64, copy=False))
        self._whole: Risk | None = None
        #: Each feature's factor in the regularizer, if they have any.
        self.factors = problem.regularizer.factors if isinstance(problem.regularizer, Factored) else _NONE
        self.features = np.arange(problem.X.d)
        self._use(problem.X.rows)
        self._slopes, self._curvatures = _NONE, np.zeros(0, np.float32)
        self._start(problem)

    @property
    def whole(self) -> "Risk":
        return self._whole or self

    def _use(self, rows: Rows) -> None:
        self.rows, self.entries, self.dense = rows, count_entries(rows), isinstance(rows, DenseRows)
        self.d = len(self.features)
        self.costs = Costs(self.n, self.d, self.entries, self.dense, self.outputs)

    def _start(self, problem: Composite) -> None:
        """Find the point w = 0, and the columns, in one pass."""
        x, K = aligned_zeros(self.d + 1, self.width), self.outputs
        if self.intercept:
            x[-1, :K] = problem.row_loss.first_intercept(problem.y, self.weights)
        self.origin = self.at(x.reshape(-1, 1), reads_data=False)
        if K == 1:
            factors = self._slopes[: self.n]
            groups = (factors > 0).view(np.uint8)
        else:
            factors, groups = self.weights, problem.y
        read: Callable[..., None] = passes.dense_column_sums if self.dense else passes.column_sums
        read = partial(read, self.rows, self.weights, groups, factors)
        sums = self._summed(lambda: np.zeros((max(K, 2) + 2, self.d + 1)), read)[0]
        #: Each group's total of the factors.
        self.totals, sums = sums[2:, -1].copy(), sums[:, :-1].copy()
        self.columns = Columns(sums[0], np.sqrt(sums[1]), sums[2:])
        gradient = self.origin.gradient.reshape(-1, self.width)[:-1, :K]
        if K == 1:
            np.add(sums[2], sums[3], out=gradient[:, 0])
        else:
            odds = np.exp(x[-1, :K])
            gradient[:] = np.outer(sums[0], odds / odds.sum()) - sums[2:].T

    def at(self, x: Array, damping: float = 0.0, reads_data: bool = True) -> Point:
        """This also renews `curvatures`."""
        width, shared = self.width * x.shape[1], self.whole
        if len(shared._curvatures) != self.n * width:
            shared._curvatures = np.empty(self.n * width, np.float32)
        keeps_slopes = self is not shared or not reads_data
        if keeps_slopes and len(shared._slopes) != self.n * width:
            shared._slopes = np.empty(self.n * width)
        settings = (
            self.rows,
            self.y,
            self.weights,
            self.loss,
            self.outputs,
            self.block_rows(width),
            reads_data,
            damping,
        )
        kept, given = (shared._slopes if keeps_slopes else _NONE, shared._curvatures), self.by_feature(x)
        gradient, means = self._summed(
            lambda: aligned_zeros(*x.shape),
            lambda out, *span: passes.evaluate(*settings, given, self.by_feature(out), *kept, *span),
            reads_data,
        )
        return Point(x, gradient, means[0] if len(means) == 1 else np.sum(means, axis=0))

    def block_rows(self, width: int) -> int:
        """How many rows a pass takes at a time, if each has so many scores."""
        fitting = min(passes.BLOCK_SCORES // width, BLOCK_ENTRIES * self.n // (self.entries + 1))
        return max(fitting // 4, 1) * 4

    def start_at(self, problem: Composite, w: Array) -> Array:
        """The variables for a warm start, with its best intercepts."""
        x, K = np.zeros((self.d + 1, self.width)), self.outputs
        x[:-1, :K] = w.reshape(-1, K) * (self.columns.sizes[:, None] > 0)
        if K > 1 and not problem.scaled_regularizer().weight:  # No step changes what the classes share.
            x[:, :K] -= x[:, :K].mean(axis=1, keepdims=True)
        x[-1, :K] = problem.fit(problem.scores_at(w)).b
        return x.reshape(-1, 1)

    def models(self, x: Array) -> tuple[Array, list[Any]]:
        """For each column of x, a row of flat weights in every feature, and the intercept or None."""
        points, K = x.T.reshape(x.shape[1], -1, self.width), self.outputs
        if self is self.whole:
            w = points[:, :-1, :K].copy()
        else:
            w = np.zeros((len(points), self.whole.d, K))
            w[:, self.features] = points[:, :-1, :K]
        w, b = w.reshape(len(w), -1), points[:, -1, :K]
        if not self.intercept:
            return w, [None] * len(w)
        return w, b[:, 0].tolist() if K == 1 else list(b - b.sum(axis=1, keepdims=True) / K)

    def whole_gradient(self, point: Point) -> Array:
        """The gradient in every feature at the point that was last evaluated."""
        whole = self.whole
        if self is whole:
            return point.gradient
        gradient = whole._summed(
            lambda: aligned_zeros((whole.d + 1) * self.width, point.x.shape[1]),
            lambda out, *span: passes.combine(whole.rows, whole._slopes, whole.by_feature(out), *span),
        )[0]
        gradient[-self.width :] = point.gradient[-self.width :]
        return gradient

    @property
    def curvatures(self) -> Array:
        """For the last evaluation, each row's second derivatives by point, or its class probabilities."""
        return self.whole._curvatures.reshape(self.n, -1)

    @cached_property
    def importances(self) -> Array:
        """Each row's weight times its squared length in scaled features, which a rare feature makes large."""
        factors = frozen(1 / np.maximum(self.columns.sizes**2, 1e-290))
        parts = split(self.X.threads, self.n, partial(weighted_row_squares, self.rows, factors), self.entries)
        self.count_passes(1)
        lengths = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return np.multiply(np.add(lengths, 1, out=lengths), self.weights, out=np.empty(self.n, np.float32))

    @cached_property
    def needs_double_precision(self) -> bool:
        """Whether the squares of some feature would leave the range of single precision."""
        sizes = self.columns.sizes
        return bool(sizes.max(initial=0.0) > 1e12 or sizes.min(initial=1.0, where=sizes > 0) < 1e-12)

    def diagonals(self) -> Array:
        """That of the Hessian at each point of the last evaluation, for one output."""
        curvatures = self.curvatures
        read = partial(passes.diagonal, self.rows, self.weights, curvatures)
        return self._summed(lambda: aligned_zeros(self.d + 1, curvatures.shape[1]), read)[0]

    def share_of(self, features: Array) -> float:
        """About what share of the entries these columns hold."""
        if self.dense:
            return len(features) / self.d
        indices = cast(SparseRows, self.rows).indices[: self.entries : self.entries // 5000 + 1]
        is_chosen = np.zeros(self.d, bool)
        is_chosen[features] = True
        return np.count_nonzero(is_chosen.take(indices)) / len(indices)

    def restricted(self, features: Array) -> "Risk":
        """The risk on a compact copy of these columns of the whole. It replaces any earlier such risk."""
        whole, part = self.whole, copy(self.whole)
        vars(part).pop("importances", None)
        part._whole, part.factors = whole, whole.factors[features] if len(whole.factors) else _NONE
        part.features, part.columns = features, Columns(*(a.take(features, axis=-1) for a in whole.columns))
        part._use(block(self.X, np.arange(self.n), features, whole._spare_entries))
        return part

    @cached_property
    def _spare_entries(self) -> tuple[Array, Array]:
        """Each copy overwrites the last."""
        return spare_entries(self.X)

    def count_passes(self, passes: float) -> None:
        """Passes over these features count towards the problem's by their share of the entries."""
        self.X.passes += passes * self.entries / max(self.whole.entries, 1)

    def by_feature(self, x: Array) -> Array:
        return x.reshape(-1) if x.size == self.d + 1 else x.reshape(self.d + 1, -1)

    def _summed(
        self, zeros: Callable[[], Array], add: Callable[..., Array | None], reads_data: bool = True
    ) -> tuple[Array, list]:
        """Have each thread `add(out, start, stop)` to zeros of its own. Return their sum and the results."""
        self.count_passes(reads_data)

        def work(start: int, stop: int) -> tuple[Array, Array | None]:
            return (out := zeros()), add(out, start, stop)

        parts = split(self.X.threads, self.n, work, self.entries + 4 * self.n - 8 * self.d)
        total = parts[0][0]
        for other, _ in parts[1:]:
            total += other
        return total, [result for _, result in parts]
