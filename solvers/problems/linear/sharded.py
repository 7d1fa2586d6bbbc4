"""A loss and a regularizer on rows that lie in shards. Only what reads or sorts single rows differs."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from solvers.linalg.data import Array, Data
from solvers.linalg.matrix import Matrix
from solvers.linalg.shards.array import NEEDS_ROWS, by_rows, linear_image, summed
from solvers.linalg.shards.search import least_root
from solvers.losses.crammer_singer import CrammerSinger
from solvers.losses.piecewise import Hinges
from solvers.problems.abilities import HasBoxDual, HasCoordinates, HasFiniteSum, Line, Position
from solvers.problems.linear.composite import Composite, composed
from solvers.problems.linear.hinge import Hinge, HingeLine, HingePosition
from solvers.problems.linear.loss import Loss
from solvers.problems.linear.positions import Fit, ScoreLine
from solvers.problems.linear.sharded_saddle import ShardedSaddle, per_hinge, per_row
from solvers.problems.multiclass.labels import MulticlassHinge
from solvers.runtime.errors import InputError

#: The methods of a `RowLoss` that treat each row by itself. The others are made of sums.
ROW_METHODS = ("evaluate", "conjugate", "clipped", "smoothed", "hinges")


def sharded_problem(kind: type, data: Data, lam: float, **options: Any) -> Composite:
    """The problem of this class on data in shards."""
    if kind is MulticlassHinge and np.array_equal(options.get("delta", 1.0), 1.0):
        kind, options = composed(CrammerSinger), {}
    if not issubclass(kind, Composite):
        raise InputError(
            f"the problem {kind.__name__} needs all rows in one process, and these are in shards. "
            "A linear model with a loss for each row fits, such as hinge, logistic, softmax or least_squares"
        )
    return _on_shards(kind)(data, lam, **options)


@cache
def _on_shards(kind: type) -> type[Composite]:
    return ShardedHinge if kind is Hinge else type(kind.__name__, (OnShards, kind), {})


class OnShards(Composite):
    def __init__(self, data: Data, lam: float, **options: Any) -> None:
        super().__init__(data, lam, **options)
        rows: Any = data.X
        self.X = rows.shifted() if self.intercept else rows.view()
        self.shard_loss, self.row_loss = self.row_loss, copy(self.row_loss)
        for name in filter(partial(hasattr, self.shard_loss), ROW_METHODS):
            vars(self.row_loss)[name] = partial(by_rows, getattr(self.shard_loss, name))

    def drop_empty_columns(self) -> None:
        """Every column stays."""

    def set_factors(self, factors: Array) -> None:
        raise InputError("a penalty_factor of 0, or one under elastic_net, needs all rows in one process")

    def lacks(self) -> Mapping[type, str]:
        return {**super().lacks(), **dict.fromkeys((HasFiniteSum, HasBoxDual, HasCoordinates), NEEDS_ROWS)}

    @cached_property
    def row_weights(self) -> Array:
        weights = self.data.weights
        return np.full_like(self.y, 1 / self.n, float) if weights is None else weights / weights.sum()

    def scores_at(self, w: Array) -> Any:
        return linear_image(self._product, w)

    def _product(self, w: Array) -> Any:
        W = self.by_feature(w)
        return self.X.dot(W) if w.any() else by_rows(_zero_scores, self.y, W.shape[1:])

    def _checked(self, scores: Array) -> Fit:
        return Fit(*Composite.loss(self, scores))

    def risk(self, w: Array) -> tuple[float, Array]:
        """With no intercept to search for, the value and the gradient take one round."""
        if self.intercept:
            return super().risk(w)
        values, derivatives = self.row_loss.evaluate(self.scores_at(w), self.y)
        self.X.passes += 1
        return summed(_tangent, self.X, self.weighted(values), self.weighted(derivatives))

    @cached_property
    def _hinges(self) -> Hinges:
        return self.row_loss.hinges(self.y, self.row_weights)  # type: ignore[attr-defined]

    def best_intercept(self, scores: Array, guess: Any) -> Fit:
        """For a sum of hinges it is a weighted quantile of their kinks. Those at b share what is left."""
        if not self.prox_functions:
            return super().best_intercept(scores, guess)
        slopes, offsets, signs = self._hinges
        kinks, falling = -signs * offsets - by_rows(per_hinge, scores, signs), float(slopes @ (signs < 0))
        b = least_root(-falling, 0.0, kinks, slopes)
        passed, tied = kinks < b, kinks == b
        share = min(max((falling - float(slopes @ passed)) / float(slopes @ tied), 0.0), 1.0)
        value = self.mean(self.row_loss.evaluate(scores + b, self.y)[0])
        return Fit(value, by_rows(per_row, slopes * (passed + share * tied - (signs < 0)), scores), b)

    def line(self, origin: Position, p: Array) -> Line:
        if self.prox_functions and not self.intercept:
            return KinkedLine(origin, p, self.scores_at(p))  # type: ignore[arg-type]
        return Loss.line(self, origin, p)

    def best_step(self, w: Array, p: Array, scores: Array, rates: Array) -> float:
        """Algorithm 3 of sublbfgs-2008, split over the shards as its Section 8 proposes."""
        first, knots, jumps = by_rows(_hinges_ahead, *self._hinges, scores, rates)
        lam = self.scaled_regularizer().strength
        slope, curvature = float(first.sum()) + lam * float(w @ p), lam * float(p @ p)
        return (
            least_root(slope, curvature, knots, jumps, -slope / curvature) if slope < 0 < curvature else 0.0
        )

    def saddle_form(self, prox: str) -> Any:
        return ShardedSaddle(self.X, self._hinges, self.intercept, np.ones_like(self.y)).with_prox(prox)

    def slopes_at_zero(self) -> Array:
        """Rows on a kink are not searched for the best subgradient, so `lam_max` may be too large."""
        return Loss.slopes_at_zero(self)


class ShardedHinge(OnShards, Hinge):
    """The plain hinge keeps its oracle, which reads only the rows on the margin."""

    def margins(self, w: Array) -> Any:
        return linear_image(super().margins, w)

    def mean_loss(self, margins: Array) -> float:
        return self.mean(np.maximum(1.0 - margins, 0.0))

    def violator_sum(self, margins: Array) -> Array:
        return self.X.combine((margins < 1) * self.y)

    def line(self, origin: Position, p: Array) -> Line:
        if isinstance(origin, HingePosition):
            return MarginLine(origin, p, self.margins(p))
        return super().line(origin, p)


@dataclass
class KinkedLine(ScoreLine):
    def minimiser(self) -> float:
        problem: Any = self.origin.problem
        return float(problem.best_step(self.origin.w, self.p, self.origin.scores, self.rates))


@dataclass
class MarginLine(HingeLine):
    def minimiser(self) -> float:
        problem: Any = self.origin.problem
        scores, rates = problem.y * self.origin.margins, problem.y * self.rates
        return float(problem.best_step(self.origin.w, self.p, scores, rates))


def _zero_scores(y: Array, outputs: tuple[int, ...]) -> Array:
    return np.zeros((len(y), *outputs))


def _tangent(X: Matrix, values: Array, slopes: Array) -> tuple[float, Array]:
    return float(values.sum()), X.combine(slopes).ravel()


def _hinges_ahead(
    slopes: Array, offsets: Array | float, signs: Array, scores: Array, rates: Array
) -> tuple[Array, Array, Array]:
    """Along scores + η·rates: each hinge's slope at η = 0, and the knots ahead with their jumps."""
    levels, rates = offsets + signs * per_hinge(scores, signs), signs * per_hinge(rates, signs)
    with np.errstate(all="ignore"):
        knots = -levels / rates
    ahead, rates = np.flatnonzero((knots > 0) & (knots < np.inf)), slopes * rates
    return rates * ((levels > 0) | ((levels == 0) & (rates > 0))), knots[ahead], np.abs(rates[ahead])
