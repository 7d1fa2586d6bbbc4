"""Each peer minimises exactly our objective, on every pair that it accepts. The optima are Clarabel's."""

import sys
from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from harness.config.binding import Refused, bind_problem, bind_solver
from harness.config.catalog import Catalog
from harness.config.peers import absence
from harness.data.arrays import as_data
from solvers.driver import Trial
from solvers.method import Run
from tests.solvers import pairs

CATALOG = Catalog()
#: How many pairs of a loss with l2 or l1 each accepts, on dense data and with the options of `pairs`.
PEERS = {
    **{"liblinear": 7, "liblinear_dual": 5, "sklearn": 11, "sklearn_saga": 5, "sklearn_cg": 3},
    **{"sklearn_cholesky": 3, "sklearn_dual": 3, "skglm": 8, "skglm_gram": 2, "celer": 2, "rehline": 6},
    **{"snapml": 6, "snapml_primal": 4, "cyanure": 8, "highs": 3, "highs_primal": 3, "highs_ipm": 3},
    "solve": 16,
}


def bound(name, loss, regularizer, sparse=False, labels=None, **options):
    """The solver, and a function that makes its problem."""
    if reason := absence(CATALOG.get("solver", name)):
        pytest.skip(reason)
    X, y, _ = pairs.examples(loss)
    spec = CATALOG.get("problem", loss)
    problem = bind_problem(spec, {"regularizer": regularizer, **pairs.LOSSES[loss][0], **options})
    data = as_data(csr_array(X) if sparse else X, y if labels is None else labels, problem.target.load().task)
    make = lambda: problem.problem(data, pairs.LAM)  # noqa: E731
    return bind_solver(CATALOG, name, {}, make(), spec).solver(), make


def assert_arrives(solver, make, optimum, tol):
    run = Run(make().start(), tol=tol, max_seconds=20, goal=optimum * (1 + 0.99 * tol))
    trial = Trial(make(), run, known_bound=optimum - 1e-8, stop_at_known=True)
    trial.complete(make(), solver)
    assert trial.status == "converged", (type(make()), make().regularizer, trial.objective / optimum - 1)


@pytest.mark.parametrize("name", PEERS)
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


def test_skglm_gets_sparse_data_by_columns_for_its_gradient():
    assert_arrives(
        *bound("skglm", "logistic", "l2", sparse=True), pairs.optimum("logistic", "l2", False), 1e-5
    )


@pytest.mark.parametrize("sparse", [False, True])
def test_skglm_on_the_gram_matrix_takes_an_empty_column(sparse):
    solver, _ = bound("skglm_gram", "least_squares", "l1")
    X, y, _ = pairs.examples("least_squares")
    X = np.insert(X, 1, 0.0, axis=1)
    problem = bind_problem(CATALOG.get("problem", "least_squares"), {"regularizer": "l1"})
    make = partial(problem.problem, as_data(csr_array(X) if sparse else X, y, "regression"), pairs.LAM)
    assert_arrives(solver, make, pairs.optimum("least_squares", "l1", False), 1e-5)
