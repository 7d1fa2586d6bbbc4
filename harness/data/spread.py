"""`dataset.shards=N`: a dataset's training rows, spread over the workers of a Dask cluster."""

import hashlib
import warnings
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from scipy.sparse import csr_array

from harness.config.catalog import Spec
from harness.data.downloads.locate import locate
from harness.data.examples import Columns, Examples
from harness.data.formats.options import ReadOptions
from harness.data.load import Dataset, describe, load
from harness.data.parts import check_alike, parts_of, read_parts
from harness.data.preprocessing.align import align
from harness.data.preprocessing.labels import as_targets, one_against_rest, scoring_data
from harness.data.preprocessing.recipe import Recipe
from harness.data.sources import DataFolder
from solvers.api.arrays import listing
from solvers.api.sharding import check_task, checked_shard, labels_of, rows_of, sharded_data
from solvers.linalg.data import Task
from solvers.linalg.shards.array import by_rows
from solvers.linalg.shards.cluster import DaskShards
from solvers.linalg.shards.rounds import Shard
from solvers.runtime.errors import InputError
from solvers.runtime.sources import text_digest

#: The keys of a recipe that a worker can apply to its own parts.
BY_PART = {"shards", "features", "first_index", "positive", "label_column", "weight", "ignore", "keep"}
BY_PART |= {"header", "decimal", "sheet"}


def spread(spec: Spec, task: Task, data_folder: DataFolder, client: Any) -> Dataset:
    """The workers read a folder of parts themselves. Any other dataset is loaded here, and sent to them."""
    check_task(task)
    recipe, paths = Recipe.of(spec), locate(spec, data_folder)
    assert recipe.shards
    if paths and paths[0].is_dir():
        return _read_by_workers(spec["name"], paths, recipe, task, client)
    dataset = load(spec, task, data_folder)
    train, pieces = dataset.train, _ranges(len(dataset.train.y), recipe.shards, "rows")
    parts = [
        (train.X[at], train.y[at], None if train.weights is None else train.weights[at]) for at in pieces
    ]
    with warnings.catch_warnings():  # As part of their tasks, the rows can be sent again if a worker dies.
        warnings.filterwarnings("ignore", "Sending large graph")
        X, y, weights = rows_of(DaskShards(client, Shard, parts))
    summary = f"{dataset.summary}; shards: {recipe.shards}"
    return replace(dataset, train=replace(train, X=X, y=y, weights=weights), summary=summary)


def _read_by_workers(name: str, paths: list[Path], recipe: Recipe, task: Task, client: Any) -> Dataset:
    for key, value in msgspec.structs.asdict(recipe).items():
        if key not in BY_PART and value != getattr(Recipe(), key):
            raise InputError(f"dataset.{key} needs all rows in one process: leave out it or dataset.shards")
    assert recipe.shards
    files, options = parts_of(paths[0]), recipe.read_options
    options = options._replace(training=client.submit(_columns, files[0], options, pure=False).result())
    if options.training and options.training.categories:
        names = listing([options.training.feature_names[j] for j in options.training.categories])
        raise InputError(f"{files[0]}: with dataset.shards every feature must be a number, unlike {names}")
    groups = [
        client.submit(read_parts, files[at], options, pure=False)
        for at in _ranges(len(files), recipe.shards, "parts")
    ]
    outlines = client.gather(client.map(_outline, groups))
    check_alike(outlines)
    if recipe.weight is not None and outlines[0].weights is None:
        raise InputError(f"{files[0]}: dataset.weight needs a table or NumPy arrays in a file")
    tests = [read_parts(parts_of(path), options._replace(weight_is_optional=True)) for path in paths[1:]]
    base, width = _base_and_width([*outlines, *tests], recipe)
    is_regression = task == "regression" and not recipe.positive_labels
    shards = DaskShards(client, _shard, [(group, base, width, is_regression) for group in groups])
    X, y, weights = rows_of(shards)
    tests = [align([outlines[0], test], width, [base])[1] for test in tests]
    if recipe.positive_labels:
        labels = labels_of(y)
        known = Examples(np.zeros((len(labels), 0)), labels, origin=str(paths[0]))
        known, *tests = one_against_rest([known, *tests], recipe.positive_labels)
        y = np.where(by_rows(np.isin, y, labels[known.y > 0]), 1, -1)
    train, test, notes = sharded_data(X, y, task, weights), None, list[str]()
    for part in tests:
        test, notes = scoring_data(as_targets(part) if is_regression else part, train)
    facts = {"n_samples": X.n, "n_features": X.d, "nnz": X.nnz, "n_classes": len(train.classes)}
    facts["n_test"] = len(test.y) if test else 0
    # The hashes leave out the number of shards, so that runs with any number share one optimum.
    settings = repr([msgspec.structs.replace(recipe, shards=None), task, width])
    hashes = [
        text_digest(repr([settings, client.gather(client.map(_hash, parts_of(p), pure=False))]))
        for p in paths
    ]
    summary = f"{name}: {len(files):,} parts; shards: {recipe.shards}; {describe(train, recipe, facts)}"
    notes += [f"{part.origin}: {warning}" for part in outlines for warning in part.warnings]
    return Dataset(train, test, hashes[0], "".join(hashes[1:]), summary, notes, facts)


def _ranges(size: int, shards: int, what: str) -> list[slice]:
    if shards > size:
        raise InputError(f"dataset.shards is {shards:,}, but there are only {size:,} {what} to divide")
    return [slice(*ends) for ends in pairwise(size * k // shards for k in range(shards + 1))]


def _columns(path: Path, options: ReadOptions) -> Columns | None:
    return read_parts([path], options).columns


def _outline(examples: Examples) -> Examples:
    """One row that stands for them all. In LIBSVM text, it is a row with the least index."""
    X, row = examples.X, 0
    if isinstance(X, csr_array) and X.nnz:
        row = int(np.searchsorted(X.indptr, X.indices.argmin(), side="right")) - 1
    return examples.take(np.array([row]))


def _base_and_width(parts: list[Examples], recipe: Recipe) -> tuple[int, int]:
    """LIBSVM indices start at 0 if any part has a 0."""
    indexed = [csr_array(part.X) for part in parts if part.indexed]
    base = min(recipe.index_bases or [int(X.indices.min(initial=1)) for X in indexed] or [0])
    return base, recipe.features or max(part.X.shape[1] - base * part.indexed for part in parts)


def _shard(examples: Examples, base: int, width: int, is_regression: bool) -> Shard:
    (examples,) = align([as_targets(examples) if is_regression else examples], width, [base])
    return checked_shard(
        f"the shard that begins with {examples.origin}", examples.X, examples.y, examples.weights
    )


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
