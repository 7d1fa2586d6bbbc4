"""The benchmark's data by name. Each is a matrix, and labels ±1, classes from 0, or real targets."""

import warnings
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io import loadmat
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize, scale

import riskbench
from harness.data.sources import DataFolder

Examples = tuple[Any, np.ndarray]


class Source(NamedTuple):
    load: Callable[[], Examples]
    #: What a table must say of data that is not a published set, whole or cut to its first rows.
    caveat: str = ""


def _named(name: str, caveat: str = "", **options: Any) -> Source:
    return Source(partial(_load_named, name, **options), caveat)


def _load_named(name: str, **options: Any) -> Examples:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about the test rows, which are not used.
        loaded = riskbench.load_dataset(name, **options)
    return loaded.X, loaded.y


def _generated(n: int, d: int, binary: bool) -> Examples:
    """Normal features with a correlation of 0.3, of which 20 matter. The noise has heavy tails."""
    rng = np.random.default_rng(0)
    X = np.sqrt(0.7) * rng.standard_normal((n, d)) + np.sqrt(0.3) * rng.standard_normal((n, 1))
    y = scale(X[:, :20] @ rng.standard_normal(20)) + 0.3 * rng.standard_t(3, n)
    return X, np.sign(y) if binary else y


def _counts(features: Callable[[], Examples]) -> Examples:
    """Poisson counts for these rows, with a mean of about 3. Up to 20 features matter."""
    X, rng = features()[0], np.random.default_rng(0)
    scores = scale(X[:, :20] @ rng.standard_normal(min(X.shape[1], 20)))
    return X, rng.poisson(np.exp(1 + 0.6 * scores)).astype(np.float64)


def _overlapping(n: int, d: int, classes: int) -> Examples:
    """Sparse, non-negative and unscaled features, with classes that overlap."""
    rng = np.random.default_rng(0)
    X = np.abs(rng.standard_normal((n, d))) * (rng.random((n, d)) < 0.1)
    scores = scale(X) @ rng.standard_normal((d, classes)) * (2 / np.sqrt(d))
    return csr_array(X), np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)


def _raw_table(n: int, levels: int) -> Examples:
    """An age, a year and an amount as they were recorded, beside the one-hot columns of ten categories."""
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal((n, 3))
    columns = (rng.random((n, 10)) ** 3 * levels).astype(int) + levels * np.arange(10)
    one_hot = csr_array((np.ones(10 * n), columns.ravel(), 10 * np.arange(n + 1)), (n, 10 * levels))
    scores = numbers.sum(axis=1) + one_hot @ rng.standard_normal(10 * levels) + 2 * rng.standard_normal(n)
    raw = csr_array(numbers * [12, 5, 1e4] + [45, 2010, 5e4])
    X = hstack([raw, one_hot], format="csr")
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)  # As LinearSVC demands.
    return X, np.where(scores > np.median(scores), 1.0, -1.0)


def _frame() -> Examples:
    """As `pandas.get_dummies` gives it, with booleans beside numbers. The labels are text."""
    X, y = _generated(100_000, 20, True)
    table = pd.DataFrame(X).add_prefix("x")
    table[["x0", "x1", "x2"]] = np.digitize(X[:, :3], [-1, 0, 1])
    return pd.get_dummies(table, columns=["x0", "x1", "x2"]), np.where(y > 0, "yes", "no").astype(object)


def _unsorted() -> Examples:
    """As scikit-learn's text vectorizers give it, with each row's columns in no order."""
    X, y = _load_named("ccat_subset")
    return X[:, np.random.default_rng(0).permutation(X.shape[1])], y


def _single_precision() -> Examples:
    X, y = _generated(20_000, 500, True)
    return X.astype(np.float32), y


def _elevation(rows: int) -> Examples:
    """Covertype's first column, from the others."""
    X, _ = _load_named("covertype_standard_binary", rows=rows)
    return np.ascontiguousarray(X[:, 1:]), X[:, 0].copy()


def _file(name: str) -> Path:
    path = DataFolder.default().data_dir / name
    if not path.exists():
        raise riskbench.InputError(f"{path} is missing: docs/speed.md says what it holds")
    return path


def _encoded(table: pd.DataFrame, standard: bool = True) -> np.ndarray:
    """Text columns become 0/1 columns, and a missing number its column's median."""
    X = pd.get_dummies(table.fillna(table.median(numeric_only=True))).to_numpy(np.float64)
    return np.ascontiguousarray(scale(X) if standard else X)


def _table(name: str, target: Callable[[pd.Series], Any], standard: bool = True) -> Examples:
    table = pd.read_csv(_file(f"{name}.csv.xz"), keep_default_na=False, na_values=[""])
    y = np.array(target(table.pop("target")), dtype=np.float64)
    return _encoded(table, standard), y


def _like_the_first(labels: pd.Series) -> np.ndarray:
    return np.where(labels == labels.iloc[0], 1.0, -1.0)


def _kdd99() -> Examples:
    """Normal connections against attacks. Each column is divided by its largest value."""
    table = pd.read_csv(_file("kddcup.data_10_percent.gz"), header=None)
    y = np.where(table.pop(41) == "normal.", 1.0, -1.0)
    return csr_array(normalize(csr_array(_encoded(table, standard=False)), "max", axis=0)), y


def _house_styles() -> Examples:
    """The style of each house in Ames, from its numeric columns. Styles of under 100 houses are left out."""
    table = pd.read_csv(_file("ames.csv.xz"), keep_default_na=False, na_values=[""])
    table = table.groupby("House_Style").filter(lambda houses: len(houses) >= 100)
    return _encoded(table.select_dtypes("number")), pd.factorize(table["House_Style"], sort=True)[0]


def _protein(binary: bool) -> Examples:
    """The file has the features as `A` and the three classes as `b`."""
    saved = loadmat(_file("protein-2871.mat"))
    y = np.unique(np.ravel(saved["b"]), return_inverse=True)[1]
    return csr_array(saved["A"]), np.where(y == 0, 1.0, -1.0) if binary else y


STAND_IN, GENERATED, SUBSET = "stand-in", "generated", "subset"
SOURCES = {
    "cancer": _named("breast_cancer"),
    "cancer_raw": _named("breast_cancer", normalize="none"),
    "cancer_200": _named("breast_cancer", rows=200),
    "cancer_300": _named("breast_cancer", rows=300),
    "diabetes": _named("diabetes"),
    "digits": _named("digits"),
    "digits_raw": _named("digits", divide_by=1),
    "digits_binary": _named("digits_binary"),
    "adult": _named("adult9"),
    "adult_3k": _named("adult9", rows=3000),
    "adult_10k": _named("adult9", rows=10_000),
    "web": _named("web8"),
    "ccat": _named("ccat_subset", STAND_IN),
    "ccat_2k": _named("ccat_subset", STAND_IN, rows=2000),
    "news20_3k": _named("news20_counts", STAND_IN, rows=3000, normalize="rows"),
    "usps": _named("usps_binary", STAND_IN, storage="dense"),
    "usps_1k": _named("usps_binary", STAND_IN, storage="dense", rows=1000),
    "usps_classes_2k": _named("usps_esl", STAND_IN, storage="dense", rows=2000),
    "letter_classes_5k": _named("letter_standard", storage="dense", rows=5000),
    "letter_5k": _named("letter_standard_binary", storage="dense", rows=5000),
    "letter_10k": _named("letter_standard_binary", storage="dense", rows=10_000),
    "mnist_10k": _named("mnist_dense_binary", rows=10_000),
    "mnist_classes_100": _named("mnist_dense", rows=100),
    "mnist_classes_200": _named("mnist_dense", rows=200),
    "covertype": _named("covertype_standard_binary", STAND_IN),
    "covertype_10k": _named("covertype_standard_binary", STAND_IN, rows=10_000),
    "covertype_raw_20k": _named("covertype_100k", STAND_IN, rows=20_000, storage="dense"),
    "elevation": Source(partial(_elevation, 100_000), STAND_IN),
    "elevation_5k": Source(partial(_elevation, 5000), STAND_IN),
    "wide": Source(partial(_generated, 300, 20_000, True), GENERATED),
    "wide_targets": Source(partial(_generated, 300, 20_000, False), GENERATED),
    "overlapping": Source(partial(_overlapping, 8000, 900, 5), GENERATED),
    "tall": Source(partial(_generated, 500_000, 20, True), GENERATED),
    "tall_targets": Source(partial(_generated, 500_000, 20, False), GENERATED),
    "raw_table": Source(partial(_raw_table, 20_000, 300), GENERATED),
    "frame": Source(_frame, GENERATED),
    "ccat_unsorted": Source(_unsorted, STAND_IN),
    "float32": Source(_single_precision, GENERATED),
    "small_counts": Source(partial(_counts, partial(_generated, 500, 20, False)), GENERATED),
    "tall_counts": Source(partial(_counts, partial(_generated, 100_000, 50, False)), GENERATED),
    "wide_counts": Source(partial(_counts, partial(_generated, 300, 5000, False)), GENERATED),
    "adult_counts": Source(partial(_counts, partial(_load_named, "adult9")), GENERATED),
}
#: No solver may be tuned on these.
SET_ASIDE = {
    "leukemia": Source(partial(_table, "all_leukemia", _like_the_first)),
    "credit": Source(partial(_table, "credit_data", _like_the_first)),
    "credit_raw": Source(partial(_table, "credit_data", _like_the_first, standard=False)),
    "concrete": Source(partial(_table, "concrete", np.asarray)),
    "concrete_raw": Source(partial(_table, "concrete", np.asarray, standard=False)),
    "ames": Source(partial(_table, "ames", np.log)),
    "ames_styles": Source(_house_styles, SUBSET),
    "visits": Source(partial(_table, "nmes1988", np.asarray)),
    "kdd99": Source(_kdd99, SUBSET),
    "protein": Source(partial(_protein, True), SUBSET),
    "protein_classes": Source(partial(_protein, False), SUBSET),
    "ocr_vowels": _named("ocr_letters_large", positive=[1, 5, 9, 15, 21]),
    "ocr_vowels_10k": _named("ocr_letters_large", positive=[1, 5, 9, 15, 21], rows=10_000),
    "ocr_classes": _named("ocr_letters", problem="softmax"),
    "tmc2007": _named("tmc2007_500", STAND_IN, positive=[2]),
    "scene": _named("scene", positive=[4], storage="dense"),
}


def label(name: str) -> str:
    caveat = (SOURCES | SET_ASIDE)[name].caveat
    return f"{name} ({caveat})" if caveat else name


@lru_cache(4)
def examples(name: str) -> Examples:
    return (SOURCES | SET_ASIDE)[name].load()
