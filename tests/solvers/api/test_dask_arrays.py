"""`solve` and the estimators on Dask arrays, on a real cluster, and on a file that is too large to load."""

import os
import signal
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import riskbench
from solvers.api import sharding
from solvers.methods.accelerated.pragam import pragam
from tests.clusters import local_cluster

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")
pytestmark = pytest.mark.slow

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4)) * [1, 5, 1, 1] + [0, 0, 3, 0]
SIGNAL = np.sort(X[:, 0] + RNG.normal(size=300))  # So most blocks lack some class.
X[:, 3] += SIGNAL
WORDS = np.array(["low", "middle", "top"])[np.digitize(SIGNAL, [-0.7, 0.7])]
WEIGHTS = np.append(np.zeros(40), RNG.integers(0, 4, 260))
CHUNKS = ((40, 0, 100, 160), 3)


@pytest.fixture(scope="module")
def client():
    with local_cluster(processes=False) as cluster, distributed.Client(cluster) as client:
        yield client


def chunked(values):
    return da.from_array(values, CHUNKS[: values.ndim])


@pytest.mark.parametrize(
    "estimator, y",
    [
        (riskbench.LinearClassifier(problem="logistic", class_weight="balanced", standardize=True), WORDS),
        (riskbench.LinearClassifier(), WORDS),
        (riskbench.LinearClassifier(problem="squared_hinge", class_weight={"middle": 0}), WORDS),
        (riskbench.LinearRegressor(problem="lasso", lam=0.05), SIGNAL),
    ],
)
def test_an_estimator_fits_and_predicts_as_it_does_in_memory(client, estimator, y):
    estimator.set_params(tol=1e-9).fit(X, y, WEIGHTS)
    objective, coef, predictions = estimator.objective_, estimator.coef_, estimator.predict(X)
    estimator.fit(chunked(X), da.from_array(y, 70), WEIGHTS)
    assert estimator.objective_ == pytest.approx(objective, rel=1e-8) and estimator.n_features_in_ == 4
    np.testing.assert_allclose(estimator.coef_, coef, atol=1e-3)
    lazy = estimator.predict(chunked(X))
    assert isinstance(lazy, da.Array) and lazy.shape == (300,)
    found = lazy.compute()
    if y is WORDS:  # At the optimum of the multiclass hinge, some rows' best two scores tie.
        is_clear = np.diff(np.sort(estimator.decision_function(X))[:, -2:]).ravel() > 1e-2
        assert is_clear.mean() > 0.9 and np.array_equal(found[is_clear], predictions[is_clear])
    else:
        np.testing.assert_allclose(found, predictions, atol=1e-3)


def test_sparse_blocks_frames_and_paths(client):
    import dask.dataframe as dd

    options, y = {"problem": "l1_logistic", "lams": [0.1, 0.01], "class_weight": {True: 2}}, SIGNAL > 0
    frame = pd.DataFrame(X, columns=list("abcd"))
    parts = dd.from_pandas(frame.assign(y=y), npartitions=3)
    local = riskbench.solve_path(X, y, **options)
    for rows in ((chunked(X).map_blocks(sparse.csr_array), y), (parts[list("abcd")], parts.y)):
        path = riskbench.solve_path(*rows, **options)
        assert [r.objective for r in path] == pytest.approx([r.objective for r in local], rel=2e-6)
        np.testing.assert_allclose(path[1].decision_function(rows[0]).compute(), X @ path[1].w)
    np.testing.assert_allclose(path[1].decision_function(parts[list("dcba")]).compute(), X @ path[1].w)


def test_bad_input_in_one_block_is_named(client):
    bad, signs = X.copy(), np.sign(SIGNAL)
    bad[150, 2] = np.nan
    for rows, y, options, message in [
        (bad, signs, {}, r"in block 3 of the rows: X\[10, 2\] is nan"),
        (X, np.where(np.arange(300) == 41, np.inf, signs), {}, r"in block 2 of the rows: y\[1\] is inf"),
        (X, signs[:-1], {}, "X has 300 rows, but y has 299"),
        (X, WORDS, {}, "needs two classes, but there are 3"),
        (X, np.ones(300), {}, "only one class"),
        (X, WORDS, {"problem": "huber"}, "regression needs numbers"),
        (X, signs, {"sample_weight": np.zeros(300)}, "weights are all zero"),
        (X, signs, {"sample_weight": -WEIGHTS}, "a weight must be from 0"),
    ]:
        with pytest.raises(riskbench.InputError, match=message):
            riskbench.solve(chunked(rows), y, **options)
    weightless = np.arange(300) != 150
    assert riskbench.solve(chunked(bad), signs, problem="logistic", sample_weight=weightless).gap <= 1e-6
    with pytest.raises(riskbench.InputError, match="cross-validation needs all rows"):
        riskbench.LinearClassifierCV().fit(chunked(X), signs)


def interrupted(action):
    """Pragam, which keeps dual variables on the workers, with something done after its third step."""

    @riskbench.needs(shards=True)
    def solver(problem, run):
        for step in pragam(problem, run):
            yield step
            if step.iteration == 3:
                action(problem.X.shards)

    return solver


def test_a_killed_worker_changes_no_digit_and_a_lost_scheduler_is_an_error():
    rows, options = (chunked(X), SIGNAL > 0), {"lam": 0.1, "max_iterations": 8}
    with local_cluster(processes=True) as cluster, distributed.Client(cluster) as client:
        pids = client.run(os.getpid)

        def kill(shards):
            os.kill(pids[client.who_has(shards._futures[-1:]).popitem()[1][0]], signal.SIGTERM)

        whole = riskbench.solve(*rows, solver="pragam", **options)
        survived = riskbench.solve(*rows, solver=interrupted(kill), **options)
        assert len(set(pids) & set(client.nthreads())) == 1
        assert np.array_equal(survived.w, whole.w) and survived.lower_bound == whole.lower_bound
        np.testing.assert_allclose(whole.w, riskbench.solve(X, rows[1], solver="pragam", **options).w)
        with pytest.raises(riskbench.SolverError, match="lost the Dask scheduler at tcp://127"):
            riskbench.solve(*rows, solver=interrupted(lambda _: cluster.close()), **options)


@pytest.mark.parametrize("dtype, order", [(np.float64, "C"), (np.float32, "F")])
def test_a_mapped_file_larger_than_memory_is_never_copied(tmp_path, monkeypatch, dtype, order):
    rows = np.random.default_rng(1).normal(size=(3000, 200)).astype(dtype, order)
    np.save(tmp_path / "X.npy", rows)
    mapped, y = np.load(tmp_path / "X.npy", mmap_mode="r"), rows[:, 0] + rows[:, 1] ** 3 > 0
    options = {"problem": "logistic", "lam": 0.1, "intercept": True, "solver": "fista", "standardize": True}
    local = riskbench.solve(rows, y, **options)
    monkeypatch.setattr(sharding, "memory_size", lambda: 10**6)
    monkeypatch.setattr(sharding, "BLOCK_ENTRIES", 50_000)
    riskbench.solve(mapped, y, max_iterations=2, **options)  # It loads the compiled code.
    tracemalloc.start()
    try:
        result = riskbench.solve(mapped, y, **options)
        predictions, peak = result.predict(mapped), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * rows.size / 2
    np.testing.assert_allclose(result.w, local.w, atol=1e-9)
    assert np.array_equal(predictions, local.predict(rows))
