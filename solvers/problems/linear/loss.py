"""Linear predictors under any convex risk of their scores, beside any regularizer."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

import numpy as np

from solvers.linalg.convex import Tangent, minimise_convex
from solvers.linalg.data import Array, Data, Placeholder
from solvers.linalg.eigen import top_eigenpair
from solvers.linalg.offsets import Shifted
from solvers.linalg.rounding import error
from solvers.problems import abilities as can
from solvers.problems.abilities import HasLineSearch, HasOracle, HasRisk, Line, Position
from solvers.problems.base import Problem, needed
from solvers.problems.linear.positions import Fit, ScoreLine, ScorePosition
from solvers.problems.linear.smooth_risk import SmoothRisk
from solvers.problems.model import Iterate, Model
from solvers.problems.smoothing import SmoothedRisk
from solvers.problems.tangents import Tangents
from solvers.regularizers.base import HasConjugate, HasDualNorm
from solvers.regularizers.choice import RegularizerChoice, chosen
from solvers.regularizers.l1 import L1
from solvers.regularizers.penalty import scaled
from solvers.regularizers.unnormalized_entropy import UnnormalizedEntropy
from solvers.runtime.errors import InputError, SolverError

NO_LINE_SEARCH = "it needs an exact line search, which takes the quadratic regularizer"

CANCELLED = 1e-11  # A sum that is under this share of its terms says nothing of the data.


class Loss(Problem):
    """A whole problem, J(w) = λΩ(w) + R(Xw + b), that is defined by its risk as a function of the scores.

    Despite its name this is a `Problem`, and is passed to `solve` as `problem`. The loss of a single row is a
    `RowLoss`. A subclass writes `loss`, and sets `task` if it is "regression". It inherits a line search and
    the options below.

    Parameters
    ----------
    data, lam
        As in `Problem`.
    intercept : bool, default=False
        Whether to fit b, which is not regularized. Solvers never see it, as the risk is minimised over b in
        each evaluation. `X` then has its far-off columns moved to the origin, and `model` moves them back.
    regularizer : str, class or Regularizer, default="l2"
        Ω.
    p : float, optional
        The exponent of the regularizer "p_norm".

    Examples
    --------
    >>> import numpy as np
    >>> from riskbench import Loss, solve
    >>> class WorstResidual(Loss):
    ...     task, risk_floor = "regression", 0.0
    ...
    ...     def loss(self, scores):
    ...         residuals = scores - self.y
    ...         worst = np.arange(self.n) == np.abs(residuals).argmax()
    ...         return np.abs(residuals).max(), worst * np.sign(residuals)
    >>> solve([[1.0], [1.0], [1.0]], [0.0, 1.0, 4.0], problem=WorstResidual).w.round(2).tolist()
    [2.0]
    """

    #: A lower bound on the risk. The bundle methods start faster with one, and a norm's certificate needs it.
    risk_floor = -math.inf
    #: Whether the loss is differentiable, which admits the gradient methods.
    smooth: bool = False
    #: For a smooth loss, n times the largest second derivative of the risk in one score. A fixed step needs
    #: it.
    curvature: float = math.inf
    prox_functions: tuple[str, ...] = ()

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        intercept: bool = False,
        regularizer: RegularizerChoice = "l2",
        p: float | None = None,
    ) -> None:
        super().__init__(data, lam)
        self.intercept = intercept
        self.regularizer = chosen(regularizer, p)
        if isinstance(scaled(self.regularizer, lam).norm, L1):
            self.drop_empty_columns()
        if intercept:
            self.X = Shifted(self.data.X)
        if isinstance(self.regularizer, UnnormalizedEntropy) and self.risk_floor == -math.inf:
            raise InputError("regularizer=unnormalized_entropy needs a loss that declares its risk_floor")
        if not isinstance(data, Placeholder):
            self.regularizer = self.regularizer.shaped(self.X.d, self.scores_per_row())

    @abstractmethod
    def loss(self, scores: Array) -> tuple[float, Array]:
        """The risk at these scores, one a row, and a subgradient in them. The labels are `self.y`."""

    def start(self) -> Array:
        """Return the minimiser of Ω."""
        zero, penalty = np.zeros(self.size), self.scaled_regularizer()
        if penalty.norm is not None:
            return zero
        if penalty.strongly_convex and isinstance(self.regularizer, HasConjugate):
            return self.regularizer.conjugate(zero)[1]
        return self.prox_step(zero, 1.0) if penalty.has_step else zero

    def objective(self, w: Array, b: float | None = None) -> float:
        if b is None or not self.intercept:
            return self.at(w).objective
        return self.regularization(w) + self._checked(self.scores_at(w) + b).value

    def regularization(self, w: Array) -> float:
        return self.lam * self.regularizer.value(w)

    def prox_step(self, v: Array, step: float) -> Array:
        return self.scaled_regularizer().prox(v, step)

    def scores_per_row(self) -> int:
        return 1

    def scores_at(self, w: Array) -> Array:
        return self.X.dot(w)

    def gradient_from(self, slopes: Array, rows: Array | None = None) -> Array:
        return self.X.combine(slopes, rows)

    def risk(self, w: Array) -> tuple[float, Array]:
        return self.at(w).risk()

    def risk_lipschitz(self) -> float:
        return self.curvature * self._top_eigenvalue if self.curvature < math.inf else math.inf

    @cached_property
    def _top_eigenvalue(self) -> float:
        """The largest eigenvalue of the weighted mean of xxᵀ over the rows."""
        X, weights = self.X, self.data.weights
        if weights is None:
            return top_eigenpair(lambda v: X.combine(X.dot(v)), X.d)[0] / self.n
        return top_eigenpair(lambda v: X.combine(X.dot(v) * weights), X.d)[0] / float(weights.sum())

    def at(self, w: Array) -> Position:
        return ScorePosition(self, w, self.scores_at(w))

    def line(self, origin: Position, p: Array) -> Line:
        return ScoreLine(cast(ScorePosition, origin), p, self.scores_at(p))

    def smoothed_risk(self, prox: str) -> SmoothedRisk:
        return SmoothRisk(self, self.risk_floor)

    def dual_bound(self, position: Any, effort: float = 0.0) -> float:
        """The least value of λΩ plus the risk's tangent plane."""
        value, slope = position.risk()
        offset = value - float(slope @ position.w)
        bound = float(self.scaled_regularizer().least(slope, offset, self.risk_floor))
        return Tangents(self).lowered(bound, position.w, position.objective)

    def steepness(self, risk: float) -> float:
        """The square of a smooth loss's slope is at most twice its curvature times its height."""
        height = risk - self.risk_floor if self.risk_floor > -math.inf else abs(risk)
        return math.sqrt(2 * self.curvature * max(height, 0.0)) if self.curvature < math.inf else 1.0

    def objective_noise(self) -> float:
        if self.smooth:
            return 0.0
        return error(float(np.abs(self.y).mean()) if self.task == "regression" else 1.0)

    def lam_max(self) -> float:
        norm = scaled(self.regularizer, 1.0)
        if not (norm.weight and isinstance(norm.term, HasDualNorm)):
            return super().lam_max()
        return norm.term.dual_norm(self.signal_in(self.slopes_at_zero())) / norm.weight

    def signal_in(self, slopes: Array, noise: float = CANCELLED) -> Array:
        """The gradient from these slopes, or zeros if every entry of it is only what cancellation leaves."""
        gradient, sizes = self.gradient_from(slopes), np.repeat(self.X.column_sizes, self.scores_per_row())
        return gradient * (np.abs(gradient) > noise * float(np.abs(slopes).max()) * sizes).any()

    def slopes_at_zero(self) -> Array:
        """Return a subgradient of the risk in the scores at w = 0. A loss with a kink there picks one."""
        return self.fit(self.scores_at(np.zeros(self.size))).slopes

    def model(self, w: Array, b: Any = None) -> Model:
        if not self.intercept:
            return super().model(w, b)
        return super().model(w, self.unshifted(w, self.fit(self.scores_at(w)).b if b is None else b))

    def unshifted(self, w: Array, b: Any) -> Any:
        """Return the intercept for the data as it was given, in long doubles as its terms may be huge."""
        (far,) = (shift := cast(Shifted, self.X).shift).nonzero()
        if not len(far) and self.task != "multiclass":
            return float(b)
        moved = shift[far].astype(np.longdouble) @ w.reshape(self.X.d, self.scores_per_row())[far]
        return (b - moved).astype(float) if self.task == "multiclass" else float(b - moved[0])

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """A smooth J also gets `hessian_bound`, the H of bmrm-2007's Theorem 5, from the trace of XᵀX."""
        columns = super().measure(point, test)
        if self.curvature < math.inf and self.scaled_regularizer().quadratic:
            norms = float(np.average(self.X.squared_norms, weights=self.data.weights))
            columns["hessian_bound"] = self.lam + self.curvature * norms
        if self.scaled_regularizer().sparse:
            columns["nonzeros"] = float(np.count_nonzero(point.w))
        return columns

    def lacks(self) -> Mapping[type, str]:
        penalty = self.scaled_regularizer()
        searchable = needed(can.HasBlockNorm) if penalty.norm is None else None
        reasons = {
            HasRisk: None if penalty.strongly_convex else "it needs a strongly convex regularizer",
            HasOracle: searchable,
            HasLineSearch: searchable or (None if penalty.quadratic else NO_LINE_SEARCH),
            can.HasGradient: None if self.smooth else needed(can.HasGradient),
            can.HasProx: None if penalty.has_step and penalty.euclidean else needed(can.HasProx),
            can.HasSmoothing: None if penalty.has_step and self._can_smooth() else needed(can.HasSmoothing),
        }
        return {**super().lacks(), **{ability: reason for ability, reason in reasons.items() if reason}}

    def _can_smooth(self) -> bool:
        return self.smooth or bool(self.prox_functions)

    def fit(self, scores: Array, guess: Any = 0.0) -> Fit:
        """The loss, at the best intercept if the problem has one."""
        return self.best_intercept(scores, guess) if self.intercept else self._checked(scores)

    def best_intercept(self, scores: Array, guess: Any) -> Fit:
        """A search for b, which a subclass with a closed form replaces.

        A subgradient of the minimum over b is one whose entries sum to 0. At a kink `loss` need not return
        that one, so it is mixed from those on either side.
        """

        def shifted(b: float) -> Tangent:
            value, slopes = self._checked(scores + b)[:2]
            return Tangent(b, value, float(slopes.sum()), slopes)

        start = shifted(guess)
        # A bound on the curvature tells how near the best b can be, and so keeps the bracket tight.
        step = 3 * abs(start.slope) / self.curvature or 0.1 * float(scores.std()) + 0.1
        bracket = minimise_convex(shifted, start, step)
        slopes = (1 - bracket.share) * bracket.left.extra + bracket.share * bracket.right.extra
        return Fit(min(bracket.floor, bracket.best.value), slopes, bracket.best.x)

    def _checked(self, scores: Array) -> Fit:
        value, slopes = self.loss(scores)
        name = f"{type(self).__name__}.loss"
        if np.ndim(value) or np.shape(slopes) != scores.shape:
            raise SolverError(f"{name} must return one number and an array of shape {scores.shape}")
        if value < self.risk_floor - 1e-9:
            raise SolverError(f"{name} returned {value:g}, below its risk_floor of {self.risk_floor:g}")
        return Fit(float(value), np.asarray(slopes, dtype=np.float64))
