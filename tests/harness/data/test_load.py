import lzma
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn import preprocessing

from harness.config.catalog import Catalog
from harness.data import cache, parts
from harness.data.load import file_spec, load
from harness.data.preprocessing.recipe import Recipe
from harness.data.preprocessing.scaling import scale
from harness.data.sources import (
    DataFolder,
    can_download,
    is_present,
    is_public,
    missing_message,
    originals,
    sources,
)
from harness.running.command import Command
from riskbench import load_dataset, run
from solvers.runtime.errors import InputError
from solvers.runtime.sources import ROOT
from tests.harness.data.cases import CSV, LIBSVM, TASKS, X, assert_clean, dense

CATALOG = Catalog()
NUMBERED = "".join(f"{i % 2} qid:{i // 4} 1:{i + 1}\n" for i in range(40))


def numbers(data):
    return dense(data.X)[:, 0].tolist()


@pytest.mark.parametrize("name", CATALOG.names("dataset"))
def test_every_config_is_complete(name):
    spec = CATALOG.get("dataset", name)
    Recipe.of(spec)
    assert spec["description"] and spec["label"]
    assert name in ("none", "generated") or spec["credit"]
    assert is_public(spec) or spec["obtain"]
    assert not sources(spec) or spec["terms"]
    assert all(source.sha256 and source.rows for source in sources(spec) if spec.get("builder"))
    assert all(source.checksum or re.search("/[0-9a-f]{40}", source.url) for source in originals(spec))
    Recipe.of(spec.get("cut", {}))
    assert all(source.rows for source in sources(spec) if source.url)
    if spec.get("stand_in"):
        assert CATALOG.get("dataset", spec["stand_in"])["problem"] == spec["problem"]


def test_the_problems_that_messages_suggest_exist():
    assert set(TASKS) <= set(CATALOG.names("problem"))


@pytest.mark.parametrize(
    ("name", "shape", "positives", "n_test"),
    [("adult9", (32561, 123), 7841, 16281), ("web8", (49749, 300), 1479, 14951)],
)
@pytest.mark.slow
def test_real_datasets_have_their_published_sizes(data_dir, name, shape, positives, n_test):
    dataset = load(CATALOG.get("dataset", name), "binary", DataFolder(data_dir, True))
    assert dataset.train.X.shape == shape
    assert (dataset.train.y > 0).sum() == positives
    assert dataset.test.X.shape == (n_test, shape[1])


def test_even_digits_are_positive(data_folder):
    digits = load(CATALOG.get("dataset", "digits"), "multiclass", data_folder).train
    binary = load(CATALOG.get("dataset", "digits_binary"), "binary", data_folder).train
    np.testing.assert_array_equal(binary.y > 0, digits.y % 2 == 0)
    assert binary.X.max() == 1
    with pytest.raises(InputError, match=r"multiclass_hinge.*dataset\.positive"):
        load(CATALOG.get("dataset", "digits"), "binary", data_folder)


@pytest.mark.parametrize("density", [1.0, 0.1])
def test_fewer_generated_rows_are_the_first_of_more(data_folder, density):
    spec = CATALOG.get("dataset", "generated")
    few, many = (
        load(spec | {"options": spec["options"] | {"n": n, "density": density}}, "binary", data_folder)
        for n in (20, 50)
    )
    np.testing.assert_array_equal(dense(few.train.X), dense(many.train.X)[:20])
    np.testing.assert_array_equal(few.train.y, many.train.y[:20])
    assert many.facts["nnz"] == 50 * 100 * density


def test_a_file_is_found_compressed_and_checked(data_folder):
    spec = {"name": "mine", "train": {"file": "mine", "url": "http://127.0.0.1/mine.bz2", "rows": 4}}
    assert not is_present(spec, data_folder) and not can_download(spec, data_folder)
    assert f"mine.bz2 and save it as {data_folder.data_dir / 'mine'}" in missing_message(spec, data_folder)
    with pytest.raises(InputError, match="--offline"):
        load(spec, "binary", data_folder)
    data_folder.data_dir.mkdir()
    (data_folder.data_dir / "mine.xz").write_bytes(lzma.compress(LIBSVM.encode()))
    assert_clean(load(spec, "binary", data_folder))
    assert os.listdir(data_folder.data_dir) == ["mine.xz"]  # noqa: PTH208
    for change, cause in [({"rows": 5}, "4 rows, not 5"), ({"sha256": "00"}, "checksum")]:
        with pytest.raises(InputError, match=cause):
            load(spec | {"train": spec["train"] | change}, "binary", data_folder)
    with pytest.raises(InputError, match="3 features, but should have 2"):
        load(spec | {"features": 2}, "binary", data_folder)


def test_places_come_from_arguments_and_then_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("RISKBENCH_DATA", str(tmp_path))
    assert pickle.loads(pickle.dumps(DataFolder.default())) == DataFolder(tmp_path, True)
    assert DataFolder.default(tmp_path / "other", False) == DataFolder(tmp_path / "other", False)
    monkeypatch.delenv("RISKBENCH_DATA")
    assert DataFolder.default().data_dir == ROOT / "data"


def test_a_path_that_is_no_file_is_refused(tmp_path):
    for path, cause in [(Path(os.devnull), "pipe or a device"), (tmp_path / "absent", "No such file")]:
        with pytest.raises(InputError, match=cause):
            file_spec(path, None, None)


def test_labels_mean_the_same_in_both_files(read):
    dataset = read("1 1:1\n2 1:2\n3 1:3\n", "3 1:1\n7 1:1\n")
    assert dataset.test.y.tolist() == [2, -1]
    assert "1 of 2 test rows have a label that training never saw (7)" in dataset.warnings[0]
    assert read(LIBSVM, "-1 1:1\n0 1:1\n").test.y.tolist() == [-1, 0]
    assert read("y,a\n1,1\nx,2\nx,3\n", "y,a\n1,1\n").test.y.tolist() == [-1]
    with pytest.raises(InputError, match="not the training labels"):
        read(CSV, "label,a,b,c\nyes,1,2,3\n")


def test_overrides_may_be_numpy_values_and_keep_their_spelling():
    recipe = Recipe.of({"rows": np.int64(3), "sample": 1e3, "positive": np.arange(2), "ignore": "01,null"})
    assert (recipe.rows, recipe.sample, recipe.positive_labels) == (3, 1000, ("0", "1"))
    assert recipe.read_options.ignore == ("01", "null")
    assert [Recipe.of({"positive": text}).positive for text in ("01", "null")] == ["01", "null"]


def test_a_sample_is_random_and_fewer_rows_are_its_first(read):
    sample = numbers(read(NUMBERED, task="binary", sample=20).train)
    assert len(set(sample)) == 20 and max(sample) > 20
    assert numbers(read(NUMBERED, task="binary", sample=20, rows=9).train) == sample[:9]


def test_splits_are_seeded_and_disjoint(read):
    held = read(NUMBERED, task="binary", test_fraction=0.25)
    assert sorted(numbers(held.train) + numbers(held.test)) == list(range(1, 41))
    assert held.facts["n_test"] == 10
    assert read(NUMBERED, task="binary", test_fraction=0.25).digest == held.digest
    assert read(NUMBERED, task="binary", test_fraction=0.25, split_seed=1).digest != held.digest
    tuned = read(NUMBERED, task="binary", test_fraction=0.25, validation=0.2)
    assert sorted(numbers(tuned.train) + numbers(tuned.test)) == numbers(held.train)
    with pytest.raises(InputError, match=r"dataset\.test_fraction does not apply"):
        read(NUMBERED, NUMBERED, test_fraction=0.25)


def test_an_experiment_holds_out_rows_only_where_a_dataset_or_its_stand_in_needs_it(tmp_path):
    for name, text in {
        "a.svm": NUMBERED,
        "dataset/whole.yaml": "train: absent.svm\nstand_in: split\n",
        "dataset/split.yaml": "train: a.svm\ntest: a.svm\nproblem: hinge\n",
        "experiment/mine.yaml": "overrides: [dataset=whole, dataset.test_fraction=0.25]\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert planned("experiment=mine", config_dirs=[tmp_path]).dataset.facts["n_samples"] == 40
    for asked in ("experiment=mine", "dataset=split"):
        with pytest.raises(InputError, match="test_fraction does not apply"):
            planned(asked, "dataset.test_fraction=0.5", config_dirs=[tmp_path])


def planned(*overrides, **flags):
    return Command(list(overrides), quiet=True, **flags).plan()[0].entries[0].cell


def labelled(y):
    return "".join(f"{label} 1:1\n" for label in y)


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (RNG.integers(0, 10, 500), "multiclass"),
        (RNG.integers(1, 27, 500), "multiclass"),
        (RNG.choice([3, 5, 80], 50), "multiclass"),
        (RNG.integers(18, 71, 60), "regression"),
        (RNG.normal(size=20), "regression"),
    ],
    ids=range(5),
)
def test_labels_that_are_plainly_classes_or_quantities_choose_the_problem(read, y, task):
    assert read(labelled(y)).train.task == task


@pytest.mark.parametrize(
    "y",
    [RNG.integers(18, 71, 2000), RNG.integers(0, 80, 2000), RNG.poisson(2, 500), [31, 45, 28, 60]],
    ids=range(4),
)
def test_whole_numbers_that_may_be_either_need_a_problem(tmp_path, y):
    (tmp_path / "ages").write_text(labelled(y))
    with pytest.raises(InputError, match=r"may be classes or quantities.*problem="):
        planned(data=tmp_path / "ages")
    assert planned("problem=least_squares", data=tmp_path / "ages").dataset.train.y.tolist() == list(y)


@pytest.mark.parametrize(
    ("y", "problem"), [([0, 1, 1], "hinge"), ([*"abc"], "multiclass_hinge"), ([0.5, 1, 2], "least_squares")]
)
@pytest.mark.parametrize("source", ["train: mine.csv", "loader: mine.py:make"])
def test_a_plug_in_gets_the_problem_that_suits_its_labels(tmp_path, source, y, problem):
    (tmp_path / "dataset").mkdir()
    (tmp_path / "dataset" / "mine.yaml").write_text(source)
    (tmp_path / "mine.csv").write_text("a,y\n" + "".join(f"1,{label}\n" for label in y))
    (tmp_path / "mine.py").write_text(f"def make(): return [[1], [1], [1]], {y}")
    assert planned("dataset=mine", config_dirs=[tmp_path]).problem_spec["name"] == problem
    assert load_dataset("mine", config_dir=tmp_path).task == TASKS[problem]


def test_no_sequence_is_cut(read):
    assert numbers(read(NUMBERED, task="binary", rows=7).train) == [1, 2, 3, 4, 5, 6, 7]
    assert read(NUMBERED, rows=7).train.offsets.tolist() == [0, 4]
    dataset = read(NUMBERED, shuffle=True, validation=0.3)
    assert numbers(dataset.train) != sorted(numbers(dataset.train))
    for data in (dataset.train, dataset.test):
        assert (np.diff(np.reshape(numbers(data), (-1, 4))) == 1).all()


@pytest.mark.parametrize("storage", ["dense", "sparse"])
@pytest.mark.parametrize(
    ("normalize", "scaler"),
    [
        ("rows", preprocessing.Normalizer),
        ("max_abs", preprocessing.MaxAbsScaler),
        ("standard", preprocessing.StandardScaler),
    ],
)
def test_scaling_is_learnt_from_the_training_rows(read, storage, normalize, scaler):
    dataset = read(LIBSVM, "1 1:9 3:1\n", normalize=normalize, storage=storage)
    assert isinstance(dataset.train.X, np.ndarray) == (storage == "dense")
    np.testing.assert_allclose(dense(dataset.train.X), scaler().fit_transform(X))
    np.testing.assert_allclose(dense(dataset.test.X), scaler().fit(X).transform([[9, 0, 1]]))


@pytest.mark.parametrize(
    "keys",
    [
        {"rows": 0},
        {"validation": 1},
        {"normalize": "l2"},
        {"divide_by": 0},
        {"positive": 5},
        {"first_index": 2},
        {"ignore": 1},
    ],
    ids=str,
)
def test_a_bad_override_is_refused_by_name(read, keys):
    with pytest.raises(InputError, match=f"dataset.{next(iter(keys))}"):
        read(LIBSVM, **keys)


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "mine").write_text(LIBSVM)
    return {"name": "mine", "train": "mine", "folder": str(tmp_path), "storage": "sparse"}


@pytest.fixture
def parsed(monkeypatch):
    paths, read_file = [], parts.read_file
    monkeypatch.setattr(parts, "read_file", lambda path, how: paths.append(path) or read_file(path, how))
    return paths


def test_a_file_is_parsed_once_and_then_mapped(spec, data_folder, parsed):
    with ThreadPoolExecutor(4) as pool:
        datasets = list(
            pool.map(lambda rows: load(spec | {"rows": rows}, "binary", data_folder), [4, 4, 4, 3])
        )
    assert len(parsed) == 1
    assert_clean(datasets[0])
    assert not datasets[0].train.X.data.flags.writeable


def test_an_edit_is_seen_even_with_the_old_size_and_time(spec, data_folder, tmp_path):
    before, status = load(spec, "binary", data_folder), (tmp_path / "mine").stat()
    (tmp_path / "mine").write_text(LIBSVM.replace("1.5", "2.5"))
    os.utime(tmp_path / "mine", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert load(spec, "binary", data_folder).train.X[0, 0] == 2.5
    assert_clean(before)


@pytest.mark.parametrize("pattern", ["*/*.pickle", "*/0.npy", "*/3.npy"])
@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_truncated_cache_is_rebuilt(spec, data_folder, cache_dir, parsed, pattern, kept):
    load(spec, "binary", data_folder)
    for file in cache_dir.glob(pattern):
        file.write_bytes(file.read_bytes()[:kept])
    assert_clean(load(spec, "binary", data_folder))
    assert_clean(load(spec, "binary", data_folder))
    assert len(parsed) == 2


def test_a_cache_that_cannot_be_written_costs_only_time(spec, data_folder, cache_dir, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    cache_dir.write_text("a file where the folder should be")
    assert_clean(load(spec, "binary", data_folder))
    cache_dir.unlink()
    monkeypatch.setattr(np, "save", full)
    assert_clean(load(spec, "binary", data_folder))
    assert not list(cache_dir.glob("*/*"))


def test_the_cache_drops_its_oldest_entries(cache_dir, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 20_000)
    entries = [cache.cached(key, lambda key=key: np.full(1000, key)) for key in range(5)]
    assert len(list(cache_dir.glob("*/0.npy"))) == 2
    assert [entry[0] for entry in entries] == list(range(5))


PLUGIN = """
from pathlib import Path
import numpy as np

def make(shift=0):
    X = np.loadtxt(Path(__file__).with_name("values.txt"), ndmin=2) + shift
    return {"X": X, "y": ["a", "b"], "X_test": X[:1], "y_test": ["b"]}
"""


def test_a_plug_in_is_never_stale(tmp_path, data_folder):
    def first_value(**keys):
        spec = {"name": "mine", "loader": "mine.py:make", "folder": str(tmp_path)}
        return load(spec | keys, "binary", data_folder).test.X[0, 0]

    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "values.txt").write_text("1\n2\n")
    assert first_value() == 1
    assert first_value(options={"shift": 5}) == 6
    (tmp_path / "values.txt").write_text("30\n2\n")
    assert first_value() == 30
    (tmp_path / "mine.py").write_text(PLUGIN.replace("+ shift", "* 2"))
    assert first_value() == 60
    for body, cause in [("return 3", "must return"), ("1 / 0", "ZeroDivisionError")]:
        (tmp_path / "mine.py").write_text(f"def make(): {body}")
        with pytest.raises(InputError, match=f"dataset mine.*{cause}"):
            first_value()


@pytest.mark.slow
def test_workers_get_the_rows_that_were_hashed_and_never_call_a_plug_in(tmp_path):
    (tmp_path / "dataset").mkdir()
    (tmp_path / "dataset" / "mine.yaml").write_text("loader: mine.py:make\nproblem: hinge\n")
    (tmp_path / "mine.py").write_text(
        "from pathlib import Path\n"
        "def make():\n"
        "    Path(__file__).with_name('called').touch(exist_ok=False)\n"
        "    return [[1.0], [-1.0]], [1, 0]\n"
    )
    runs = run("dataset=mine solver=bmrm lam=1,2", tmp_path / "out", config_dir=tmp_path, jobs=1, draw=False)
    assert sorted(set(runs["lam"])) == [1, 2] and set(runs["status"]) == {"converged"}


def test_the_examples_of_the_manual_run(tmp_path, data_folder):
    page = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```\w+\n# (mine/\S+)\n(.*?)```", page, re.S):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "mine" / "trial.csv").write_text("patient,dose,outcome\nA,1,ill\nB,3,well\n")
    catalog = Catalog([tmp_path / "mine"])
    assert load(catalog.get("dataset", "moons"), "binary", data_folder).facts["n_test"] == 100
    assert load(catalog.get("dataset", "trial"), "binary", data_folder).train.X.tolist() == [[-1], [1]]


@pytest.mark.slow
def test_importing_loads_nothing_heavy():
    code = "import sys, harness.data.load; print({'sklearn', 'pandas', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_standardising_leaves_a_column_that_varies_only_by_rounding_near_zero():
    total = np.random.default_rng(0).dirichlet(np.ones(5), 100).sum(axis=1, keepdims=True)
    (scaled,) = scale([total], Recipe.of({"normalize": "standard"}))
    assert np.ptp(total) > 0 and np.abs(scaled).max() < 1e-14
