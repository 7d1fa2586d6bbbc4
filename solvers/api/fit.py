"""Running a solver on checked data, for one λ or several. `solve` and the estimators both come here."""

import math
import weakref
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np

from solvers.api.arrays import column_names
from solvers.api.binding import Bound, bind_generator, bind_problem, bind_solver, first_fit, load_problem
from solvers.api.budget import Limits, NoTimeForReference, on_one_clock, with_default_budget
from solvers.api.catalog import OURS
from solvers.api.columns import naming_columns
from solvers.api.largest_lam import largest_lam
from solvers.api.names import Spec
from solvers.api.notice import long_fit_notice
from solvers.api.penalty_factor import checked_factors, split_factors
from solvers.api.result import Result
from solvers.api.scaling import Scaling, standardizing
from solvers.api.typed import complete, keywords, typed
from solvers.api.weights import weighted_data
from solvers.driver.gaps import exceeds, gap
from solvers.driver.method import Run, Solved, Solver, refusal
from solvers.driver.trial import Trial
from solvers.linalg.data import Array, Data, doubles, placeholder
from solvers.linalg.shards.array import by_rows
from solvers.methods.auto.linear import shares_moments
from solvers.methods.auto.working_set.moments import for_targets
from solvers.problems.base import Problem
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.loss import Loss
from solvers.problems.model import LinearModel
from solvers.runtime.clock import Clock
from solvers.runtime.errors import InputError
from solvers.runtime.thread_limits import limited_threads

#: The part of `max_seconds` that the reference run may take, for a solver that asks for one.
REFERENCE_FRACTION = 0.5
MOST_TARGETS = 256  # So many share a pass, which also sums the product of each pair.
#: The arguments of `solve` that describe the data, with their defaults.
DATA_OPTIONS = {"sample_weight": None, "class_weight": None, "standardize": False, "penalty_factor": None}
_SCALARS = {str, bool, int, float, type(None)}


class Fit:
    """A problem with its data, a solver and the limits of its runs. Only λ is still to be given.

    `options` are those of the problem, and may include the arguments of `solve` that describe the data. With
    `constant`, the intercept is the weight of a further feature that is always 1.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        problem: Any,
        options: Mapping[str, Any],
        solver: str | Solver,
        settings: Mapping[str, Any] | None,
        limits: Limits,
        qid: Any = None,
        constant: bool = False,
        feature_names: list[Any] | None = None,
    ) -> None:
        self.spec, kind = load_problem(problem)
        options = dict(options)
        own: dict[str, Any] = {}
        for key, default in DATA_OPTIONS.items():
            if (value := options.pop(key, default)) is not default:
                # A user's problem may have an option of the same name.
                (options if key in keywords(kind) else own)[key] = value
        standardize = typed("standardize", own.pop("standardize", False), bool)
        penalty_factor = own.pop("penalty_factor", None)
        self.problem, self.kind = _bound_problem(problem, self.spec, options), kind
        with naming_columns(X):
            self.data = (
                placeholder("none") if kind.task == "none" else weighted_data(X, y, kind.task, qid, **own)
            )
        if not (kind.takes_singles and solver == "auto"):
            self.data = replace(self.data, X=doubles(self.data.X))
        self.feature_names = column_names(X) or feature_names
        self.solver, self.settings, self.limits = solver, settings or {}, limits
        self.scaling = Scaling(constant=constant)
        #: The penalty factors that the regularizer has to apply.
        self.factors: Array | None = None
        if standardize or penalty_factor is not None:
            self._scale_columns(standardize, penalty_factor)
        if (rows := self.scaling.applied(self.data.X)) is not self.data.X:
            self.data = replace(self.data, X=rows)

    def _scale_columns(self, standardize: bool, penalty_factor: Any) -> None:
        if not self.is_linear:
            wanted = "standardize" if standardize else "penalty_factor"
            raise InputError(f"{wanted} needs a linear model, and {self.spec['name']} is not one")
        X, constant = self.data.X, self.scaling.constant
        multipliers, centres = np.ones(X.shape[1]), None
        if standardize:
            has_intercept = constant or bool(self.problem.keywords.get("intercept"))
            multipliers, centres = standardizing(X, self.data.weights, has_intercept)
        if penalty_factor is not None:
            factors = checked_factors(penalty_factor, self.feature_names, X.shape[1])
            further, left = split_factors(self._build(self.data, 1.0), factors)
            multipliers *= further
            self.factors = left if left is None or not constant else np.append(left, 1.0)
        self.scaling = Scaling(multipliers, centres, constant)

    def _build(self, data: Data, lam: float) -> Problem:
        problem = self.problem.problem(data, lam)
        if self.factors is not None:
            cast(Composite, problem).set_factors(self.factors)
        return problem

    @property
    def is_linear(self) -> bool:
        """Whether the model's scores are ⟨w, x⟩ + b."""
        if self.kind.model in (Problem.model, Loss.model):
            return self.kind.task not in ("none", "sequence")
        made = self._build(self.data, 1.0)
        return type(made.model(made.start())).decision_function is LinearModel.decision_function

    def with_labels(self, y: Array) -> "Fit":
        """The same fit to other targets, or to other labels ±1."""
        other = copy(self)
        other.data = replace(self.data, y=by_rows(np.ascontiguousarray, y, np.float64))
        return other

    def largest_lam(self) -> tuple[float, bool]:
        """Where a path begins, and whether that is the least λ at which w = 0."""
        with limited_threads(self.limits.threads):
            return largest_lam(self._build(self.data, 1.0))

    def coefficients(self, lams: list[float], short: list[Result]) -> tuple[Array, Array]:
        """A linear model's weights and intercepts, a row for each λ. Runs that miss `tol` join `short`."""
        evaluator, runs = self._run(lams)
        short += [result for result, _ in runs if result.status != "converged"]
        w, b = [], []
        for result, later in runs:
            w.append(result.w[None])
            b.append(np.broadcast_to(result.b, w[-1].shape[:-1]))
            if later:
                later_w, later_b = evaluator.coefficients(later.w, later.b)
                w.append(later_w)
                b.append(later_b)
        return self.scaling.restored(np.concatenate(w), np.concatenate(b))

    def solve(self, lams: list[float], w0: Any = None, labels: Sequence[Array] = ()) -> list[Result]:
        """A run for each λ, which starts where the last one ended. Any warning is left to the caller.

        If `labels` gives each run its own vector of ±1, each starts afresh instead. That is for a problem
        whose `with_lam` keeps nothing that depends on the labels.
        """
        (evaluator, runs), results = self._run(lams, w0, labels), []
        for result, later in runs:
            results.append(result)
            if later:
                results += self._results(evaluator, later, lams[len(results) :][: len(later.w)])
        return self._restored(evaluator, results)

    def solve_each(self, lam: float, targets: Sequence[Array]) -> list[Result]:
        """A result for each of these vectors of labels or targets."""
        found: dict[int, Result] = {}
        is_auto = self.solver == "auto" and not self.settings
        if is_auto and shares_moments(self._build(self.data, lam), len(targets)):
            problem = self._build(replace(self.data, y=0 * self.data.y), lam)  # It then shifts no target.
            for first in range(0, len(targets), MOST_TARGETS):
                good, results = self._from_moments(problem, targets[first : first + MOST_TARGETS])
                found.update(zip(first + good, results, strict=True))
        return [found.get(k) or self.with_labels(y).solve([lam])[0] for k, y in enumerate(targets)]

    def _from_moments(self, problem: Any, targets: Sequence[Array]) -> tuple[Array, list[Result]]:
        """Which targets of least squares one pass certifies, and their results."""
        problem.X.threads = self.limits.threads
        with limited_threads(self.limits.threads):
            solved = for_targets(problem, np.array(targets).T, self.limits.tol)
        (good,) = self._are_within_tol(solved).nonzero()
        results = self._results(problem, _taken(solved, good), [problem.lam] * len(good))
        return good, self._restored(problem, results)

    def _results(self, evaluator: Problem, solved: Solved, lams: list[float]) -> list[Result]:
        """Those of certified points that took no run of their own."""
        models, names = evaluator.models(solved.w, solved.b), self.feature_names
        return [
            Result(model, lam, value, bound, gap(value, bound), "converged", 1, 0.0, [], names)
            for model, lam, value, bound in zip(models, lams, *solved[2:4], strict=True)
        ]

    def _restored(self, evaluator: Problem, results: list[Result]) -> list[Result]:
        offset, doubt = evaluator.objective_offset
        for result in results:
            result.model = self.scaling.restored_model(result.model)
            result.objective += offset
            result.lower_bound += offset - doubt
        return results

    def _run(
        self, lams: list[float], w0: Any = None, labels: Sequence[Array] = ()
    ) -> tuple[Problem, list[tuple[Result, Solved | None]]]:
        """The problem, and each run's result with the certified points that it left for the next λ."""
        build = partial(self._build, self.data)
        problem = build(lams[0])
        evaluator = problem.with_lam(lams[0], build)
        solver, start = self._bind(self.solver, self.settings, problem), _start(evaluator, w0, self.scaling)
        runs: list[tuple[Result, Solved | None]] = []
        done = 0
        trial: Trial | None = None
        carry: dict[str, Any] = {}
        with limited_threads(self.limits.threads), long_fit_notice(lambda: trial.gap if trial else math.inf):
            while done < len(lams):
                lam = lams[done]
                if done and labels:
                    build = partial(build.func, replace(self.data, y=labels[done].astype(np.float64)))
                    start, carry = _start(evaluator, w0, self.scaling), {}
                if done:
                    evaluator, problem = evaluator.with_lam(lam, build), problem.with_lam(lam, build)
                evaluator.share(problem)
                run = Run(start, *self.limits, carry=carry, next_lams=lams[done + 1 :])
                has_outliers = trial.has_outliers if trial else None
                trial = Trial(evaluator, run, traced=False, has_outliers=has_outliers)
                result = self._result(trial, problem, solver)
                most = 0 if labels else len(run.next_lams)
                later = self._within_tol(Solved(*run.solved[-1]), most) if run.solved else None
                runs.append((result, later))
                assert trial.best is not None
                start, done = (
                    (later.w[-1].copy(), done + 1 + len(later.w)) if later else (trial.best.w, done + 1)
                )
        return evaluator, runs

    def _within_tol(self, solved: Solved, most: int) -> Solved | None:
        """These points up to the first that misses `tol` or is plainly wrong, if there are any."""
        if not min(most, len(solved.w)):
            return None
        is_good = self._are_within_tol(solved)[:most]
        count = len(is_good) if is_good.all() else int(is_good.argmin())
        return _taken(solved, slice(count)) if count else None

    def _are_within_tol(self, solved: Solved) -> Array:
        objectives, bounds = np.array(solved.objectives), np.array(solved.lower_bounds)
        with np.errstate(all="ignore"):
            is_good = objectives - bounds <= self.limits.tol * np.minimum(abs(objectives), abs(bounds))
            is_finite = np.isfinite(np.sum(solved.w, axis=1) + objectives)
            return np.asarray(is_good & ~exceeds(bounds, objectives) & is_finite)

    def _result(self, trial: Trial, problem: Problem, solver: Solver) -> Result:
        run = trial.run
        # A cycle here would keep the problem, with its cache of kernel rows, until garbage is collected.
        run.reference = partial(self._reference, weakref.proxy(trial), {})
        if self.solver != "auto" and not self.limits.has_budget:
            solver = partial(with_default_budget, solver, run)
        trial.complete(problem, partial(on_one_clock, solver, run))
        return Result(
            trial.model(),
            problem.lam,
            trial.objective,
            trial.lower_bound,
            trial.gap,
            trial.status,
            int(trial.points[-1]["iteration"]),
            trial.clock.wall,
            list(dict.fromkeys(run.notes)),
            self.feature_names,
        )

    def _bind(self, solver: str | Solver, settings: Mapping[str, Any], problem: Problem) -> Solver:
        if isinstance(solver, str):
            return bind_solver(OURS, solver, settings, problem, self.spec).solver()
        return bind_generator(solver, settings, problem, self.spec).solver()

    def _reference(self, asking: Trial, measures: dict[str, float]) -> dict[str, float]:
        """Fill in the measures of the optimum, once. The time that it takes goes on the asker's clock."""
        if measures:
            return measures
        evaluator, problem = (self._build(self.data, asking.evaluator.lam) for _ in range(2))
        budget = asking.run.max_seconds and REFERENCE_FRACTION * asking.run.max_seconds
        run = Run(evaluator.start(), threads=asking.run.threads, max_seconds=budget)
        trial, solver, clock = Trial(evaluator, run, traced=False), self._bind("auto", {}, problem), Clock()
        with clock.listening():
            clock.start()
            trial.complete(problem, solver)
            assert trial.best is not None
            found = evaluator.measure(trial.best, None)
            clock.stop()
        asking.clock.wall += clock.wall
        if trial.status == "budget":
            if not trial.objective < trial.points[0]["objective"]:
                raise NoTimeForReference
            asking.run.notes.append(
                f"the reference run ran out of time at a gap of {trial.gap:.2g}, "
                "so what the solver took from it is approximate: raise max_seconds"
            )
        measures.update(found)
        return measures


def _taken(solved: Solved, which: Array | slice) -> Solved:
    w = np.array(np.asarray(solved.w)[which], copy=None if solved.lasting else True)
    b = solved.b[which] if isinstance(which, slice) else [solved.b[k] for k in which]
    objectives, bounds = (np.array(part)[which].tolist() for part in solved[2:4])
    return Solved(w, b, objectives, bounds)


def can_solve(problem: Any, options: Mapping[str, Any], solver: Any, settings: Any) -> bool:
    """Whether the problem takes these options and the solver accepts it, going by a few made-up rows."""
    if not settings and _are_plain(problem, solver, *options.values()):
        return _can_solve_by_name(problem, solver, **options)
    return _can_solve(problem, options, solver, settings or {})


def unfitted(problem: Any, options: Mapping[str, Any]) -> Problem:
    """The problem on a few made-up rows, to ask what it can do."""
    spec, kind = load_problem(problem)
    return bind_problem(spec, options).problem(placeholder(kind.task), 1.0)


def _can_solve(problem: Any, options: Mapping[str, Any], solver: Any, settings: Mapping[str, Any]) -> bool:
    try:
        made = unfitted(problem, options)
        if isinstance(solver, str):
            return isinstance(first_fit(OURS, solver, settings, made, load_problem(problem)[0]), Bound)
        return not (callable(solver) and refusal(solver, made, complete(solver, settings, "setting")))
    except InputError:
        return False


def _bound_problem(problem: Any, spec: Spec, options: Mapping[str, Any]) -> Bound:
    if _are_plain(problem, *options.values()):
        return _bound_by_name(problem, **options)
    return bind_problem(spec, options)


def _are_plain(*values: Any) -> bool:
    """What follows from names and numbers alone can be kept for the next fit."""
    return _SCALARS.issuperset(map(type, values))


@lru_cache(256, typed=True)
def _bound_by_name(name: str, /, **options: Any) -> Bound:
    return bind_problem(OURS.get("problem", name), options)


@lru_cache(256, typed=True)
def _can_solve_by_name(problem: str, solver: str, /, **options: Any) -> bool:
    return _can_solve(problem, options, solver, {})


def _start(problem: Problem, w0: Any, scaling: Scaling) -> Array:
    if w0 is None:
        return problem.start()
    try:
        given = np.array(w0, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"w0 must be an array of numbers: {error}") from error
    model = problem.model(problem.start())
    shapes = [array.shape for name, array in model.arrays().items() if name in ("w", "dual_coef")]
    if given.shape not in (*shapes, (problem.size,)) or not np.isfinite(given).all():
        raise InputError(
            f"w0 must be finite and of shape {[*shapes, (problem.size,)][0]}; it has shape {given.shape}"
        )
    if scaling.multipliers is not None and given.shape not in shapes:
        given = given.reshape(len(scaling.multipliers), -1).T
    return np.ascontiguousarray(problem.flatten(scaling.start(given)))
