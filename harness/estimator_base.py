"""What the scikit-learn estimators share: `solve`'s arguments, checks of input, and the report of a fit."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.columns import column_names, in_training_order
from harness.config.binding import built, problem_keywords
from harness.data.arrays import as_features
from harness.solve import Result, load_problem, solve
from solvers.data import Array, Features, placeholder
from solvers.errors import InputError
from solvers.problems.loss import Loss

MERGED_ENTRIES = 2000


@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):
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

    def _features(self, X: Any) -> Features:
        check_is_fitted(self, "results_")
        if not hasattr(self, "feature_names_in_"):  # scikit-learn checks only names that are all text.
            X = in_training_order(X, getattr(self, "_columns", None))
        return as_features(validate_data(self, X, accept_sparse="csr", reset=False))

    def _validate(self, X: Any, y: Any, **options: Any) -> tuple[Any, Any]:
        self._columns = column_names(X)
        return validate_data(self, X, y, accept_sparse="csr", **options)

    def _solve(
        self, X: Any, targets: list[Array], problem: Any, weights: Array | None = None, /, **options: Any
    ) -> None:
        if self.C is not None and not (isinstance(self.C, Real) and 0 < self.C < np.inf):
            raise InputError(f"C must be a positive number or None, not {self.C!r}")
        count = X.shape[0] if weights is None else float(weights.sum())
        self.lam_ = self.lam if self.C is None else 1 / (float(self.C) * count)
        options |= {} if weights is None else {"sample_weight": weights}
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


class Classifier(ClassifierMixin, Estimator):
    def decision_function(self, X: Any) -> Array:
        """A score for each row, positive for `classes_[1]`; with more classes, a score for each of them."""
        return self._scores(self._features(X))

    def predict(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _scores(self, X: Features) -> Array:
        scores = [result.decision_function(X) for result in self.results_]
        return scores[0] if len(scores) == 1 else np.column_stack(scores)

    def _encode(self, y: Array) -> Array:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"there is only one class ({self.classes_[0]}), and classification needs two")
        return codes

    def _one_against_the_rest(self, codes: Array) -> list[Array]:
        count = len(self.classes_)
        return [np.where(codes == code, 1, -1) for code in ([1] if count == 2 else range(count))]


@dataclass(kw_only=True, repr=False, eq=False)
class Linear(Estimator):
    problem: Any = None
    regularizer: Any = None
    intercept: bool = False
    problem_options: Mapping[str, Any] | None = None

    @property
    def penalty(self) -> str | None:
        """ "l1" where a norm alone regularizes. `SelectFromModel` then keeps the weights that are not 0."""
        spec, kind = load_problem(self.problem)
        made = built(kind, *problem_keywords(kind, spec, self._options()), placeholder(kind.task), 1.0)
        penalty = made.scaled_regularizer() if isinstance(made, Loss) else None
        return "l1" if penalty and penalty.sparse and not penalty.strength else None

    def _options(self) -> dict[str, Any]:
        given = {"intercept": self.intercept, "regularizer": self.regularizer}
        return dict(self.problem_options or {}) | {key: value for key, value in given.items() if value}

    def _rows(self, X: Any, y: Array, weights: Array | None) -> tuple[Features, Array, Array | None]:
        """Small data is sorted and its equal rows merged, so that a weight of 2 is exactly a repeated row.

        On larger data the two fits agree within `tol`.
        """
        X, kind = as_features(X), load_problem(self.problem)[1]
        if self.solver != "auto" or not kind.takes_sample_weights or math.prod(X.shape) > MERGED_ENTRIES:
            return X, y, weights
        table = np.column_stack([X if isinstance(X, np.ndarray) else X.toarray(), y])
        counted = slice(None) if weights is None else weights > 0
        rows, which = np.unique(table[counted], axis=0, return_inverse=True)
        totals = np.bincount(which.ravel(), None if weights is None else weights[counted])
        return np.ascontiguousarray(rows[:, :-1]), rows[:, -1].astype(y.dtype), totals.astype(np.float64)
