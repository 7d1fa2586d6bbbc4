import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, make_multilabel_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from harness.config.catalog import Catalog
from riskbench import (
    InputError,
    KernelClassifier,
    LinearClassifier,
    LinearRegressor,
    MultilabelClassifier,
    solve,
)
from solvers.api.binding import load_problem
from solvers.problems.multiclass.labels import MulticlassHinge

CANCER, BENIGN = load_breast_cancer(return_X_y=True)
IRIS, SPECIES = scale(load_iris().data), load_iris().target_names[load_iris().target]


@parametrize_with_checks(
    [
        LinearClassifier(),
        LinearClassifier(problem="softmax", intercept=True),
        LinearRegressor(),
        KernelClassifier(),
        MultilabelClassifier(),
    ]
)
@pytest.mark.slow
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


def test_a_grid_search_over_a_pipeline_pickles():
    pipeline = make_pipeline(StandardScaler(), LinearClassifier(intercept=True))
    search = GridSearchCV(pipeline, {"linearclassifier__lam": [1e-2, 1e3]}, cv=2).fit(CANCER, BENIGN)
    assert search.best_params_ == {"linearclassifier__lam": 1e-2}
    copy = pickle.loads(pickle.dumps(search))
    assert copy.score(CANCER, BENIGN) > 0.97
    fitted = copy.best_estimator_[-1]
    assert fitted.status_ == "converged"
    assert fitted.gap_ <= 1e-6
    assert fitted.objective_ == pytest.approx(fitted.lower_bound_, rel=2e-6)


def test_several_classes_are_crammer_and_singer():
    ours = LinearClassifier(C=0.1, tol=1e-8).fit(IRIS, SPECIES)
    theirs = LinearSVC(C=0.1, multi_class="crammer_singer", tol=1e-9, random_state=0)
    np.testing.assert_allclose(ours.coef_, theirs.fit(IRIS, SPECIES).coef_, atol=1e-3)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)


def test_probabilities_are_those_of_logistic_regression():
    X = scale(CANCER)
    ours = LinearClassifier(problem="logistic", C=0.1, intercept=True, tol=1e-9).fit(X, BENIGN)
    theirs = LogisticRegression(C=0.1, tol=1e-9).fit(X, BENIGN)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)
    assert not hasattr(LinearClassifier(), "predict_proba")


def test_each_class_against_the_rest_matches_libsvm():
    ours = KernelClassifier(C=2, sigma2=4, intercept=True, tol=1e-9).fit(IRIS, SPECIES)
    for scores, name in zip(ours.decision_function(IRIS).T, ours.classes_, strict=True):
        theirs = SVC(C=2, gamma=1 / 8, tol=1e-8).fit(IRIS, name == SPECIES)
        np.testing.assert_allclose(scores, theirs.decision_function(IRIS), atol=1e-3)


def test_label_sets_are_predicted_as_solve_predicts_them():
    X, Y = make_multilabel_classification(40, 20, n_classes=4, random_state=0)
    predicted = MultilabelClassifier(lam=0.1, intercept=False).fit(X, Y).predict(X)
    np.testing.assert_array_equal(predicted, solve(X, Y, problem="multilabel_hinge", lam=0.1).predict(X))
    assert (predicted != Y).mean() < 0.5 * Y.mean()


@pytest.mark.parametrize("estimator", [LinearClassifier, KernelClassifier, MultilabelClassifier])
def test_stopping_short_warns(estimator):
    with pytest.warns(ConvergenceWarning, match=r"stopped \(budget\)"):
        fitted = estimator(max_iterations=0, tol=1e-12).fit(CANCER, BENIGN)
    assert fitted.status_ == "budget"
    assert fitted.gap_ > 1e-12


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("problem", [*Catalog().names("problem"), MulticlassHinge])
@pytest.mark.parametrize("rows", [slice(100), slice(None)], ids=["two classes", "three classes"])
def test_every_problem_predicts_or_is_refused_in_fit(problem, rows):
    X, y = IRIS[rows], SPECIES[rows]
    estimator = LinearClassifier(problem=problem, lam=0.01, tol=1e-2, max_iterations=200)
    if load_problem(problem)[1].task in ("none", "sequence", "multilabel"):
        with pytest.raises(InputError, match="one label from one row"):
            estimator.fit(X, y)
    elif problem == "poisson":
        with pytest.raises(InputError, match="a target is -1"):
            estimator.fit(X, y)
    else:
        assert estimator.fit(X, y).score(X, y) > 0.6
        assert estimator.decision_function(X).shape == ((100,) if len(y) == 100 else (150, 3))


def test_a_vote_of_stumps_predicts_as_solve_does_and_has_no_weights():
    X, y = IRIS[50:], SPECIES[50:]
    estimator = LinearClassifier(lam=0.1, tol=1e-3).fit(X, y).set_params(problem="lpboost").fit(X, y)
    expected = solve(X, y, problem="lpboost", lam=0.1, tol=1e-3).decision_function(X)
    np.testing.assert_allclose(estimator.decision_function(X), expected)
    assert not hasattr(estimator, "coef_")


@pytest.mark.parametrize("estimator", [LinearClassifier, KernelClassifier, MultilabelClassifier])
def test_reordered_columns_are_refused_or_matched(estimator):
    named, numbered = pd.DataFrame(IRIS, columns=list("abcd")), pd.DataFrame(IRIS)
    with pytest.raises(ValueError, match="same order"):
        estimator(lam=0.1).fit(named, SPECIES).predict(named.iloc[:, ::-1])
    fitted = estimator(lam=0.1).fit(numbered, SPECIES)
    np.testing.assert_array_equal(fitted.predict(numbered.iloc[:, ::-1]), fitted.predict(IRIS))


def test_multinomial_probabilities_with_weights_are_scikit_learns():
    weights, shared = np.arange(150) % 4 + 0.5, {"C": 0.3, "tol": 1e-10, "class_weight": {"setosa": 3}}
    ours = LinearClassifier(problem="softmax", intercept=True, **shared).fit(IRIS, SPECIES, weights)
    theirs = LogisticRegression(**shared).fit(IRIS, SPECIES, weights)
    np.testing.assert_allclose(ours.predict_proba(IRIS), theirs.predict_proba(IRIS), atol=1e-4)


def test_balanced_classes_are_scikit_learns():
    shared = {"C": 0.1, "tol": 1e-10, "class_weight": "balanced"}
    ours = LinearClassifier(problem="logistic", intercept=True, **shared).fit(scale(CANCER), BENIGN)
    np.testing.assert_allclose(
        ours.coef_, LogisticRegression(**shared).fit(scale(CANCER), BENIGN).coef_, atol=1e-4
    )


def test_weighted_ridge_regression_is_scikit_learns():
    X, y, weights = scale(CANCER[:, 1:]), CANCER[:, 0], BENIGN + 0.2
    ours = LinearRegressor(C=0.5, intercept=True, tol=1e-10).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict(X), Ridge(alpha=2).fit(X, y, weights).predict(X), atol=1e-4)


def test_select_from_model_keeps_the_support_of_an_l1_model():
    X, y = scale(CANCER[:, 1:]), CANCER[:, 0]
    theirs = SelectFromModel(Lasso(alpha=0.01, tol=1e-10, max_iter=10**5)).fit(X, y).get_support()
    for options in ({"problem": "lasso"}, {"regularizer": "l1"}, {"problem_options": {"regularizer": "l1"}}):
        ours = SelectFromModel(LinearRegressor(lam=0.01, intercept=True, tol=1e-10, **options)).fit(X, y)
        assert (ours.get_support() == theirs).all()
    assert LinearRegressor().penalty is None
