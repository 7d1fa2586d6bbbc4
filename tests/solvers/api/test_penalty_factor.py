"""A factor for each feature, against Clarabel and glmnet."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from riskbench import InputError, LinearClassifier, LinearRegressor, solve, solve_path
from solvers.api.binding import load_problem
from solvers.api.weights import weighted_data
from tests.solvers import pairs
from tests.support import clarabel, slow_except

FREE, POSITIVE = np.array([0, 3, 0.5, 0, 0.5, 0.5]), np.array([2, 3, 0.1, 2, 0.1, 0.1])


def objective(loss, regularizer, full, factors, w, b):
    groups = pairs.GROUPS if regularizer == "group_l1" else [[j] for j in range(pairs.D)]
    term = cp.norm if regularizer == "group_l1" else pairs.REGULARIZERS[regularizer][1]
    penalty = sum(factors[group[0]] * term(cp.vec(w[group], order="C")) for group in groups)
    return pairs.objective(loss, "l2", full, w, b, lam=0) + pairs.LAM * penalty


def assert_certified(loss, regularizer, full, factors, **changes):
    given, shape = pairs.options(loss, regularizer, full), (pairs.K,) * (loss in pairs.MULTICLASS)
    result = solve(penalty_factor=factors, max_iterations=20_000, **given | changes)
    w, b = cp.Variable((pairs.D, *shape)), cp.Variable(shape) if given["intercept"] else np.zeros(shape)
    best = clarabel(objective(loss, regularizer, full, factors, w, b), [])
    assert result.status == "converged"
    assert result.lower_bound - 1e-8 <= best <= result.objective + 1e-8
    found = cp.Constant(result.w.T), cp.Constant(result.b + np.zeros(shape))
    assert objective(loss, regularizer, full, factors, *found).value == pytest.approx(result.objective)


@pytest.mark.parametrize("regularizer", slow_except(["l1", "l2", "elastic_net", "group_l1"], "l1"))
@pytest.mark.parametrize("loss", pairs.LOSSES)
def test_unpenalised_features_are_certified(loss, regularizer):
    assert_certified(loss, regularizer, regularizer != "elastic_net", FREE)


@pytest.mark.parametrize(
    ("regularizer", "factors", "solver"),
    [
        ("l1", POSITIVE, "owlqn"),
        ("l2", POSITIVE, "bmrm"),
        ("group_l1", POSITIVE, "cd"),
        ("elastic_net", POSITIVE, "auto"),
        ("elastic_net", FREE, "fista"),
        ("l1", np.zeros(6), "auto"),
    ],
)
def test_other_factors_and_solvers(regularizer, factors, solver):
    assert_certified("logistic", regularizer, True, factors, solver=solver)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "least_squares", "poisson", "softmax"])
def test_no_dual_point_lifts_the_bound_above_the_optimum(loss):
    """The points lie at every distance from the optimum, where the unpenalised sums are not 0."""
    X, y, _ = pairs.examples(loss)
    kind, rng = load_problem(loss)[1], np.random.default_rng(0)
    problem = kind(weighted_data(X, y, kind.task), 0.02, intercept=True, regularizer="l1")
    problem.set_factors(FREE)
    best = solve(
        X, y, problem=loss, lam=0.02, intercept=True, regularizer="l1", penalty_factor=FREE, tol=1e-10
    )
    points = [best.w.T.ravel() + size * rng.normal(size=problem.size) for size in np.geomspace(1e-9, 1, 40)]
    bounds = [problem.dual_bound(problem.at(w)) + problem.objective_offset[0] for w in points]
    assert max(bounds) <= best.objective
    assert loss == "hinge" or bounds[0] == pytest.approx(best.objective, rel=1e-5)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "poisson"])
def test_an_unpenalised_category_may_repeat_the_intercept_and_have_one_label(loss):
    X, y, _ = pairs.examples(loss)
    levels = np.arange(pairs.N) % 5
    X, y = np.hstack([X, np.eye(5)[levels], np.zeros((pairs.N, 1))]), y * (levels != 0)
    options = {"problem": loss, "regularizer": "l1", "intercept": True, "standardize": True, "lam": 0.02}
    result = solve(sparse.csr_array(X), y, penalty_factor=np.arange(12) < 6, **options)
    nearly = solve(X, y, penalty_factor=np.where(np.arange(12) < 6, 1, 1e-6), **options)
    assert result.status == "converged"
    assert nearly.objective - 1e-5 <= result.lower_bound <= nearly.objective


@pytest.mark.parametrize("loss", ["least_squares", "logistic", "quantile"])
def test_a_path_begins_with_the_unpenalised_features_alone(loss):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(80, 400))
    y, factors = X[:, :4].sum(axis=1) + rng.normal(size=80), np.r_[0, 0, rng.uniform(0.5, 2, 398)]
    options = {"problem": loss, "regularizer": "elastic_net", "intercept": True, "penalty_factor": factors}
    path = solve_path(X, y := y > 0 if loss == "logistic" else y, 3, **options)
    assert np.flatnonzero(path.coefs[0]).tolist() == [0, 1] and path.gaps.max() <= 1e-6
    assert solve(X, y, lam=0.99 * path.lams[0], tol=1e-9, **options).w[2:].any()


@pytest.mark.slow
@pytest.mark.parametrize(("loss", "name"), [("logistic", "LogNet"), ("poisson", "FishNet")])
def test_a_standardized_path_with_factors_is_glmnets(loss, name):
    glmnet = pytest.importorskip("glmnet")
    X, y, weights = pairs.examples(loss)
    X, factors, weights = X * [1, 10, 0.1, 1, 5, 1] + 1, FREE / FREE.mean(), weights + 0.1
    options = {"regularizer": "elastic_net", "intercept": True, "standardize": True, "tol": 1e-11}
    path = solve_path(X, y, 8, problem=loss, penalty_factor=factors, sample_weight=weights, **options)
    control = glmnet.paths.fastnet.FastNetControl(thresh=1e-16, fdev=0)
    theirs = getattr(glmnet, name)(
        alpha=0.5,
        lambda_values=path.lams,
        penalty_factor=factors,
        control=control,
        response_id="y",
        weight_id="w",
    )
    theirs.fit(X, pd.DataFrame({"y": y.astype(float), "w": weights}))
    np.testing.assert_allclose(path.coefs, theirs.coefs_, atol=2e-4)
    np.testing.assert_allclose(path.intercepts, theirs.intercepts_, atol=2e-4)


def test_factors_may_name_their_columns_and_leave_some_out():
    X, y, _ = pairs.examples("least_squares")
    frame = pd.DataFrame(X, columns=list("abcdef"))
    for factors in ({"b": 0, "f": np.inf}, pd.Series({"f": np.inf, "b": 0})):
        fitted = LinearRegressor(problem="lasso", lam=100, penalty_factor=factors).fit(frame, y)
        np.testing.assert_allclose(fitted.coef_, np.eye(6)[1] * np.polyfit(X[:, 1], y, 1)[0], atol=1e-3)
    assert LinearRegressor(penalty_factor={"f": np.inf}).fit(frame, y).coef_.nonzero()[0].max() == 4


def test_the_default_classifier_takes_them_with_several_classes():
    X, y, _ = pairs.examples("softmax")
    fitted = LinearClassifier(regularizer=None, lam=1e6, penalty_factor=FREE).fit(X, y)
    assert fitted.status_ == "converged" and np.abs(fitted.coef_[:, FREE > 0]).max() < 1e-5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"penalty_factor": [1, 2]}, "X has 6 features"),
        ({"penalty_factor": -POSITIVE}, "column 0 is -2.0"),
        ({"penalty_factor": FREE * np.nan}, "is nan"),
        ({"penalty_factor": {"age": 0}}, "age"),
        ({"regularizer": "entropy"}, "needs the regularizer"),
        ({"regularizer": "group_l1", "groups": 2}, "same penalty_factor"),
        ({"problem": "roc_area"}, "mean over rows"),
        ({"solver": "bmrm"}, "no penalty_factor of 0.*auto"),
    ],
)
def test_bad_factors_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        solve(*pairs.examples("hinge")[:2], **{"penalty_factor": FREE} | changes)


@pytest.mark.parametrize("loss", ["logistic", "huber"])
def test_an_unpenalised_constant_column_leaves_the_intercept_its_work(loss):
    X, y, _ = pairs.examples(loss)
    given = {"problem": loss, "regularizer": "l1", "intercept": True, "lam": 0.02}
    with_it = solve(np.c_[np.full(len(y), 0.3), X], y, penalty_factor=np.r_[0, FREE], **given)
    without = solve(X, y, penalty_factor=FREE, **given)
    assert with_it.w[0] == 0 and with_it.objective == pytest.approx(without.objective, rel=2e-6)


def test_a_run_that_ends_on_its_budget_has_a_bound():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 150))
    options = {"problem": "l1_logistic", "lam": 0.01, "penalty_factor": np.arange(150) > 2}
    y = X[:, :20].sum(axis=1) + rng.logistic(size=600) > 0
    early = solve(X, y, max_iterations=6, **options)
    assert (
        early.status == "budget"
        and 0.5 * early.objective < early.lower_bound <= solve(X, y, **options).objective
    )


def test_a_series_is_matched_by_name_even_if_the_names_are_numbers():
    frame, factors = pd.DataFrame(np.eye(3), columns=[2, 1, 0]), pd.Series([np.inf, 1, 1])
    assert solve(frame, [1, 1, 1], problem="lasso", penalty_factor=factors).w.nonzero()[0].tolist() == [0, 1]
