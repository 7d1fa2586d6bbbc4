"""Solving one problem on arrays in memory, with the same solvers and driver as the harness."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from harness.config.binding import bind_solver, check_memory, problem_target
from harness.config.catalog import Catalog, Spec
from harness.config.peers import absence
from harness.config.typed import bounded, complete
from harness.data.arrays import as_data, as_features, as_offsets
from solvers.data import Array, Data, placeholder
from solvers.driver import Status, Trial, gap
from solvers.errors import InputError
from solvers.method import Run, Solver, refusal
from solvers.problems.base import Problem
from solvers.problems.model import Model

_catalog = cache(Catalog)


@dataclass
class Result:
    """A solution. It also has the attributes of its `model`: `w`, `b` and `classes`, or `dual_coef`."""

    model: Model = field(repr=False)
    lam: float
    objective: float
    #: A proven lower bound on the optimum, or -inf if the solver has none.
    lower_bound: float
    #: The certified distance from the optimum, as `tol` measures it.
    gap: float
    status: Status
    iterations: int
    #: The solver's own wall time, without compilation.
    seconds: float
    notes: list[str]

    def __getattr__(self, name: str) -> Any:
        if name == "model" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.model, name)

    def decision_function(self, X: Any) -> Array:
        return self.model.decision_function(as_features(X, self.model.n_features))

    def predict(self, X: Any, qid: Any = None) -> Array:
        """Labels for new rows. For a model of sequences, `qid` says which sequence each row belongs to."""
        return self.model.predict(
            as_features(X, self.model.n_features), None if qid is None else as_offsets(qid)
        )


def solve(
    X: Any,
    y: Any,
    *,
    problem: str | type[Problem] = "hinge",
    lam: float = 1e-4,
    solver: str | Solver = "auto",
    solver_options: Mapping[str, Any] | None = None,
    tol: float = 1e-6,
    max_seconds: float | None = None,
    max_iterations: int | None = None,
    threads: int = 1,
    seed: int = 0,
    w0: Any = None,
    qid: Any = None,
    **problem_options: Any,
) -> Result:
    """Minimise λ·Ω(w) + the mean loss until the relative gap is certified within `tol`, or the budget ends.

    `problem` and `solver` are names from `riskbench list`, or your own class and generator. Further keywords
    are the problem's options, such as `intercept=True`. Check the result's `status`.
    """
    limits = {
        "tol": tol,
        "max_seconds": max_seconds,
        "max_iterations": max_iterations,
        "threads": threads,
        "seed": seed,
    }
    return _Path(X, y, qid, problem, problem_options, solver, solver_options, limits, w0).solve(lam)


def solve_path(X: Any, y: Any, *, lams: Iterable[float], **options: Any) -> list[Result]:
    """`solve` for each λ, from the largest down, each run starting where the last one ended.

    It takes `solve`'s other arguments, and returns the results in the order of `lams`.
    """
    if "lam" in options:
        raise InputError("solve_path takes lams, a list of values, and no lam")
    values = [
        bounded("each of lams", lam, float)
        for lam in np.atleast_1d(lams if np.isscalar(lams) else list(lams)).tolist()
    ]
    if not values:
        raise InputError("lams is empty")
    call = inspect.signature(solve).bind(X, y, **options)
    call.apply_defaults()
    given = call.arguments
    limits = {key: given[key] for key in _LIMITS}
    parts = (given[key] for key in ("qid", "problem", "problem_options", "solver", "solver_options"))
    path = _Path(X, y, *parts, limits, given["w0"])  # type: ignore[call-arg]
    results = {lam: path.solve(lam) for lam in sorted(set(values), reverse=True)}
    return [results[lam] for lam in values]


_LIMITS: dict[str, tuple[Any, bool]] = {
    "tol": (float, True),
    "max_seconds": (float | None, False),
    "max_iterations": (int | None, True),
    "threads": (int, False),
    "seed": (int, True),
}


class _Path:
    """Checked data, and what one λ hands to the next."""

    def __init__(
        self,
        X: Any,
        y: Any,
        qid: Any,
        problem: str | type[Problem],
        options: Mapping[str, Any],
        solver: str | Solver,
        settings: Mapping[str, Any] | None,
        limits: Mapping[str, Any],
        w0: Any,
    ) -> None:
        self.limits = {
            key: bounded(key, limits[key], kind, zero=zero) for key, (kind, zero) in _LIMITS.items()
        }
        self.spec, problem_class = _problem(problem)
        given = {**(self.spec.get("options") or {}), **options}
        self.build: Callable[[Data, float], Problem] = partial(
            problem_class, **complete(problem_class, given, f"option of {self.spec['name']}")
        )
        task = problem_class.task
        self.data = placeholder(task) if task == "none" else as_data(X, y, task, qid)
        self.solver, self.settings, self.w0 = solver, settings or {}, w0
        self.carry: dict[str, Any] = {}
        self.last: tuple[Problem, Problem, Array] | None = None

    def solve(self, lam: float) -> Result:
        lam = bounded("lam", lam, float)
        judge, problem = self.build(self.data, lam), self.build(self.data, lam)
        solver = self._bind(self.solver, self.settings, problem)
        if self.last:
            judge.X, problem.X = self.last[0].X, self.last[1].X
        start = self.last[2] if self.last else _start(judge, self.w0)
        run = Run(start, reference=partial(self._reference, lam), carry=self.carry, **self.limits)
        trial = Trial(judge, run, traced=False)
        with threadpool_limits(run.threads):
            trial.complete(problem, solver)
        assert trial.best is not None
        self.last = (judge, problem, trial.best.w)
        return Result(
            trial.model(),
            lam,
            trial.objective,
            trial.lower_bound,
            gap(trial.objective, trial.lower_bound, judge.absolute_gap),
            trial.status,
            int(trial.points[-1]["iteration"]),
            trial.clock.wall,
            list(dict.fromkeys(run.notes)),
        )

    def _bind(self, solver: str | Solver, settings: Mapping[str, Any], problem: Problem) -> Solver:
        if isinstance(solver, str):
            if reason := absence(_catalog().get("solver", solver)):
                raise InputError(f"{solver} cannot run: {reason}")
            return bind_solver(_catalog(), solver, settings, problem, self.spec).solver()
        if not callable(solver):
            raise InputError(f"solver must be a name or a generator function, not {solver!r}")
        check_memory(problem)
        settings = complete(solver, settings, "setting of the solver")
        if reason := refusal(solver, problem, settings):
            raise InputError(f"this solver cannot solve {self.spec['name']}: {reason}")
        return partial(solver, **settings)

    def _reference(self, lam: float) -> dict[str, float]:
        judge, problem = self.build(self.data, lam), self.build(self.data, lam)
        trial = Trial(judge, Run(judge.start(), threads=self.limits["threads"]), traced=False)
        trial.complete(problem, self._bind("auto", {}, problem))
        assert trial.best is not None
        return judge.measure(trial.best, None)


def _problem(problem: str | type[Problem]) -> tuple[Spec, type[Problem]]:
    if isinstance(problem, str):
        spec = _catalog().get("problem", problem)
        return spec, problem_target(spec).load()
    if not (isinstance(problem, type) and issubclass(problem, Problem)):
        raise InputError(f"problem must be a name or a subclass of riskbench.Problem, not {problem!r}")
    return {"name": problem.__name__}, problem


def _start(problem: Problem, w0: Any) -> Array:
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
    return np.ascontiguousarray(problem.flatten(given))
