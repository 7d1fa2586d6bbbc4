"""The augmented Lagrangian method's terms and systems, for rows that lie in shards."""

import math
from typing import Any

import numpy as np

from solvers.driver.method import Iterate
from solvers.linalg.data import Array
from solvers.linalg.matrix import Matrix
from solvers.linalg.shards.array import by_rows, summed
from solvers.losses.base import Derivatives, RowLoss
from solvers.methods.auto import piecewise_loops
from solvers.methods.auto.duals import guessed
from solvers.methods.auto.lagrangian.row_terms import RowTerms
from solvers.methods.auto.lagrangian.systems import Costs, Curvature, NewtonSystem, costs

#: The shards' Hessians may have so many entries in all, which take 512 MB where they are added.
MOST_GATHERED = 2**26
SENDING_WORK = 20  # That of sending one number, in visits to a non-zero.


class ShardedTerms(RowTerms):
    """Every row stays active. The products skip those whose dual variables do not change."""

    def __init__(self, problem: Any, w: Array) -> None:
        """It takes no dual variables from an earlier run, as each has a record of all the steps before it."""
        super().__init__(problem, w, None)
        if problem.scaled_regularizer().weight and not w.any():  # At a = 0, every feature would be admitted.
            self.a = guessed(problem, problem.scores_at(w) + self.b)

    def evaluate(self, w: Array, b: Array) -> tuple[Iterate, float, float]:
        problem = self.problem
        self._evaluated = problem.scores_at(w) + b if self.intercept else problem.scores_at(w)
        risk, gap = self._risk_and_gap(self._evaluated, self.a)
        iterate = Iterate(w, None if not self.intercept else float(b[0]) if self.a.ndim == 1 else b.copy())
        return iterate, problem.regularization(w) + risk, gap

    def activate(self, margin: float, system: NewtonSystem, x: Array, mu: float) -> None:
        self.system, self.mu, self.centre, self.now, self.rows = system, mu, self.a, self.a, None
        self.y = self.problem.y
        self.c = self.row_weights
        self.scores = system.scores(x)
        self.shift = mu * self.a

    def along(self, rates: Array, t: float) -> tuple[float, float]:
        if self.form:
            rows = self.y, self.c, self.scores, self.shift
            self.ahead = by_rows(_envelope, self.form, self.mu, rates, t, *rows)
        else:
            self.ahead = self.loss.smoothed(self.scores, self.y, self.shift + t * rates, self.mu)
        return summed(_rise_and_curvature, self.c, self.now, rates, *self.ahead)

    def curvature(self) -> Curvature:
        _, second, outer = self.ahead
        rows, second, outer = by_rows(curved, self.c, second, outer)
        return Curvature(rows, 1.0, second, outer)

    def evaluated_scores(self) -> Array:
        return self._evaluated

    def active_gap(self, scores: Array) -> float:
        return self._risk_and_gap(scores, self.now)[1]

    def commit(self) -> float:
        self.a = self.now
        return math.inf

    def _risk_and_gap(self, scores: Array, a: Array) -> tuple[float, float]:
        problem: Any = self.problem
        return summed(_risk_and_gap, problem.shard_loss, problem.y, self.row_weights, scores, a)


class ShardedSystem(NewtonSystem):
    """It sums the shards' Hessians where the features are few, and else takes conjugate gradients."""

    has_rows = False

    def combine(self, slopes: Array, rows: Array | None = None) -> Array:
        self.X.passes += 1
        return np.asarray(summed(_combined, self.X, self.K, self.intercept, slopes, rows))

    def _costs(self, rank: float, entries: float) -> Costs:
        shards, cost = self.X.shards, costs(self.X, self.K, rank, entries)  # type: ignore[attr-defined]
        sent = len(shards.numbers) * self.size
        product = cost.product + shards.round_work + SENDING_WORK * sent
        gram = cost.by_features + SENDING_WORK * sent * self.size
        return Costs(product, gram if sent * self.size <= MOST_GATHERED else math.inf, math.inf)

    def hessian(self, H: Curvature) -> Array:
        return self._summed(NewtonSystem.hessian, H)

    def _data_diagonal(self, H: Curvature) -> Array:
        return self._summed(NewtonSystem._data_diagonal, H)

    def _summed(self, method: Any, H: Curvature) -> Array:
        self.X.passes += len(H.rows) / self.X.n
        return np.asarray(summed(_on_shard, method, self.X, self.K, self.intercept, *H))


def _on_shard(method: Any, X: Matrix, K: int, intercept: bool, *curvature: Any) -> Array:
    return method(NewtonSystem(X, K, intercept, False), Curvature(*curvature))


def _combined(X: Matrix, K: int, intercept: bool, slopes: Array, rows: Array | None) -> Array:
    return NewtonSystem(X, K, intercept, False).combine(slopes, rows)


def _envelope(form: Any, mu: float, rates: Array, t: float, *rows: Array) -> Derivatives:
    first, second = np.empty(len(rates)), np.empty(len(rates))
    if len(rates):
        piecewise_loops.envelope(form, mu, np.array(rows), rates, rates, t, first, second)
    return Derivatives(first, second)


def _rise_and_curvature(c: Array, now: Array, rates: Array, *derivatives: Any) -> tuple[float, float]:
    ahead = Derivatives(*derivatives)
    return float(np.sum(c @ ((ahead.first - now) * rates))), float(c @ ahead.along(rates))


def curved(c: Array, second: Array, outer: Array | None) -> tuple[Array, Array, Array | None]:
    """The rows that have curvature, with their `second` and `outer` as a `Curvature` holds them."""
    rows = np.flatnonzero(second if second.ndim == 1 else second.any(axis=1))
    c, second = c[rows], second[rows]
    if second.ndim == 1:
        return rows, second * c, None
    return rows, second * c[:, None], 0 * second if outer is None else outer[rows] * np.sqrt(c)[:, None]


def _risk_and_gap(loss: RowLoss, y: Array, c: Array, scores: Array, a: Array) -> tuple[float, float]:
    risk = float(c @ loss.evaluate(scores, y)[0])
    return risk, risk + float(c @ loss.conjugate(a, y) - np.sum(c @ (a * scores)))
