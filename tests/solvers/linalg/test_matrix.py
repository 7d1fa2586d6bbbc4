import os
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array

from solvers.linalg import storage, threads
from solvers.linalg.cholesky import cholesky
from solvers.linalg.column_cache import ColumnCache
from solvers.linalg.columns import block
from solvers.linalg.gram import add_gram, second_moments
from solvers.linalg.matrix import Matrix
from solvers.linalg.narrow_gram import narrow_gram
from solvers.linalg.rows import DenseRows, SparseRows, UniformRows
from solvers.linalg.storage import frozen

CASES = [
    (np.asarray, 0.9, False, DenseRows),
    (csr_array, 0.9, False, DenseRows),
    (np.asarray, 0.1, False, SparseRows),
    (csr_array, 0.1, False, SparseRows),
    (csr_array, 0.1, True, UniformRows),
]


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0].__name__}-{case[3].__name__}")
def pair(request, monkeypatch):
    """An array and its Matrix, with the size thresholds lowered so that every path is taken."""
    monkeypatch.setattr(storage, "LEAST_ENTRIES", 0)
    monkeypatch.setattr(threads, "LEAST_WORK", 1)
    form, density, uniform, kind = request.param
    rng = np.random.default_rng(0)
    A = rng.normal(size=(2500, 1 if uniform else 30)) * (rng.random((2500, 30)) < density)
    A[[0, -1]] = 0
    matrix = Matrix(form(A))
    assert type(matrix.rows) is kind
    return A, matrix


@pytest.mark.parametrize("outputs", [(), (2,), (10,), (12,), (29,)])
@pytest.mark.parametrize("count", [1, 3])
def test_products_agree_with_numpy(pair, outputs, count):
    (A, matrix), rng = pair, np.random.default_rng(1)
    matrix.threads = count
    w = rng.normal(size=(30, *outputs))
    for which in [None, *(rng.integers(0, 2500, size) for size in (0, 3, 700, 3000))]:
        part = A if which is None else A[which]
        weights = rng.normal(size=(len(part), *outputs)) * (rng.random((len(part), *outputs)) < 0.3)
        np.testing.assert_allclose(matrix.dot(w, which), part @ w, atol=1e-11)
        np.testing.assert_allclose(matrix.combine(weights, which), part.T @ weights, atol=1e-11)
        out = w.copy()
        assert matrix.combine(weights, which, out=out) is out
        np.testing.assert_allclose(out, w + part.T @ weights, atol=1e-11)
        assert np.array_equal(matrix.combine(weights, which), matrix.combine(weights, which))


def test_norms_and_gram_agree_with_numpy(pair):
    (A, matrix), rng = pair, np.random.default_rng(2)
    which, weights, gram = rng.permutation(2500)[:1500], rng.normal(size=1500), np.zeros((30, 30))
    add_gram(matrix, weights, which, gram)
    np.testing.assert_allclose(np.tril(gram), np.tril(A[which].T * weights @ A[which]), atol=1e-10)
    np.testing.assert_allclose(matrix.squared_norms, (A**2).sum(axis=1))


@pytest.mark.parametrize("d", [1, 7, 13, 14, 15, 16, 47, 125, 127])
def test_the_narrow_gram_matrix_agrees_with_numpy(d):
    rng = np.random.default_rng(d)
    X, which = rng.normal(size=(300, d)), np.r_[rng.integers(0, 300, 400), 299, 0]
    weights = rng.normal(size=402) * (rng.random(402) < 0.8)
    A = np.c_[X[which], np.ones(402)]
    gram, y = np.tril(A.T * weights @ A), rng.normal(size=300)
    np.testing.assert_allclose(narrow_gram(frozen(X), which, weights, y[:0]), gram, atol=1e-11)
    Z = np.c_[X[which], y[which], np.ones(402)]
    for rows in (X, csr_array(X)):
        np.testing.assert_allclose(
            second_moments(Matrix(rows), y, weights, which), Z.T * weights @ Z, atol=1e-10
        )


@pytest.mark.parametrize(("precision", "error"), [(np.float64, 1e-11), (np.float32, 1e-4)])
def test_cholesky_solves_from_the_lower_triangle_and_survives_a_singular_matrix(precision, error):
    A, right = np.random.default_rng(0).normal(size=(40, 9)), np.arange(9.0)
    solved = cholesky(np.tril(A.T @ A).astype(precision), np.ones(9))(right)
    np.testing.assert_allclose(solved, np.linalg.solve(A.T @ A + np.eye(9), right), atol=error)
    assert cholesky(np.ones((9, 9), precision))(np.ones(9)).sum() == pytest.approx(1, rel=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a thread's cores be chosen")
def test_a_second_thread_is_kept_off_one_of_the_callers_cores():
    allowed = os.sched_getaffinity(0)
    for _ in range(2):
        ours, theirs = threads.split(2, 2, lambda *_: os.sched_getaffinity(0))
    assert ours == allowed and theirs <= allowed and len(theirs) == max(len(allowed) - 1, 1)


def test_split_keeps_the_order_and_passes_errors_on():
    assert threads.split(3, 10, lambda a, b: (a, b)) == [(0, 3), (3, 6), (6, 10)]
    assert threads.split(3, 10, lambda a, b: (a, b), cost=10) == [(0, 10)]
    with pytest.raises(ZeroDivisionError):
        threads.split(2, 10, lambda a, b: 1 / (b - 10))


def test_columns_are_copied_from_a_sparse_matrix_that_is_stored_dense():
    A = np.random.default_rng(0).normal(size=(200, 50))
    A[A < 1] = 0
    matrix, every = Matrix(csr_array(A)), np.arange(50)
    matrix.keep_dense(always=True)
    assert block(matrix, np.arange(200), every).values.tolist() == A.tolist()
    cache = ColumnCache(matrix)
    assert cache.entries(cache.slots(every)).tolist() == np.count_nonzero(A, axis=0).tolist()
