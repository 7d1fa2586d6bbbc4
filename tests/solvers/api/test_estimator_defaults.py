"""With no setting changed, the estimators give what scikit-learn's give, and accept what they accept."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC, LinearSVC

from riskbench import InputError, KernelClassifier, LinearClassifier, LinearRegressor, MultilabelClassifier

CANCER, BENIGN = minmax_scale(load_breast_cancer().data), load_breast_cancer().target
IRIS, SPECIES = scale(load_iris().data), load_iris().target
ESTIMATORS = [LinearClassifier, LinearRegressor, KernelClassifier, MultilabelClassifier]


@pytest.mark.parametrize("columns", [0, slice(1), slice(2)])
@pytest.mark.parametrize("rows", [40, None])
def test_the_regressor_is_ridge(columns, rows):
    X, y = load_diabetes(return_X_y=True)
    X, y = scale(X)[:rows], np.column_stack([y, np.log(y)])[:rows, columns]
    expected = Ridge().fit(X, y).predict(X).squeeze()
    np.testing.assert_allclose(LinearRegressor().fit(X, y).predict(X), expected, rtol=1e-3)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_the_logistic_classifier_is_logistic_regression(load):
    X, y = scale(load().data), load().target
    ours, theirs = LinearClassifier(problem="logistic").fit(X, y), LogisticRegression(tol=1e-10).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=2e-3)
    np.testing.assert_allclose(np.exp(ours.predict_log_proba(X)), theirs.predict_proba(X), atol=2e-3)
    assert np.isfinite(ours.predict_log_proba(1e4 * X)).all()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_kernel_classifier_is_svc(form):
    X = form(np.where(CANCER > 0.2, CANCER, 0))
    expected = SVC(tol=1e-8).fit(X, BENIGN).decision_function(X)
    np.testing.assert_allclose(KernelClassifier().fit(X, BENIGN).decision_function(X), expected, atol=5e-3)


def test_the_hinge_has_libsvms_intercept_or_else_liblinears():
    free = SVC(kernel="linear", tol=1e-8), LinearClassifier(tol=1e-9)
    regularized = (
        LinearSVC(loss="hinge", tol=1e-8, max_iter=10**6),
        LinearClassifier(solver="dual_cd", tol=1e-9),
    )
    for pair in (free, regularized):
        theirs, ours = (model.fit(CANCER, BENIGN).decision_function(CANCER) for model in pair)
        np.testing.assert_allclose(ours, theirs, atol=5e-3)
    assert pair[1].results_[0].decision_function(CANCER) == pytest.approx(ours)
    with pytest.raises(InputError, match="dual_cd cannot solve"):
        LinearClassifier(solver="dual_cd", intercept=True).fit(CANCER, BENIGN)


def test_label_sets_get_an_intercept():
    Y = np.column_stack([np.ones(150), SPECIES == 0, np.zeros(150)]).astype(int)
    assert MultilabelClassifier().fit(IRIS, Y).score(IRIS, Y) == 1


@pytest.mark.parametrize("problem", ["roc_area", "precision_at_k", "f1"])
def test_a_loss_with_no_intercept_still_gets_a_threshold(problem):
    assert LinearClassifier(problem=problem, tol=1e-3).fit(CANCER, BENIGN).score(CANCER, BENIGN) > 0.9


@pytest.mark.parametrize("problem", ["hinge", "logistic", "squared_hinge"])
@pytest.mark.parametrize("absent", range(3))
def test_a_class_with_no_weight_stays_and_is_never_predicted(problem, absent):
    fitted = LinearClassifier(problem=problem).fit(IRIS, SPECIES, absent != SPECIES)
    assert fitted.classes_.tolist() == [0, 1, 2]
    assert fitted.decision_function(IRIS).shape == (150, 3)
    assert absent not in fitted.predict(np.vstack([IRIS, 100 * IRIS]))
    assert fitted.score(IRIS, SPECIES, absent != SPECIES) > 0.9
    if problem == "logistic":
        theirs = LogisticRegression(tol=1e-10).fit(IRIS, SPECIES, absent != SPECIES)
        np.testing.assert_allclose(fitted.predict_proba(IRIS), theirs.predict_proba(IRIS), atol=2e-3)


@pytest.mark.parametrize("problem", ["hinge", "logistic"])
def test_bagging_survives_samples_that_miss_a_class(problem):
    X, y = IRIS[49:], SPECIES[49:]
    bag = BaggingClassifier(LinearClassifier(problem=problem), random_state=0).fit(X, y)
    assert any(0 not in y[rows] for rows in bag.estimators_samples_)
    assert bag.score(X, y) > 0.9
    assert np.isfinite(bag.decision_function(X)).all()


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_masked_values_and_nat_are_refused(estimator):
    masked, days = np.ma.masked_greater(IRIS, 3), SPECIES.astype("m8[s]")
    days[3] = np.timedelta64("NaT")
    for X, y in [
        (masked, SPECIES),
        (IRIS, np.ma.masked_equal(SPECIES, 2)),
        (IRIS, days),
        (IRIS, pd.Series(days + np.datetime64("2020-01-01"))),
        (IRIS, pd.Series(days + np.datetime64("2020-01-01")).dt.tz_localize("UTC")),
        (IRIS, np.array([*SPECIES[1:], np.timedelta64("NaT")], dtype=object)),
        (days[:, None], SPECIES),
        (pd.DataFrame({"a": SPECIES, "b": days}), SPECIES),
    ]:
        with pytest.raises(ValueError):
            estimator().fit(X, y)
    with pytest.raises(InputError, match="X has missing values"):
        estimator().fit(np.ma.array(IRIS), SPECIES).predict(masked)


@pytest.mark.parametrize("estimator", [LinearClassifier, LinearRegressor])
def test_one_weight_for_all_rows_multiplies_c(estimator):
    expected = estimator(C=3).fit(CANCER, BENIGN).coef_
    np.testing.assert_allclose(estimator().fit(CANCER, BENIGN, sample_weight=3).coef_, expected)


@pytest.mark.parametrize("seed", [None, np.random.RandomState(0), np.random.default_rng(0)])
@pytest.mark.parametrize("threads", [None, -1, -1000])
def test_seeds_and_threads_are_as_in_scikit_learn(seed, threads):
    assert LinearRegressor(seed=seed, threads=threads).fit(IRIS, SPECIES).status_ == "converged"


@pytest.mark.parametrize(
    "estimator",
    [
        *(kind() for kind in ESTIMATORS),
        LinearClassifier(problem="nonsense"),
        LinearClassifier(problem="roc_area", intercept=True),
        LinearRegressor(regularizer=3),
        LinearRegressor(problem_options=3),
    ],
)
def test_hasattr_never_raises(estimator):
    present = {name for name in dir(type(estimator)) if hasattr(estimator, name)}
    assert not present & {"dual_coef_", "support_", "predict_log_proba"}


@pytest.mark.parametrize(
    ("estimator", "solver"),
    [(LinearClassifier, "pegasos"), (LinearClassifier, "pegasos_n"), (KernelClassifier, "pegasos")],
)
def test_a_solver_with_no_bound_returns_a_good_model(estimator, solver):
    with pytest.warns(ConvergenceWarning, match="default budget") as caught:
        fitted = estimator(solver=solver).fit(CANCER, BENIGN)
    assert [warning.filename for warning in caught] == [__file__]
    assert fitted.status_ == "budget"
    assert fitted.score(CANCER, BENIGN) > 0.95


def test_groups_that_leave_no_place_for_the_intercept_are_refused_with_the_remedy():
    options = {"problem": "crammer_singer", "regularizer": "group_l1", "problem_options": {"groups": 2}}
    with pytest.raises(InputError, match="pass intercept=False"):
        LinearClassifier(**options).fit(np.eye(4), [0, 1, 2, 0])
    assert LinearClassifier(**options, intercept=False).fit(np.eye(4), [0, 1, 2, 0]).gap_ <= 1e-6
