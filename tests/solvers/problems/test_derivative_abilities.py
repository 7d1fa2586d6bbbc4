"""Hessian-vector products and coordinates, against differences of the gradient and against `auto`."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from examples.newton_cg import newton_cg
from examples.random_cd import random_cd
from riskbench import InputError, solve
from solvers.api.binding import load_problem
from solvers.api.labels import as_data

LOSSES = ["logistic", "squared_hinge", "least_squares", "huber", "softmax"]


def examples(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 5)) * (rng.random((60, 5)) < 0.6)
    X[:, 3] = 0
    noisy = X[:, 0] - X[:, 1] + rng.normal(size=60) + 0.5
    labels = {"binary": noisy > 0, "multiclass": np.digitize(noisy, [0, 1]), "regression": noisy}
    return X, labels[load_problem(name)[1].task], rng.uniform(0.1, 2, 60)


@pytest.fixture(params=[False, True], ids=["plain", "sparse, weighted and with an intercept"])
def problem(request, name):
    (X, y, weights), kind = examples(name), load_problem(name)[1]
    data = as_data(csr_array(X), y, kind.task, weights) if request.param else as_data(X, y, kind.task, None)
    return kind(data, 0.1, intercept=request.param)


@pytest.mark.parametrize("name", LOSSES)
def test_the_hessian_product_is_the_change_in_the_gradient(problem):
    w, v = np.random.default_rng(1).normal(size=(2, problem.size))
    difference = (problem.risk(w + 1e-4 * v)[1] - problem.risk(w - 1e-4 * v)[1]) / 2e-4
    times, before = problem.hessian_product(w), problem.X.passes
    assert times(v) == pytest.approx(difference, abs=1e-4)
    assert problem.X.passes == before + 2


@pytest.mark.parametrize("name", LOSSES)
def test_the_derivatives_of_the_coordinates_follow_their_moves(problem):
    rng = np.random.default_rng(1)
    c = problem.coordinates(rng.normal(size=problem.size))
    for j in range(c.size):
        before, change = c.derivative(j), rng.normal()
        c.set(j, c.x[j] + change)
        assert abs(c.derivative(j) - before) <= c.lipschitz[j] * abs(change) * (1 + 1e-9)
    passes = problem.X.passes
    derivatives = [c.derivative(j) for j in range(c.size)]
    assert problem.X.passes - passes == pytest.approx(problem.scores_per_row())
    assert derivatives == pytest.approx(problem.finite_sum().gradient(c.x), abs=1e-12)
    with pytest.raises(IndexError, match="not -1"):
        c.derivative(-1)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["logistic", "huber", "softmax"])
@pytest.mark.parametrize(
    ("solver", "regularizer", "iterations"),
    [(newton_cg, "l2", 6), (random_cd, "l1", 150), (random_cd, "elastic_net", 150)],
)
def test_the_examples_reach_the_optimum(name, solver, regularizer, iterations):
    X, y, _ = examples(name)
    options = {"problem": name, "lam": 0.03, "intercept": True, "regularizer": regularizer}
    reached = solve(X, y, solver=solver, max_iterations=iterations, **options).objective
    assert reached == pytest.approx(solve(X, y, tol=1e-9, **options).objective, rel=1e-8)


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        (newton_cg, {"problem": "hinge"}),
        (random_cd, {"problem": "hinge"}),
        (random_cd, {"problem": "logistic", "regularizer": "group_l1"}),
    ],
)
def test_a_kink_or_a_regularizer_that_joins_weights_is_refused(solver, options):
    with pytest.raises(InputError, match="it needs a smooth"):
        solve(*examples("hinge")[:2], solver=solver, **options)
