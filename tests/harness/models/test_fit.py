from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import compute_sample_weight

from harness.data.formats.read import read_file
from harness.models.settings import Settings
from harness.models.training import Training
from riskbench import load_model


def pipeline(estimator):
    columns = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), ["income", "age"]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["code"]),
    )
    return make_pipeline(columns, StandardScaler(), estimator)


def test_the_model_is_that_of_scikit_learns_pipeline(fit, loans):
    said = fit(loans, "C=0.5", "tol=1e-12")
    theirs = pipeline(LogisticRegression(C=0.5, tol=1e-10)).fit(loans, loans.target)
    np.testing.assert_allclose(
        load_model("model").predict_proba(loans), theirs.predict_proba(loans), atol=1e-5
    )
    _, effect, name = said.split("per s.d.\n")[1].split()[:3]
    assert (name, float(effect)) == ("income", pytest.approx(theirs[-1].coef_.max(), rel=1e-3))
    assert "certified gap" in said and "column id names or counts the rows" in said


@pytest.mark.parametrize(("word", "weights"), [("balanced", "balanced"), ("{bad:3}", {"bad": 3})])
def test_classes_can_be_weighted(fit, loans, word, weights):
    fit(loans, f"class_weight={word}", "lam=0.1", "standardize=false", "tol=1e-12")
    total = compute_sample_weight(weights, loans.target).sum()
    theirs = pipeline(LogisticRegression(C=10 / total, class_weight=weights, solver="newton-cg", tol=1e-10))
    theirs.set_params(standardscaler=None).fit(loans, loans.target)
    np.testing.assert_allclose(
        load_model("model").predict_proba(loans), theirs.predict_proba(loans), atol=1e-5
    )


def test_the_held_out_score_is_that_of_a_pipeline_in_each_fold(fit, loans):
    said = fit(loans, "lam=0.1,1000")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    theirs = pipeline(LogisticRegression(C=1 / (0.1 * 72), tol=1e-10))
    held = cross_val_predict(theirs, loans, loans.target, cv=folds, method="predict_proba")
    assert load_model("model").about["lam"] == 0.1
    assert float(said.split("log loss ")[-1].split()[0]) == pytest.approx(
        log_loss(loans.target, held), rel=1e-3
    )


def test_the_choice_of_lam_learns_nothing_from_a_held_out_fold(loans):
    loans = loans.assign(target=loans.income.fillna(70) + loans.age, income=loans.income**3)
    loans.to_csv("train", index=False)
    training = Training(read_file(Path("train")), Settings("least_squares", lam=[0.5], tol=1e-13))
    folds = KFold(5, shuffle=True, random_state=0)
    theirs = pipeline(Ridge(0.5 * 72))
    scores = cross_val_score(theirs, loans, loans.target, cv=folds, scoring="neg_mean_squared_error")
    assert training.chosen().merit == pytest.approx(scores.mean(), rel=1e-6)
    error = root_mean_squared_error(loans.target, cross_val_predict(theirs, loans, loans.target, cv=folds))
    assert training.held_out(0.5).means()["RMSE"] == pytest.approx(error, rel=1e-6)


def test_the_test_rows_teach_nothing(fit, loans):
    held = np.random.default_rng(0).permutation(90) < 30
    assert "score on the 30 test rows" in fit(loans, "lam=0.1", "dataset.test_fraction=0.333")
    with_test_rows = Path("model").read_bytes()
    fit(loans[~held], "lam=0.1")
    assert Path("model").read_bytes() == with_test_rows


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        (np.arange(90) % 3, "logistic"),
        (np.arange(90) % 2 + 0.5, "logistic"),
        (np.random.default_rng(0).geometric(0.2, 90) - 1, "poisson"),
        (np.random.default_rng(0).integers(20, 45, 90), "least_squares"),
        (np.arange(90) / 7, "least_squares"),
    ],
    ids=["classes", "two fractions", "counts", "ages", "fractions"],
)
def test_the_problem_suits_the_target(fit, loans, target, problem):
    fit(loans.assign(target=target), "lam=100")
    model = load_model("model")
    assert model.about["problem"] == problem
    if problem != "logistic":
        assert model.predict(loans).mean() == pytest.approx(target.mean(), rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("used", "regularizer"), [(1, "l1"), (30, "l2")])
def test_cross_validation_chooses_the_regularizer(fit, used, regularizer):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 30)) + rng.normal(size=(50, 1)) * (used > 1)
    frame = pd.DataFrame(X).add_prefix("v").assign(target=X[:, :used].mean(axis=1) + rng.normal(size=50) / 2)
    fit(frame, "lams=10")
    assert load_model("model").about["regularizer"] == regularizer


@pytest.mark.slow
def test_a_kernel_svm_is_that_of_scikit_learns_pipeline(fit, loans):
    assert "support vectors" in fit(loans, "problem=kernel_hinge", "C=2", "problem.sigma2=4", "tol=1e-10")
    theirs = pipeline(SVC(C=2, gamma=1 / 8, tol=1e-9)).fit(loans, loans.target)
    ours = load_model("model").decision_function(loans)
    np.testing.assert_allclose(ours, theirs.decision_function(loans), atol=1e-3)
    fit(loans, "problem=kernel_hinge", "lam=1e3,1e-2")
    assert load_model("model").about["lam"] == 1e-2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("lamda=1", "Did you mean lam"),
        ("lam=1 C=1", "not both"),
        ("lam=-1", "lam must be a positive number"),
        ("dataset.normalize=rows", "unknown key 'dataset.normalize'"),
        ("problem=least_squares", "regression needs numbers"),
        ("problem=chain_crf", "one row alone"),
        ("class_weight={ugly:2} lam=1", "the labels are bad, good"),
        ("problem=kernel_hinge class_weight=balanced", "takes no"),
        ("scoring=acuracy", "Did you mean accuracy"),
        ("scoring=neg_log_loss problem=hinge lam=1,2", "does not suit hinge"),
        ("problem=multilabel_hinge", "each row has one label"),
        ("--model train", "would overwrite the file of --data"),
        ("--model .", "cannot be written"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(fit, loans, words, cause):
    Path("model").write_text("earlier")
    fit(loans, *words.split(), fails=cause)
    assert Path("model").read_text() == "earlier" and Path("train").read_text() == loans.to_csv(index=False)
    assert sorted(file.name for file in Path().iterdir()) == ["model", "train"]


def test_a_class_of_one_row_cannot_be_cross_validated(fit):
    fit("a,y\n1.5,p\n2,p\n4,p\n3,q\n", fails="give lam")


@pytest.mark.parametrize("labels", [[f"${n % 30},900" for n in range(90)], [f"Ann {n}" for n in range(90)]])
def test_amounts_and_names_are_not_taken_for_classes(fit, loans, labels):
    fit(loans.assign(target=labels), fails="do not look like classes")


def test_a_rare_class_is_named(fit, loans):
    loans.loc[:1, "target"] = "ugly"
    assert "fewer rows than there are folds: ugly\n" in fit(loans, "lam=0.1,1", "problem=logistic")


@pytest.mark.parametrize("form", ["%d %b %Y", "%d-%b-%y", "%B %d, %Y"])
def test_dates_with_the_names_of_months_are_left_out(fit, loans, form):
    days = pd.date_range("2020-01-20", periods=30).strftime(form).repeat(3)
    assert "column day holds dates or times" in fit(loans.assign(day=days), "lam=1000")


def test_a_large_classification_tries_few_values(fit, monkeypatch):
    monkeypatch.setattr("harness.models.training.LARGE", 1000)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 30))).add_prefix("x")
    frame["target"] = frame.x0 + 2 * rng.normal(size=1000) > 0
    assert "of 25 values" in fit(frame, "regularizer=l1", "scoring=roc_auc")
    fit(frame, "regularizer=l1", "lams=25")
    whole = load_model("model")
    assert "of 25 values" not in fit(frame, "regularizer=l1")
    assert load_model("model").about["lam"] == whole.about["lam"] and load_model("model").about["gap"] <= 1e-6
