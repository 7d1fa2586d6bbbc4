"""Newton's method in one compiled call, against Clarabel."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning

import riskbench
from solvers.methods.auto.working_set import small
from solvers.methods.auto.working_set.small import small_newton
from tests.solvers.methods.auto.smooth_cases import L1_RATIOS, LOSSES, arguments, optimum, true_objective


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("regularizer", L1_RATIOS)
@pytest.mark.parametrize("loss", LOSSES)
def test_small_data_is_solved_in_one_call_for_a_whole_path(loss, regularizer, intercept):
    X, y, options = arguments(loss, regularizer, intercept, csr_array if intercept else np.asarray)
    lams, calls = [3.0, 0.5, *np.geomspace(0.1, 0.01, 30)], []

    def watched(problem, run):
        calls.append(problem.lam)
        return small_newton(problem, run)

    last = riskbench.solve_path(X, y, lams=lams, solver=watched, **options)[-1]
    best = optimum(loss, regularizer, intercept, 0.01)
    assert calls == [3.0] and last.status == "converged" and last.lower_bound <= best * (1 + 1e-8)
    assert true_objective(last, X, y, options) == pytest.approx(best, rel=1.1e-6)
    assert last.objective == pytest.approx(best, rel=1.1e-6)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("regularizer", ["l1", "elastic_net"])
@pytest.mark.parametrize("loss", LOSSES[:-1])
def test_small_sparse_data_with_many_features_is_swept_for_many_lams_in_a_call(loss, regularizer, intercept):
    shape, calls = (300, 140), []
    X, y, options = arguments(loss, regularizer, intercept, csr_array, shape)

    def watched(problem, run):
        calls.append(small.is_small(problem, run))
        return small_newton(problem, run)

    last = riskbench.solve_path(X, y, lams=np.geomspace(2, 0.03, 30), solver=watched, **options)[-1]
    best = optimum(loss, regularizer, intercept, 0.03, shape)
    assert (
        all(calls)
        and len(calls) < 10
        and last.status == "converged"
        and last.lower_bound <= best * (1 + 1e-8)
    )
    assert true_objective(last, X, y, options) == pytest.approx(best, rel=1.1e-6)


def test_columns_too_correlated_for_sweeps_go_to_the_general_method():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5)) @ rng.normal(size=(5, 150)) + 1e-2 * rng.normal(size=(200, 150))
    given = {"problem": "least_squares", "regularizer": "l1", "lam": 1e-3, "X": csr_array(np.c_[X, 0 * X])}
    y = rng.normal(size=200)
    with pytest.warns(ConvergenceWarning):
        assert riskbench.solve(y=y, solver=small_newton, **given).iterations < small.MOST_STEPS
    assert riskbench.solve(y=y, **given).status == "converged"


def test_small_sparse_rows_stay_sparse_and_give_the_same_path():
    X, y, options = arguments("logistic", "l1", True, lambda X: X * (np.abs(X) > 2))
    paths = [riskbench.solve_path(A, y, lams=20, solver=small_newton, **options) for A in (X, csr_array(X))]
    assert np.mean(X != 0) < 0.2 and paths[1].gaps.max() <= 1e-6
    assert [result.objective for result in paths[1]] == pytest.approx(
        [r.objective for r in paths[0]], rel=2e-6
    )


def test_what_the_compiled_call_leaves_unfinished_goes_to_the_general_method(monkeypatch):
    monkeypatch.setattr(small, "MOST_STEPS", 1)
    X, y, options = arguments("logistic", "l1", True, np.asarray)
    path = riskbench.solve_path(X, y, lams=np.geomspace(0.1, 0.01, 12), **options)
    assert {result.status for result in path} == {"converged"}
    assert path[-1].objective == pytest.approx(optimum("logistic", "l1", True, 0.01), rel=1.1e-6)
