"""A benchopt `Solver` class as one of our solvers, under each of benchopt's sampling strategies.

benchopt times `run` alone. Our clock also runs in `set_objective`, where a solver may convert the data or
build a Gram matrix. It stops for the runs that a solver makes there or in `warm_up` to compile its code.
"""

import inspect
import keyword
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from functools import cache
from itertools import count
from typing import Any

import numpy as np
from benchopt.stopping_criterion import INFINITY, SAMPLING_STRATEGIES, SingleRunCriterion
from scipy.sparse import csc_matrix, issparse

from solvers.driver.method import Run, Solver, Step, needs
from solvers.linalg.data import Array
from solvers.peers.benchopt.forms import Form, form_of
from solvers.peers.callbacks import Abandoned, as_generator
from solvers.peers.objectives import by_rows, solves
from solvers.peers.reruns import Attempt, Effort, curve
from solvers.runtime.errors import InputError, SolverError

#: The factor by which a callback's calls grow between steps, since each step costs a change of threads.
CALLBACK_GROWTH = 1.03
_SCALARS = (bool, int, float, str, type(None))


@cache
def adapted(solver_class: Any, objective_class: Any) -> Solver:
    """The solver's settings are its `parameters`, each with its first value as the default."""
    form, strategy = form_of(objective_class), _strategy(solver_class, objective_class)
    solver_class.sampling_strategy = strategy  # Its own `run_once` reads this.
    first = _first_values(solver_class.parameters)
    names = {_setting_name(key): key for key, value in first.items() if isinstance(value, _SCALARS)}
    fits = solves(form.pair, intercept=[form.pair] * form.has_intercept)

    def instance(settings: Mapping[str, Any]) -> Any:
        return solver_class.get_instance(**first | {names[name]: value for name, value in settings.items()})

    def check(problem: Any, settings: Mapping[str, Any]) -> str | None:
        if reason := fits(problem, settings):
            return reason
        if issparse(problem.data.X) and not getattr(solver_class, "support_sparse", True):
            return "it does not take sparse data"
        return _reason_to_skip(instance(settings), form.arguments(by_rows(problem.data.X), problem))

    @needs(check=check)
    def solver(problem: Any, run: Run, /, **settings: Any) -> Iterator[Step]:
        with run.off_clock():
            theirs = instance(settings)
        yield from _STRATEGIES[strategy](_Host(theirs, form, problem, run))

    parameters = list(inspect.signature(lambda _problem, _run: None).parameters.values())
    for name, key in names.items():
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=first[key]))
    vars(solver)["__signature__"] = inspect.Signature(parameters)
    solver.__annotations__ = {name: bool for name, key in names.items() if _is_flag(solver_class, key)}
    return solver


def _strategy(*classes: Any) -> str:
    """The solver's own choice, under its present name or an earlier one, and otherwise its objective's."""
    for each in classes:
        criterion = getattr(each, "stopping_criterion", None)
        spellings = ("sampling_strategy", "stopping_strategy", "stop_strategy")
        for found in (getattr(criterion, "strategy", None), *(getattr(each, key, None) for key in spellings)):
            if found in SAMPLING_STRATEGIES:
                return str(found)
            if found:
                raise InputError(f"its sampling strategy {found!r} is not one of benchopt's")
    return "iteration"


def _first_values(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A key such as "a, b" lists pairs of values."""
    first: dict[str, Any] = {}
    for key, values in parameters.items():
        value = values[0] if isinstance(values, list | tuple) else values
        first |= dict(zip(map(str.strip, key.split(",")), value, strict=True)) if "," in key else {key: value}
    return first


def _is_flag(solver_class: Any, key: str) -> bool:
    """Whether a parameter lists only true and false. Other lists say too little about what else is valid."""
    values = solver_class.parameters.get(key)
    return isinstance(values, list | tuple) and all(isinstance(value, bool) for value in values)


def _setting_name(key: str) -> str:
    """A setting is a keyword argument, and `solver.name` is taken."""
    return f"{key}_" if keyword.iskeyword(key) or key == "name" else re.sub(r"\W", "_", key)


def _reason_to_skip(solver: Any, arguments: Mapping[str, Any]) -> str | None:
    skips, reason = solver.skip(**arguments)
    return str(reason or "it skips this problem") if skips else None


class _Host:
    """What benchopt's runner does for one instance of a solver."""

    def __init__(self, solver: Any, form: Form, problem: Any, run: Run) -> None:
        self.solver, self.form, self.problem, self.run = solver, form, problem, run
        self._seed, self._is_set_up = int(run.rng.integers(2**32 - 1)), False

    def set_up(self) -> None:
        """The solver gets writable data, and a sparse matrix by columns, as benchopt's datasets have it."""
        solver, X, off_clock = self.solver, self.problem.data.X, self.run.off_clock
        columns = csc_matrix(X) if issparse(X) else None
        with off_clock():
            arguments = self.form.arguments(X.copy() if columns is None else columns, self.problem)
            if reason := _reason_to_skip(solver, arguments):
                raise SolverError(reason)
            solver.get_seed = lambda *_, **__: self._seed
            self._reseed()
            solver.run, solver.run_once = map(self._free_in_set_up, (solver.run, solver.run_once))
        solver.set_objective(**arguments)
        self._is_set_up = True
        with off_clock():
            solver.warm_up()

    def _free_in_set_up(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            with nullcontext() if self._is_set_up else self.run.off_clock():
                return method(*arguments, **keywords)

        return call

    def call(self, stop_value: Any) -> None:
        with self.run.off_clock():
            self._reseed()
            self.solver.pre_run_hook(stop_value)
        self.solver.run(stop_value)

    def weights(self) -> Array:
        """The trace takes the best intercept for these weights, as it does for every solver."""
        result = self.solver.get_result()
        if isinstance(result, Mapping) and "beta" not in result:
            raise SolverError(f"get_result returned the keys {list(result)}, and no 'beta'")
        beta = np.array(result["beta"] if isinstance(result, Mapping) else result, dtype=np.float64).ravel()
        return beta[:-1] if self.problem.intercept else beta

    def attempt(self, stop_value: float, capped: bool) -> Attempt:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # Each rerun would repeat it.
            self.call(stop_value)
        with self.run.off_clock():
            return Attempt(self.weights(), capped)

    def schedule(self, value: Any, sign: int) -> Callable[[Any], Any]:
        """Return a function from what we would ask next to the first value of `get_next` that asks as much.

        The schedule begins at `value`, and its values rise with a `sign` of 1 or fall with −1.
        """

        def scheduled(wanted: Any) -> Any:
            nonlocal value
            with self.run.off_clock():
                while sign * value < sign * wanted:
                    value, last = self.solver.get_next(value), value
                    if not sign * value > sign * last:
                        return None
            return value

        return scheduled if hasattr(self.solver, "get_next") else lambda wanted: wanted

    def _reseed(self) -> None:
        """Many solvers draw from NumPy's global generator. Each rerun then extends the one before."""
        np.random.seed(self._seed)  # noqa: NPY002


def _by_iterations(host: _Host) -> Iterator[Step]:
    scheduled = host.schedule(0, 1)

    def allowed(effort: Effort) -> Effort | None:
        return Effort(limit) if (limit := scheduled(effort.limit)) else None

    return _reruns(host, lambda effort: host.attempt(effort.limit or 0, True), Effort(1), allowed)


def _by_tolerance(host: _Host) -> Iterator[Step]:
    scheduled = host.schedule(INFINITY, -1)

    def allowed(effort: Effort) -> Effort | None:
        tolerance = scheduled(effort.tolerance)
        return None if tolerance is None else Effort(None, tolerance)

    return _reruns(host, lambda effort: host.attempt(effort.tolerance, False), Effort(None, 1.0), allowed)


def _reruns(
    host: _Host, fit: Callable[[Effort], Attempt], least: Effort, allowed: Callable[[Effort], Effort | None]
) -> Iterator[Step]:
    if isinstance(getattr(host.solver, "stopping_criterion", None), SingleRunCriterion):
        return _once(host)

    def prepare() -> Callable[[Effort], Attempt]:
        host.set_up()
        return fit

    return curve(host.problem, host.run, prepare, least, allowed)


def _once(host: _Host) -> Iterator[Step]:
    yield Step(0, host.run.w0)
    host.set_up()
    host.call(getattr(getattr(host.solver, "stopping_criterion", None), "stop_val", 1))
    yield Step(1, host.weights)
    host.run.notes.append("it runs only once")


def _by_callback(host: _Host) -> Iterator[Step]:
    """The first call comes before the first iteration. The driver reads each result off the clock."""
    yield Step(0, host.run.w0)
    host.set_up()
    scheduled, calls, last = host.schedule(0, 1), count(), host.run.max_iterations

    def work(report: Callable[[Step], None]) -> None:
        due, is_wanted = scheduled(1), True

        def callback() -> bool:
            nonlocal due, is_wanted
            if (iteration := next(calls)) in (due, last) and is_wanted:
                try:
                    report(Step(iteration, host.weights))
                    due = scheduled(max(iteration + 1, int(CALLBACK_GROWTH * iteration)))
                except Abandoned:
                    due = None
                is_wanted = due is not None
            return is_wanted

        host.call(callback)
        if is_wanted:
            host.run.notes.append("it stopped by itself")
            report(Step(next(calls), host.weights))

    yield from as_generator(work)


_STRATEGIES = {
    "iteration": _by_iterations,
    "tolerance": _by_tolerance,
    "callback": _by_callback,
    "run_once": _once,
}
