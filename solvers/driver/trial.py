"""The one loop that drives every solver, for `solve` and for the harness: time, measure, check, stop."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from solvers.driver.gaps import exceeds, gap
from solvers.driver.method import Iterate, Run, Solver, Step
from solvers.driver.outliers import without_outliers
from solvers.driver.schedule import Schedule
from solvers.linalg.data import Data
from solvers.linalg.rounding import error
from solvers.linalg.shards.matrix import ShardedMatrix
from solvers.problems.base import Problem
from solvers.problems.linear.outliers import moved_targets
from solvers.problems.model import Model
from solvers.runtime.clock import Clock
from solvers.runtime.errors import SolverError
from solvers.runtime.interrupts import OutOfTime, watched

Status: TypeAlias = Literal["converged", "stalled", "budget", "failed"]
Point: TypeAlias = dict[str, float]

TIME_GROWTH = 1.05  # The most that solver time grows between points, where the solver yields that often.
CHEAP_SECONDS, CHEAP_POINTS = 0.5, 300  # Every step is recorded until measuring has cost this much.
#: A run with no trace is cut off at this multiple of its budget plus these seconds, measuring included.
OVERRUN, OVERRUN_SECONDS = 1.25, 0.25
_NUMBERS = (int, float, np.number, np.bool_)


def _is_finite(values: Any) -> bool:
    if isinstance(values, float):
        return math.isfinite(values)
    finite = np.isfinite(values)
    return np.count_nonzero(finite) == finite.size  # On a short vector this takes a third as long as `all`.


def _fault(what: str, point: Point, rest: str = "") -> SolverError:
    return SolverError(f"{what} at iteration {point['iteration']}{rest}")


def _reached(objective: float) -> str:
    return f"the objective {objective:.12g} that was reached"


class _Candidate(NamedTuple):
    iterate: Iterate
    objective: float
    model: Model | None


@dataclass
class Trial:
    """One run of a solver. After `complete`, even if that raised, its fields hold what was reached.

    The steps that `Schedule` checks, and those with the least claimed objective, decide the result. A trace
    has further points, chosen by the clock, which count only if it is the clock that ends the run.
    """

    #: The instance of the problem that measures the iterates. The solver has another.
    evaluator: Problem
    run: Run
    test: Data | None = None
    traced: bool = True
    #: A certified lower bound from elsewhere. With `stop_at_known`, coming within `tol` of it ends the run.
    known_bound: float = -math.inf
    stop_at_known: bool = False
    #: Whether the solver is to work as if no bound were known, so that `stop_at_known` only ends it sooner.
    seeks_own_bound: bool = False
    on_point: Callable[[Point], None] = lambda point: None
    clock: Clock = field(default_factory=Clock)
    #: Whether far targets swamp the risk. It does not depend on λ, so a path finds it out only once.
    has_outliers: bool | None = None

    points: list[Point] = field(default_factory=list, init=False)
    best: Iterate | None = field(default=None, init=False)
    objective: float = field(default=math.inf, init=False)
    lower_bound: float = field(default=-math.inf, init=False)
    status: Status = field(default="failed", init=False)

    def __post_init__(self) -> None:
        self.lower_bound = 0.0 if self.evaluator.may_vanish else -math.inf
        self._measuring = 0.0
        self._recorded_at = 0.0
        self._solvers_matrix = self.evaluator.X
        #: The objective's rounding error, if the objective has been seen below a bound.
        self._seen_noise = 0.0
        self._best_claim = math.inf
        self._unchecked_best: tuple[Point, Step] | None = None
        self._best_recorded: _Candidate | None = None
        self._own_model: Model | None = None
        self._unchecked_start: tuple[Point, Step] | None = None

    def complete(self, problem: Problem, solver: Solver) -> None:
        """Run the solver on its own instance of the problem until it converges, gives up or runs out."""
        problem.X.threads = self.run.threads
        if isinstance(problem.X, ShardedMatrix):
            problem.X.begin_run(self.run.threads, self.clock)
        if self.has_outliers is None:
            may_move = self.seeks_own_bound or not self.stop_at_known
            self.has_outliers = may_move and bool(next(moved_targets(self.evaluator), None))
        if self.has_outliers:
            self.stop_at_known = False  # The outliers swamp the gap to a known bound too.
            new_trial = partial(Trial, traced=False, clock=self.clock)
            solver = partial(without_outliers, solver, self.evaluator, new_trial)
        with self.clock.listening():
            for _ in self.steps(problem, solver):
                pass

    def steps(self, problem: Problem, solver: Solver) -> Iterator[Step]:
        """As `complete`, but a step at a time, and with the targets as they are."""
        self._solvers_matrix = problem.X
        try:
            ending = yield from self._follow(problem, solver)
        except OutOfTime as interruption:
            if interruption.args[0] != self._is_overdue:
                raise
            ending = "budget"
            self.run.notes.append("the time ran out in the middle of a step, whose work is lost")
        self._check_best()
        if not (converged := self._within_tol(self.objective, True)):
            self._check_start()
            converged = self._within_tol(self.objective, True)
        self.points.sort(key=lambda point: point["step"])
        self.status = "converged" if converged else ending
        if converged:
            self._allow_for_noise()

    def _allow_for_noise(self) -> None:
        """Where the objective's own rounding is over half the tolerance, the gap widens by that."""
        noise = max(self._noise, self._seen_noise)
        if self.lower_bound > 0 and 0 < self.run.tol * self.objective < 2 * noise:
            if self.best and self.evaluator.clears_margins(self.best):
                return
            self.lower_bound = max(self.lower_bound - noise, 0.0)
            if self.gap <= self.run.tol:
                return
            self.status = "stalled"
            self.run.notes.append("the objective is too small for rounding errors to allow this tolerance")

    @property
    def absolute_gap(self) -> bool:
        """Whether gaps are absolute: always for some problems, and for others while J* may yet be 0."""
        bound = max(self.lower_bound, self.known_bound)
        may_be_zero = self.evaluator.may_vanish and bound <= 0
        return self.evaluator.absolute_gap or may_be_zero or self._zero_is_optimal(self.objective, bound)

    def _zero_is_optimal(self, value: float, bound: float) -> bool:
        is_near = bound <= 0 <= value and 0 < value - bound < self.run.tol
        return is_near and value - bound < self.evaluator.negligible_optimum()

    @property
    def gap(self) -> float:
        """The certified distance of the best iterate from the optimum."""
        return gap(self.objective, self.lower_bound, self.absolute_gap)

    def model(self) -> Model:
        """The predictor that the run returns."""
        assert self.best is not None
        return self._own_model or self.evaluator.model(*self.best)

    def _follow(self, problem: Problem, solver: Solver) -> Generator[Step, None, Status]:
        schedule, previous_wall = Schedule(problem, self.traced), 0.0
        for point, step in self._timed(problem, solver):
            wall, late = point["wall_seconds"], self._is_late(point)
            spent = late or self._is_last(point)
            checked = spent or schedule.checks(point, step)
            if not (point["step"] or spent or self._needs_start(step)):
                self._unchecked_start, checked = (point, step.snapshot()), False
            elif checked or self._extends_trace(wall, wall - previous_wall):
                if self.traced and self._unchecked_best and not self._improves(step):
                    self._record(*self._unchecked_best)  # So the least objective so far is always right.
                (self._check if checked else self._record)(point, step)
            self._note_claim(point, step, checked)
            previous_wall = wall
            if self._within_tol(self._best_claim, self.stop_at_known):
                self._check_best()
            if spent or self._within_tol(self.objective, self.stop_at_known):
                self._check(point, step)
                if late and self._best_recorded:
                    self.best, self.objective, self._own_model = self._best_recorded
                return "budget"
            yield step
        if not (self.points or self._unchecked_start or self._unchecked_best):
            raise SolverError("the solver ended without yielding a step")
        if not checked:
            self._check(point, step)
        return "stalled"

    def _needs_start(self, step: Step) -> bool:
        """Otherwise the starting point is measured only if a later step is, or if the run falls short."""
        return self.traced or self.evaluator.may_vanish or step.lower_bound > -math.inf

    def _check_start(self) -> None:
        if start := self._unchecked_start:
            self._unchecked_start = None
            self._check(*start)

    def _timed(self, problem: Problem, solver: Solver) -> Iterator[tuple[Point, Step]]:
        """The solver's steps with their times. The clock runs only while the solver does."""
        clock, steps = self.clock, None
        known = self.stop_at_known and not self.seeks_own_bound and self.known_bound > -math.inf
        run = self.run.for_solver(known, self._reference)
        run.off_clock = clock.stopped
        setup = before = (0.0, 0.0)
        limited = not self.traced and run.max_seconds is not None
        for count in range(2**62):
            clock.start()
            try:
                steps = steps or iter(solver(problem, run))
                if limited and count:
                    with watched(self._is_overdue):
                        step = next(steps)
                else:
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
            point = {
                "passes": problem.X.passes,
                **clock.traffic,
                **step.counters,
                "step": count,
                "iteration": step.iteration,
                "cpu_seconds": cpu,
                "wall_seconds": wall,
                "lower_bound": self.lower_bound,
            }
            yield point, step

    def _reference(self) -> Mapping[str, float]:
        with self.clock.stopped():
            return self.run.reference()

    def _accept(self, step: Step) -> None:
        if not isinstance(step, Step):
            raise SolverError(f"the solver yielded a {type(step).__name__}, not a Step")
        for name, value in (("iteration", step.iteration), *step.counters.items()):
            if not (isinstance(name, str) and isinstance(value, _NUMBERS)) or name == "objective":
                raise SolverError(f"the solver yielded {name!r}: {value!r}, where a counter's number belongs")
        if math.isnan(step.lower_bound):
            raise SolverError(f"the solver yielded NaN as its lower bound at iteration {step.iteration}")
        if step.lower_bound > self.lower_bound:
            value = self.objective if step.objective is None else min(self.objective, step.objective)
            bound = float(step.lower_bound) - self.evaluator.approximation_error(value)
            self.lower_bound = max(self.lower_bound, bound)
            self._check_bounds()

    def _is_last(self, point: Point) -> bool:
        return self.run.max_iterations is not None and point["iteration"] >= self.run.max_iterations

    def _is_late(self, point: Point) -> bool:
        seconds = self.run.max_seconds
        return seconds is not None and (point["wall_seconds"] >= seconds or self._is_overdue())

    def _is_overdue(self) -> bool:
        if self.traced or self.run.max_seconds is None:
            return False
        return self.clock.now() + self._measuring >= OVERRUN * self.run.max_seconds + OVERRUN_SECONDS

    def _extends_trace(self, wall: float, step_seconds: float) -> bool:
        cheap = self._measuring < CHEAP_SECONDS and len(self.points) < CHEAP_POINTS
        # Looking two steps ahead keeps the next point within the limit, even if that step is slower.
        return self.traced and (cheap or wall + 2 * step_seconds >= TIME_GROWTH * self._recorded_at)

    def _improves(self, step: Step) -> bool:
        return step.objective is not None and step.objective < self._best_claim

    def _note_claim(self, point: Point, step: Step, checked: bool) -> None:
        """Keep the iterate that the solver says is its best, so that thinning cannot lose it."""
        if step.objective is not None and self._improves(step):
            self._best_claim = self.objective if checked else step.objective
            self._unchecked_best = None if checked else (point, step.snapshot())

    def _check_best(self) -> None:
        if self._unchecked_best:
            self._check(*self._unchecked_best)
        self._unchecked_best = None
        self._best_claim = self.objective  # A claim counts only as far as the measurement bears it out.

    def _check(self, point: Point, step: Step) -> None:
        """Measure a step, and take it if it is the best."""
        if not step.exact:
            self._check_start()
        iterate = self._record(point, step)
        if self.best is None or step.answer or point["objective"] <= self.objective:
            self.best, self.objective = iterate or step.point(), point["objective"]
            self._own_model = step.model

    def _record(self, point: Point, step: Step) -> Iterate | None:
        """Add a step to the trace and return its iterate, unless it is there already."""
        if "objective" in point:
            return None
        began = time.perf_counter() - self.clock.compiling
        iterate = step.point()
        if iterate.w.shape != (self.evaluator.size,):
            raise _fault(
                f"the solver yielded shape {iterate.w.shape}", point, f", not ({self.evaluator.size},)"
            )
        if not (_is_finite(iterate.w) and (iterate.b is None or _is_finite(iterate.b))):
            raise _fault("the solver yielded NaN or infinity", point)
        if self.traced or self.test:
            point.update(self.evaluator.measure(iterate, None if step.model else self.test))
        if self._solvers_matrix.has_cancelled:  # The bound then has more digits than a plain objective.
            point["objective"] = self._accurate.objective(*iterate)
        elif "objective" not in point:
            claimed = step.objective if step.exact else None
            point["objective"] = self.evaluator.objective(*iterate) if claimed is None else claimed
        if step.model and self.test:
            point.update(step.model.score(self.test))
        if math.isnan(point["objective"]):
            raise _fault("the objective is NaN", point)
        if self.points:  # The first measurement also loads compiled code.
            self._measuring += time.perf_counter() - self.clock.compiling - began
        self.points.append(point)
        self._recorded_at = max(self._recorded_at, point["wall_seconds"])
        if not self._best_recorded or step.answer or point["objective"] <= self._best_recorded.objective:
            self._best_recorded = _Candidate(iterate, point["objective"], step.model)
        self.on_point(point)
        self._check_bounds()
        return iterate

    @cached_property
    def _noise(self) -> float:
        return self.evaluator.objective_noise()

    @cached_property
    def _accurate(self) -> Problem:
        return self.evaluator.with_accurate_scores()

    def _check_bounds(self) -> None:
        bound, best = max(self.lower_bound, self.known_bound), self._best_recorded
        if not (best and exceeds(bound, best.objective)):
            return
        # Among huge columns the scores cancel, so the computed objective itself may be below the optimum.
        least, size = best.objective, self.evaluator.size_of_terms(best.iterate.w)
        noise = self._seen_noise = error(self.evaluator.steepness(least) * size)
        if exceeds(self.lower_bound - noise, least):
            raise SolverError(
                f"the solver claims the lower bound {self.lower_bound:.12g}, above {_reached(least)}"
            )
        if exceeds(self.known_bound - noise, least):
            raise SolverError(
                f"the stored lower bound {self.known_bound:.12g} is above {_reached(least)}: "
                "the problem or its reference run is wrong (--force certifies the optimum anew)"
            )

    def _within_tol(self, value: float, use_known: bool) -> bool:
        bound = max(self.lower_bound, self.known_bound) if use_known else self.lower_bound
        if self._zero_is_optimal(value, bound):
            return True
        absolute = self.evaluator.absolute_gap
        if self.evaluator.may_vanish and self.absolute_gap and not absolute:
            # Neither small targets nor a small optimum must pass for a perfect fit.
            return value <= self.run.tol * min(self.run.tol * self.points[0]["objective"], 1.0)
        if not gap(value, bound, absolute) <= self.run.tol:
            return False
        # Noise that leaves room within `tol` is paid for. Any more ends the run, in `_allow_for_noise`.
        is_swamped = self._noise > self.run.tol * abs(value) / 2
        return is_swamped or gap(value + self._noise, bound, absolute) <= self.run.tol
