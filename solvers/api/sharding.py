"""Dask arrays, and memory-mapped files that are larger than memory, checked and encoded where they lie."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from itertools import pairwise
from operator import attrgetter
from typing import Any, TypeVar, cast

import numpy as np

from solvers.api.arrays import as_weights, rows_with_weight
from solvers.api.features import as_features
from solvers.api.labels import as_data, as_labels, distinct, encode
from solvers.api.limits import MAX_CLASSES
from solvers.linalg.data import Array, Data, Task
from solvers.linalg.shards.array import Sharded, by_rows, gathered
from solvers.linalg.shards.matrix import ShardedMatrix, measured
from solvers.linalg.shards.rounds import SHARD, LocalShards, MappedShard, Shard, Shards
from solvers.runtime.errors import InputError
from solvers.runtime.memory import memory_size
from solvers.runtime.subjects import about

#: A file is read in blocks of so many entries, or in so many blocks if that makes them larger.
BLOCK_ENTRIES, MOST_BLOCKS = 2**22, 256
M = TypeVar("M", bound=Callable[..., Any])


def is_dask(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__")


def is_sharded(X: Any) -> bool:
    """Whether a fit leaves these rows where they are. With no Dask client, they come into this process."""
    if isinstance(X, np.memmap):
        is_usable = X.dtype == np.float64 and X.flags.c_contiguous  # Any other would be copied.
        return X.ndim == 2 and 8 * X.size * (1 if is_usable else 2) > memory_size()
    return isinstance(X, ShardedMatrix) or (is_dask(X) and _client() is not None)


def computed(*values: Any) -> list[Any]:
    """These values, with any Dask collection among them brought into this process."""
    return [each.compute() if is_dask(each) else each for each in values]


def sharded_rows(X: Any, y: Any, weights: Any) -> tuple[Any, Any, Any]:
    """The checked rows, labels and weights, without the rows of weight 0."""
    if isinstance(X, ShardedMatrix):
        return X, y, weights
    if y is None:
        raise InputError("y is missing")
    return rows_of(_dask_shards(X, y, weights) if is_dask(X) else _mapped_shards(X, y, weights))


def rows_of(shards: Shards) -> tuple[Any, Any, Any]:
    """The matrix, the labels and the weights that these shards hold."""
    X = measured(shards, attrgetter("matrix"), SHARD)
    samples, have_weights = zip(*shards.gather(_samples, (SHARD,)), strict=True)
    if len({sample.dtype.kind in "biuf" for sample in samples}) > 1:
        raise InputError("the labels are numbers in some shards and text in others")
    y, weights = (
        Sharded(shards, sample, attrgetter(name), SHARD)
        for name, sample in (("y", np.concatenate(samples)), ("weights", np.zeros(0)))
    )
    if any(have_weights) and not all(have_weights):
        raise InputError("some shards have weights, and others have none")
    return X, y, weights if any(have_weights) else None


def sharded_data(X: Any, y: Any, task: Task, weights: Any) -> Data:
    """As `as_data`. The classes are those of all shards together."""
    check_task(task)
    labels = gathered(_first_labels, y)[0] if task == "regression" else labels_of(y)
    data = as_data(np.zeros((len(labels), 1)), labels, task)
    y = y.astype(np.float64) if task == "regression" else by_rows(encode, y, data.classes, task)
    return replace(data, X=X, y=y, weights=weights)


def check_task(task: Task) -> None:
    if task not in ("binary", "multiclass", "regression"):
        raise InputError(f"a {task} problem needs all rows in one process, and cannot take shards")


def labels_of(y: Any) -> Array:
    """The distinct labels of all shards, or enough of them to show that they are too many."""
    return distinct(np.concatenate(gathered(_distinct, y)))


def checked_shard(name: str, X: Any, y: Any, weights: Any, is_held: bool = False) -> Shard:
    """`is_held` says whether Dask keeps X for its own sake."""
    with about(f"in {name}"):
        if hasattr(X, "to_scipy_sparse"):
            X = X.to_scipy_sparse()
        y, weights, rows = _checked_labels(X.shape[0], y, weights)
        features = as_features(X, rows=rows)
    given, kept = (a if isinstance(a, np.ndarray) else getattr(a, "data", 0) for a in (X, features))
    return Shard(features, y, weights, is_held and np.may_share_memory(given, kept))


def in_blocks(method: M) -> M:
    """Let a method of prediction take a Dask array, for which it returns one, or a large mapped file."""

    @wraps(method)
    def predict(self: Any, X: Any, *rest: Any, **options: Any) -> Any:
        if type(X) is np.ndarray or not (is_dask(X) or is_sharded(X)):
            return method(self, X, *rest, **options)
        if any(value is not None for value in (*rest, *options.values())):  # A sequence may span blocks.
            return method(self, *computed(X), *rest, **options)
        on_block = partial(_on_block, self, method.__name__)
        if not is_dask(X):
            return np.concatenate([on_block(np.asarray(X[rows])) for rows in _blocks(X)])
        import dask.array as da
        from dask import delayed

        X = X if hasattr(X, "columns") else _in_row_blocks(X)
        empty = on_block(X._meta if hasattr(X, "columns") else np.zeros((0, X.shape[1])))
        counts = X.chunks[0] if hasattr(X, "chunks") else [math.nan] * X.npartitions
        task = delayed(on_block)
        return da.concatenate(
            [
                da.from_delayed(task(block), (count, *empty.shape[1:]), meta=empty)
                for block, count in zip(_delayed(X), counts, strict=True)
            ]
        )

    return cast(M, predict)


def _on_block(model: Any, method: str, X: Any) -> Array:
    X = X.to_scipy_sparse() if hasattr(X, "to_scipy_sparse") else X
    if X.shape[0]:
        return np.asarray(getattr(model, method)(X))
    one_row = X.reindex([0], fill_value=0) if hasattr(X, "columns") else np.zeros((1, X.shape[1]))
    return np.asarray(getattr(model, method)(one_row))[:0]


def _client() -> Any:
    try:
        from distributed import get_client

        return get_client()
    except (ImportError, ValueError):
        return None


def _dask_shards(X: Any, y: Any, weights: Any) -> Shards:
    from distributed import futures_of

    from solvers.linalg.shards.cluster import DaskShards

    X = _in_row_blocks(X.to_dask_array() if hasattr(X, "columns") else X)
    is_held = len(futures_of(X)) >= X.numblocks[0]
    columns = [_delayed(X), _beside(X, y, "y"), _beside(X, weights, "sample_weight")]
    parts = [(f"block {k} of the rows", *part, is_held) for k, part in enumerate(zip(*columns, strict=True))]
    return DaskShards(_client(), checked_shard, parts)


def _in_row_blocks(X: Any) -> Any:
    if X.ndim != 2:
        raise InputError(f"X must be a matrix of rows × features, but it has shape {X.shape}")
    return X if X.numblocks[1] == 1 else X.rechunk({1: -1})


def _delayed(collection: Any) -> list[Any]:
    blocks = collection.to_delayed()
    return blocks if isinstance(blocks, list) else blocks.ravel().tolist()


def _beside(X: Any, values: Any, name: str) -> list[Any]:
    """The part of `values` that goes with each block of X."""
    import dask.array as da

    if values is None or np.isscalar(values):
        return [values] * X.numblocks[0]
    if hasattr(values, "to_dask_array"):
        values = values.to_dask_array()
    elif not is_dask(values):
        values = da.from_array(_unchecked(values), -1, name=False)
    if math.isnan(X.shape[0] + values.shape[0]) and values.numblocks[0] != X.numblocks[0]:
        X, values = X.compute_chunk_sizes(), values.copy().compute_chunk_sizes()
    if not math.isnan(X.shape[0] + values.shape[0]):
        if X.shape[0] != values.shape[0]:
            raise InputError(f"X has {X.shape[0]} rows, but {name} has {values.shape[0]}")
        values = values.rechunk({0: X.chunks[0]})
    return _delayed(values if values.ndim == 1 else values.rechunk({1: -1}))


def _unchecked(values: Any) -> Array:
    """An array that keeps what the checks must see: a mask, or a NaN among text."""
    array = np.asanyarray(values)
    return np.array(values, dtype=object) if array.dtype.kind == "U" and array is not values else array


def _mapped_shards(X: Array, y: Any, weights: Any) -> Shards:
    y, shards = _unchecked(y), []
    weights = None if weights is None else as_weights(weights, len(X))
    if y.shape[:1] != X.shape[:1]:
        raise InputError(f"X has {len(X)} rows, but y has shape {y.shape}")
    for block in _blocks(X):
        with about(f"in the block that begins at row {block.start}"):
            own = None if weights is None else weights[block]
            labels, own, rows = _checked_labels(len(X[block]), y[block], own)
            as_features(X[block], rows=rows)
        shards.append(MappedShard(X[block], labels, own, rows))
    return LocalShards(list(shards))


def _blocks(X: Array) -> list[slice]:
    count = min(math.ceil(X.size / BLOCK_ENTRIES), MOST_BLOCKS, len(X))
    return [slice(*ends) for ends in pairwise(len(X) * k // count for k in range(count + 1))]


def _checked_labels(n: int, y: Any, weights: Any) -> tuple[Array, Array | None, Array | None]:
    """The labels and weights of the rows that have weight, and a mask of those if they are not all."""
    if len(y) != n:
        raise InputError(f"X has {n} rows, but y has {len(y)}")
    if weights is not None:
        is_weightless = np.shape(weights) in ((), (n,), (n, 1)) and not np.any(np.asarray(weights) != 0)
        weights = np.zeros(n) if is_weightless else as_weights(weights, n)
    rows, weights = rows_with_weight(weights)
    if (y := as_labels(y, rows=rows)).ndim == 2:
        raise InputError(f"y has {y.shape[1]} columns, and rows in shards can have only one label each")
    return y, weights, rows


def _samples(shard: Shard) -> tuple[Array, bool]:
    return shard.y[:0], shard.weights is not None


def _first_labels(y: Array) -> Array:
    return y[:10]


def _distinct(y: Array) -> Array:
    return distinct(y)[: MAX_CLASSES + 1]
