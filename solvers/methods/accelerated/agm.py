"""AGM-EF-∞ and AGM-EF-1 under the schemes of agm-2010, Section 5. Their steps are in `estimates`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, Literal, TypeAlias

from solvers.errors import InputError
from solvers.method import Run, Solver, Step, needs
from solvers.methods.accelerated import forms
from solvers.methods.accelerated.lipschitz import Lipschitz, check_factors
from solvers.methods.accelerated.pragam import pragam
from solvers.methods.accelerated.sides import DualSide, PrimalSide, Reading
from solvers.problems.base import Problem

Scheme: TypeAlias = Literal["anneal", "smooth_primal", "smooth_dual", "excessive_gap", "dual"]
PRIMAL_SCHEMES = ("anneal", "smooth_primal")

COOLING = 10.0  # Annealing divides μ by this from stage to stage.
RESTART_GAIN = 10.0  # With `restart`, a stage ends when its gap has fallen by this factor.
LEVEL = 0.05  # J_μ has levelled off when it gains less than this share of the smoothing's error.
SOLVED = 1e-13  # A relative gap below this is rounding error.


def _check(problem: Problem, settings: Mapping[str, Any]) -> str | None:
    check_factors(settings)
    scheme, epsilon = settings["scheme"], settings["epsilon"]
    if epsilon is not None and not 0.0 < epsilon < math.inf:
        raise InputError(f"epsilon must be positive, not {epsilon}")
    if epsilon is not None and not scheme.startswith("smooth_"):
        raise InputError(f"epsilon is for scheme=smooth_primal or smooth_dual, not scheme={scheme}")
    if settings["restart"] and scheme == "excessive_gap":
        raise InputError("scheme=excessive_gap cannot restart: it takes no warm start")
    if scheme in PRIMAL_SCHEMES:
        return forms.why_no_primal(problem, settings["prox"], settings["adaptive"])
    return forms.why_no_dual(problem, settings["prox"], euclidean=scheme == "excessive_gap")


def _solver(full_memory: bool) -> Solver:
    @needs(check=_check)
    def agm(
        problem: Problem,
        run: Run,
        *,
        scheme: Scheme = "anneal",
        prox: forms.Prox = "default",
        epsilon: float | None = None,
        adaptive: bool = True,
        shrink: float = 1.1,
        grow: float = 2.0,
        restart: bool = False,
    ) -> Iterator[Step]:
        """The schemes, of which the first two are the same on a smooth risk:

        - anneal: solve J_μ in the primal, for ever smaller μ, each stage starting from the last;
        - smooth_primal, smooth_dual: one μ = ε/D (5.1.1, 5.1.2), where ε defaults to tol·J(w₀);
        - excessive_gap: Pragam (5.2), which has no memory to choose;
        - dual: maximise D itself (5.3).

        `restart` is not in the paper. It gains a linear rate from curvature that λ does not show.
        """
        if scheme == "excessive_gap":
            yield from pragam(problem, run, adaptive=adaptive, shrink=shrink, grow=grow, prox=prox)
            return
        yield Step(0, run.w0)
        side = _side(problem, run, scheme, forms.chosen_prox(problem, prox))
        schedule = _schedule(side, scheme, epsilon, max(run.tol, SOLVED), restart)
        search = Lipschitz(partial(side.f.curvature, schedule.mu), adaptive, shrink, grow)
        search.begin(side.optimistic(schedule.mu) if adaptive else 0.0, side.f.convexity)
        yield from _stages(side, schedule, search, full_memory, run)

    return agm


agm_inf = _solver(full_memory=True)
agm_one = _solver(full_memory=False)


def _side(problem: Problem, run: Run, scheme: str, prox: str) -> PrimalSide | DualSide:
    if scheme in PRIMAL_SCHEMES:
        form = forms.primal_form(problem)
        return PrimalSide(form.smoothed(prox), form.penalty(), run.w0)
    forms.note_cold_start(problem, run)
    dual = forms.dual_form(problem)
    return DualSide(dual.saddle(prox), dual.penalty(), problem.start())


@dataclass
class Schedule:
    """When a stage ends, and with what μ the next begins."""

    mu: float
    #: Cooling ends once μ is below this multiple of J.
    coldest: float
    restart: bool
    #: With no strong convexity the bound lags far behind J_μ, so a stage also ends when J_μ levels off.
    watch_progress: bool = False
    opening_gap: float = math.nan
    _history: list[float] = field(default_factory=list)
    _last_length: int = 4

    def stage_over(self, reading: Reading) -> bool:
        """Annealing moves on once the smoothing accounts for half of the duality gap."""
        smoothed_gap = reading.smoothed_objective - reading.smoothed_bound
        if math.isnan(self.opening_gap):
            self.opening_gap = smoothed_gap
        cool = self.mu > self.coldest * abs(reading.objective)
        bias = reading.objective - reading.bound - smoothed_gap
        cool &= smoothed_gap <= bias or (self.watch_progress and self._level(reading, bias))
        if cool or (self.restart and RESTART_GAIN * smoothed_gap <= self.opening_gap):
            self.mu /= COOLING if cool else 1.0
            self.opening_gap = math.nan if cool else smoothed_gap
            self._last_length, self._history = max(len(self._history), 4), []
            return True
        return False

    def _level(self, reading: Reading, bias: float) -> bool:
        """Whether the stage's second half gained next to nothing. Stages lengthen, so μ cannot run away."""
        history = self._history
        history.append(min([reading.smoothed_objective, *history[-1:]]))
        long_enough = len(history) >= 3 * self._last_length
        return long_enough and history[len(history) // 2] - history[-1] <= LEVEL * bias


def _schedule(
    side: PrimalSide | DualSide, scheme: str, epsilon: float | None, tol: float, restart: bool
) -> Schedule:
    """μ = ε/D (Eq. 57). An ε taken from tol·J(w₀) is lowered if J* turns out to be too small for it."""
    if scheme == "dual" or not side.spread:
        return Schedule(0.0, math.inf, restart)
    if epsilon is not None:
        return Schedule(epsilon / side.spread, math.inf, restart)
    if scheme == "anneal":
        return Schedule(0.5 * side.scale / side.spread, 0.0, restart, not side.penalty.strength)
    return Schedule(tol * side.scale / side.spread, 0.5 * tol / side.spread, restart)


def _stages(
    side: PrimalSide | DualSide, schedule: Schedule, search: Lipschitz, full_memory: bool, run: Run
) -> Iterator[Step]:
    iterations, x = count(1), side.start
    while True:
        composite = side.composite(schedule.mu)
        search.constant = partial(side.f.curvature, schedule.mu)
        origin = composite.domain.lift(x)
        constants = {"mu": schedule.mu, "spread": side.spread, "convexity": composite.folded.strength}
        constants |= {"risk_convexity": side.f.convexity, "domain_spread": composite.domain.spread}
        for state in composite.iterates(x, search, full_memory):
            reading = side.read(composite, state)
            counters = constants | search.counters() | reading.counters()
            counters["distance"] = composite.domain.divergence(composite.domain.lift(state.x), origin)
            yield Step(next(iterations), reading.w, reading.bound, reading.objective, counters)
            if schedule.stage_over(reading):
                break
            if reading.smoothed_objective - reading.smoothed_bound <= SOLVED * abs(reading.objective):
                cause = "a smaller epsilon would come closer" if schedule.mu else "rounding allows no more"
                run.notes.append(f"the objective is minimised as far as it can be: {cause}")
                return
        x = state.x
