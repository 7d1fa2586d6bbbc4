"""The estimate of L: the global constant, or the search of agm-2010's Algorithms 2 and 4."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from solvers.runtime.errors import InputError, SolverError

T = TypeVar("T")

TEST_TOLERANCE = 1e-14  # Near the optimum the test fails by rounding alone, which must not raise L.
# The global constant is costly to compute. It caps L only after so many trials in one step have failed, or
# after a trial has failed by no more than this relative amount.
TRIALS_BEFORE_CAP, NARROW_MISS = 12, 1e-12
# The first step gets more trials, because it starts from a deliberate underestimate and its trials are cheap.
FIRST_TRIALS_BEFORE_CAP = 60


class NoLipschitzEstimate(SolverError):
    """A method that does not mind the scales of the features may still succeed."""


class Attempt(NamedTuple, Generic[T]):
    """The outcome of a step with one trial value of L."""

    result: T
    #: The method's invariant is `lesser ≤ greater`.
    lesser: float
    greater: float
    #: A curvature that was measured on the way, below which no L is worth trying.
    curvature: float = 0.0


@dataclass
class Lipschitz:
    """A step tries the last L over `shrink` (γ_d), then multiplies by `grow` (γ_u) until it passes."""

    constant: Callable[[], float]
    adaptive: bool
    shrink: float
    grow: float
    value: float = 1.0
    #: L stays above this. The step has no root at L ≤ λ₁, and a linear stretch would send L to 0.
    floor: float = 1e-30
    trials: int = 0
    _capped: bool = False
    _scale: float = 0.0

    def begin(self, guess: float, convexity: float) -> None:
        self.value, self.floor = guess, max(1e-12 * guess, 1.000001 * convexity, self.floor)

    def backtrack(
        self, attempt: Callable[[float], Attempt[T]], trials_before_cap: int = TRIALS_BEFORE_CAP
    ) -> T:
        """Raise L until an attempt keeps the method's invariant, and return the result of that attempt."""
        self.value = max(self.value / self.shrink if self.adaptive else self.constant(), self.floor)
        self.trials = 0
        while True:
            self.trials += 1
            result, lesser, greater, curvature = attempt(self.value)
            if not self.adaptive or lesser <= greater + TEST_TOLERANCE * abs(lesser):
                self._scale = max(self._scale, abs(lesser))
                return result
            self._capped |= self.trials >= trials_before_cap or lesser - greater <= NARROW_MISS * self._scale
            cap = self.constant() if self._capped else math.inf
            if self.value >= cap:
                self.value = max(cap, self.floor)
                return result
            self.value = min(max(self.value * self.grow, curvature), cap)
            if not math.isfinite(self.value):
                raise NoLipschitzEstimate(
                    "no Lipschitz estimate passes the test: the risk is not smooth, or X needs scaling"
                )

    def counters(self) -> dict[str, float]:
        return {"lipschitz": self.value, "trials": self.trials}


def step_size(k: int, L: float, mu: float, adaptive: bool) -> float:
    """Return Pragam's τ: the printed 2/(k + 3) or, with an adaptive L, the root of L·τ² = (1 − τ)·μ."""
    return 2 / (1 + math.sqrt(1 + 4 * L / mu)) if adaptive else 2 / (k + 3)


def check_factors(settings: Mapping[str, Any]) -> None:
    if not 1.0 <= settings["shrink"] < math.inf:
        raise InputError(f"shrink must be at least 1, not {settings['shrink']}")
    if not 1.0 < settings["grow"] < math.inf:
        raise InputError(f"grow must be above 1, not {settings['grow']}")
