"""Examples in the one form that every problem reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Features: TypeAlias = Array | csr_array
Task: TypeAlias = Literal["binary", "multiclass", "multilabel", "regression", "sequence", "none"]
CONVERTED_ENTRIES, FURTHER_ROWS = 2**16, 64  # With the further rows, a column's part of a block is long.


def doubles(X: Features) -> Features:
    return X.astype(np.float64, copy=False) if isinstance(X, np.ndarray) else X


def dense(X: Features) -> Array:
    return doubles(X) if isinstance(X, np.ndarray) else X.toarray()


def double_blocks(X: Array) -> Iterator[tuple[slice, Array]]:
    """Ranges of rows as BLAS takes them. Any that must be converted are few enough to stay in the cache."""
    is_ready = X.dtype == np.float64 and X.flags.forc
    step = len(X) + 1 if is_ready else CONVERTED_ENTRIES // X.shape[1] + FURTHER_ROWS
    for start in range(0, len(X) or 1, step):
        yield (at := slice(start, start + step)), X[at] if is_ready else X[at].astype(np.float64)


@dataclass(frozen=True)
class Data:
    """Checked, encoded examples. The arrays may be read-only, and nothing writes to them.

    X is float64: C-contiguous, or CSR with sorted, distinct int32 indices. An array may be float32 for a
    problem that `takes_singles`. y depends on the task:

    - binary: float64, -1 for `classes[0]` and +1 for `classes[1]`;
    - multiclass and sequence: int32 positions in `classes`;
    - multilabel: a uint8 0/1 matrix, examples × classes;
    - regression: float64.

    In test data, a label that training never saw is 0 (binary) or -1 (multiclass, sequence), so that no
    prediction matches it. In a multilabel task it has a column of its own, after those of the `classes`.
    Sequence s holds the rows from `offsets[s]` up to `offsets[s + 1]` (int64).
    `weights`, if there are any, are float64, one a row, finite, not negative and not all 0.
    """

    X: Features
    y: Array
    task: Task
    classes: Array = field(default_factory=lambda: np.empty(0))
    offsets: Array | None = None
    weights: Array | None = None


class Placeholder(Data):
    """Made-up rows, against which no option is to be checked."""


def placeholder(task: Task) -> Data:
    """A few made-up rows: enough to build a problem and ask what it can do, before any file is read."""
    if task == "none":
        return Placeholder(np.zeros((0, 0)), np.zeros(0), task)
    X = np.sin(np.arange(24.0) ** 2).reshape(8, 3)
    codes = np.arange(8, dtype=np.int32) % 2
    if task in ("binary", "regression"):
        return Placeholder(X, 2.0 * codes - 1.0, task, np.array([-1, 1]))
    if task == "multilabel":
        return Placeholder(X, np.eye(2, dtype=np.uint8)[codes], task, np.arange(2))
    return Placeholder(X, codes, task, np.arange(2), np.array([0, 3, 8]) if task == "sequence" else None)
