"""Other people's kernel SVMs: LIBSVM, scikit-learn's copy of it, and scikit-learn-intelex.

They cannot report as they go, so each is run afresh at ever tighter tolerances. A step's time is that of
one training call alone: converting the data, and the bound that we derive from the result, are left out.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from solvers.driver.method import Iterate, Run, Step, needs
from solvers.linalg.data import Array, Features
from solvers.linalg.kernels.points import BYTE_DENSITY
from solvers.linalg.kernels.shifts import drawn_together
from solvers.methods.kernel.dual import Dual, certified
from solvers.problems.kernel.kernel_hinge import HasKernel, KernelHinge
from solvers.runtime.clock import Clock
from solvers.runtime.errors import SolverError
from solvers.runtime.interrupts import watched
from solvers.runtime.thread_limits import limited_threads

TOLERANCES = tuple(10.0**-k for k in range(1, 9))

# Given a tolerance, train, and return the support vectors' rows, their coefficients and b.
Train = Callable[[float], tuple[Array, Array, float]]


def _check(problem: KernelHinge, settings: Mapping[str, Any]) -> str | None:
    if not problem.intercept:
        return "it always fits an unregularized intercept: set problem.intercept=true"
    return None if settings["eps"] is None or 0 < settings["eps"] < math.inf else "eps must be positive"


@needs(HasKernel, check=_check)
def libsvm(problem: KernelHinge, run: Run, *, eps: float | None = None) -> Iterator[Step]:
    """With `eps` it runs once, at that tolerance. Its own default is 1e-3."""
    from libsvm import svm, svmutil

    examples = svm.svm_problem(np.array(problem.y), csr_matrix(_examples(problem), copy=True))
    kernel = problem.kernel
    kind = {"linear": 0, "polynomial": 1, "gaussian": 2}[kernel.name]
    options = f"-q -t {kind} -g {_gamma(problem)} -d {kernel.degree} -r {kernel.coef0} -c {problem.C}"

    def train(tolerance: float) -> tuple[Array, Array, float]:
        model = svmutil.svm_train(examples, f"{options} -m {max(problem.cache_mb, 0.01)} -e {tolerance}")
        sign, count = model.label[0], model.l
        rows = np.array(model.sv_indices[:count], dtype=np.int64) - 1
        return rows, sign * np.array(model.sv_coef[0][:count]), -sign * model.rho[0]

    return _reruns(problem, run, train, eps)


@needs(HasKernel, check=_check)
def sklearn(problem: KernelHinge, run: Run, *, eps: float | None = None) -> Iterator[Step]:
    return _reruns(problem, run, sklearn_training(problem), eps)


@needs(HasKernel, check=_check)
def intelex(
    problem: KernelHinge, run: Run, *, eps: float | None = None, single: bool = False
) -> Iterator[Step]:
    """In float64, or float32 if `single`. Its dense code is the faster unless the data is very sparse."""
    return _reruns(problem, run, intelex_training(problem, single, run.threads), eps)


def sklearn_training(problem: KernelHinge) -> Train:
    from sklearn.svm import SVC

    return _estimator(problem, SVC, dense_from=0.5)


def intelex_training(problem: KernelHinge, single: bool, threads: int) -> Train:
    from sklearnex.svm import SVC

    # It takes the default, max_iter=-1, for 10,000 and with no limit it may never return. One of its
    # iterations solves a whole working set, so this allows far more than LIBSVM's limit of 100n pairs.
    limit = max(10**5, 100 * problem.n)
    return _estimator(problem, SVC, BYTE_DENSITY, single, n_jobs=threads, max_iter=limit)


def _estimator(
    problem: KernelHinge, SVC: Any, dense_from: float, single: bool = False, **extra: int
) -> Train:
    from sklearn.exceptions import ConvergenceWarning

    kernel, X = problem.kernel, csr_array(_examples(problem))
    examples = X.toarray() if X.nnz >= dense_from * math.prod(X.shape) else csr_matrix(X, copy=True)
    examples = examples.astype(np.float32) if single else examples
    kind = {"linear": "linear", "polynomial": "poly", "gaussian": "rbf"}[kernel.name]
    options = {"kernel": kind, "gamma": _gamma(problem), "degree": kernel.degree, "coef0": kernel.coef0}
    options["max_iter"] = max(10**7, 100 * problem.n)  # LIBSVM's own limit. With none, it may never return.

    def train(tolerance: float) -> tuple[Array, Array, float]:
        model = SVC(C=problem.C, tol=tolerance, cache_size=max(problem.cache_mb, 1), **(options | extra))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(examples, np.array(problem.y))
        if SVC.__module__.startswith("sklearnex") and not hasattr(model, "_onedal_estimator"):
            raise SolverError("scikit-learn-intelex fell back on scikit-learn, so the time is not its own")
        coefficients = csr_array(model.dual_coef_).toarray()[0]
        return np.ravel(model.support_).astype(np.int64), coefficients, float(np.ravel(model.intercept_)[0])

    return train


def _examples(problem: KernelHinge) -> Features:
    """The peers take distances from inner products, so they get points that lie near the origin."""
    X, kernel = problem.data.X, problem.kernel
    return drawn_together(X, kernel.sigma2) if kernel.name == "gaussian" else X


def _gamma(problem: KernelHinge) -> float:
    return 1 / (2 * problem.kernel.sigma2) if problem.kernel.name == "gaussian" else 1.0


def _reruns(problem: KernelHinge, run: Run, train: Train, eps: float | None) -> Iterator[Step]:
    """The iteration counts the runs."""
    yield Step(0, np.zeros(problem.n), seconds=0.0)
    for iteration, tolerance in enumerate(TOLERANCES if eps is None else (eps,), 1):
        clock, a = Clock(), np.zeros(problem.n)
        with limited_threads(run.threads):  # A peer's OpenMP runtime may have been loaded only just now.
            clock.start()
            rows, coefficients, b = train(tolerance)
            clock.stop()
        a[rows] = coefficients
        seconds = clock.cpu if run.threads == 1 else clock.wall
        with watched(None):  # The time is spent, so its result is worth having.
            dual = Dual.of(problem, a)
        yield Step(
            iteration,
            Iterate(a, b),
            certified(problem, dual.a, dual.value),
            counters={"peer_tolerance": tolerance},
            rerun=True,
            seconds=seconds,
        )
    run.notes.append(f"it stopped at its own tolerance, {tolerance:g}")
