"""The estimators that choose λ, against scikit-learn's own loops over the folds."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.linear_model import LassoCV
from sklearn.metrics import get_scorer
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from riskbench import InputError, LinearClassifier, LinearClassifierCV, LinearRegressorCV
from solvers.api.folds import Rows, least_squares_folds
from solvers.api.scoring import CLASSIFICATION, REGRESSION

RNG = np.random.default_rng(1)
X = RNG.normal(size=(90, 8)) * np.geomspace(0.1, 10, 8)
Y = X[:, :3] @ [10, -5, 2] + RNG.normal(size=90)
TWO, THREE = np.where(Y > 0.8, "yes", "no"), np.array(["a", "b", "c"])[np.digitize(Y, [-1, 1])]
WEIGHTS, LAMS = RNG.integers(0, 4, 90), [1.0, 0.1, 0.01]


@parametrize_with_checks(
    [LinearClassifierCV(problem="logistic", lams=3, standardize=True), LinearRegressorCV(lams=3)]
)
@pytest.mark.slow
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_lasso_is_scikit_learns(form):
    ours = LinearRegressorCV(problem="lasso", lams=20, tol=1e-10).fit(form(X), Y, WEIGHTS)
    theirs = LassoCV(alphas=ours.lams_, tol=1e-12, max_iter=10**5).fit(X, Y, WEIGHTS)
    np.testing.assert_allclose(-ours.cv_scores_, theirs.mse_path_.T, rtol=1e-4)
    assert ours.lam_ == theirs.alpha_ and ours.path_.lams.tolist() == ours.lams_.tolist()
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4)


@pytest.mark.parametrize("y", [TWO, THREE])
def test_the_scales_and_the_class_weights_come_from_the_training_rows_alone(y):
    options = {"problem": "logistic", "class_weight": "balanced", "tol": 1e-11}
    ours = LinearClassifierCV(lams=LAMS, cv=3, scoring="neg_log_loss", standardize=True, **options).fit(X, y)
    for lam, scores in zip(LAMS, ours.cv_scores_.T, strict=True):
        plain = LinearClassifier(lam=lam, standardize=True, **options)
        np.testing.assert_allclose(scores, cross_val_score(plain, X, y, cv=3, scoring="neg_log_loss"), 1e-4)


@pytest.mark.parametrize(("column", "target"), [(1e6, 0), (0, 1e6)])
def test_far_columns_and_targets_change_no_score(column, target):
    estimator = LinearRegressorCV(problem="lasso", lams=10, tol=1e-9)
    near = estimator.fit(X, Y).cv_scores_
    np.testing.assert_allclose(estimator.fit(X + column, Y + target).cv_scores_, near, rtol=1e-3)


def test_a_fold_may_learn_features_of_its_own():
    def features(train, test):
        scaler = StandardScaler().fit(X[train])
        return scaler.transform(X[train]), scaler.transform(X[test])

    ours = LinearClassifierCV(problem="logistic", lams=[0.1], tol=1e-11)
    ours._cross_validate(X[:, :2], TWO, features=features)
    pipeline = make_pipeline(StandardScaler(), LinearClassifier(problem="logistic", lam=0.1, tol=1e-11))
    theirs = cross_val_score(pipeline, X, TWO, scoring="neg_log_loss")
    np.testing.assert_allclose(ours.cv_scores_[:, 0], theirs, 1e-4)


@pytest.mark.parametrize(
    ("kind", "options", "y", "name"),
    [
        *((LinearRegressorCV, {}, Y, name) for name in REGRESSION),
        *((LinearClassifierCV, {"problem": "l1_logistic"}, TWO, name) for name in CLASSIFICATION),
        (LinearClassifierCV, {"problem": "softmax"}, TWO, "roc_auc"),
        (LinearClassifierCV, {"problem": "logistic"}, THREE, "neg_log_loss"),
        (LinearClassifierCV, {"problem": "squared_hinge"}, THREE, "balanced_accuracy"),
        (LinearClassifierCV, {}, THREE, "accuracy"),
    ],
)
def test_a_scorer_for_a_whole_path_is_scikit_learns(kind, options, y, name):
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    ours, theirs = (
        kind(lams=LAMS, cv=2, scoring=scoring, **options).fit(frame, y, WEIGHTS).cv_scores_
        for scoring in (name, get_scorer(name))
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_a_class_that_a_fold_never_saw_is_never_predicted_there():
    y = np.where(np.arange(90) < 2, "rare", TWO)
    ours, theirs = (
        LinearClassifierCV(problem="logistic", lams=LAMS, cv=KFold(3), scoring=scoring).fit(X, y)
        for scoring in ("accuracy", lambda fitted, X, y: np.mean(fitted.predict(X) == y))
    )
    np.testing.assert_allclose(ours.cv_scores_, theirs.cv_scores_)
    assert ours.coef_.shape == (3, 8) and ours.cv_scores_[0].max() > 0.6


def test_the_rule_of_one_standard_error_takes_the_largest_lam_within_it():
    fitted = LinearRegressorCV(problem="lasso", lams=30, cv=GroupKFold(4), rule="1se", standardize=True)
    scores = fitted.fit(X, Y, groups=np.arange(90) % 9).cv_scores_
    means, best = scores.mean(axis=0), scores.mean(axis=0).argmax()
    within = fitted.lams_[means >= means[best] - scores[:, best].std(ddof=1) / 2]
    assert fitted.lam_ == within.max() > fitted.lams_[best]
    ax = fitted.plot(Figure().subplots())
    np.testing.assert_allclose(ax.lines[0].get_ydata(), -means)


def test_a_quantile_is_scored_by_its_own_loss():
    options = {"problem": "quantile", "problem_options": {"quantile": 0.9}, "lams": LAMS, "cv": 2}

    def pinball(fitted, X, y):
        residuals = y - fitted.predict(X)
        return -np.maximum(0.9 * residuals, -0.1 * residuals).mean()

    ours, theirs = (LinearRegressorCV(scoring=s, **options).fit(X, Y).cv_scores_ for s in (None, pinball))
    np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "min"}, "rule must be best or 1se"),
        ({"scoring": ["accuracy"]}, "one scorer"),
        ({"cv": []}, "no folds"),
        ({"cv": [(TWO == "no", TWO == "yes")]}, "fold 1, only one class"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        LinearClassifierCV(lams=[1.0], **options).fit(X, TWO)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("offset", "noise", "is_replaced"), [(3, 1, True), (1e9, 1, False), (3, 1e-7, False)], ids=str
)
def test_a_few_rows_stand_for_tall_data_only_where_they_give_its_scores(form, offset, noise, is_replaced):
    """One column is 0, and a category's columns sum to the intercept's."""
    rng = np.random.default_rng(0)
    tall = np.hstack([rng.normal(size=(9000, 5)), np.zeros((9000, 1)), np.eye(3)[rng.integers(3, size=9000)]])
    y, weights = tall @ np.sin(np.arange(9)) + noise * rng.normal(size=9000), rng.integers(4, size=9000) + 0.0
    tall = form(tall + offset * np.eye(9)[1])
    splits = list(KFold(3, shuffle=True, random_state=0).split(y))
    train, test = next(least_squares_folds(Rows(tall, y, weights), splits, 1e-8, True))
    assert (len(train.y) < 20) == (len(test.y) < 20) == is_replaced
    ours = LinearRegressorCV(problem="lasso", lams=LAMS, cv=splits, scoring="r2", standardize=True, tol=1e-8)
    plain = ours._cross_validate(tall, y, weights, features=lambda a, b: (tall[a], tall[b])).cv_scores_
    np.testing.assert_allclose(ours.fit(tall, y, weights).cv_scores_, plain, atol=1e-6)


def test_folds_that_leave_rows_out_keep_their_own_rows():
    rows = Rows(np.sin(np.arange(80_000.0) ** 2).reshape(-1, 8), np.cos(np.arange(10_000.0) ** 2), None)
    splits = list(TimeSeriesSplit(3).split(rows.y))
    assert [len(train.y) for train, _ in least_squares_folds(rows, splits, 1e-6, True)] == [2500, 5000, 7500]


@pytest.mark.parametrize(("best", "tried"), [(3, 10), (12, 14), (19, 20)])
def test_stopping_early_keeps_the_choice(best, tried):
    lams = np.geomspace(1, 1e-2, 20)
    model = LinearClassifierCV(problem="logistic", lams=lams, cv=2)
    model.scoring = lambda fitted, *_: -abs(np.log(fitted.lam_ / lams[best]))
    model._cross_validate(X, TWO, stops_early=True)
    assert model.lam_ == lams[best] and model.cv_scores_.shape == (2, tried) == (2, len(model.path_))


def test_the_later_of_two_labels_of_text_is_the_positive_one():
    text, numbers = (
        LinearClassifierCV(lams=3, scoring="f1").fit(X, np.where(TWO[0] == TWO, *pair))
        for pair in (("yes", "no"), (1, 0))
    )
    assert text.classes_.tolist() == ["no", "yes"] and np.array_equal(text.cv_scores_, numbers.cv_scores_)


def test_a_fold_that_holds_out_only_a_class_without_weight_has_no_score():
    y, rows = np.arange(30) % 3, np.arange(30)
    splits = [(rows[3:], rows[:1]), (rows[3:], rows[:3])]
    found = LinearClassifierCV(problem="logistic", class_weight={0: 0}, lams=2, cv=splits).fit(X[:30], y)
    assert np.isnan(found.cv_scores_).tolist() == [[True, True], [False, False]]
