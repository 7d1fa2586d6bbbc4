"""What a solver is: a generator `solver(problem, run, *, setting=default, ...)` of `Step`s."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, fields
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.shards.array import NEEDS_ROWS, Sharded
from solvers.problems.model import Iterate, Model
from solvers.runtime.errors import InputError


@dataclass(slots=True)
class Step:
    """One report from a solver. The first is the starting point, as iteration 0.

    Parameters
    ----------
    iteration : int
        The solver's own count of its iterations.
    iterate : ndarray, Iterate or function
        The flat weights, or a function that builds them only if they are wanted. The driver reads it with the
        clock stopped, before it resumes the solver, so the solver may go on to overwrite the array. The last
        step is read after the solver returns, so leave that one as it was.
    lower_bound : float, default=-inf
        A proven lower bound on the optimum.
    objective : float, optional
        J at the iterate, if the solver has it anyway. It marks the best iterate, and never enters the trace.
    counters : dict, optional
        Numbers to store as further columns of the trace.
    rerun : bool, default=False
        Whether the solver began afresh after its last step, as a peer with no callback must. The time of this
        step is then that of the set-up, up to the first step, plus this rerun alone.
    seconds : float, optional
        An outside program's own account of its time, which replaces the clock's.
    answer : bool, default=False
        Whether this iterate replaces the best so far whatever its objective, as for a method that does not
        minimise J.
    model : Model, optional
        A predictor of the solver's own, where no iterate describes it. It is what is tested and returned.
    exact : bool, default=False
        Whether `objective` is J at this very iterate and intercept, so that a run without a trace need not
        measure it.
    lasting : bool, default=False
        Whether `iterate` stays as it is when the solver resumes, so that the driver need not copy it.
    """

    iteration: int
    iterate: Array | Iterate | Callable[[], Array | Iterate]
    lower_bound: float = -math.inf
    objective: float | None = None
    counters: Mapping[str, float] = field(default_factory=dict)
    rerun: bool = False
    seconds: float | None = None
    answer: bool = False
    model: Model | None = None
    exact: bool = False
    lasting: bool = False

    def point(self) -> Iterate:
        """A copy of the iterate."""
        built = self.iterate() if callable(self.iterate) else self.iterate
        w, b = built if isinstance(built, Iterate) else (built, None)
        return Iterate(np.array(w, dtype=np.float64), b)

    def snapshot(self) -> "Step":
        """This step with a copy of its iterate, which the solver can no longer overwrite."""
        if self.lasting:
            return self
        copy = Step(*_step_fields(self))
        copy.iterate = self.point()
        return copy


_step_fields = attrgetter(*(each.name for each in fields(Step)))


class Solved(NamedTuple):
    """Points for the first few of `Run.next_lams`, with a row of w for each. Their objectives are exact."""

    w: Array
    b: list[Any]
    objectives: list[float]
    lower_bounds: list[float]
    #: Whether the solver leaves w as it is, so that it need not be copied.
    lasting: bool = False


def _no_reference() -> Mapping[str, float]:
    raise InputError("this solver needs the reference optimum, and none is at hand")


@dataclass
class Run:
    """What a solver may know of its run. The driver enforces `tol` and the budget, so a solver need not stop.

    Attributes
    ----------
    w0 : ndarray
        The flat starting point, which the solver may overwrite.
    tol : float
        The relative gap at which the driver stops the run.
    seed : int
        The seed of `rng`.
    threads : int
        The number of threads that the solver may use.
    max_seconds : float or None
        The budget of wall time.
    max_iterations : int or None
        The budget of iterations.
    bound_known : bool
        Whether the driver stops the run on a bound of its own, so that a costly certificate is of no use.
    reference : function
        It returns `Problem.measure` of the reference optimum. The clock stops while that is found.
    notes : list of str
        Remarks for the user, stored with the run, such as why the solver gave up or what it had to drop.
    carry : dict
        What a solver leaves for its next run along a path of λ, such as dual variables.
    goal : float or None
        In a race, the objective that ends the run. A peer then looks only for the first rerun to reach it.
    ends_by_itself : bool
        A solver sets this if it stops by itself though its bound may come late. `solve` then adds no budget.
    next_lams : sequence of float
        Along a path, the values of λ that will follow this run's, in their order.
    solved : list
        A solver may append the tuple (w, b, objectives, lower bounds) for the first few of `next_lams`, with
        a row or an entry for each. As long as these are within `tol`, they spare their λ a run.
    off_clock : function
        `with run.off_clock():` stops the clock. It is for what no solver is charged for, such as compiling.
    """

    w0: Array
    tol: float = 1e-6
    seed: int = 0
    threads: int = 1
    max_seconds: float | None = None
    max_iterations: int | None = None
    bound_known: bool = False
    reference: Callable[[], Mapping[str, float]] = _no_reference
    notes: list[str] = field(default_factory=list)
    carry: dict[str, Any] = field(default_factory=dict)
    goal: float | None = None
    ends_by_itself: bool = False
    next_lams: Sequence[float] = ()
    solved: list[Solved] = field(default_factory=list)
    off_clock: Callable[[], Any] = nullcontext

    @cached_property
    def rng(self) -> np.random.Generator:
        """The generator from which a solver takes all of its random numbers."""
        return np.random.default_rng(self.seed)

    def for_solver(self, bound_known: bool, reference: Callable[[], Mapping[str, float]]) -> "Run":
        """The solver's copy, whose `w0` it may overwrite. The two share `notes` and `carry`."""
        copy = Run(*_run_fields(self))
        copy.w0, copy.bound_known, copy.reference = self.w0.copy(), bound_known, reference
        return copy


_run_fields = attrgetter(*(each.name for each in fields(Run)))


Solver: TypeAlias = Callable[..., Iterator[Step]]
Check: TypeAlias = Callable[[Any, Mapping[str, Any]], str | None]
S = TypeVar("S", bound=Solver)


def needs(*abilities: type, check: Check | None = None, shards: bool | None = None) -> Callable[[S], S]:
    """Declare the abilities that a solver uses, so that a problem without one is refused before it runs.

    Parameters
    ----------
    *abilities : type
        Protocols such as `HasRisk` or `HasGradient`.
    check : function, optional
        `check(problem, settings)` returns a reason to refuse, or None. It may run on a problem built from a
        few made-up rows as well as on the real one, so it must not compute with the data.
    shards : bool, optional
        Whether it runs on rows in shards. By default it does if it names abilities, and they need only sums.

    Returns
    -------
    function
        A decorator for the solver, which is a generator of `Step`s.

    Examples
    --------
    >>> from itertools import count
    >>> from riskbench import HasGradient, HasProx, Step, needs, solve
    >>> @needs(HasGradient, HasProx)
    ... def proximal_gradient(problem, run, *, step: float = 1.0):
    ...     w = run.w0
    ...     for t in count():
    ...         yield Step(t, w)
    ...         w = problem.prox_step(w - step * problem.risk(w)[1], step)
    >>> result = solve([[1.0]], [3.0], problem="lasso", lam=1, solver=proximal_gradient, max_iterations=9)
    >>> result.w.round(3).tolist()
    [2.0]
    """

    def declare(solver: S) -> S:
        vars(solver).update(
            abilities=abilities, check=check, shards=bool(abilities) if shards is None else shards
        )
        return solver

    return declare


def refusal(solver: Solver, problem: Any, settings: Mapping[str, Any]) -> str | None:
    """Why the solver cannot run on the problem with these complete settings, or None if it can."""
    if isinstance(getattr(problem, "X", None), Sharded) and not getattr(solver, "shards", False):
        return NEEDS_ROWS
    for ability in getattr(solver, "abilities", ()):
        if reason := problem.why_not(ability):
            return str(reason)
    check = getattr(solver, "check", None)
    return check(problem, settings) if check else None
