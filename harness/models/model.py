"""A fitted model as plain data, from a table's raw columns to predictions."""

import warnings
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from harness.data.examples import Columns, Examples
from harness.data.preprocessing.align import widened
from harness.data.preprocessing.encoding import Encoding, new_categories
from solvers.api.arrays import read_only_rows
from solvers.api.columns import naming_columns
from solvers.api.features import as_features, checked_product
from solvers.linalg.data import Array, Features
from solvers.problems.model import best_classes, probabilities
from solvers.runtime.errors import InputError

ModelTask: TypeAlias = Literal["classification", "multilabel", "regression"]
#: This says how scores become a mean or probabilities. Under "identity", a classifier has no probabilities.
Link: TypeAlias = Literal["identity", "log", "logistic", "softmax"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SavedModel:
    """The model of a model file, as `load_model` returns it.

    Attributes
    ----------
    task : {"classification", "multilabel", "regression"}
        What it predicts.
    classes : ndarray of shape (n_classes,)
        The labels, in the order of the scores. A regression has none.
    coef : ndarray of shape (n_scores, n_features)
        The weights of `feature_names`. With a kernel, they are those of the support vectors.
    intercept : ndarray of shape (n_scores,)
        The intercepts.
    about : dict
        How it was fitted: `problem`, `lam`, the certified `gap` and the like.
    link, within, kernel, support_vectors, columns, encoding, scaling, first_index
        The other parts of the file, which the manual describes.
    """

    __module__ = "riskbench"

    task: ModelTask
    classes: Array
    coef: Array
    intercept: Array
    columns: Columns
    link: Link = "identity"
    within: float = 0.0
    kernel: dict[str, Any] | None = None
    support_vectors: Features | None = None
    encoding: Encoding | None = None
    #: This is a `Scaling` or None. The class is slow to import, and most models have none.
    scaling: Any = None
    #: Where the indices of LIBSVM text start, if training has shown it.
    first_index: Literal[0, 1] | None = None
    about: dict[str, Any] = field(default_factory=dict)

    @property
    def feature_names(self) -> list[str]:
        """The name of each feature after the table's columns are encoded, such as `Home=rent`."""
        names = self.columns.feature_names
        return self.encoding.feature_names(names) if self.encoding else names

    @property
    def has_probabilities(self) -> bool:
        return self.link in ("logistic", "softmax")

    def predict(self, X: Any) -> Array:
        """Predict a label or a number for each row, or a row of 0 and 1 for a multilabel task.

        X is a frame with the training table's raw columns, in any order and among any others. It may also be
        an array or a sparse matrix of the columns that the model uses, in their order.
        """
        return self.decided(self.decision_function(X))

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes` for each row. The loss must have been logistic or softmax."""
        return self.probabilities(self.decision_function(X))

    def decision_function(self, X: Any) -> Array:
        """A score for each row, positive for `classes[1]`; with more classes, a score for each of them."""
        from harness.data.formats.table.frames import from_frame, training_columns

        with naming_columns(X := training_columns(X, self.columns)):
            scores = self.scores(from_frame(X, self.columns, bool(self.encoding)), unseen := Counter[int]())
        for note in new_categories(unseen, self.columns.feature_names) if unseen else ():
            warnings.warn(note, stacklevel=2)
        return scores

    def scores(self, rows: Examples, unseen: Counter[int] | None = None) -> Array:
        """Score rows as a reader gives them. Further features count only in a Gaussian kernel's distances."""
        X = self.encoding.apply(rows, unseen) if self.encoding else rows.X
        width = self.encoding.n_features if self.encoding else len(self.columns.features)
        X, further = (X[:, :width], X[:, width:]) if X.shape[1] > width else (X, None)
        X = self.scaling.applied(as_features(X)) if self.scaling else X
        scores = checked_product(X, self.coef.T) if self.kernel is None else self._responses(X, further)
        scores += self.intercept
        if self.task == "multilabel":
            return np.asarray(scores - scores.max(axis=1, keepdims=True) + self.within)
        return np.asarray(scores[:, 0] if len(self.coef) == 1 else scores)

    def _responses(self, X: Features, further: Features | None) -> Array:
        from solvers.linalg.kernels.expansion import expansion
        from solvers.linalg.kernels.functions import Kernel

        assert self.kernel is not None and self.support_vectors is not None
        vectors, kernel = self.support_vectors, Kernel(**self.kernel)
        if further is not None:
            X = sparse.hstack([sparse.csr_array(X), further], format="csr")
            vectors = widened(vectors, X.shape[1])
        return expansion(kernel, vectors, self.coef, read_only_rows(as_features(X)))

    def decided(self, scores: Array) -> Array:
        if self.task == "regression":
            return np.exp(scores) if self.link == "log" else scores
        if self.task == "multilabel":
            return (scores > 0).astype(np.uint8)
        return self.classes[best_classes(scores)]

    def probabilities(self, scores: Array) -> Array:
        if not self.has_probabilities:
            raise InputError("this model has no probabilities: fit a classifier with problem=logistic")
        return probabilities(scores, apart=self.link == "logistic")

    def __repr__(self) -> str:
        facts = "".join(f", {key}={value!r}" for key, value in self.about.items())
        return f"SavedModel({self.task}, {len(self.columns.features):,} columns{facts})"
