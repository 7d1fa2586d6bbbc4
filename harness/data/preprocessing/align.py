"""Giving a training file and a test file the same features, or refusing a pair that does not match."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from harness.data.examples import Examples
from solvers.linalg.data import Array, Features
from solvers.runtime.errors import InputError

_SAMPLED_ROWS = 4000


def align(parts: list[Examples], features: int | None, bases: list[int]) -> list[Examples]:
    """Give the parts one width, which is at least the number of `features` that the dataset states.

    LIBSVM text leaves out zeros, so only there may the widths differ. A feature that only the test file has
    becomes a column of zeros in the training data, because it still counts in a kernel's distances.
    """
    bases = index_bases(parts, bases)
    train, *tests = (rebased(p, base) if p.indexed else p for p, base in zip(parts, bases, strict=True))
    width = features or train.X.shape[1]
    if train.X.shape[1] > width:
        raise InputError(f"{train.origin} has {train.X.shape[1]:,} features, but should have {width:,}")
    for test in tests:
        found = test.X.shape[1]
        if test.indexed and train.indexed:
            width = max(width, found)
        elif found > width or (found < train.X.shape[1] and not test.indexed):
            raise InputError(
                f"{test.origin} has {found:,} features and the training data {width:,}: "
                "give both the same columns"
            )
    return [replace(part, X=widened(part.X, width)) for part in (train, *tests)]


def index_bases(parts: list[Examples], stated: list[int]) -> list[int]:
    return (stated * 2)[: len(parts)] or [_common_base(parts)] * len(parts)


def _common_base(parts: list[Examples]) -> int:
    """Indices start at 0 if there is a 0. A test file may lack one, if nothing else sets it apart."""
    indexed = [csr_array(part.X) for part in parts if part.indexed]
    bases = [int(X.indices.min(initial=1)) for X in indexed]
    if len(indexed) == 2:
        train, test = indexed
        shift = bases[1] - bases[0]
        if shift == 0 or (shift == 1 and test.shape[1] <= train.shape[1]):
            shift = _shift(train, test)
        if shift:
            first, second = (0, 1) if shift > 0 else (1, 0)
            raise InputError(
                f"the indices seem to start at {first} in {parts[0].origin}, but at {second} in "
                f"{parts[1].origin}. If they do, set dataset.first_index=[{first},{second}]. If both files "
                f"number the features alike, set dataset.first_index={min(bases)}"
            )
    return min(bases, default=1)


def _shift(train: csr_array, test: csr_array) -> int:
    """Return 1 or -1 if the two files use the features alike only after that shift, and otherwise 0.

    This shows another base where the first feature is always zero, as the corner of an image is.
    """
    if (rows := min(train.shape[0], test.shape[0], _SAMPLED_ROWS)) < 20:
        return 0
    (used, p), (test_used, q) = _frequencies(train), _frequencies(test)

    def distance(shift: int) -> float:
        _, here, there = np.intersect1d(used + shift, test_used, assume_unique=True, return_indices=True)
        return float(p @ p + q @ q - 2 * p[here] @ q[there])

    # A shift must cut the distance by a quarter, and by three times what sampling could explain.
    unmoved = max(distance(0), 0)
    needed = max(unmoved / 4, 3 * np.sqrt(unmoved / rows), 1e-6)
    return next((shift for shift in (1, -1) if unmoved - distance(shift) > needed), 0)


def _frequencies(X: csr_array) -> tuple[Array, Array]:
    """Return the indices in a few thousand rows, and the fraction of those rows that has each."""
    rows = X[np.unique(np.linspace(0, X.shape[0] - 1, _SAMPLED_ROWS).astype(int))]
    used, counts = np.unique(rows.indices, return_counts=True)
    return used, counts / rows.shape[0]


def rebased(part: Examples, base: int) -> Examples:
    X = csr_array(part.X)
    if X.indices.min(initial=1) < base:
        raise InputError(
            f"{part.origin} has the index 0, but its indices are taken to start at 1: see dataset.first_index"
        )
    if base:
        X = csr_array((X.data, X.indices - 1, X.indptr), shape=(X.shape[0], X.shape[1] - 1))
    return replace(part, X=X, form=f"{part.form}, indices from {base}")


def widened(X: Features, width: int) -> Features:
    if X.shape[1] == width:
        return X
    X = csr_array(X)
    return csr_array((X.data, X.indices, X.indptr), shape=(X.shape[0], width))
