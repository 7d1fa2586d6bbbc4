"""The rounds of dual coordinate ascent, which are planned alike for one output and for several.

A round sweeps over the active rows several times, and ends at a mean of its iterates, in which much of their
error cancels. One product with all rows then gives J, the duality gap and the next active set. The rows that
moved most in a sweep are visited again, much as by Glasmachers and Dogan (2013): on text, a few groups of
almost equal rows hold back the rest.

An ill-conditioned problem gets a proximal term (τ/2)·‖w − centre‖², whose centre moves to w after every
sweep, so that the solution stays the same. It lengthens the steps, which are otherwise in proportion to λ.
Such iterates circle the solution, so each round restarts from the last one's mean, and τ is rebalanced, as in
PDLP (Applegate et al., 2021). The `damping` is (λ + τ)/λ. Where a weight's ridge has a factor below 1, its τ
is so much the larger, and so all weights take steps of one length.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from solvers.driver.method import Step
from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.linalg.matrix import Matrix
from solvers.runtime.compiled import vector_kernel

AHEAD = 8  # Rows are fetched this many steps early, which covers a wait on memory even if they are short.
#: Rows whose violation is this many times the typical one, some 5% of them, are visited again after a sweep,
#: up to so many times. They must hold this share of the squared violations, twice a normal tail's.
SLOW, MOST_REPEATS, HEAVY = 2.3, 30, 0.3
RELAX = 1.5  # Over-relaxation, which saves up to a third of the sweeps on text.
MEMORY = 3.0  # The mean favours a round's later sweeps, by weights that grow as the square of their number.
#: A round ends when the active rows' gap has fallen to this share, or after the work of so many passes.
#: Longer rounds solve the wrong rows' problem, and shorter ones spend their time on evaluations.
ROUND_FALL, ROUND_PASSES = 0.02, 5
ROUND_WORK = 4e5  # On small data it may go on for as long as its calls from Python take.
#: Rows stay active within these multiples of a sweep's typical violation and of a round's typical change of
#: score. Without the second, the active set dwindles to the rows that fix w, and the others go astray.
SHRINK, DAMPED_SHRINK, MARGIN = 0.5, 1.0, 0.25
#: The damping aims at this multiple of the ratio of the moves. It falls where the regularizer's part of the
#: gap is over this multiple of the loss's.
BALANCE, BRAKE = 0.7, 3.0
LONG_RUN = 0.15  # The iterates circle ever more slowly, so a damped round may take this share of all visits.
TALL = 2  # With fewer rows for each feature, the first rounds do better undamped.


class Round(NamedTuple):
    """How to sweep. The round ends when the active rows' gap is within `goal`, or at either limit."""

    goal: float
    most_sweeps: int
    most_visits: int
    #: A row is dropped if it rests by more than `margin` plus `shrink` times the last sweep's violations.
    margin: float
    shrink: float
    relax: float
    #: Sweep k has the weight memory/(k + memory − 1) in the mean, so 1 gives the plain mean.
    memory: float
    seed: int


class Rounds(ABC):
    """A method between two rounds. It has taken so many `sweeps`, and the last were over `active` rows."""

    X: Matrix
    duals: Array
    active: int
    sweeps, least_fall = 0, ROUND_FALL
    #: Whether a round has summed all that the bound needs.
    is_bound_free = False
    #: The work of a sweep's calls from Python, in visits to a non-zero.
    sweep_work = 0.0

    @abstractmethod
    def advance(self, fall: float) -> tuple[Step, float]:
        """Sweep until the gap should have fallen to this share. Return the mean, and its estimated gap."""

    @abstractmethod
    def bound(self, objective: float) -> float:
        """A lower bound from the dual variables."""

    def steps(self, tol: float) -> Iterator[Step]:
        """A true bound costs a pass, so it waits until the estimate is within `tol`, or the run is long."""
        fall, due = math.inf, self.X.passes + 20
        while True:
            step, gap = self.advance(fall)
            objective = step.objective or 0.0
            is_wanted = gap <= tol * (objective - gap) or self.is_bound_free
            if is_wanted or self.X.passes > due:
                step.lower_bound, due = self.bound(objective), 4 * self.X.passes
                gap = objective - step.lower_bound if is_wanted else gap
            step.counters = {"gap": gap, "active_rows": self.active}
            yield step
            fall = min(max(self.least_fall, 0.7 * tol * objective / max(gap, 1e-300)), 0.7)


class Planner:
    """It plans each round under a ridge from what the last one did.

    A round may take `visits`, and the model has `size` weights, whose ridges have any `factors`. `first` is
    the first damping on tall data.
    """

    def __init__(
        self,
        X: Matrix,
        seed: int,
        visits: float,
        size: int,
        factors: Array | None,
        first: float,
        most: float = math.inf,
    ) -> None:
        self._seed, self._visits, self._size, self._spent = seed * 0x9E3779B97F4A7C15 % 2**47, visits, size, 0
        self._level = min(first, most) if X.n > TALL * X.d else 1.0
        self._most, self._factors = most, factors

    @property
    def damping(self) -> float:
        return max(self._level, 1.0)

    @property
    def is_damped(self) -> bool:
        """Whether any weight has a proximal term."""
        return self.damping > 1 or self._factors is not None

    @contextmanager
    def as_weights(self, v: Array, start: Array, scale: float) -> Iterator[tuple[Array, Array]]:
        """Turn v into scale·v + momenta·centre in place, and back again. Yield the centre and momenta.

        A momentum is τ's share of a weight's curvature. There is one for all weights, one for each, or none.
        """
        factors = np.ones(int(self.is_damped)) if self._factors is None else self._factors
        momenta = 1 - factors / self.damping
        centre = start.copy() if len(momenta) else start
        if scale != 1:
            v *= scale
        if len(momenta):
            v += momenta * centre
        yield centre, momenta
        if len(momenta):
            v -= momenta * centre
        if scale != 1:
            v *= 1 / scale

    def pull(self, w: Array) -> Array:
        """The ridge's gradient over λ."""
        return w if self._factors is None else self._factors * w

    def plan(self, goal: float, moved: float) -> Round:
        """`moved` is how far the last round moved a typical score."""
        # A proximal term makes the iterates swing, so they need a wider margin and no over-relaxation.
        shrink, relax = (DAMPED_SHRINK, 1.0) if self.is_damped else (SHRINK, RELAX if self._spent else 1.0)
        visits = int(max(self._visits, LONG_RUN * self._spent * self.is_damped))
        most_sweeps = visits // (20 + self._size // 500) + 1  # Even a sweep over no rows has a cost.
        return Round(
            goal, most_sweeps, visits, MARGIN * moved, shrink, relax, MEMORY, self._seed + self._spent
        )

    def review(self, visits: int, dual_move: float, shift: Array, loss_gap: float, gap: float) -> None:
        """Rebalance τ by the round's `shift` of w, and the summed squares of each row's undamped part of it.

        It aims to make the two equal in the norms of the steps. An excess would feed itself, but it shows as
        a gap that is nearly all the regularizer's. Both signs are noisy, so only roots of them are taken.
        """
        self._spent += visits
        if dual_move > 0 and (primal_move := float(shift @ shift)) > 0:
            balancing = math.sqrt(BALANCE * math.sqrt(dual_move / primal_move) / self.damping)
            braking = (BRAKE * abs(loss_gap) / (abs(gap - loss_gap) + 1e-300)) ** 0.25
            self._level = min(self.damping * max(min(balancing, braking, 3.0), 1 / 3), self._most)


def start_scale(gain: float, cost: float) -> float:
    """The largest t ≤ 1 at which the dual value t·gain − t²·cost is no less than a cold start's.

    The best t is half of that, but ascent sheds an excess faster than it makes up a lack.
    """
    return min(max(gain, 0.0) / cost, 1.0) if cost else 1.0


@inlined
def repeats(active: int, slow: int, share: float) -> int:
    """How often to revisit the slow rows, given their share of the squares: for up to half a sweep's work."""
    return min(MOST_REPEATS, active // (2 * slow)) if slow and share > HEAVY else 0


@vector_kernel
def follow(w: Array, centre: Array, momenta: Array) -> None:
    """Move the centre to w, which takes w with it."""
    for j in range(len(w) if len(momenta) else 0):
        momentum = momenta[j] if len(momenta) > 1 else momenta[0]
        centre[j], w[j] = w[j], w[j] + momentum * (w[j] - centre[j])
