"""What the scikit-learn estimators share: `solve`'s arguments, checks of input, and the report of a fit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from solvers.api.arrays import as_weights, column_names, read_only_rows, refuse_masked, rows_with_weight
from solvers.api.binding import load_problem
from solvers.api.budget import Seed, checked_limits
from solvers.api.columns import in_training_order, naming_columns
from solvers.api.features import Checked, as_features
from solvers.api.fit import DATA_OPTIONS, Fit, can_solve, unfitted
from solvers.api.labels import as_labels, distinct
from solvers.api.notice import long_fit_notice
from solvers.api.result import Result
from solvers.api.sharding import computed, in_blocks, is_sharded, labels_of, sharded_rows
from solvers.api.solve import warn_unconverged
from solvers.api.typed import bounded
from solvers.linalg.data import Array, Features, dense
from solvers.linalg.shards.array import Sharded, by_rows
from solvers.problems.linear.loss import Loss
from solvers.problems.model import best_classes
from solvers.runtime.errors import InputError

MERGED_ENTRIES = 2000

#: "auto" fits the best intercept that the problem and the solver allow. True insists on an unregularized one.
Intercept: TypeAlias = bool | Literal["auto"]


@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):
    """The arguments that `solve` takes, and the report of one solve, or of one for each class.

    The fields become the arguments of the constructor, which is where scikit-learn looks for parameters.
    """

    lam: float | None = None
    C: float | None = None
    intercept: Intercept = "auto"
    solver: Any = "auto"
    solver_options: Mapping[str, Any] | None = None
    tol: float = 1e-6
    max_seconds: float | None = None
    max_iterations: int | None = None
    threads: int | None = 1
    seed: Seed = 0

    if TYPE_CHECKING:  # `fit` sets this. As a field it would become a parameter.
        n_features_in_: int = field(init=False)

    def _new_rows(self, X: Any) -> Any:
        """Rows to predict on, with the columns of the training rows. Their values are not yet checked."""
        if not hasattr(self, "results_"):
            check_is_fitted(self)
        has_names = hasattr(self, "feature_names_in_")
        if not has_names:  # scikit-learn checks only names that are all text.
            X = in_training_order(X, getattr(self, "_columns", None))
        if not _is_usual(X):
            refuse_masked(X, "X")
            X = validate_data(self, X, accept_sparse="csr", reset=False)
        elif has_names or X.shape[1] != self.n_features_in_ or hasattr(X, "columns"):
            validate_data(self, X, reset=False, skip_check_array=True)
        return X

    def _validate(self, X: Any, y: Any, **options: Any) -> tuple[Features, Any]:
        """Checked training data. Unusual input goes through scikit-learn, whose errors its users expect."""
        if isinstance(X, Sharded):  # These rows have been checked where they lie.
            return X, y
        self._columns = column_names(X)
        labels = np.asarray(y) if hasattr(y, "to_numpy") else y
        if _is_usual(X) and _is_real(labels) and labels.shape == X.shape[:1]:
            if self._columns is None and not hasattr(self, "feature_names_in_"):
                self.n_features_in_ = X.shape[1]
            else:
                validate_data(self, X, skip_check_array=True)
            with naming_columns(X):
                return as_features(X, singles=True), as_labels(labels)
        refuse_masked(X, "X")  # scikit-learn would use the values under the mask.
        refuse_masked(y, "y")
        rows, y = validate_data(self, X, y, accept_sparse="csr", ensure_all_finite=False, **options)
        if y.dtype.kind in "mM":
            as_labels(y)  # It refuses NaT, which scikit-learn lets through.
        with naming_columns(X):
            return as_features(rows, singles=True), y

    def _note_columns(self, X: Any) -> None:
        """Record the names and the number of the features, without reading any row."""
        self._columns = column_names(X)
        validate_data(
            self, X._meta if hasattr(X, "columns") else np.zeros((1, X.shape[-1])), skip_check_array=True
        )

    def _wants_intercept(self) -> bool | None:
        """None where the choice is left to the estimator."""
        if isinstance(self.intercept, str) and self.intercept == "auto":
            return None
        if self.intercept not in (True, False, None):
            raise InputError(f'intercept must be True, False or "auto", not {self.intercept!r}')
        return bool(self.intercept)

    def _can_solve(self, problem: Any, options: Mapping[str, Any]) -> bool:
        return can_solve(problem, options, self.solver, self.solver_options)

    def _fits(
        self,
        X: Features,
        targets: list[Array],
        problem: Any,
        options: Mapping[str, Any],
        weights: Array | None = None,
        constant: bool = False,
    ) -> list[Fit]:
        """One for each target. With `constant`, the intercept is the weight of a feature that is always 1."""
        limits = checked_limits(self.tol, self.seed, self.threads, self.max_seconds, self.max_iterations)
        options = {**options, "sample_weight": weights}
        how = self.solver, self.solver_options, limits
        first = Fit(
            Checked(X), targets[0], problem, options, *how, constant=constant, feature_names=self._columns
        )
        return [first, *map(first.with_labels, targets[1:])]

    def _solve(self, fits: list[Fit], total_weight: float, labels: Sequence[Array] = ()) -> None:
        """The fits differ only in their labels. A single one may be solved for each vector of `labels`."""
        self.lam_ = self._lam(total_weight)
        with long_fit_notice():
            if len(fits) > 1:
                self._keep(fits[0].solve_each(self.lam_, [fit.data.y for fit in fits]))
            else:
                self._keep(fits[0].solve([self.lam_] * max(len(labels), 1), labels=labels))
        if short := [result for result in self.results_ if result.status != "converged"]:
            warn_unconverged(type(self).__name__, short, self.tol, stacklevel=3)

    def _keep(self, results: list[Result]) -> None:
        """Set the fitted attributes."""
        self.results_ = results
        worst = max(results, key=lambda result: (result.status != "converged", result.gap))
        self.status_, self.gap_ = worst.status, max(result.gap for result in results)
        self.objective_ = sum(result.objective for result in results)
        self.lower_bound_ = sum(result.lower_bound for result in results)
        self.n_iter_ = max(result.iterations for result in results)

    def _lam(self, total_weight: float) -> float:
        if self.C is None:
            return 1 / total_weight if self.lam is None else bounded("lam", self.lam, float)
        return bounded("lam", 1 / (bounded("C", self.C, float) * total_weight), float)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before an estimator had this parameter was fitted with no intercept."""
        super().__setstate__({"intercept": False} | state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "results_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    @in_blocks
    def decision_function(self, X: Any) -> Array:
        """A score for each row, positive for `classes_[1]`; with more classes, a score for each of them."""
        with naming_columns(X := self._new_rows(X)):
            return self._scores(X)

    @in_blocks
    def predict(self, X: Any) -> Array:
        """The label with the highest score, for each row of X."""
        scores = self.decision_function(X)
        return self.classes_[best_classes(scores)]

    def _scores(self, X: Any) -> Array:
        rows = read_only_rows(as_features(X))
        scores = [result.model.decision_function(rows) for result in self.results_]
        return scores[0] if len(scores) == 1 else np.column_stack(scores)

    def _encode(self, y: Array) -> Array:
        if isinstance(y, Sharded):
            self._encode(labels_of(y))
            return by_rows(np.searchsorted, self.classes_, y)
        if not _are_classes(y):
            check_classification_targets(y)
        self.classes_ = distinct(y)
        if len(self.classes_) < 2:
            raise InputError(f"there is only one class ({self.classes_[0]}), and classification needs two")
        return self.classes_.searchsorted(y)

    def _one_against_the_rest(self, codes: Array) -> list[Array]:
        positives = [1] if len(self.classes_) == 2 else np.unique(codes).tolist()
        return [np.where(codes == code, 1, -1) for code in positives]


@dataclass(kw_only=True, repr=False, eq=False)
class Linear(Estimator):
    problem: Any = None
    regularizer: Any = None
    problem_options: Mapping[str, Any] | None = None
    standardize: bool = False
    penalty_factor: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model to the training rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
            The training rows.
        y : array-like of shape (n_rows,)
            The labels or targets. `LinearRegressor` also takes a matrix, with a column for each target.
        sample_weight : float or array-like of shape (n_rows,), optional
            The weight of each row. A weight of 2 counts as the row twice.

        Returns
        -------
        self
            The fitted estimator.
        """
        if is_sharded(X):
            self._note_columns(X)
            X, y, weights = sharded_rows(X, y, sample_weight)
            X, y = self._training_data(X, y)
        else:
            X, y = self._training_data(*computed(X, y))
            weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        self._solve(*self._fits_to(X, y, weights))
        return self

    def _training_data(self, X: Any, y: Any) -> tuple[Features, Array]:
        """Checked rows, with their targets or the positions of their labels in `classes_`."""
        raise NotImplementedError

    def _fits_to(self, X: Features, y: Array, weights: Array | None) -> tuple[list[Fit], float]:
        """What has to be solved for some rows of the training data, and their total weight."""
        raise NotImplementedError

    def _column_options(self) -> dict[str, Any]:
        """Those that the user gave. A user's problem may have one of the same name in `problem_options`."""
        given = {"standardize": self.standardize, "penalty_factor": self.penalty_factor}
        return {key: value for key, value in given.items() if value is not DATA_OPTIONS[key]}

    @property
    def penalty(self) -> str | None:
        """ "l1" where a norm alone regularizes. `SelectFromModel` then keeps the weights that are not 0."""
        try:
            made = unfitted(self.problem, self._options())
            penalty = made.scaled_regularizer() if isinstance(made, Loss) else None
        except Exception as error:  # Parameters are checked in `fit`, and `hasattr` must not raise before.
            raise AttributeError(f"there is no penalty, as the problem cannot be built: {error}") from error
        return "l1" if penalty and penalty.sparse and not penalty.strength else None

    def _options(self) -> dict[str, Any]:
        """Those that the user gave."""
        given = {"intercept": self._wants_intercept(), "regularizer": self.regularizer}
        return dict(self.problem_options or {}) | {key: value for key, value in given.items() if value}

    def _chooses_intercept(self) -> bool:
        return self._wants_intercept() is None and "intercept" not in self._options()

    def _rows(self, X: Features, y: Array, weights: Array | None) -> tuple[Features, Array, Array | None]:
        """The rows that have weight.

        Small data is sorted and its equal rows merged, so that a weight of 2 is exactly a repeated row.
        On larger data the two fits agree within `tol`.
        """
        rows, weights = rows_with_weight(weights)
        if rows is not None:
            X, y = X[rows], y[rows]
        if self.solver != "auto" or isinstance(X, Sharded) or math.prod(X.shape) > MERGED_ENTRIES:
            return X, y, weights
        if not load_problem(self.problem)[1].takes_sample_weights:
            return X, y, weights
        table = np.column_stack([dense(X), y]) + 0.0  # −0 becomes 0.
        as_bytes = np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel()  # These sort fastest.
        _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
        labels = table[first, X.shape[1] :].reshape(-1, *y.shape[1:]).astype(y.dtype)
        is_unweighted = weights is None and len(first) == len(table)
        totals = None if is_unweighted else np.bincount(which, weights).astype(np.float64)
        return np.ascontiguousarray(table[first, : X.shape[1]]), labels, totals


def _is_real(array: Any) -> bool:
    return type(array) is np.ndarray and array.dtype.kind in "biuf"


def _are_classes(y: Array) -> bool:
    """Whether these are whole numbers or text. scikit-learn's check would sort them twice to say so."""
    if y.dtype == object:
        return set(map(type, y.flat)) == {str}
    return y.dtype.kind in "biuU" or (y.dtype.kind == "f" and bool((y == y.round()).all()))


def _is_usual(X: Any) -> bool:
    """Whether X is a real array, a sparse matrix or a frame, with some rows and some columns."""
    is_known = _is_real(X) or (X.dtype.kind in "biuf" if sparse.issparse(X) else hasattr(X, "columns"))
    return is_known and len(getattr(X, "shape", ())) == 2 and 0 not in X.shape
