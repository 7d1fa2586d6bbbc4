import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from solvers.api.features import as_features, checked_product
from solvers.api.labels import as_data, as_offsets
from solvers.runtime.errors import InputError
from tests.harness.data.cases import X, Y, dense

FORMS = [
    np.ndarray.tolist,
    np.asfortranarray,
    pd.DataFrame,
    lambda X: pd.DataFrame(X).convert_dtypes(),
    lambda X: pd.DataFrame(X).convert_dtypes(dtype_backend="pyarrow"),
    lambda X: pd.DataFrame(X).astype({2: "int8", 1: "float32"}),
    lambda X: pd.DataFrame(X).astype({0: pd.SparseDtype(float, 0)}),
    lambda X: pa.table(list(X.T), names=list("abc")),
    lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    lambda X: X.astype(">f4"),
    lambda X: X.astype(object),
    lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    *(getattr(sparse, f"{name}_array") for name in ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")),
    sparse.csr_matrix,
]


@pytest.mark.parametrize("form", FORMS, ids=range(len(FORMS)))
def test_any_matrix_takes_the_one_form(form):
    found = as_features(form(X))
    np.testing.assert_array_equal(dense(found), X)
    assert found.dtype == np.float64
    if sparse.issparse(found):
        assert isinstance(found, sparse.csr_array) and found.indices.dtype == found.indptr.dtype == np.int32
    else:
        assert found.flags.c_contiguous
    np.testing.assert_array_equal(checked_product(form(X), np.eye(3)), X)


@pytest.mark.parametrize("dtype", ["bool", "boolean", "Int64", "Float64", "double[pyarrow]"])
def test_a_frame_of_numbers_never_becomes_python_objects(dtype, monkeypatch):
    monkeypatch.delattr("solvers.api.features._parsed")
    frame = pd.DataFrame({"size": [0.5, 2.5], "flag": pd.Series([1, 0]).astype(dtype)})
    assert as_features(frame).tolist() == [[0.5, 1], [2.5, 0]]


@pytest.mark.parametrize("lengths", [[0, 40_000, 0, 0, 3, 20_000, 0], [7, 0, 90] * 500, [2**14] * 3, [2**22]])
def test_unsorted_rows_are_sorted_as_by_scipy(lengths):
    rng, indptr = np.random.default_rng(0), np.cumsum([0, *lengths])
    columns = rng.choice([*range(200), 2**27 - 1], indptr[-1])
    given = sparse.csr_array((rng.integers(1, 9, indptr[-1]) * 1.0, columns, indptr))
    expected, before = given.copy(), columns.copy()
    expected.sum_duplicates()
    found = as_features(given)
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))
    assert np.array_equal(given.indices, before) and np.array_equal(given.indptr, indptr)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array])
def test_a_product_with_single_precision_is_checked_and_taken_in_double(form):
    large = np.float32([[3e38, 1], [1, 3e38]])
    np.testing.assert_array_equal(
        checked_product(form(large), np.full(2, 4.0)), 4.0 * large[0].astype(float).sum()
    )
    large[1, 0] = np.inf
    with pytest.raises(InputError, match=r"X\[1, 0\] is inf"):
        checked_product(form(large), np.zeros(2))


def test_what_is_in_that_form_is_not_copied():
    assert np.shares_memory(as_features(X), X)
    given = sparse.csr_matrix(X)
    assert np.shares_memory(as_features(given).data, given.data)


@pytest.mark.parametrize("dtype", ["int8", "float64"])
def test_repeated_entries_are_summed_in_a_copy(dtype):
    values = np.array([100, 1, 100], dtype)
    csr = sparse.csr_array((values, np.array([1, 0, 1], "int32"), np.array([0, 3], "int32")))
    coo = sparse.coo_array((values, ([0, 0, 0], [1, 0, 1])))
    assert dense(as_features(csr)).tolist() == dense(as_features(coo)).tolist() == [[1, 200]]
    assert csr.indices.tolist() == coo.col.tolist() == [1, 0, 1]
    assert csr.data.tolist() == coo.data.tolist() == [100, 1, 100]


@pytest.mark.parametrize("pair", [(0, 1), (False, True), ("no", "yes"), (0.5, 2.5), (2**62, 2**62 + 1)])
@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical, lambda y: pd.DataFrame({"y": y})])
def test_of_any_two_labels_the_larger_is_positive(pair, form):
    data = as_data(X, form([pair[int(y > 0)] for y in Y]), "binary")
    assert data.y.tolist() == Y.tolist()
    assert tuple(data.classes) == pair


def test_the_other_tasks():
    assert as_data(X, list("cabc"), "multiclass").y.tolist() == [2, 0, 1, 2]
    assert as_data(X, sparse.csr_array(X != 0), "multilabel").y.tolist() == (X != 0).tolist()
    assert as_data(X, Y, "sequence", qid=[7, 7, 7, 2]).offsets.tolist() == [0, 3, 4]
    assert as_offsets(["b", "a", "a"]).tolist() == [0, 1, 3]


@pytest.mark.parametrize(
    ("X", "y", "task", "cause"),
    [
        (np.where(X == 4, np.nan, X), Y, "binary", r"X\[3, 2\] is nan"),
        (sparse.csr_array(np.where(X == 3, np.inf, X)), Y, "binary", r"X\[3, 0\] is inf"),
        (X * 1e200, Y, "binary", "must be rescaled"),
        (np.ma.masked_equal(X, 4), Y, "binary", "missing"),
        (pd.DataFrame({"a": Y, "town": list("abcd")}), Y, "binary", "column 'town'"),
        (pa.table({"a": Y, "town": list("abcd")}), Y, "binary", "column 'town'"),
        (pd.DataFrame({"a": Y, "b": pd.array([1, 2, None, 4])}), Y, "binary", r"X\[2, 1\] is nan"),
        (pd.DataFrame({"a": [1, None, 3, 4]}, dtype="int8[pyarrow]"), Y, "binary", r"X\[1, 0\] is nan"),
        (pd.DataFrame({"a": Y, "day": pd.date_range("2020", periods=4)}), Y, "binary", "column 'day'"),
        (X + 1j, Y, "binary", "real numbers"),
        ([[1, 2], [3]], [0, 1], "binary", "differ in length"),
        (Y, Y, "binary", "reshape"),
        (X[:0], Y[:0], "binary", "no rows"),
        (X[:, :0], Y, "binary", "no features"),
        (X, Y[:3], "binary", "4 rows, but y has 3"),
        (X, [1, 1, 1, 1], "binary", "only one class"),
        (X, [1, 0, np.nan, 1], "binary", r"y\[2\] is nan"),
        (X, ["a", None, "b", "a"], "binary", "none missing"),
        (X, ["a", np.nan, "a", "a"], "binary", "none missing"),
        (X, [1, 2, 3, 1], "binary", "multiclass_hinge"),
        (X, [0.1, 0.2, 0.3, 1], "multiclass", "least_squares"),
        (X, X != 0, "multiclass", "multilabel_hinge"),
        (X, X, "multilabel", "only 0 and 1"),
        (X, list("abab"), "regression", "needs numbers"),
        (X, Y, "sequence", "needs qid"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, y, task, cause):
    with pytest.raises(InputError, match=cause):
        as_data(X, y, task)
