"""What every problem has: an objective, a starting point and a predictor."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property, wraps
from typing import Any, ClassVar, Self

import numpy as np

from solvers.linalg.accurate import AccurateMatrix
from solvers.linalg.data import Array, Data, Task
from solvers.linalg.matrix import Matrix
from solvers.linalg.rounding import error
from solvers.linalg.shards.array import by_rows
from solvers.linalg.storage import frozen, without_empty_columns
from solvers.problems.abilities import HasBlockNorm, HasQuadraticRegularizer
from solvers.problems.model import Iterate, LinearModel, Model
from solvers.regularizers.penalty import Penalty, scaled
from solvers.runtime.errors import InputError


class Problem(ABC):
    """The base of every problem: J(w) = λ·Ω(w) + R(w), over flat float64 vectors w of length `size`.

    A subclass writes `objective`, and the members of each ability that it offers, such as `HasRisk`. It takes
    its options as annotated keyword-only arguments with defaults, and raises `InputError` for a bad one. Its
    constructor leaves all work on the data to cached properties, so that the solver's clock sees it. The
    solver and the driver that measures it each get an instance of their own.

    Parameters
    ----------
    data : Data
        The checked examples, with the read-only arrays `X`, `y` and `weights`. Two classes are −1 and +1.
    lam : float
        λ, the strength of the regularizer.

    Attributes
    ----------
    X : Matrix
        The data matrix. `X.dot(w)` is X·w, and `X.combine(weights)` is Xᵀ·weights.
    y : ndarray
        The encoded labels or targets.
    n : int
        The number of examples.
    """

    task: ClassVar[Task] = "binary"
    #: Whether J* may be 0, so that gaps are absolute rather than relative.
    absolute_gap: bool = False
    #: Whether J ≥ 0, and J* = 0 for some data. Gaps are then absolute until a lower bound is positive.
    may_vanish: bool = False
    #: Whether R(cw) = c·R(w) for all c ≥ 0, so that every tangent passes through the origin.
    homogeneous: ClassVar[bool] = False
    #: Whether the objective heeds `data.weights`.
    takes_sample_weights: ClassVar[bool] = False
    #: Whether it and `auto` read the rows only through `X`, so that `data.X` may be in single precision.
    takes_singles: ClassVar[bool] = False

    #: A constant that `solve` adds to the objective which solvers and traces see, and its rounding error.
    objective_offset: tuple[float, float] = (0.0, 0.0)
    #: That of its linear model, as `RowLoss.link`.
    link: str | None = None

    #: Where `X` has been narrowed to the columns in use: which those are, and how many there were in all.
    _in_use: tuple[Array, int] | None = None

    def __init__(self, data: Data, lam: float) -> None:
        if data.weights is not None and not self.takes_sample_weights:
            raise InputError(f"the problem {type(self).__name__} does not take sample weights")
        self.data = data
        self.lam = lam
        self.X = Matrix(data.X)
        self.y = by_rows(frozen, data.y)
        self.n = self.X.n

    def drop_empty_columns(self) -> None:
        """Leave out the columns with no entry, if they are most of a very wide matrix.

        It suits a linear model whose regularizer keeps their weights at 0. `model` puts those zeros back.
        """
        columns, (narrow,) = without_empty_columns(self.data.X)
        if columns is not None:
            self._in_use = columns, self.X.d
            self.data, self.X = replace(self.data, X=narrow), Matrix(narrow)

    def weights_by_output(self, w: Array) -> Array:
        """Flat weights as a model holds them: a vector or outputs × features, over every given column."""
        several = self.task in ("multiclass", "multilabel")
        return self._widened(w.reshape(self.X.d, -1) if several else w).T

    def _widened(self, weights: Array) -> Array:
        """Put back a row of zeros for each column that was left out."""
        if self._in_use:
            columns, width = self._in_use
            weights, narrow = np.zeros((width, *weights.shape[1:])), weights
            weights[columns] = narrow
        return weights

    @property
    def size(self) -> int:
        return int(self.X.d)

    def share(self, other: "Problem") -> None:
        """Use what another instance of this problem has derived from the data, where no time is compared."""
        self.X = other.X

    def with_lam(self, lam: float, build: Callable[[float], "Problem"]) -> "Problem":
        """The next problem of a path, with as much as it can keep of what this one derived from the data."""
        problem = build(lam)
        problem.X = self.X
        return problem

    def with_matrix(self, X: Matrix) -> Self:
        """A copy with this matrix, and with nothing cached."""
        other = copy(self)
        for name in vars(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(other, name)
        other.X = X
        return other

    def with_accurate_scores(self) -> Self:
        """A copy whose scores keep their digits where the terms cancel, at some ten times the cost."""
        return self.with_matrix(AccurateMatrix(self.X.entries))

    def start(self) -> Array:
        """Where every solver begins, unless it is given a warm start."""
        return np.zeros(self.size)

    @cached_property
    def slope_sizes(self) -> Array | None:
        """For each weight, the summed magnitudes of the terms in a subgradient of R, or None if unknown.

        Bounds allow for rounding in proportion. This default suits a mean of losses of the scores Xw.
        """
        outputs, rest = divmod(self.size, max(self.X.d, 1))
        return None if rest or self.task == "none" else np.repeat(self.X.column_sizes * (2 / self.n), outputs)

    def size_of_terms(self, w: Array) -> float:
        """Σ sizeⱼ·|wⱼ|, to which the rounding errors of the scores at w are proportional, or 0 if unknown."""
        return 0.0 if self.slope_sizes is None else float(self.slope_sizes @ np.abs(w))

    def steepness(self, risk: float) -> float:
        """How steep a row's loss typically is where the risk has this value. It multiplies `slope_sizes`."""
        return 1.0

    def approximation_error(self, value: float) -> float:
        """How far above J* the optimum that solvers see may be, if it is below `value`. Bounds lose that."""
        return 0.0

    def objective_noise(self) -> float:
        """How far rounding may put the computed J below the true one, however small that is.

        A loss with a kink is a difference of terms near its margin or target, and has their last digit.
        """
        return 0.0

    def negligible_optimum(self) -> float:
        """A point is optimal once J and the bound are this close together, with 0 between them.

        No relative gap can certify an optimum of 0, so the gap is then absolute.
        """
        return 0.0

    def least_margin(self) -> float:
        """For a linear model whose loss is 0 once its scores lead by certain margins, the least of those."""
        return 0.0

    def clears_margins(self, point: Iterate) -> bool:
        """Whether every lead is beyond its margin by more than rounding, so that J has none of that noise."""
        if not (margin := self.least_margin()):
            return False
        sizes = abs(self.X.source) @ np.abs(point.w).reshape(self.X.d, -1)
        rounding = error(float(sizes.max()) + float(np.max(np.abs(point.b or 0.0))) + margin, self.X.d)
        shorter = point.scaled(max(1 - 4 * rounding / margin, 0.0))
        return self.objective(*shorter) <= self.scaled_regularizer().value(shorter.w) * (
            1 + error(1.0, self.size)
        )

    def flatten(self, w0: Array) -> Array:
        """The flat vector for a warm start, which users give in the shape of their result's `w`."""
        if self._in_use and w0.shape[-1] == self._in_use[1]:
            w0 = w0[..., self._in_use[0]]
        return w0.T.ravel()

    def __init_subclass__(cls, **keywords: Any) -> None:
        """A problem with no intercept may write `objective(self, w)`."""
        super().__init_subclass__(**keywords)
        own = vars(cls).get("objective")
        if (
            inspect.isfunction(own)
            and own.__code__.co_argcount == 2
            and not inspect.getfullargspec(own).varargs
        ):
            cls.objective = wraps(own)(lambda self, w, b=None: own(self, w))  # type: ignore[method-assign]

    @abstractmethod
    def objective(self, w: Array, b: float | None = None) -> float:
        """The true, unsmoothed J. With an intercept, b = None means the best one for w."""

    def model(self, w: Array, b: Any = None) -> Model:
        """The predictor at a point. Several outputs are laid out in w as features × outputs."""
        w, b = self.weights_by_output(w), 0.0 if b is None else b
        return LinearModel(self.task, self.data.classes, w, b, link=self.link)

    def models(self, points: Array, intercepts: Sequence[Any]) -> list[Model]:
        return list(map(self.model, points, intercepts))

    def coefficients(self, points: Array, intercepts: Sequence[Any]) -> tuple[Array, Array]:
        """The weights and the intercepts of the linear model at each of these points, as rows."""
        models: list[Any] = self.models(points, intercepts)
        return np.array([m.w for m in models]), np.array(
            [np.broadcast_to(m.b, m.w.shape[:-1]) for m in models]
        )

    def scaled_regularizer(self) -> Penalty:
        """λΩ, for a problem that has a `regularizer`."""
        return scaled(self.regularizer, self.lam)  # type: ignore[attr-defined]

    def lam_max(self) -> float:
        """The least λ at which w = 0 is optimal."""
        raise InputError("no λ makes w exactly 0: that needs the regularizer l1, elastic_net or group_l1")

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """A point's columns in the trace. This runs with the clock stopped, on the harness's instance."""
        columns = {"objective": self.objective(*point)}
        return columns if test is None else columns | self.model(*point).score(test)

    def lacks(self) -> Mapping[type, str]:
        """Abilities that the class has and that this instance's options take away, each with the reason."""
        if not hasattr(self, "regularizer"):
            return {}
        penalty = self.scaled_regularizer()
        holds = {HasQuadraticRegularizer: penalty.quadratic, HasBlockNorm: penalty.norm is not None}
        return {ability: needed(ability) for ability in holds if not holds[ability]}

    def why_not(self, ability: type) -> str | None:
        """Why a solver cannot use an ability here, or None."""
        return self.lacks().get(ability) if self.has_members_of(ability) else needed(ability)

    def has_members_of(self, ability: type) -> bool:
        """As `isinstance`, which takes tens of microseconds for a protocol."""
        if not getattr(ability, "_is_protocol", False):
            return isinstance(self, ability)
        return all(hasattr(self, name) for name in _not_in_class(type(self), ability))


@cache
def _not_in_class(kind: type, ability: type) -> list[str]:
    """The members of an ability that only an instance of this class could have."""
    bases = (vars(base).keys() | inspect.get_annotations(base).keys() for base in ability.__mro__)
    return [name for names in bases for name in names if not (name.startswith("_") or hasattr(kind, name))]


@cache
def needed(ability: type) -> str:
    """The reason that a solver gives where an ability is missing."""
    name = (ability.__doc__ or ability.__name__).strip().splitlines()[0].rstrip(".")
    return f"it needs {name[0].lower()}{name[1:]}"
