import cvxpy as cp
import numpy as np
import pytest

from solvers.methods.auto import newton as quasi_newton
from solvers.methods.auto import proximal_newton
from solvers.methods.auto.newton import newton
from solvers.problems.released import L1Logistic, Logistic
from tests.solvers.methods.quasi_newton.cases import l1_solution
from tests.support import binary_data, clarabel, drive


@pytest.fixture(params=["gram", "products"])
def route(request, monkeypatch):
    if request.param == "products":
        monkeypatch.setattr(quasi_newton, "MOST_VARIABLES", 0)
        monkeypatch.setattr(proximal_newton, "MOST_DENSE", 0)
        monkeypatch.setattr(proximal_newton, "FIRST_COLUMNS", 2)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("n", "d", "lam"), [(200, 8, 1e-5), (40, 90, 1e-3), (30, 2, 10.0)])
def test_logistic_brackets_the_optimum(route, intercept, n, d, lam):
    data = binary_data(n, d, sparse=n < d)
    w, b = cp.Variable(d), cp.Variable() if intercept else 0.0
    losses = cp.logistic(-cp.multiply(data.y, data.X @ w + b))
    optimum = clarabel(lam / 2 * cp.sum_squares(w) + cp.sum(losses) / n)
    trial = drive(lambda: Logistic(data, lam, intercept=intercept), newton, max_iterations=100)
    assert trial.status == "converged"
    assert trial.lower_bound - 1e-8 <= optimum <= trial.objective + 1e-8


@pytest.mark.parametrize(("n", "d", "lam"), [(200, 8, 1e-4), (40, 90, 1e-2), (30, 2, 10.0)])
def test_l1_brackets_the_optimum_and_has_exact_zeros(route, n, d, lam):
    data = binary_data(n, d, sparse=n < d)
    optimum, w = l1_solution(data, lam)
    trial = drive(lambda: L1Logistic(data, lam), proximal_newton.proximal_newton, max_iterations=60)
    assert trial.status == "converged"
    assert trial.lower_bound - 1e-8 <= optimum <= trial.objective + 1e-8
    assert np.array_equal(trial.best.w != 0, np.abs(w) > 1e-5)
