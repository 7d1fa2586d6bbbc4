"""Filling in a table's missing values and coding its categories, both as learned from the training rows.

scikit-learn's transformers do the learning. What they found is kept as plain data and applied here, so that a
model file holds no pickle, and predicting need not wait a second for scikit-learn to be imported.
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
        from sklearn.impute import SimpleImputer
        from sklearn.preprocessing import OneHotEncoder

        X, texts = train.X, train.categories
        imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True).fit(X)
        medians = imputer.statistics_.copy()
        medians[list(texts)] = 0
        seen = OneHotEncoder().fit(X[:, list(texts)]).categories_ if texts else []
        categories = {j: [texts[j][int(c) - 1] for c in codes] for j, codes in zip(texts, seen, strict=True)}
        return cls(medians, imputer.indicator_.features_.tolist(), categories)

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
        numbers = X[:, self.numeric]
        numbers = np.where(np.isnan(numbers), self.medians[self.numeric], numbers)
        blocks = [np.hstack([numbers, np.isnan(X[:, self.marked])])]
        for j, known in self.categories.items():
            codes = positions(rows.categories[j], known)[X[:, j].astype(np.intp) - 1]
            at = np.flatnonzero(codes >= 0)
            blocks.append(sparse.csr_array((np.ones(len(at)), (at, codes[at])), (len(X), len(known))))
            if unseen is not None and len(at) < len(X):
                unseen[j] += len(X) - len(at)
        if len(blocks) == 1:
            return np.ascontiguousarray(blocks[0])
        whole = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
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
