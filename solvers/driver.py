"""The one loop that drives every solver, for `solve` and for the harness: time, measure, check, stop."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from solvers.clock import Clock
from solvers.data import Data
from solvers.errors import SolverError
from solvers.method import Iterate, Run, Step
from solvers.problems.base import Problem
from solvers.problems.model import Model

Status: TypeAlias = Literal["converged", "stalled", "budget", "failed"]
Point: TypeAlias = dict[str, float]

GROWTH = 1.05  # The most that solver time grows between points, where the solver yields that often.
CHEAP_SECONDS, CHEAP_POINTS = 0.5, 300  # Every step is recorded until measuring has cost this much.
UNTRACED_SHARE = 0.2  # With no trace wanted, measuring may take this share of the solver's time.
_NUMBERS = (int, float, np.number, np.bool_)


def gap(value: float, bound: float, absolute: bool = False) -> float:
    """How far a value may be from an optimum that lies between it and the bound, relative to that optimum."""
    if absolute or value <= bound:
        return max(value - bound, 0.0)
    return (value - bound) / min(abs(value), abs(bound)) if 0 < value * bound < math.inf else math.inf


def exceeds(bound: float, value: float) -> bool:
    """Whether a bound lies above a value by more than rounding explains."""
    return bound - value > 1e-9 * abs(value) + 1e-13


@dataclass
class Trial:
    """One run of a solver. After `complete`, even if that raised, its fields hold what was reached."""

    #: The measuring instance of the problem, which shares nothing with the solver's.
    judge: Problem
    run: Run
    test: Data | None = None
    traced: bool = True
    #: A certified lower bound from elsewhere. With `stop_at_known`, coming within `tol` of it ends the run.
    known_bound: float = -math.inf
    stop_at_known: bool = False
    on_point: Callable[[Point], None] = lambda point: None
    clock: Clock = field(default_factory=Clock)

    points: list[Point] = field(default_factory=list, init=False)
    best: Iterate | None = field(default=None, init=False)
    objective: float = field(default=math.inf, init=False)
    lower_bound: float = field(default=-math.inf, init=False)
    status: Status = field(default="failed", init=False)

    def __post_init__(self) -> None:
        self._measuring = 0.0
        self._recorded_at = 0.0
        self._best_claim = math.inf
        self._unrecorded_best: tuple[Point, Step] | None = None
        self._own_model: Model | None = None

    def complete(self, problem: Problem, solver: Callable[[Problem, Run], Iterator[Step]]) -> None:
        """Run the solver on its own instance of the problem until it converges, gives up or runs out."""
        problem.X.threads = self.run.threads
        with self.clock.listening():
            ending = self._follow(problem, solver)
        self._record_best()
        self.points.sort(key=lambda point: point["step"])
        self.status = "converged" if self._within_tol(self.objective, True) else ending

    def model(self) -> Model:
        """The predictor that the run returns."""
        assert self.best is not None
        return self._own_model or self.judge.model(*self.best)

    def _follow(self, problem: Problem, solver: Callable[[Problem, Run], Iterator[Step]]) -> Status:
        last: tuple[Point, Step] | None = None
        previous_wall = 0.0
        for point, step in self._timed(problem, solver):
            wall = point["wall_seconds"]
            spent = self._spent(point)
            last = (point, step)
            if spent or self._due(step, wall, wall - previous_wall):
                if self.traced and not self._improves(step):
                    self._record_best()  # So the least objective so far is right at every point.
                self._record(point, step)
                last = None
            self._note_claim(point, step, recorded=last is None)
            previous_wall = wall
            if self._within_tol(self._best_claim, self.stop_at_known):
                self._record_best()
            done = self._within_tol(self.objective, self.stop_at_known)
            if done and "objective" not in point:
                self._record(point, step)
            if done or spent:
                return "budget"
        if not self.points:
            raise SolverError("the solver ended without yielding a step")
        if last and "objective" not in last[0]:
            self._record(*last)
        return "stalled"

    def _timed(
        self, problem: Problem, solver: Callable[[Problem, Run], Iterator[Step]]
    ) -> Iterator[tuple[Point, Step]]:
        """The solver's steps with their times. The clock runs only while the solver does."""
        clock, steps = self.clock, None
        known = self.stop_at_known and self.known_bound > -math.inf
        run = replace(self.run, w0=self.run.w0.copy(), bound_known=known, reference=self._reference)
        setup = before = (0.0, 0.0)
        for count in range(2**62):
            clock.start()
            try:
                steps = steps or iter(solver(problem, run))
                step = next(steps)
            except StopIteration:
                return
            finally:
                clock.stop()
            self._accept(step)
            cpu, wall = now = (clock.cpu, clock.wall)
            if step.seconds is not None:
                cpu = wall = step.seconds
            elif step.rerun:
                cpu, wall = setup[0] + cpu - before[0], setup[1] + wall - before[1]
            setup, before = (now if count == 0 else setup), now
            point = {"passes": problem.X.passes, **step.counters, "step": count, "iteration": step.iteration}
            yield point | {"cpu_seconds": cpu, "wall_seconds": wall, "lower_bound": self.lower_bound}, step

    def _reference(self) -> Mapping[str, float]:
        with self.clock.stopped():
            return self.run.reference()

    def _accept(self, step: Step) -> None:
        if not isinstance(step, Step):
            raise SolverError(f"the solver yielded a {type(step).__name__}, not a Step")
        for name, value in {"iteration": step.iteration, **step.counters}.items():
            if not (isinstance(name, str) and isinstance(value, _NUMBERS)) or name == "objective":
                raise SolverError(f"the solver yielded {name!r}: {value!r}, where a counter's number belongs")
        if math.isnan(step.lower_bound):
            raise SolverError(f"the solver yielded NaN as its lower bound at iteration {step.iteration}")
        self.lower_bound = max(self.lower_bound, float(step.lower_bound))
        self._check_bounds()

    def _spent(self, point: Point) -> bool:
        seconds, iterations = self.run.max_seconds, self.run.max_iterations
        late = seconds is not None and point["wall_seconds"] >= seconds
        return late or (iterations is not None and point["iteration"] >= iterations)

    def _due(self, step: Step, wall: float, step_seconds: float) -> bool:
        if not self.points or step.rerun:
            return True
        if not self.traced:
            return step.objective is None and self._measuring <= UNTRACED_SHARE * wall
        cheap = self._measuring < CHEAP_SECONDS and len(self.points) < CHEAP_POINTS
        # Looking two steps ahead keeps the next point within the limit, even if that step is slower.
        return cheap or wall + 2 * step_seconds >= GROWTH * self._recorded_at

    def _improves(self, step: Step) -> bool:
        return step.objective is not None and step.objective < self._best_claim

    def _note_claim(self, point: Point, step: Step, recorded: bool) -> None:
        """Keep the iterate that the solver says is its best, so that thinning cannot lose it."""
        if step.objective is not None and self._improves(step):
            self._best_claim = step.objective
            self._unrecorded_best = None if recorded else (point, replace(step, iterate=step.point()))

    def _record_best(self) -> None:
        if self._unrecorded_best and "objective" not in self._unrecorded_best[0]:
            self._record(*self._unrecorded_best)
        self._unrecorded_best = None
        self._best_claim = self.objective  # A claim counts only as far as the measurement bears it out.

    def _record(self, point: Point, step: Step) -> None:
        began = time.perf_counter()
        iterate = step.point()
        where = f"at iteration {point['iteration']}"
        if iterate.w.shape != (self.judge.size,):
            raise SolverError(f"the solver yielded shape {iterate.w.shape} {where}, not ({self.judge.size},)")
        if not (np.isfinite(iterate.w).all() and math.isfinite(iterate.b or 0.0)):
            raise SolverError(f"the solver yielded NaN or infinity {where}")
        point.update(self.judge.measure(iterate, None if step.model else self.test))
        if step.model and self.test:
            point.update(step.model.score(self.test))
        if math.isnan(point["objective"]):
            raise SolverError(f"the objective is NaN {where}")
        if self.points:  # The first measurement also loads compiled code.
            self._measuring += time.perf_counter() - began
        self.points.append(point)
        self._recorded_at = max(self._recorded_at, point["wall_seconds"])
        if self.best is None or step.answer or point["objective"] <= self.objective:
            self.best, self.objective, self._own_model = iterate, point["objective"], step.model
        self.on_point(point)
        self._check_bounds()

    def _check_bounds(self) -> None:
        reached = f"the objective {self.objective:.12g} that was reached"
        if exceeds(self.lower_bound, self.objective):
            raise SolverError(f"the solver claims the lower bound {self.lower_bound:.12g}, above {reached}")
        if exceeds(self.known_bound, self.objective):
            raise SolverError(
                f"the stored lower bound {self.known_bound:.12g} is above {reached}: "
                "the problem or its reference run is wrong (--force certifies the optimum anew)"
            )

    def _within_tol(self, value: float, use_known: bool) -> bool:
        bound = max(self.lower_bound, self.known_bound) if use_known else self.lower_bound
        return gap(value, bound, self.judge.absolute_gap) <= self.run.tol
