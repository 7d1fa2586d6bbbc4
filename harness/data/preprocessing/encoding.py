"""Filling in a table's missing values and coding its categories, both as learned from the training rows.

The result is that of scikit-learn's transformers, which take four times as long, and longer than the fits of
a cross-validation. What is learned is plain data, so that a model file holds no pickle.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from harness.data.examples import Examples
from harness.data.preprocessing.labels import positions
from solvers.api.arrays import listing
from solvers.linalg.data import Array, Features
from solvers.runtime.errors import InputError


@dataclass(frozen=True)
class Encoding:
    """The features are the columns of numbers, then the marks of missing values, and then the categories.

    Columns are counted among those that the reader returned.
    """

    #: A missing number becomes the median of its column. A column of categories has 0 here.
    medians: Array
    #: Each of these columns lacked a value in training, and so has a feature that is 1 where it does.
    marked: list[int]
    #: Each category has a feature that is 1 in its rows. Any other has none.
    categories: dict[int, list[str]]

    @classmethod
    def learn(cls, train: Examples) -> "Encoding":
        X, texts = train.X, train.categories
        gaps, medians = np.isnan(X), np.zeros(X.shape[1])
        numeric = [j for j in np.flatnonzero(~gaps.all(axis=0)) if j not in texts]
        medians[numeric] = np.nanmedian(X[:, numeric], axis=0)
        seen = {j: np.bincount(X[:, j].astype(np.intp))[1:].nonzero()[0] for j in texts}
        categories = {j: [texts[j][code] for code in codes] for j, codes in seen.items()}
        return cls(medians, np.flatnonzero(gaps.any(axis=0)).tolist(), categories)

    @property
    def numeric(self) -> list[int]:
        return [j for j in range(len(self.medians)) if j not in self.categories]

    @property
    def n_features(self) -> int:
        return len(self.numeric) + len(self.marked) + sum(map(len, self.categories.values()))

    def apply(self, rows: Examples, unseen: Counter[int] | None = None) -> Features:
        """Return the features. `unseen` counts the cells of each column whose category is a new one."""
        if self.categories and not rows.categories:
            raise InputError("the training data has columns of text, so this must be a table too")
        if not isinstance(X := rows.X, np.ndarray):
            if self.marked:
                raise InputError("the training data has missing values, so this must be a table too")
            return X
        # A row has a value for each number and mark, and then a 1 for each column of categories.
        values = X.take([*(numeric := self.numeric), *self.marked, *self.categories], axis=1)
        count, plain = len(numeric), len(numeric) + len(self.marked)
        gaps = np.isnan(values)
        np.copyto(values[:, :count], self.medians[numeric], where=gaps[:, :count])
        values[:, count:plain] = gaps[:, count:plain]
        if not self.categories:
            return values
        features, first = np.tile(np.arange(values.shape[1]), (len(X), 1)), plain
        for at, (j, known) in enumerate(self.categories.items(), plain):
            codes = positions(rows.categories[j], known)[values[:, at].astype(np.intp) - 1]
            values[:, at], features[:, at], first = codes >= 0, first + codes.clip(0), first + len(known)
            if unseen is not None and (strangers := int(np.count_nonzero(codes < 0))):
                unseen[j] += strangers
        starts = np.arange(0, values.size + 1, values.shape[1])
        whole = sparse.csr_array((values.ravel(), features.ravel(), starts), (len(X), first))
        whole.eliminate_zeros()
        return whole.toarray() if 2 * whole.nnz >= np.prod(whole.shape) else whole

    def feature_names(self, names: list[str]) -> list[str]:
        return [
            *(names[j] for j in self.numeric),
            *(f"{names[j]} is missing" for j in self.marked),
            *(
                f"{names[j]}={t}" if t else f"{names[j]} is missing"
                for j, ts in self.categories.items()
                for t in ts
            ),
        ]

    def describe(self, train: Examples) -> list[str]:
        """Say what is done to the training rows."""
        names, clauses = train.feature_names, []
        if self.categories:
            count = sum(map(len, self.categories.values()))
            clauses.append(
                f"one-hot coded as {count:,} features: {listing([names[j] for j in self.categories])}"
            )
        if self.marked:
            count = np.isnan(train.X[:, self.marked]).sum()
            clauses.append(
                f"{count:,} missing value{'s' * int(count > 1)} marked and filled in with the median: "
                f"{listing([names[j] for j in self.marked])}"
            )
        return clauses


def has_gaps(rows: Examples) -> bool:
    return rows.columns is not None and bool(np.isnan(rows.X).any())


def encoded(parts: list[Examples]) -> tuple[list[Examples], list[str]]:
    """Encode each part as learned from the first, if any has text or missing values, and describe that."""
    if not any(part.categories or has_gaps(part) for part in parts):
        return parts, []
    train = parts[0] if isinstance(parts[0].X, np.ndarray) else replace(parts[0], X=parts[0].X.toarray())
    encoding, unseen = Encoding.learn(train), Counter[int]()
    clauses = encoding.describe(train)
    for test in filter(has_gaps, parts[1:]):
        clauses.append(f"missing test values filled in from the training rows: {np.isnan(test.X).sum():,}")
    parts = [replace(part, X=encoding.apply(part, unseen)) for part in parts]
    return parts, clauses + new_categories(unseen, train.feature_names)


def new_categories(unseen: Counter[int], names: list[str]) -> list[str]:
    columns = listing([names[j] for j in sorted(unseen)])
    return [f"cells with a category that training never saw: {unseen.total():,}, in {columns}"] * bool(unseen)
