"""A problem made of a loss and a regularizer. What it can do, and its certificate, follow from theirs."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any, ClassVar, cast

import numpy as np

from solvers.linalg.columns import Part, column_squares, submatrix
from solvers.linalg.data import Array, Data, dense
from solvers.linalg.offsets import Shifted, offsets
from solvers.linalg.shards.array import by_rows
from solvers.linalg.storage import frozen
from solvers.losses.base import RowLoss
from solvers.losses.crammer_singer import CrammerSinger
from solvers.losses.hinge import Hinge
from solvers.losses.piecewise import PiecewiseLoss
from solvers.problems.abilities import (
    HasBlockNorm,
    HasCoordinates,
    HasHessian,
    HasOracle,
    HasProjectedDual,
    HasRisk,
    HasSmoothing,
)
from solvers.problems.base import Problem, needed
from solvers.problems.linear import duality
from solvers.problems.linear.coordinates import Coordinates
from solvers.problems.linear.finite_sum import FiniteSum
from solvers.problems.linear.hessian_product import hessian_product
from solvers.problems.linear.intercepts import best_intercepts
from solvers.problems.linear.kinks import least_class_slopes, least_slopes
from solvers.problems.linear.loss import Loss
from solvers.problems.linear.positions import Fit, ScorePosition
from solvers.problems.linear.saddle import PROX_FUNCTIONS, BoxSaddle
from solvers.problems.linear.unpenalised import Unpenalised, spanning
from solvers.problems.model import LinearModel, Model
from solvers.problems.smoothing import SmoothedRisk
from solvers.regularizers.factors import Factored
from solvers.regularizers.l1 import L1
from solvers.regularizers.penalty import scaled
from solvers.runtime.errors import InputError

UNBOUNDED_CURVATURE = "it needs a bound on the loss's curvature, and this loss has none"
NO_FACTORS = "it takes no penalty_factor of 0, and none under elastic_net"


class Composite(Loss):
    """J(w) = λΩ(w) + Σ cᵢ·l(⟨w, xᵢ⟩ + b, yᵢ), where cᵢ is row i's share of the sample weights.

    It takes the options of its loss too. A multiclass loss has one score and one intercept a class.
    """

    loss_type: ClassVar[type[RowLoss]]
    risk_floor = 0.0
    takes_sample_weights = takes_singles = True
    exact_projection = True

    def __init__(self, data: Data, lam: float, **options: Any) -> None:
        own = {field.name for field in dataclasses.fields(self.loss_type)} & options.keys()  # type: ignore[arg-type]
        self.row_loss = self.loss_type(**{key: options.pop(key) for key in own})
        self.curvature = self.row_loss.curvature
        self.smooth = self.row_loss.smooth
        self.link = self.row_loss.link
        super().__init__(data, lam, **options)
        if self.intercept and self.task == "multiclass" and not self.smooth:
            raise InputError("a multiclass loss has intercepts only if it is smooth, as softmax is")
        piecewise, self._y_shift = isinstance(self.row_loss, PiecewiseLoss), 0.0
        self.prox_functions = PROX_FUNCTIONS if piecewise and not self.smooth else ()
        if self.intercept and self.task == "regression":
            low, high = float(self.y.min()), float(self.y.max())
            # Equal targets are fitted perfectly at w = 0, where no relative gap could be certified.
            self.may_vanish |= low == high and self.scaled_regularizer().norm is not None
            if piecewise:  # These losses see only f − y.
                self._y_shift = low if low == high else float(offsets(np.array([low, high])))
                self.y = by_rows(frozen, self.y - self._y_shift) if self._y_shift else self.y

    def with_lam(self, lam: float, build: Callable[[float], Problem]) -> Problem:
        """Nothing that it caches depends on λ."""
        problem = object.__new__(type(self))
        vars(problem).update(vars(self), lam=lam)
        return problem

    def set_factors(self, factors: Array) -> None:
        """Multiply each feature's part of the regularizer by its factor.

        An unpenalised column that repeats others, or the intercept, is penalised. That leaves the optimum as
        it is, and keeps their weights from drifting until the scores lose their digits.
        """
        factors = factors[self._in_use[0]] if self._in_use else factors.copy()
        plain = scaled(self.regularizer, 1.0)
        if len(free := np.flatnonzero(factors == 0)) and isinstance(plain.norm, L1):
            columns = dense(self.X.entries[:, free])
            factors[np.delete(free, spanning(columns, self.intercept))] = 1.0
        self.regularizer = Factored(plain, factors, self.scores_per_row())

    def on_columns(self, features: Array) -> "Composite":
        """A copy that has only these columns. The caller gives it a regularizer to suit them."""
        return self.with_matrix(submatrix(self.X, features))

    def with_rows_in(self, order: Array) -> "Composite":
        """The same problem, on a copy of the rows in this order."""
        other, weights = self.with_matrix(Part(self.X.source[order], self.X)), self.data.weights
        other.y, self.X.passes = frozen(self.y[order]), self.X.passes + 1
        other.data = dataclasses.replace(
            self.data,
            X=other.X.source,
            y=self.data.y[order],
            weights=None if weights is None else weights[order],
        )
        return other

    @cached_property
    def unpenalised(self) -> Unpenalised:
        return Unpenalised(self, np.flatnonzero(cast(Factored, self.regularizer).factors == 0))

    @cached_property
    def mean_squares(self) -> Array:
        """That of each column."""
        return column_squares(self.X, self.row_weights)

    @property
    def size(self) -> int:
        return int(self.X.d * self.scores_per_row())

    @cached_property
    def row_weights(self) -> Array:
        """The cᵢ, which sum to 1."""
        if self.data.weights is None:
            return np.full(self.n, 1 / self.n)
        relative = self.data.weights / self.data.weights.max()
        return np.asarray(relative / relative.sum())

    def weighted(self, a: Array) -> Array:
        """Each row times its share."""
        if self.data.weights is None:
            return a * (1 / self.n)
        return a * (self.row_weights if a.ndim == 1 else self.row_weights[:, None])

    def mean(self, values: Array) -> float:
        return float(values.sum() / self.n if self.data.weights is None else self.weighted(values).sum())

    def totals(self, a: Array) -> Array:
        """The weighted mean of each output's values."""
        return np.atleast_1d(self.row_weights @ a)

    def scores_per_row(self) -> int:
        return len(self.data.classes) if self.task == "multiclass" else 1

    def by_feature(self, w: Array) -> Array:
        """Flat weights as `Matrix.dot` takes them."""
        return w.reshape(-1, self.scores_per_row()) if self.task == "multiclass" else w

    def scores_at(self, w: Array) -> Array:
        W = self.by_feature(w)
        return self.X.dot(W) if w.any() else np.zeros((self.n, *W.shape[1:]))

    def gradient_from(self, slopes: Array, rows: Array | None = None) -> Array:
        return self.X.combine(slopes, rows).ravel()

    def loss(self, scores: Array) -> tuple[float, Array]:
        values, derivatives = self.row_loss.evaluate(scores, self.y)
        return self.mean(values), self.weighted(derivatives)

    def best_intercept(self, scores: Array, guess: Any) -> Fit:
        if self.task == "multiclass":
            return best_intercepts(self.row_loss, scores, self.y, self.row_weights, guess)
        if (b := self.row_loss.best_intercept(scores, self.y, self.row_weights)) is None:
            return super().best_intercept(scores, guess)
        return Fit(*self.loss(scores + b), b)

    def negligible_optimum(self) -> float:
        """Where unpenalised features separate all classes, a loss of log-odds falls towards 0 for ever."""
        has_free = isinstance(self.regularizer, Factored) and not self.regularizer.factors.all()
        return 1e-12 if has_free and self.link == "logit" else 0.0

    def least_margin(self) -> float:
        return float(type(self.row_loss) in (Hinge, CrammerSinger))

    def finite_sum(self) -> FiniteSum:
        return FiniteSum(self)

    def hessian_product(self, w: Array) -> Callable[[Array], Array]:
        return hessian_product(self, w)

    def coordinates(self, w: Array) -> Coordinates:
        return Coordinates(self, w)

    def smoothed_risk(self, prox: str) -> SmoothedRisk:
        return super().smoothed_risk(prox) if self.smooth else self.saddle_form(prox)

    def saddle_form(self, prox: str) -> BoxSaddle:
        hinges = cast(PiecewiseLoss, self.row_loss).hinges(self.y, self.row_weights)
        return BoxSaddle(self.X, hinges, self.intercept, np.ones(self.n)).with_prox(prox)

    def lacks(self) -> Mapping[type, str]:
        penalty, missing = self.scaled_regularizer(), dict(super().lacks())
        if not (self.prox_functions and penalty.strength):
            missing[HasProjectedDual] = (
                "it needs a smooth dual: a piecewise linear loss with l2 or elastic_net"
            )
        if not self.smooth:
            missing[HasHessian] = needed(HasHessian)
        if not (self.smooth and isinstance(penalty.norm, L1)):
            missing[HasCoordinates] = needed(HasCoordinates)
        elif self.curvature == math.inf:
            missing[HasCoordinates] = UNBOUNDED_CURVATURE
        if isinstance(self.regularizer, Factored):
            missing |= dict.fromkeys(
                [HasRisk, HasOracle, HasSmoothing, HasBlockNorm, HasCoordinates], NO_FACTORS
            )
        return missing

    def slopes_at_zero(self) -> Array:
        if isinstance(self.row_loss, CrammerSinger):
            return least_class_slopes(self)
        return least_slopes(self) if self.prox_functions else super().slopes_at_zero()

    def models(self, points: Array, intercepts: Sequence[Any]) -> list[Model]:
        if not self._are_models(intercepts):
            return super().models(points, intercepts)
        w, b = self.coefficients(points, intercepts)
        return list(map(partial(LinearModel, self.task, self.data.classes, link=self.link), w, b.tolist()))

    def coefficients(self, points: Array, intercepts: Sequence[Any]) -> tuple[Array, Array]:
        if not self._are_models(intercepts):
            return super().coefficients(points, intercepts)
        b = np.array(intercepts) + self._y_shift if self.intercept else np.zeros(len(points))
        return np.ascontiguousarray(self._widened(points.T).T), b

    def _are_models(self, intercepts: Sequence[Any]) -> bool:
        """Whether points with these intercepts are all but the models already, as is usual."""
        is_plain = self.task != "multiclass" and type(self).model is Loss.model
        return is_plain and not (self.intercept and (None in intercepts or cast(Shifted, self.X).shift.any()))

    def unshifted(self, w: Array, b: Any) -> Any:
        return super().unshifted(w, b) + self._y_shift

    @cached_property
    def mean_squared_norm(self) -> float:
        return self.mean(self.X.squared_norms)

    def dual_bound(self, position: Any, effort: float = 0.0) -> float:
        """From the loss's derivatives at the position. For a smooth loss it meets J at the optimum."""
        if not isinstance(position, ScorePosition):
            position = ScorePosition(self, position.w, self.scores_at(position.w))
        slopes, penalty = position.fit.slopes, self.scaled_regularizer()
        a = (
            slopes * self.n
            if self.data.weights is None
            else (slopes.T / np.maximum(self.row_weights, 1e-300)).T
        )
        a = a if self.task == "multiclass" else self.row_loss.clipped(a, self.y)
        bound = duality.dual_value(self, a, position.objective, position.risk_gradient)
        if effort >= 1 and self.smooth and penalty.weight and isinstance(penalty.norm, L1):
            moved = duality.after_newton_step(self, position, a, int(effort))
            bound = max(bound, self.bound_from(moved, position.objective))
        return bound

    def bound_from(self, a: Array, objective: float | None = None, gradient: Array | None = None) -> float:
        """A lower bound on J*, from any dual variables in the domain of the loss's conjugate."""
        if self.task == "multiclass" and gradient is None:  # A true class's p − 1 may have lost its digits.
            a = self.row_loss.clipped(a, self.y)
        return duality.dual_value(self, a, objective, gradient)


@cache
def composed(loss: type[RowLoss]) -> type[Composite]:
    """The class of the problems with this loss."""
    members = {"loss_type": loss, "task": loss.task, "__doc__": loss.__doc__, "__module__": loss.__module__}
    return type(loss.__name__, (Composite,), members)


def as_problem(target: Any) -> Any:
    """A loss stands for the class of its problems, and anything else for itself."""
    return composed(target) if isinstance(target, type) and issubclass(target, RowLoss) else target
