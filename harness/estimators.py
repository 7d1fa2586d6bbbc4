"""scikit-learn estimators around `riskbench.solve`."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from harness.columns import column_names, in_training_order
from harness.data.arrays import as_features, as_indicators
from harness.solve import Result, load_problem, solve
from solvers.data import Array, Features
from solvers.errors import InputError
from solvers.problems.model import LinearModel


@dataclass(kw_only=True, repr=False, eq=False)
class _Classifier(ClassifierMixin, BaseEstimator):
    """The arguments that `solve` takes, and the report of one solve, or of one for each class.

    The fields become the arguments of the constructor, which is where scikit-learn looks for parameters.
    """

    lam: float = 1e-4
    C: float | None = None
    solver: Any = "auto"
    solver_options: Mapping[str, Any] | None = None
    tol: float = 1e-6
    max_seconds: float | None = None
    max_iterations: int | None = None
    threads: int = 1
    seed: int = 0

    def decision_function(self, X: Any) -> Array:
        """A score for each row, positive for `classes_[1]`; with more classes, a score for each of them."""
        check_is_fitted(self, "results_")
        if not hasattr(self, "feature_names_in_"):  # scikit-learn checks only names that are all text.
            X = in_training_order(X, getattr(self, "_columns", None))
        return self._scores(as_features(validate_data(self, X, accept_sparse="csr", reset=False)))

    def predict(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _scores(self, X: Features) -> Array:
        scores = [result.decision_function(X) for result in self.results_]
        return scores[0] if len(scores) == 1 else np.column_stack(scores)

    def _validate(self, X: Any, y: Any, **options: Any) -> tuple[Any, Any]:
        self._columns = column_names(X)
        return validate_data(self, X, y, accept_sparse="csr", **options)

    def _encode(self, y: Array) -> Array:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"there is only one class ({self.classes_[0]}), and classification needs two")
        return codes

    def _one_against_the_rest(self, codes: Array) -> list[Array]:
        count = len(self.classes_)
        return [np.where(codes == code, 1, -1) for code in ([1] if count == 2 else range(count))]

    def _solve(self, X: Any, targets: list[Array], problem: Any, **options: Any) -> None:
        if self.C is not None and not (isinstance(self.C, Real) and 0 < self.C < np.inf):
            raise InputError(f"C must be a positive number or None, not {self.C!r}")
        self.lam_ = self.lam if self.C is None else 1 / (float(self.C) * X.shape[0])
        shared = ("solver", "solver_options", "tol", "max_seconds", "max_iterations", "threads", "seed")
        options |= {name: getattr(self, name) for name in shared}
        X = as_features(X)
        self.results_: list[Result] = [
            solve(X, y, problem=problem, lam=self.lam_, **options) for y in targets
        ]
        worst = max(self.results_, key=lambda result: (result.status != "converged", result.gap))
        self.status_, self.gap_ = worst.status, max(result.gap for result in self.results_)
        self.objective_ = sum(result.objective for result in self.results_)
        self.lower_bound_ = sum(result.lower_bound for result in self.results_)
        self.n_iter_ = max(result.iterations for result in self.results_)
        if worst.status != "converged":
            gap = f"a certified gap of {worst.gap:.2g}" if worst.gap < np.inf else "no certified gap"
            advice = (
                "raise max_iterations or max_seconds" if worst.status == "budget" else "scale the features"
            )
            warnings.warn(
                f"{type(self).__name__} stopped ({worst.status}) with {gap}, short of tol={self.tol:g}: "
                f"{advice}, raise tol or lam, or choose another solver",
                ConvergenceWarning,
                stacklevel=3,
            )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "results_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@dataclass(kw_only=True, repr=False, eq=False)
class LinearClassifier(_Classifier):
    """A linear classifier whose distance from the optimum is certified: see `gap_` and `status_`.

    `problem` is any binary or multiclass problem, and the other arguments are `riskbench.solve`'s. `C`
    replaces `lam` by 1/(Cn). With more than two classes, the plain hinge becomes `multiclass_hinge`; any
    other binary problem, and the hinge with an intercept or other options, is solved for each class against
    the rest. A problem whose predictor is not linear in the features, such as `lpboost`, leaves no `coef_`.
    """

    problem: Any = "hinge"
    intercept: bool = False
    problem_options: Mapping[str, Any] | None = None

    def fit(self, X: Any, y: Any) -> Self:
        spec, problem_class = load_problem(self.problem)
        if problem_class.task not in ("binary", "multiclass", "regression"):
            instead = "MultilabelClassifier" if problem_class.task == "multilabel" else "riskbench.solve"
            raise InputError(f"{spec['name']} does not predict one label from one row: use {instead}")
        X, y = self._validate(X, y)
        codes = self._encode(y)
        options = dict(self.problem_options or {}) | ({"intercept": self.intercept} if self.intercept else {})
        several = len(self.classes_) > 2
        if problem_class.task == "multiclass":
            self._solve(X, [codes], self.problem, **options)
        elif several and self.problem == "hinge" and not options:
            self._solve(X, [codes], "multiclass_hinge")
        else:
            self._solve(X, self._one_against_the_rest(codes), self.problem, **options)
        for stale in ("coef_", "intercept_"):
            self.__dict__.pop(stale, None)
        if type(self.results_[0].model).decision_function is LinearModel.decision_function:
            self.coef_ = np.vstack([result.w for result in self.results_])
            self.intercept_ = np.resize(np.hstack([result.b for result in self.results_]), len(self.coef_))
            if not several and len(self.coef_) == 2:
                self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)
        return self

    @available_if(lambda self: self.problem in ("logistic", "l1_logistic"))
    def predict_proba(self, X: Any) -> Array:
        """With more than two classes, each one's probability against the rest, scaled to sum to 1."""
        scores = self.decision_function(X)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        return np.asarray(special.softmax(special.log_expit(scores), axis=1))

    def _scores(self, X: Features) -> Array:
        if not hasattr(self, "coef_"):
            return _one_score_for_two(super()._scores(X))
        scores = np.asarray(X @ self.coef_.T + self.intercept_)
        return scores[:, 0] if len(self.coef_) == 1 else scores


@dataclass(kw_only=True, repr=False, eq=False)
class KernelClassifier(_Classifier):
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
class MultilabelClassifier(_Classifier):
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
