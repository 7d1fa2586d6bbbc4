"""Solving a problem on arrays in memory, with the same solvers and driver as the harness."""

import warnings
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from solvers.api.budget import Seed, checked_limits
from solvers.api.fit import Fit
from solvers.api.path import Path, chosen_lams
from solvers.api.result import Result
from solvers.api.typed import bounded
from solvers.driver.method import Solver
from solvers.losses.base import RowLoss
from solvers.problems.base import Problem
from solvers.runtime.errors import InputError


def solve(
    X: Any,
    y: Any,
    *,
    problem: str | type[Problem] | type[RowLoss] = "hinge",
    lam: float = 1e-4,
    solver: str | Solver = "auto",
    solver_options: Mapping[str, Any] | None = None,
    tol: float = 1e-6,
    max_seconds: float | None = None,
    max_iterations: int | None = None,
    threads: int | None = 1,
    seed: Seed = 0,
    w0: Any = None,
    qid: Any = None,
    sample_weight: Any = None,
    class_weight: Any = None,
    standardize: bool = False,
    penalty_factor: Any = None,
    **problem_options: Any,
) -> Result:
    """Minimise λ·Ω(w) plus the mean loss, until the gap is certified within `tol` or the budget ends.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
        The training rows. They are never altered.
    y : array-like of shape (n_rows,) or (n_rows, n_labels)
        The labels or targets. Of two labels, the larger is the positive one. A multilabel `y` is a 0/1
        matrix.
    problem : str or class, default="hinge"
        A name from `riskbench list`, or your own subclass of `Problem` or `RowLoss`.
    lam : float, default=1e-4
        λ, the strength of the regularizer.
    solver : str or generator function, default="auto"
        A name from `riskbench list`, or your own solver. "auto" is our fastest for the problem.
    solver_options : dict, optional
        The solver's settings.
    tol : float, default=1e-6
        The certified relative gap at which to stop.
    max_seconds : float, optional
        A limit on the solver's own wall time, which leaves out compilation.
    max_iterations : int, optional
        A limit on the solver's iterations.
    threads : int or None, default=1
        The number of threads. -1 is every core, and -2 is all but one.
    seed : int, numpy.random.Generator, numpy.random.RandomState or None, default=0
        The seed of a stochastic solver, or a generator to draw one from. None uses NumPy's global one.
    w0 : array-like, optional
        A warm start, in the shape of the result's `w`, or of its `dual_coef` for a kernel.
    qid : array-like of shape (n_rows,), optional
        For a problem on sequences, the sequence to which each row belongs.
    sample_weight : float or array-like of shape (n_rows,), optional
        With weights, the risk is the weighted mean of the losses.
    class_weight : "balanced" or dict, optional
        A factor for each label, which multiplies `sample_weight`.
    standardize : bool, default=False
        Whether to penalise as if each column had unit variance. `w` is still in the units of X.
    penalty_factor : array-like of shape (n_features,) or dict, optional
        What each feature's part of Ω is multiplied by. 0 leaves it unpenalised, and infinity leaves it out.
        A dict gives them by the columns' names, and the other columns get 1.
    **problem_options
        The options of the problem and its regularizer, such as `intercept=True` or `regularizer="l1"`.

    Returns
    -------
    Result
        The model, its objective, a lower bound on the optimum, and how the run ended.

    Raises
    ------
    InputError
        If the data or an argument is bad, or if the solver cannot solve this problem.

    Warns
    -----
    sklearn.exceptions.ConvergenceWarning
        If the run ends short of `tol`, unless it was ended by a budget that you set.

    See Also
    --------
    solve_path : The same for many values of λ.

    Examples
    --------
    >>> import riskbench
    >>> X, y = [[0.0], [1.0], [2.0], [3.0]], [1.0, 3.0, 5.0, 7.0]
    >>> result = riskbench.solve(X, y, problem="least_squares", lam=1e-6, intercept=True)
    >>> result.status, result.w.round(2).tolist(), round(result.b, 2)
    ('converged', [2.0], 1.0)
    """
    limits = checked_limits(tol, seed, threads, max_seconds, max_iterations)
    problem_options |= {"sample_weight": sample_weight, "class_weight": class_weight}
    problem_options |= {"standardize": standardize, "penalty_factor": penalty_factor}
    fit = Fit(X, y, problem, problem_options, solver, solver_options, limits, qid)
    return _warned(fit, fit.solve([bounded("lam", lam, float)], w0))[0]


def solve_path(X: Any, y: Any, lams: int | Iterable[float] = 100, **options: Any) -> Path:
    """Solve for each λ, from the largest down, with each run starting where the last one ended.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
        The training rows.
    y : array-like of shape (n_rows,) or (n_rows, n_labels)
        The labels or targets.
    lams : int or iterable of float, default=100
        The values of λ, in any order, or their number. They are then log-spaced, down from the least λ at
        which w = 0, or under a ridge from one at which w is nearly 0.
    **options
        Any other argument of `solve` but `lam`. A budget applies to each λ.

    Returns
    -------
    Path
        A list with a `Result` for each λ, in the order of `lams`.

    Examples
    --------
    >>> import riskbench
    >>> X, y = [[1.0, 0.0], [0.0, 1.0]], [4.0, 1.0]
    >>> path = riskbench.solve_path(X, y, problem="lasso", lams=[10, 1.5, 0.01])
    >>> path.nonzeros.tolist()
    [0, 1, 2]
    """
    if "lam" in options:
        raise InputError("solve_path takes lams, a list of values, and no lam")
    given = (solve.__kwdefaults__ or {}) | options
    del given["lam"]
    limits = checked_limits(*map(given.pop, ("tol", "seed", "threads", "max_seconds", "max_iterations")))
    problem, solver, settings, qid, w0 = map(given.pop, ("problem", "solver", "solver_options", "qid", "w0"))
    fit = Fit(X, y, problem, given, solver, settings, limits, qid)
    values = chosen_lams(lams, [fit])
    distinct = sorted(set(values), reverse=True)
    results, path = dict(zip(distinct, _warned(fit, fit.solve(distinct, w0)), strict=True)), Path()
    for lam in values:  # A λ that is repeated gets a copy, so that changing one result never changes another.
        path.append(results.pop(lam) if lam in results else deepcopy(path[values.index(lam)]))
    return path


def warn_unconverged(who: str, results: list[Result], tol: float, stacklevel: int) -> None:
    """Give one warning, about the worst of these results."""
    from sklearn.exceptions import ConvergenceWarning

    worst = max(results, key=lambda result: result.gap)
    reached = f"a certified gap of {worst.gap:.2g}" if worst.gap < np.inf else "no certified gap"
    advice = "Raise max_iterations or max_seconds" if worst.status == "budget" else "Scale the features"
    notes = "".join(f"; {note}" for note in worst.notes)
    warnings.warn(
        f"{who} stopped ({worst.status}) at lam={worst.lam:.3g} with {reached}, short of tol={tol:g}"
        f"{notes}. {advice}, raise tol or lam, or choose another solver",
        ConvergenceWarning,
        stacklevel=stacklevel + 1,
    )


def _warned(fit: Fit, results: list[Result]) -> list[Result]:
    """The end of a budget that the caller set is no surprise, and gets no warning."""
    expected = ("converged", "budget") if fit.limits.has_budget else ("converged",)
    if short := [result for result in results if result.status not in expected]:
        warn_unconverged("solve", short, fit.limits.tol, stacklevel=3)
    return results
