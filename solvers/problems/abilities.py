"""What a problem can offer a solver. It offers an ability by having its members, unless `lacks` says why not.

The first line of each docstring completes "it needs ..." in the message that refuses a pair.
"""

from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

from solvers.linalg.data import Array
from solvers.linalg.matrix import Matrix
from solvers.problems.smoothing import Saddle, SmoothedRisk


@runtime_checkable
class HasRisk(Protocol):
    """The risk's value and a subgradient, beside a strongly convex regularizer.

    Attributes
    ----------
    lam : float
        λ.
    regularizer : Regularizer
        Ω, with `value(w)` and `conjugate(v)`.
    risk_floor : float
        A lower bound on R, or -inf if none is known.

    Methods
    -------
    risk(w)
        R(w), and one subgradient of R in a new array.
    """

    lam: float
    regularizer: Any
    risk_floor: float

    def risk(self, w: Array) -> tuple[float, Array]:
        """R(w), and one subgradient of R in a new array."""


class Position(Protocol):
    """A point with its scores cached, so that what is asked of it costs no further product with w."""

    @property
    def w(self) -> Array: ...

    @property
    def objective(self) -> float: ...

    def risk(self) -> tuple[float, Array]:
        """As `HasRisk.risk`."""

    def subgradient(self) -> Array:
        """Some subgradient of J."""

    def steepest(self, p: Array) -> Array:
        """The subgradient g of J with the largest ⟨g, p⟩."""


class Line(Protocol):
    """J along w + η·p."""

    def minimiser(self) -> float:
        """The best η ≥ 0."""

    def at(self, eta: float) -> Position: ...


@runtime_checkable
class HasOracle(Protocol):
    """A steepest-subgradient oracle.

    Methods
    -------
    at(w)
        The `Position` at w. It has `w`, `objective`, `risk()` and `subgradient()`, and its `steepest(p)` is
        the subgradient g of J with the largest ⟨g, p⟩.
    """

    def at(self, w: Array) -> Position: ...


@runtime_checkable
class HasLineSearch(HasOracle, Protocol):
    """An exact line search.

    Methods
    -------
    line(origin, p)
        J along w + η·p, from the `Position` that `at(w)` gave. Its `minimiser()` is the best η ≥ 0, and its
        `at(eta)` is the `Position` there.
    """

    def line(self, origin: Position, p: Array) -> Line: ...


@runtime_checkable
class HasBoxDual(Protocol):
    """The L2-regularized binary hinge on a data matrix, whose dual is a quadratic over a box.

    Attributes
    ----------
    lam : float
        λ.
    n : int
        The number of rows.
    X : Matrix
        The data matrix.
    y : ndarray
        The labels, −1 and +1.
    intercept : bool
        With an intercept the dual also has the constraint ⟨β, y⟩ = 0.

    Methods
    -------
    dual_value(beta)
        A lower bound on J*, from any feasible β in [0, 1]ⁿ.
    """

    lam: float
    n: int
    X: Matrix
    y: Array
    intercept: bool

    def dual_value(self, beta: Array) -> float:
        """A lower bound on J*, from any feasible β in [0, 1]ⁿ."""


@runtime_checkable
class HasQuadraticRegularizer(Protocol):
    """The quadratic regularizer."""

    regularizer: Any


@runtime_checkable
class HasBlockNorm(Protocol):
    """The regularizer l2, l1, elastic_net or group_l1."""

    regularizer: Any


@runtime_checkable
class HasGradient(Protocol):
    """A differentiable risk.

    Methods
    -------
    risk(w)
        R(w), and its gradient in a new array.
    risk_lipschitz()
        A Lipschitz constant of that gradient, or infinity if none is known.
    """

    def risk(self, w: Array) -> tuple[float, Array]:
        """R(w), and its gradient in a new array."""

    def risk_lipschitz(self) -> float:
        """A Lipschitz constant of that gradient, or infinity if none is known. It costs some passes."""


@runtime_checkable
class HasHessian(Protocol):
    """A smooth `RowLoss`, for products with the risk's Hessian.

    Methods
    -------
    hessian_product(w)
        The function v ↦ ∇²R(w)·v. Making it costs one pass over the data, and each call two.
    """

    def hessian_product(self, w: Array) -> Callable[[Array], Array]:
        """The function v ↦ ∇²R(w)·v, without λΩ. Where the loss's curvature jumps, it takes one side's."""


@runtime_checkable
class HasCoordinates(Protocol):
    """A smooth `RowLoss` with the regularizer l2, l1 or elastic_net, for steps on one weight.

    Methods
    -------
    coordinates(w)
        The point w as `Coordinates`, which is how coordinate descent takes it.
    """

    def coordinates(self, w: Array) -> Any:
        """The `Coordinates` at w: each weight's derivative, Lipschitz constant and prox step."""


@runtime_checkable
class HasProx(Protocol):
    """A regularizer with a prox step.

    Methods
    -------
    prox_step(v, step)
        The w that minimises step·λΩ(w) + ½‖w − v‖².
    """

    def prox_step(self, v: Array, step: float) -> Array:
        """The w that minimises step·λΩ(w) + ½‖w − v‖²."""


@runtime_checkable
class HasFiniteSum(Protocol):
    """A risk that is a mean over rows of a `RowLoss`.

    Methods
    -------
    finite_sum()
        The problem as a `FiniteSum`, which is how stochastic methods take it.
    """

    def finite_sum(self) -> Any:
        """The `FiniteSum`: each row's derivative, a batch's gradient, the prox step and a certificate."""


@runtime_checkable
class HasDualBound(Protocol):
    """A dual certificate of its own.

    Methods
    -------
    dual_bound(position, effort=0.0)
        A lower bound on J* from the `Position` that `at(w)` gave, at the cost of about `effort` gradients.
    """

    def dual_bound(self, position: Any, effort: float = 0.0) -> float:
        """A lower bound on J*, on which about `effort` gradients' worth of work may be spent."""


@runtime_checkable
class HasSmoothing(Protocol):
    """A risk that is smooth or can be smoothed, beside a regularizer with a cheap prox step."""

    #: The prox-functions d₂ on offer, the default first, such as "euclidean" or "entropy".
    prox_functions: tuple[str, ...]

    def smoothed_risk(self, prox: str) -> SmoothedRisk: ...


@runtime_checkable
class HasProjectedDual(Protocol):
    """A smooth dual over a domain that it can project onto."""

    #: Whether projections are exact. Pragam only needs them feasible; AGM's dual schemes need them exact.
    exact_projection: bool

    def saddle_form(self, prox: str) -> Saddle:
        """Pragam asks for "euclidean" unless the problem lists other `prox_functions`."""
