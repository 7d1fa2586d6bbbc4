"""AGM-EF-∞ and AGM-EF-1 under the schemes of agm-2010, Section 5. Their steps are in `estimates`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, Literal, TypeAlias

from solvers.driver.method import Run, Solver, Step, needs
from solvers.methods.accelerated import options
from solvers.methods.accelerated.formulations import Bounds, Dual, Primal
from solvers.methods.accelerated.lipschitz import Lipschitz, check_factors
from solvers.methods.accelerated.pragam import pragam
from solvers.problems.base import Problem
from solvers.problems.tangents import Tangents
from solvers.runtime.errors import InputError

Scheme: TypeAlias = Literal["anneal", "smooth_primal", "smooth_dual", "excessive_gap", "dual"]
PRIMAL_SCHEMES = ("anneal", "smooth_primal")

ANNEALING_FACTOR = 10.0  # Annealing divides μ by this from stage to stage.
RESTART_REDUCTION = 10.0  # With `restart`, a stage ends when its gap has fallen by this factor.
# J_μ is on a plateau if it falls by less than this fraction of the error that smoothing causes.
PLATEAU_FRACTION = 0.05
ROUNDING_GAP = 1e-13  # A relative gap below this is rounding error.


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
        return options.why_no_primal(problem, settings["prox"], settings["adaptive"])
    return options.why_no_dual(problem, settings["prox"], euclidean=scheme == "excessive_gap")


def _solver(full_memory: bool) -> Solver:
    @needs(check=_check, shards=True)
    def agm(
        problem: Problem,
        run: Run,
        *,
        scheme: Scheme = "anneal",
        prox: options.Prox = "default",
        epsilon: float | None = None,
        adaptive: bool = True,
        shrink: float = 1.1,
        grow: float = 2.0,
        restart: bool = False,
    ) -> Iterator[Step]:
        """AGM under one of the paper's schemes. On a smooth risk, anneal and smooth_primal are the same.

        - anneal: solve J_μ in the primal, for ever smaller μ, each stage starting from the last;
        - smooth_primal, smooth_dual: one μ = ε/D (5.1.1, 5.1.2), where ε defaults to tol·J(w₀);
        - excessive_gap: Pragam (5.2), which has no memory to choose;
        - dual: maximise D itself (5.3).

        `restart` is not in the paper. It gives a linear rate where J is more strongly convex than λ says.
        """
        if scheme == "excessive_gap":
            yield from pragam(problem, run, adaptive=adaptive, shrink=shrink, grow=grow, prox=prox)
            return
        yield Step(0, run.w0)
        form = _formulation(problem, run, scheme, options.chosen_prox(problem, prox))
        schedule = _schedule(form, scheme, epsilon, max(run.tol, ROUNDING_GAP), restart)
        search = Lipschitz(partial(form.f.curvature, schedule.mu), adaptive, shrink, grow)
        search.begin(form.lipschitz_guess(schedule.mu) if adaptive else 0.0, form.f.convexity)
        yield from _stages(form, schedule, search, full_memory, run, Tangents(problem))

    return agm


agm_inf = _solver(full_memory=True)
agm_one = _solver(full_memory=False)


def _formulation(problem: Any, run: Run, scheme: str, prox: str) -> Primal | Dual:
    if scheme in PRIMAL_SCHEMES:
        return Primal(problem.smoothed_risk(prox), problem.scaled_regularizer(), run.w0)
    options.note_cold_start(problem, run)
    return Dual(problem.saddle_form(prox), problem.scaled_regularizer(), problem.start())


@dataclass
class Schedule:
    """Decides when a stage of the method ends, and with what smoothing parameter μ the next begins."""

    mu: float
    #: Annealing ends once μ is below this multiple of J.
    min_relative_mu: float
    restart: bool
    #: With no strong convexity the bound lags far behind J_μ, so a stage also ends when J_μ levels off.
    watch_progress: bool = False
    opening_gap: float = math.nan
    _history: list[float] = field(default_factory=list)
    _last_length: int = 4

    def stage_over(self, bounds: Bounds) -> bool:
        """Annealing moves on once the smoothing accounts for half of the duality gap."""
        smoothed_gap = bounds.smoothed_objective - bounds.smoothed_bound
        if math.isnan(self.opening_gap):
            self.opening_gap = smoothed_gap
        anneal = self.mu > self.min_relative_mu * abs(bounds.objective)
        bias = bounds.objective - bounds.bound - smoothed_gap
        anneal &= smoothed_gap <= bias or (self.watch_progress and self._on_plateau(bounds, bias))
        if anneal or (self.restart and RESTART_REDUCTION * smoothed_gap <= self.opening_gap):
            self.mu /= ANNEALING_FACTOR if anneal else 1.0
            self.opening_gap = math.nan if anneal else smoothed_gap
            self._last_length, self._history = max(len(self._history), 4), []
            return True
        return False

    def _on_plateau(self, bounds: Bounds, bias: float) -> bool:
        """Return whether J_μ has hardly fallen in the second half of this stage.

        Each stage that ends in this way is at least three times as long as the last, so μ cannot fall too
        fast.
        """
        history = self._history
        history.append(min([bounds.smoothed_objective, *history[-1:]]))
        long_enough = len(history) >= 3 * self._last_length
        return long_enough and history[len(history) // 2] - history[-1] <= PLATEAU_FRACTION * bias


def _schedule(form: Primal | Dual, scheme: str, epsilon: float | None, tol: float, restart: bool) -> Schedule:
    """μ = ε/D (Eq. 57). An ε taken from tol·J(w₀) is lowered if J* turns out to be too small for it."""
    if scheme == "dual" or not form.spread:
        return Schedule(0.0, math.inf, restart)
    if epsilon is not None:
        return Schedule(epsilon / form.spread, math.inf, restart)
    if scheme == "anneal":
        return Schedule(0.5 * form.scale / form.spread, 0.0, restart, not form.penalty.strength)
    return Schedule(tol * form.scale / form.spread, 0.5 * tol / form.spread, restart)


def _stages(
    form: Primal | Dual,
    schedule: Schedule,
    search: Lipschitz,
    full_memory: bool,
    run: Run,
    tangents: Tangents,
) -> Iterator[Step]:
    """Run AGM for each μ of the schedule, starting each stage from the last iterate of the one before."""
    iterations, x = count(1), form.start
    while True:
        method = form.method(schedule.mu)
        search.constant = partial(form.f.curvature, schedule.mu)
        origin = method.domain.lift(x)
        constants = {"mu": schedule.mu, "spread": form.spread, "convexity": method.model_penalty.strength}
        constants |= {"risk_convexity": form.f.convexity, "domain_spread": method.domain.spread}
        constants |= form.f.counters()
        for state in method.iterates(x, search, full_memory):
            bounds = form.bounds(method, state)
            counters = constants | search.counters() | bounds.counters() | {"rho": state.rho}
            counters["distance"] = method.domain.divergence(method.domain.lift(state.x), origin)
            bound = tangents.lowered(bounds.bound, bounds.w, bounds.objective)
            yield Step(next(iterations), bounds.w, bound, bounds.objective, counters)
            if schedule.stage_over(bounds):
                break
            if bounds.smoothed_objective - bounds.smoothed_bound <= ROUNDING_GAP * abs(bounds.objective):
                cause = "a smaller epsilon would come closer" if schedule.mu else "rounding allows no more"
                run.notes.append(f"the objective is minimised as far as it can be: {cause}")
                return
        x = state.x
