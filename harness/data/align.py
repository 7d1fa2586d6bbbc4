"""Giving a training file and a test file the same columns. Whatever is decided holds for both."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from harness.data.arrays import listing
from harness.data.examples import Examples, with_width
from solvers.errors import InputError


def align(parts: list[Examples], features: int | None) -> list[Examples]:
    """The training part decides the width, unless the dataset states its `features`."""
    from_zero = any(part.indexed and (part.X.indices == 0).any() for part in parts)  # type: ignore[union-attr]
    train, *tests = (_rebased(part, from_zero) if part.indexed else part for part in parts)
    width = features or train.X.shape[1]
    if train.X.shape[1] > width:
        raise InputError(f"{train.origin} has {train.X.shape[1]:,} features, but should have {width:,}")
    train = replace(train, X=with_width(train.X, width))
    return [train, *((_by_name if train.columns and t.columns else _by_position)(t, train) for t in tests)]


def _rebased(part: Examples, from_zero: bool) -> Examples:
    X = csr_array(part.X)
    if not from_zero:
        X = csr_array((X.data, X.indices - 1, X.indptr), shape=(X.shape[0], X.shape[1] - 1))
    return replace(part, X=X, form=f"{part.form}, indices from {0 if from_zero else 1}")


def _by_position(test: Examples, train: Examples) -> Examples:
    width, found = train.X.shape[1], test.X.shape[1]
    warnings = []
    if found > width or (found < width and not test.indexed):
        outcome = "the others are ignored" if found > width else "the missing ones are taken to be 0"
        warnings.append(f"{test.origin} has {found:,} features and the training data {width:,}: {outcome}")
    return replace(test, X=with_width(test.X, width), warnings=test.warnings + warnings)


def _by_name(test: Examples, train: Examples) -> Examples:
    if test.columns == train.columns:
        return _by_position(test, train)
    position = {name: at for at, name in enumerate(test.columns)}
    if len(position) < len(test.columns) or len(set(train.columns)) < len(train.columns):
        raise InputError(f"{test.origin}: its header differs from {train.origin}'s, and names are repeated")
    missing = [name for name in train.columns if name not in position]
    extra = sorted(position.keys() - set(train.columns))
    if missing and extra:
        raise InputError(
            f"{test.origin} has the columns {listing(extra)} where {train.origin} has {listing(missing)}: "
            "give them the same names"
        )
    warnings = [f"{test.origin} lacks the columns {listing(missing)}, which are taken to be 0"] * bool(
        missing
    )
    warnings += [f"{test.origin} has the extra columns {listing(extra)}, which are ignored"] * bool(extra)
    order = np.array([position.get(name, len(position)) for name in train.columns])
    X = with_width(test.X, len(position) + bool(missing))[:, order]
    return replace(test, X=with_width(X, train.X.shape[1]), warnings=test.warnings + warnings)
