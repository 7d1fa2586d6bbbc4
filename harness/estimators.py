"""scikit-learn estimators around `riskbench.solve`."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from harness.data.arrays import as_indicators, as_weights
from harness.data.weights import class_weighted
from harness.estimator_base import Classifier, Linear
from harness.solve import load_problem
from solvers.data import Array, Features
from solvers.errors import InputError
from solvers.problems.model import LinearModel


@dataclass(kw_only=True, repr=False, eq=False)
class LinearClassifier(Classifier, Linear):
    """A linear classifier whose distance from the optimum is certified: see `gap_` and `status_`.

    `problem` is any binary or multiclass problem, and the other arguments are `riskbench.solve`'s. `C`
    replaces `lam` by 1/(Cn). With more than two classes, the plain hinge becomes `multiclass_hinge`; any
    other binary problem, and the hinge with an intercept or other options, is solved for each class against
    the rest. A problem whose predictor is not linear in the features, such as `lpboost`, leaves no `coef_`.
    """

    problem: Any = "hinge"
    class_weight: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        spec, problem_class = load_problem(self.problem)
        if problem_class.task not in ("binary", "multiclass", "regression"):
            instead = "MultilabelClassifier" if problem_class.task == "multilabel" else "riskbench.solve"
            raise InputError(f"{spec['name']} does not predict one label from one row: use {instead}")
        X, y = self._validate(X, y)
        codes, options = self._encode(y), self._options()
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        if self.class_weight is not None:
            weights = class_weighted(codes, self.classes_, weights, self.class_weight)
        if weights is not None and not (totals := np.bincount(codes, weights)).all():
            if np.count_nonzero(totals) < 2:
                raise InputError("only one class has any weight, and classification needs two")
            kept, self.classes_ = weights > 0, self.classes_[totals > 0]
            X, codes, weights = X[kept], np.cumsum(totals > 0)[codes[kept]] - 1, weights[kept]
        X, codes, weights = self._rows(X, codes, weights)
        several = len(self.classes_) > 2
        if problem_class.task == "multiclass":
            self._solve(X, [codes], self.problem, weights, **options)
        elif several and self.problem == "hinge" and not options:
            equal = weights is None or weights.min() == weights.max()
            self._solve(X, [codes], "multiclass_hinge" if equal else "crammer_singer", weights)
        else:
            self._solve(X, self._one_against_the_rest(codes), self.problem, weights, **options)
        for stale in ("coef_", "intercept_"):
            self.__dict__.pop(stale, None)
        if type(self.results_[0].model).decision_function is LinearModel.decision_function:
            self.coef_ = np.vstack([result.w for result in self.results_])
            self.intercept_ = np.resize(np.hstack([result.b for result in self.results_]), len(self.coef_))
            if not several and len(self.coef_) == 2:
                self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)
        return self

    @available_if(lambda self: self.problem in ("logistic", "l1_logistic", "softmax"))
    def predict_proba(self, X: Any) -> Array:
        """Under a binary loss, more than two classes get their probabilities against the rest, rescaled."""
        scores = self.decision_function(X)
        if self.problem == "softmax" and scores.ndim == 2:
            return np.asarray(special.softmax(scores, axis=1))
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        return np.asarray(special.softmax(special.log_expit(scores), axis=1))

    def _scores(self, X: Features) -> Array:
        if not hasattr(self, "coef_"):
            return _one_score_for_two(super()._scores(X))
        scores = np.asarray(X @ self.coef_.T + self.intercept_)
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # Whatever the class weights, a plane through the origin cannot give one class all of the space.
        tags.classifier_tags.poor_score = not self.intercept
        return tags


@dataclass(kw_only=True, repr=False, eq=False)
class LinearRegressor(RegressorMixin, Linear):
    """A linear regressor whose distance from the optimum is certified: see `gap_` and `status_`.

    `problem` is any regression problem, and the other arguments are `riskbench.solve`'s. `C` replaces `lam`
    by 1/(Cn).
    """

    problem: Any = "least_squares"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        spec, problem_class = load_problem(self.problem)
        if problem_class.task != "regression":
            raise InputError(f"{spec['name']} is no regression problem: try least_squares, huber or lasso")
        X, y = self._validate(X, y, y_numeric=True)
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        X, y, weights = self._rows(X, y.astype(np.float64), weights)
        self._solve(X, [y], self.problem, weights, **self._options())
        self.coef_, self.intercept_ = self.results_[0].w, self.results_[0].b
        return self

    def predict(self, X: Any) -> Array:
        return np.asarray(self._features(X) @ self.coef_ + self.intercept_)


@dataclass(kw_only=True, repr=False, eq=False)
class KernelClassifier(Classifier):
    """The kernel SVM, with a certified gap. More than two classes are each solved against the rest.

    The Gaussian kernel is exp(−‖x − x′‖²/(2·sigma2)), and `sigma2=None` takes its width from the data.
    The other arguments are those of `riskbench.solve` for `kernel_hinge`. `C` replaces `lam` by 1/(Cn).
    """

    kernel: str = "gaussian"
    sigma2: float | None = None
    degree: int = 3
    coef0: float = 1.0
    intercept: bool = False
    cache_mb: float = 1024.0

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validate(X, y)
        names = ("kernel", "sigma2", "degree", "coef0", "intercept", "cache_mb")
        targets = self._one_against_the_rest(self._encode(y))
        self._solve(X, targets, "kernel_hinge", **{name: getattr(self, name) for name in names})
        self.intercept_ = np.array([result.b for result in self.results_])
        return self

    @property
    def dual_coef_(self) -> Array:
        """A row for each binary problem and a column for each training row."""
        return np.vstack([result.dual_coef for result in self.results_])

    @property
    def support_(self) -> Array:
        return np.flatnonzero(self.dual_coef_.any(axis=0))


@dataclass(kw_only=True, repr=False, eq=False)
class MultilabelClassifier(Classifier):
    """The multilabel hinge, with a certified gap. y is a 0/1 matrix, or a vector of one label a row.

    The loss only ranks a row's labels, so a label is predicted if it scores within `within_` of the row's
    best. The other arguments are those of `riskbench.solve` for `multilabel_hinge`.
    """

    delta: Any = 1.0

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validate(X, y, multi_output=True)
        self._matrix_dtype = y.dtype if type_of_target(y).startswith("multilabel") else None
        if self._matrix_dtype is not None:
            y = as_indicators(y.toarray() if sparse.issparse(y) else y)
            self.classes_ = np.arange(y.shape[1])
        else:
            y = self._encode(column_or_1d(y, warn=True))[:, None] == np.arange(len(self.classes_))
        self._solve(X, [y], "multilabel_hinge", delta=self.delta)
        self.coef_, self.within_ = self.results_[0].w, self.results_[0].within
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self, "results_")
        if self._matrix_dtype is None:
            return super().predict(X)
        return (self.decision_function(X) > 0).astype(self._matrix_dtype)

    def _scores(self, X: Features) -> Array:
        scores = super()._scores(X)
        if self._matrix_dtype is not None:
            return np.asarray(scores - scores.max(axis=1, keepdims=True) + self.within_)
        return _one_score_for_two(scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _one_score_for_two(scores: Array) -> Array:
    """Of two classes, scikit-learn wants only the second's lead over the first."""
    return np.diff(scores)[:, 0] if scores.shape[1:] == (2,) else scores
