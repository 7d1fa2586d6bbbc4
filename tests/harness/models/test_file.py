import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline

import riskbench
from harness.models import file as model_file
from riskbench import InputError, load_model, save_model

FIXTURES = Path(__file__).parents[2] / "released"
RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 3)) * (RNG.random((40, 3)) < 0.7)
TWO, THREE = X[:, 0] + X[:, 1] > 0, np.array(["ant", "bée", "cat"], object)[X.argmax(axis=1)]
COUNTS = RNG.poisson(np.exp(X[:, 0]))

FITS = {
    "hinge": lambda X: riskbench.LinearClassifier().fit(X, TWO),
    "logistic": lambda X: riskbench.LinearClassifier(problem="logistic", standardize=True).fit(X, TWO),
    "softmax": lambda X: riskbench.LinearClassifier(problem="logistic").fit(X, THREE),
    "one against the rest": lambda X: riskbench.LinearClassifier(problem="least_squares").fit(X, THREE),
    "cross-validated": lambda X: riskbench.LinearRegressorCV(lams=3).fit(X, COUNTS),
    "poisson": lambda X: riskbench.LinearRegressor(problem="poisson").fit(X, COUNTS),
    "two targets": lambda X: riskbench.LinearRegressor().fit(X, np.column_stack([COUNTS, TWO])),
    "gaussian": lambda X: riskbench.KernelClassifier().fit(X, THREE),
    "polynomial": lambda X: riskbench.KernelClassifier(kernel="polynomial").fit(X, TWO),
    "multilabel": lambda X: riskbench.MultilabelClassifier().fit(X, np.column_stack([TWO, COUNTS > 1])),
    "multilabel on classes": lambda X: riskbench.MultilabelClassifier().fit(X, TWO),
    "a result": lambda X: riskbench.solve(X, THREE, problem="softmax", lam=0.1, intercept=True),
    "a poisson result": lambda X: riskbench.solve(X, COUNTS, problem="poisson", lam=0.1),
    "a kernel result": lambda X: riskbench.solve(X, TWO, problem="kernel_hinge", lam=0.1),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("name", FITS)
def test_a_loaded_model_predicts_as_the_fitted_one_does(name, form):
    fitted = FITS[name](form(X))
    save_model(fitted, "model")
    loaded = load_model("model")
    assert loaded.has_probabilities == (name in ("logistic", "softmax", "a result"))
    for new in (2 * X[::-1], sparse.csr_array(X)):
        if loaded.task == "regression":
            np.testing.assert_allclose(loaded.predict(new), fitted.predict(new))
        else:
            np.testing.assert_array_equal(loaded.predict(new), fitted.predict(new))
            np.testing.assert_allclose(
                loaded.decision_function(new), fitted.decision_function(new), atol=1e-5
            )
        if loaded.has_probabilities:
            np.testing.assert_allclose(loaded.predict_proba(new), fitted.predict_proba(new))
    save_model(loaded, "again")
    assert Path("again").read_bytes() == Path("model").read_bytes()


def test_a_frames_columns_are_found_by_name():
    frame = pd.DataFrame(X, columns=["a", 2020, "c"])
    save_model(fitted := riskbench.solve(frame, TWO, problem="logistic"), "model")
    scores = load_model("model").decision_function(frame[["c", "a", 2020]].assign(more="text"))
    np.testing.assert_allclose(scores, fitted.decision_function(frame))


@pytest.mark.parametrize("name", ["hinge", "polynomial", "a result"])
@pytest.mark.parametrize("table", [pd.DataFrame, pa.table])
def test_a_bad_value_is_reported_with_its_columns_name(name, table):
    save_model(FITS[name](pd.DataFrame(X, columns=["a", "b", "c"])), "model")
    with pytest.raises(InputError, match=r"X\[1, 'c'\] is inf"):
        load_model("model").predict(table({"c": [0, np.inf], "more": [0, 0], "b": [0, 0], "a": [0, 0]}))


@pytest.mark.filterwarnings("ignore:cells with a category")
def test_files_of_version_1_predict_as_the_manual_specifies():
    rows = pd.DataFrame({"home": ["rent", "boat"], "income": [np.nan, 30.0]})
    # The features are income, its mark, home=own and home=rent, and the median of income is 20.
    features = np.array([[20, 1, 0, 1], [30, 0, 0, 0]])
    linear, arrays = load_model(FIXTURES / "linear-1.model"), np.load(FIXTURES / "linear-1.model")
    np.testing.assert_allclose(
        linear.decision_function(rows), features @ arrays["coef"][0] + arrays["intercept"]
    )
    assert linear.predict(rows).tolist() == ["bad", "good"] and linear.has_probabilities

    kernel, arrays = load_model(FIXTURES / "kernel-1.model"), np.load(FIXTURES / "kernel-1.model")
    moved = ((features - arrays["centres"]) * arrays["multipliers"])[:, None] - arrays["support_vectors"]
    scores = np.exp(-(moved**2).sum(axis=2) / (2 * 4.0)) @ arrays["coef"][0] + arrays["intercept"]
    np.testing.assert_allclose(kernel.decision_function(rows), scores, atol=1e-6)


def test_the_latest_file_of_version_1_opens_and_is_what_we_write():
    """Commit 53658ff wrote it: three classes, sparse support vectors, and no `first_index`."""
    released, rows = FIXTURES / "53658ff.model", np.array([[2.0, 1.0], [3.0, 0.0], [7.0, 3.0]])
    model, arrays = load_model(released), np.load(released)
    vectors = sparse.csr_array(tuple(arrays[f"support_vectors.{p}"] for p in ("data", "indices", "indptr")))
    kernel = np.exp(-((rows[:, None] - vectors.toarray()) ** 2).sum(axis=2) / (2 * 4.0))
    scores = kernel @ arrays["coef"].T + arrays["intercept"]
    np.testing.assert_allclose(model.decision_function(rows), scores, atol=1e-6)
    save_model(model, "again")
    with zipfile.ZipFile(released) as then, zipfile.ZipFile("again") as now:
        assert now.namelist() == then.namelist()
        assert json.loads(now.read("model.json")) == json.loads(then.read("model.json"))


def altered(members=(), **keys):
    with zipfile.ZipFile(FIXTURES / "linear-1.model") as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    content["model.json"] = json.dumps(json.loads(content["model.json"]) | keys)
    for name, array in dict(members).items():
        np.save(buffer := io.BytesIO(), array)
        content[f"{name}.npy"] = None if array is None else buffer.getvalue()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in filter(content.get, content):
            archive.writestr(name, content[name])
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a model file"),
        (lambda: pickle.dumps({}), "a pickle, which is never loaded"),
        (lambda: altered()[:-30], "damaged or cut short"),
        (lambda: altered(format_version=2, task="ranking"), "format version 2.*upgrade riskbench"),
        (lambda: altered(link="probit"), "damaged.*probit"),
        (lambda: altered(classes=["a", "b", "c"]), "damaged: its weights"),
        (lambda: altered(inputs=[9, 1]), "damaged: its columns"),
        (lambda: altered(marked=[5]), "damaged: its categories"),
        (lambda: altered({"coef": None}), "lacks the array 'coef'"),
        (lambda: altered({"coef": np.full((1, 4), np.nan)}), "finite numbers"),
        (lambda: altered({"coef": np.array([{}], object)}), "damaged: Object arrays"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused(content, cause):
    Path("model").write_bytes(content())
    with pytest.raises(InputError, match=f"model.*{cause}"):
        load_model("model")


def test_no_changed_byte_gives_another_model():
    whole = (FIXTURES / "linear-1.model").read_bytes()
    for at in range(0, len(whole), 5):
        Path("model").write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            model_file.write_model(load_model("model"), again := io.BytesIO())
        except InputError:
            continue
        model_file.write_model(load_model(FIXTURES / "linear-1.model"), original := io.BytesIO())
        assert again.getvalue() == original.getvalue()


def test_a_failed_write_leaves_the_earlier_file(monkeypatch):
    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    Path("model").write_text("earlier")
    monkeypatch.setattr(np, "save", full)
    with pytest.raises(InputError, match="No space left"):
        save_model(load_model(FIXTURES / "linear-1.model"), "model")
    assert [file.read_text() for file in Path().iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (riskbench.LinearClassifier, "not fitted"),
        (lambda: make_pipeline(riskbench.LinearClassifier()), "no Pipeline"),
        (lambda: riskbench.solve(X, TWO, problem="lpboost", lam=0.1, max_iterations=1), "no StumpVote"),
    ],
    ids=range(3),
)
def test_what_the_format_cannot_hold_is_refused(model, cause):
    with pytest.raises(InputError, match=cause):
        save_model(model(), "model")


def test_an_archive_of_an_unknown_zip_version_is_a_damaged_file():
    riskbench.save_model(riskbench.solve(np.eye(2), [0, 1]), "model")
    content = bytearray(Path("model").read_bytes())
    content[content.index(b"PK\x01\x02") + 6] = 85
    Path("model").write_bytes(content)
    with pytest.raises(riskbench.InputError, match="damaged"):
        riskbench.load_model("model")
