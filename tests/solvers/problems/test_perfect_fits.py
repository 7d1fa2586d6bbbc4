"""Equal targets, which the intercept fits perfectly, so that no relative gap can be certified."""

import numpy as np
import pytest

import riskbench
from solvers.api.labels import as_data
from solvers.losses.quantile import Quantile
from solvers.problems.linear.composite import composed
from solvers.problems.linear.duality import refined_dual_value


@pytest.mark.parametrize("shape", [(30, 3), (20, 200), (3000, 150)])
@pytest.mark.parametrize("regularizer", ["l2", "l1"])
@pytest.mark.parametrize("problem", ["poisson", "least_squares", "huber", "quantile", "epsilon_insensitive"])
def test_equal_targets_converge_at_once(problem, regularizer, shape):
    rng = np.random.default_rng(0)
    X, options = rng.normal(size=shape), {"regularizer": regularizer, "sample_weight": rng.random(shape[0])}
    for target in (0.1, 1.0, 7.0, 1e6 + 0.1):
        y = np.full(len(X), target)
        result = riskbench.solve(X, y, problem=problem, intercept=True, max_iterations=50, **options)
        assert result.status == "converged" and result.gap < 1e-15
        assert not result.w.any()
        assert result.predict(X) == pytest.approx(
            y, abs=0.1 + 1e-12 if "epsilon" in problem else 0, rel=1e-13
        )


@pytest.mark.parametrize("solver", ["agm_inf", "sublbfgs", "sdca", "pragam", "pegasos_n", "bmrm"])
def test_equal_targets_converge_with_any_solver(solver):
    X, y = np.random.default_rng(0).normal(size=(30, 4)), np.full(30, 3.3)
    result = riskbench.solve(X, y, problem="quantile", intercept=True, solver=solver, max_iterations=50)
    assert (result.status, result.objective, result.b) == ("converged", 0.0, 3.3)


def test_a_perfect_fit_within_a_radius_converges_with_an_intercept():
    X = np.random.default_rng(0).normal(size=(30, 5))
    y = X @ [0.1, 0.2, 0, 0, -0.1] + 3
    result = riskbench.solve(X, y, problem="elastic_net", radius=10.0, intercept=True)
    assert result.status == "converged" and result.b == pytest.approx(3)


def test_a_refined_bound_pays_for_dual_variables_that_do_not_sum_to_zero():
    X, y = np.full((4, 1), 1e-9), np.array([5.0, 5.0, 5.0, 5.5])
    problem = composed(Quantile)(as_data(X, y, "regression"), 1.0, intercept=True)
    at_their_limits = np.array([0.5, -0.5, -0.5, -0.5])
    assert refined_dual_value(problem, at_their_limits, np.zeros(1)) <= problem.objective(np.zeros(1))
