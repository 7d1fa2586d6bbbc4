"""`dataset.shards=N` in a sweep, and datasets that are folders of parts."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

import riskbench
from harness.data.load import file_spec, load
from harness.data.sources import DataFolder
from solvers.linalg.shards.rounds import Program
from tests.clusters import local_cluster
from tests.harness.support import cli, wait_until, write

RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 6))
X[:30, 4:], X[30:, 0] = 0, 0  # The first part is narrower, and only it shows that indices start at 0.
LABELS = np.repeat([3, 7, 5, 3, 5, 7], 15)
OPTIONS = {"draw": False, "quiet": True}


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(processes=False) as cluster:
        yield cluster


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for k in range(3):
        dump_svmlight_file(X[30 * k : 30 * k + 30], LABELS[30 * k : 30 * k + 30], str(folder / f"part-{k}"))
    (folder / "part-3").touch()
    (folder / "_SUCCESS").write_text("done")
    return folder


def loaded(folder, task, cluster=None, test=None, **keys):
    spec, place = file_spec(folder, test, None, **keys), DataFolder.default(folder.parent)
    if cluster is None:
        return load(spec, task, place)
    from harness.data.spread import spread

    return spread(spec, task, place, cluster.get_client())


def test_a_folder_of_parts_is_one_dataset_that_follows_its_files(folder):
    train = loaded(folder, "multiclass").train
    np.testing.assert_allclose(train.X, X)
    assert np.array_equal(train.classes[train.y], LABELS)
    (folder / "part-3").write_text("3 1:1\n")
    assert len(loaded(folder, "multiclass").train.y) == 91
    (folder / "part-3").write_text("a,y\n1,2\n3,4\n")
    with pytest.raises(riskbench.InputError, match=r"part-3 differs from .*part-0 in its format"):
        loaded(folder, "multiclass")


@pytest.mark.parametrize(("rows", "status", "said"), [(90, 0, "at hand"), (91, 1, "has 90 rows, not 91")])
def test_fetch_counts_the_rows_of_a_folder_of_parts(folder, capsys, rows, status, said):
    write(folder.parent, {"dataset/mine.yaml": f"train: {{file: parts, rows: {rows}}}"})
    found, text = cli(capsys, "fetch", "mine", "--config-dir", folder.parent)
    assert found == status and said in text


@pytest.mark.slow
def test_workers_read_the_parts_as_one_process_would(folder, cluster):
    for task, keys in (("multiclass", {}), ("binary", {"positive": 5}), ("regression", {})):
        local = loaded(folder, task, test=folder, **keys)
        shards = loaded(folder, task, cluster, folder, shards=3, **keys)
        assert shards.facts == local.facts and np.array_equal(shards.test.y, local.test.y)
        np.testing.assert_allclose(shards.train.X.combine(shards.train.y), local.train.y @ local.train.X)
    for keys, message in (({"shards": 4}, "only 3 parts"), ({"shards": 2, "rows": 9}, "dataset.rows needs")):
        with pytest.raises(riskbench.InputError, match=message):
            loaded(folder, "multiclass", cluster, **keys)
    (folder / "part-3").write_text("3 1:1\n5 2:x\n")
    with pytest.raises(riskbench.InputError, match=r"part-3.*line 2"):
        loaded(folder, "multiclass", cluster, shards=2)


@pytest.mark.slow
def test_parquet_parts_share_their_columns_and_categories(tmp_path, cluster):
    table = pd.DataFrame(X[:, 1:4], columns=list("abc")).assign(kind=np.repeat(list("zyx"), 30), y=LABELS)
    (folder := tmp_path / "parts").mkdir()
    for k, part in enumerate([table[:0], table[:40], table[40:][["y", "kind", *"cba"]]]):
        part.to_parquet(folder / f"{k}.parquet", index=False)
    expected = np.hstack([X[:, 1:4], np.repeat(np.eye(3)[::-1], 30, axis=0)])
    np.testing.assert_allclose(loaded(folder, "multiclass").train.X, expected)
    with pytest.raises(riskbench.InputError, match="must be a number, unlike kind"):
        loaded(folder, "multiclass", cluster, shards=2)
    train = loaded(folder, "multiclass", cluster, shards=2, ignore="kind").train
    np.testing.assert_allclose(
        train.X.combine(train.classes.size * (train.y == 0)), 3 * (LABELS == 3) @ X[:, 1:4]
    )


@pytest.mark.slow
def test_a_sweep_on_shards_has_the_local_trace_with_its_traffic(cluster, tmp_path):
    overrides = ["dataset=breast_cancer", "lam=0.1", "budget.iterations=9", "reference.seconds=0"]
    sharded, options = [*overrides, "dataset.shards=3"], OPTIONS | {"scheduler": cluster.scheduler_address}
    with pytest.raises(riskbench.InputError, match="needs --scheduler"):
        riskbench.run([*sharded, "solver=bmrm"], tmp_path, **OPTIONS)
    with pytest.raises(riskbench.InputError, match="Solvers that can: agm_inf"):
        riskbench.run([*sharded, "solver=bmrm,dual_cd"], tmp_path, **options)
    riskbench.run([*sharded, "solver=bmrm"], tmp_path, **options)
    trace, data = riskbench.load_traces(tmp_path), riskbench.load_dataset("breast_cancer")
    local = riskbench.solve(data.X, data.y, lam=0.1, solver="bmrm", max_iterations=9)
    assert trace.objective.min() == pytest.approx(local.objective, rel=1e-10)
    assert set(np.diff(trace.round_trips)[1:]) == {1}
    assert (np.diff(trace["bytes"]) < 8 * len(data.y) * 2).all() and (np.diff(trace["bytes"]) > 0).all()


@pytest.mark.slow
def test_a_lost_scheduler_leaves_the_trace_so_far(tmp_path, monkeypatch):
    calls, run = [], Program.run
    monkeypatch.setattr(Program, "run", lambda *arguments: calls.append(1) or run(*arguments))
    overrides = ["dataset=breast_cancer", "dataset.shards=1", "solver=pegasos_n", "reference.seconds=0"]
    with ThreadPoolExecutor(1) as pool, local_cluster(processes=False) as cluster:
        sweep = pool.submit(
            riskbench.run, overrides, tmp_path, scheduler=cluster.scheduler_address, **OPTIONS
        )
        wait_until(lambda: len(calls) > 100 or sweep.done())
    (record,) = sweep.result().to_dict("records")
    assert record["status"] == "failed" and "lost the Dask scheduler" in record["error"]
    assert len(riskbench.load_traces(tmp_path)) > 0
