"""Each peer minimises exactly our objective, on every pair that it accepts. The optima are Clarabel's."""

import sys
from functools import cache, partial
from importlib import import_module
from itertools import product

import cvxpy as cp
import numpy as np
import pytest
from scipy.sparse import csr_array

from harness.config.catalog import Catalog
from solvers.api.binding import Refused, bind_problem, bind_solver
from solvers.api.installed import absence
from solvers.api.labels import as_data
from solvers.driver.method import Run
from solvers.driver.trial import Trial
from solvers.peers.reruns import Effort
from tests.solvers import pairs
from tests.support import clarabel, slow_except

CATALOG = Catalog()
#: How many pairs of a loss with l2 or l1 each accepts, on dense data and with the options of `pairs`.
PEERS = {
    **{"liblinear": 7, "liblinear_dual": 5, "sklearn": 11, "sklearn_saga": 5, "sklearn_cg": 3},
    **{"sklearn_cholesky": 3, "sklearn_dual": 3, "skglm": 8, "skglm_gram": 2, "celer": 2, "rehline": 6},
    **{"snapml": 6, "snapml_primal": 4, "cyanure": 8, "highs": 3, "highs_primal": 3, "highs_ipm": 3},
    **{"glmnet": 8, "adelie": 6, "glum": 6, "solve": 16},
}
#: How many pairs with l2, l1 or the elastic net each accepts with an intercept, on dense data.
WITH_INTERCEPT = {
    **{"liblinear": 5, "liblinear_dual": 0, "sklearn": 7, "sklearn_saga": 5, "sklearn_cg": 3},
    **{"sklearn_cholesky": 3, "sklearn_dual": 0, "skglm": 5, "skglm_gram": 0, "celer": 1, "rehline": 0},
    **{"snapml": 0, "cyanure": 8, "highs": 3, "highs_primal": 3, "glmnet": 12, "adelie": 9, "glum": 9},
    "solve": 16,
}


def bound(name, loss, regularizer, sparse=False, labels=None, **options):
    """The solver, and a function that makes its problem."""
    if reason := absence(CATALOG.get("solver", name)):
        pytest.skip(reason)
    X, y, _ = pairs.examples(loss)
    spec = CATALOG.get("problem", loss)
    options |= pairs.LOSSES[loss][0] | pairs.REGULARIZERS[regularizer][0]
    problem = bind_problem(spec, {"regularizer": regularizer, **options})
    data = as_data(csr_array(X) if sparse else X, y if labels is None else labels, problem.target.load().task)
    make = lambda: problem.problem(data, pairs.LAM)  # noqa: E731
    return bind_solver(CATALOG, name, {}, make(), spec).solver(), make


def assert_arrives(solver, make, optimum, tol):
    optimum -= make().objective_offset[0]
    run = Run(make().start(), tol=tol, max_seconds=20, goal=optimum * (1 + 0.99 * tol))
    trial = Trial(make(), run, known_bound=optimum - 1e-8, stop_at_known=True)
    trial.complete(make(), solver)
    assert trial.status == "converged", (type(make()), make().regularizer, trial.objective / optimum - 1)


@pytest.mark.parametrize("name", slow_except(PEERS, "liblinear", "highs"))
def test_it_reaches_the_optimum_of_each_pair(name):
    """Dense and sparse data take turns, which halves the time that skglm spends compiling."""
    accepted = 0
    for turn, (regularizer, loss) in enumerate(product(("l2", "l1"), pairs.LOSSES)):
        try:
            solver, make = bound(name, loss, regularizer, sparse=turn % 2 and loss != "quantile")
        except Refused:
            continue
        # However long Snap ML's hinge runs, it ends 3e-4 above the optimum.
        tol = 1e-3 if (name, loss) == ("snapml", "hinge") else 1e-5
        assert_arrives(solver, make, pairs.optimum(loss, regularizer, False), tol)
        accepted += 1
    assert accepted == PEERS[name]
    assert sys.float_info.min / 2 > 0, "it left subnormal numbers flushed to 0"


@cache
def optimum_with_intercept(loss, regularizer, lam=pairs.LAM):
    shape = (pairs.K,) * (loss in pairs.MULTICLASS)
    w, b = cp.Variable((pairs.D, *shape)), cp.Variable(shape)
    return clarabel(pairs.objective(loss, regularizer, False, w, b, lam), [])


def objective(loss, regularizer, w, b, lam=pairs.LAM):
    w, b = (w.reshape(pairs.D, -1), np.ravel(b)) if loss in pairs.MULTICLASS else (w, np.ravel(b)[0])
    return pairs.objective(loss, regularizer, False, cp.Constant(w), b, lam).value


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_INTERCEPT)
def test_its_own_intercept_is_that_of_the_optimum(name):
    accepted = 0
    for regularizer, loss in product(("l2", "l1", "elastic_net"), pairs.LOSSES.keys() - {"crammer_singer"}):
        for sparse in [False] if name == "skglm" else [False, True]:  # It would compile everything again.
            try:
                solver, make = bound(name, loss, regularizer, sparse, intercept=True)
            except Refused:
                continue
            optimum, accepted = optimum_with_intercept(loss, regularizer), accepted + (not sparse)
            if hasattr(solver.func, "call"):
                call = solver.func.call(make(), Run(make().start()), **solver.keywords)
                w, _, b = call.prepare()(Effort(call.least.limit and 2000, 1e-9))
                assert objective(loss, regularizer, w, b) == pytest.approx(optimum, rel=1e-5), (
                    loss,
                    regularizer,
                )
            else:
                assert_arrives(solver, make, optimum, 1e-5)
    assert accepted == WITH_INTERCEPT[name]


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["least_squares", "logistic"])
@pytest.mark.parametrize("name", ["glmnet", "adelie"])
def test_a_path_meets_the_optimum_at_each_lam(name, loss):
    problem, lams = bound(name, loss, "elastic_net", intercept=True)[1](), np.array([0.3, 0.1, pairs.LAM])
    call = import_module(f"solvers.peers.{name}_peer").path(problem, Run(problem.start()), lams)
    path = call.prepare()(Effort(None, 1e-10))
    for lam, w, b in zip(lams, csr_array(path.w).toarray(), path.b, strict=True):
        optimum = optimum_with_intercept(loss, "elastic_net", lam)
        assert objective(loss, "elastic_net", w, b, lam) == pytest.approx(optimum, rel=1e-6)


def test_only_ridge_regression_may_factor_a_wide_problem():
    X, y = csr_array(np.random.default_rng(0).normal(size=(4, 10_001))), np.array([1.0, -1, 1, -1])

    def solver_and_problem(name, loss, **settings):
        problem = bind_problem(spec := CATALOG.get("problem", loss), {})
        make = partial(problem.problem, as_data(X, y, problem.target.load().task), 1e4)
        return bind_solver(CATALOG, name, settings, make(), spec).solver(), make

    optimum = 1e4 / 2 * y @ np.linalg.solve((X @ X.T).toarray() + 4e4 * np.eye(4), y)
    assert_arrives(*solver_and_problem("sklearn_cholesky", "least_squares"), optimum, 1e-6)
    for name, settings in [("sklearn_cholesky", {}), ("sklearn", {"logistic_solver": "newton-cholesky"})]:
        with pytest.raises(Refused, match="square matrix"):
            solver_and_problem(name, "logistic", **settings)


@pytest.mark.slow
def test_skglm_gets_sparse_data_by_columns_for_its_gradient():
    assert_arrives(
        *bound("skglm", "logistic", "l2", sparse=True), pairs.optimum("logistic", "l2", False), 1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize("sparse", [False, True])
def test_skglm_on_the_gram_matrix_takes_an_empty_column(sparse):
    solver, _ = bound("skglm_gram", "least_squares", "l1")
    X, y, _ = pairs.examples("least_squares")
    X = np.insert(X, 1, 0.0, axis=1)
    problem = bind_problem(CATALOG.get("problem", "least_squares"), {"regularizer": "l1"})
    make = partial(problem.problem, as_data(csr_array(X) if sparse else X, y, "regression"), pairs.LAM)
    assert_arrives(solver, make, pairs.optimum("least_squares", "l1", False), 1e-5)
