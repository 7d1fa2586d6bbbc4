"""scikit-learn estimators of linear models, around `riskbench.solve`."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from solvers.api.binding import load_problem
from solvers.api.columns import naming_columns
from solvers.api.estimator_base import Classifier, Linear
from solvers.api.features import checked_product
from solvers.api.fit import Fit
from solvers.api.labels import as_indicators
from solvers.api.result import Result
from solvers.api.sharding import in_blocks
from solvers.api.typed import keywords
from solvers.api.weights import class_weighted
from solvers.linalg.data import Array, Features
from solvers.problems.base import Problem
from solvers.problems.linear.loss import Loss
from solvers.problems.model import LinearModel, one_row_for_two, one_score_for_two, probabilities
from solvers.runtime.errors import InputError

#: A class with no weight scores this far below the mean of the others. Its probability is then under 1e-15.
UNWEIGHTED_DEFICIT = 35.0


def is_logistic(estimator: Linear) -> bool:
    return estimator.problem in ("logistic", "l1_logistic", "softmax")


@dataclass(kw_only=True, repr=False, eq=False)
class LinearClassifier(Classifier, Linear):
    """A linear classifier whose distance from the optimum is certified.

    With more than two classes, the plain hinge becomes `multiclass_hinge` and the logistic loss `softmax`.
    Any other binary problem is solved for each class against the rest.

    Parameters
    ----------
    problem : str or class, default="hinge"
        Any binary or multiclass problem, or a regression problem, which is fitted to the labels ±1.
    regularizer : str, class or Regularizer, optional
        Such as "l1" or "elastic_net". By default it is the problem's own, which is usually "l2".
    problem_options : dict, optional
        Further options of the problem and its regularizer, such as `{"l1_ratio": 0.5}`.
    class_weight : "balanced" or dict, optional
        A factor for each label, which multiplies the weights of its rows.
    lam : float, optional
        λ, the strength of the regularizer.
    C : float, optional
        If given, λ is 1/(Cn), for n rows or a total weight of n. With neither `C` nor `lam`, C is 1.
    intercept : bool or "auto", default="auto"
        True fits an intercept that is not regularized. So does "auto" where the problem and the solver allow
        it, and elsewhere it fits a regularized one.
    standardize, penalty_factor : optional
        As in `riskbench.solve`. `coef_` is in the units of X.
    solver, solver_options, tol, max_seconds, max_iterations, threads, seed : optional
        As in `riskbench.solve`, with the same defaults.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The weights. A problem whose predictor is not linear, such as `lpboost`, has none.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercepts.
    classes_ : ndarray of shape (n_classes,)
        The labels, in sorted order.
    gap_ : float
        The certified relative distance from the optimum. Of several solves, it is the largest.
    status_ : {"converged", "stalled", "budget"}
        How the fit ended. The last two raise a `ConvergenceWarning`.
    objective_, lower_bound_ : float
        The value of J that was reached and a proven bound on its optimum, each summed over the solves.
    lam_ : float
        The λ that was used.
    n_iter_ : int
        The most iterations that any solve took.
    results_ : list of Result
        The result of each solve.

    Examples
    --------
    >>> from riskbench import LinearClassifier
    >>> X, y = [[-2.0], [-1.0], [1.0], [2.0]], ["no", "no", "yes", "yes"]
    >>> classifier = LinearClassifier(problem="logistic").fit(X, y)
    >>> classifier.predict([[3.0]]).tolist(), classifier.status_
    (['yes'], 'converged')
    """

    __module__ = "riskbench"

    problem: Any = "hinge"
    class_weight: Any = None

    #: Which of `classes_` have weight, if some have none.
    _weighted = None

    def _training_data(self, X: Any, y: Any) -> tuple[Features, Array]:
        spec, problem_class = load_problem(self.problem)
        if problem_class.task not in ("binary", "multiclass", "regression"):
            instead = "MultilabelClassifier" if problem_class.task == "multilabel" else "riskbench.solve"
            raise InputError(f"{spec['name']} does not predict one label from one row: use {instead}")
        X, y = self._validate(X, y)
        return X, self._encode(y)

    def _fits_to(self, X: Features, y: Array, weights: Array | None) -> tuple[list[Fit], float]:
        X, codes, weights = self._rows(X, y, self._weigh_classes(y, weights))
        problem, options = self._problem_for(weights)
        targets = (
            [codes] if load_problem(problem)[1].task == "multiclass" else self._one_against_the_rest(codes)
        )
        options, constant = self._with_intercept(problem, options)
        fits = self._fits(X, targets, problem, options | self._column_options(), weights, constant)
        return fits, len(codes) if weights is None else float(weights.sum())

    def _keep(self, results: list[Result]) -> None:
        super()._keep(results)
        for stale in ("coef_", "intercept_"):
            self.__dict__.pop(stale, None)
        if type(self.results_[0].model).decision_function is LinearModel.decision_function:
            w = np.vstack([result.w for result in self.results_])
            b = np.resize(np.hstack([result.b for result in self.results_]), len(w))
            w, self.intercept_ = one_row_for_two(self._for_all_classes(w.T, 0.0).T, self._for_all_classes(b))
            self.coef_ = np.asfortranarray(w)  # A product with a few sparse rows then copies no weights.

    def _weigh_classes(self, codes: Array, weights: Array | None) -> Array | None:
        """Apply `class_weight`, and note which classes have weight. In a fold, some may have no rows."""
        if self.class_weight is not None:
            weights = class_weighted(codes, self.classes_, weights, self.class_weight)
        totals = np.bincount(codes, weights, len(self.classes_))
        if np.count_nonzero(totals) < 2:
            raise InputError("only one class has any weight, and classification needs two")
        self._weighted = None if totals.all() else totals > 0
        return weights

    def _problem_for(self, weights: Array | None) -> tuple[Any, dict[str, Any]]:
        """The loss's form for all classes at once, if they are several and the solver takes it."""
        options = self._options()
        joint: tuple[str, dict[str, Any]] | None = None
        if self.problem == "hinge" and not options:
            equal = weights is None or weights.min() == weights.max()
            joint = "multiclass_hinge" if equal and self.penalty_factor is None else "crammer_singer", {}
        elif self.problem in ("logistic", "l1_logistic"):
            joint = "softmax", ({"regularizer": "l1"} if self.problem == "l1_logistic" else {}) | options
        if joint and len(self.classes_) > 2 and self._can_solve(*joint):
            return joint
        return self.problem, options

    def _with_intercept(self, problem: Any, options: dict[str, Any]) -> tuple[dict[str, Any], bool]:
        """The problem's options, and whether a constant feature must stand in for its own intercept."""
        if not self._chooses_intercept():
            return options, False
        has_own = self._can_solve(problem, options | {"intercept": True})
        if not has_own and "groups" in options and self._can_solve(problem, options):
            raise InputError(
                "this problem and solver fit an intercept as a further feature, for which the groups "
                "have no place: pass intercept=False"
            )
        if has_own or "groups" in options:
            return options | {"intercept": True}, False
        # A problem that builds a model of its own places its own threshold.
        return options, load_problem(problem)[1].model in (Problem.model, Loss.model)

    def _for_all_classes(self, values: Array, deficit: float = UNWEIGHTED_DEFICIT) -> Array:
        """The last axis has the classes with weight. Each of the others gets their mean, less the deficit."""
        if self._weighted is None:
            return values
        full = np.repeat(values.mean(axis=-1, keepdims=True) - deficit, len(self.classes_), axis=-1)
        full[..., self._weighted] = values
        return full

    @available_if(is_logistic)
    @in_blocks
    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_` for each row of X. The loss must be logistic or softmax."""
        return probabilities(self.decision_function(X), apart=len(self.results_) > 1)

    @available_if(is_logistic)
    @in_blocks
    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`. Classes solved apart are rescaled to sum to 1."""
        scores = self.decision_function(X)
        if scores.ndim == 1:
            return np.asarray(special.log_expit(np.column_stack([-scores, scores])))
        multinomial = len(self.results_) == 1
        return np.asarray(special.log_softmax(scores if multinomial else special.log_expit(scores), axis=1))

    def _scores(self, X: Any) -> Array:
        if not hasattr(self, "coef_"):
            return one_score_for_two(self._for_all_classes(super()._scores(X)))
        scores = checked_product(X, self.coef_.T) + self.intercept_
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # Whatever the class weights, a plane through the origin cannot give one class all of the space.
        tags.classifier_tags.poor_score = not self.intercept
        return tags


@dataclass(kw_only=True, repr=False, eq=False)
class LinearRegressor(RegressorMixin, Linear):
    """A linear regressor whose distance from the optimum is certified. By default it is ridge regression.

    Parameters
    ----------
    problem : str or class, default="least_squares"
        Any regression problem, such as "lasso", "poisson", "huber" or "quantile".
    regularizer, problem_options, lam, C : optional
        As in `LinearClassifier`.
    intercept : bool or "auto", default="auto"
        Whether to fit an intercept, which is not regularized. "auto" fits one if the problem can have one.
    standardize, penalty_factor : optional
        As in `riskbench.solve`. `coef_` is in the units of X.
    solver, solver_options, tol, max_seconds, max_iterations, threads, seed : optional
        As in `riskbench.solve`, with the same defaults.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,) or (n_targets, n_features)
        The weights. Each column of a matrix `y` is solved alone.
    intercept_ : float or ndarray of shape (n_targets,)
        The intercept.
    gap_, status_, objective_, lower_bound_, lam_, n_iter_, results_
        As in `LinearClassifier`.

    Examples
    --------
    >>> from riskbench import LinearRegressor
    >>> regressor = LinearRegressor(lam=1e-6).fit([[0.0], [1.0], [2.0]], [1.0, 3.0, 5.0])
    >>> regressor.predict([[10.0]]).round(1).tolist()
    [21.0]
    """

    __module__ = "riskbench"

    problem: Any = "least_squares"

    _multi_output = True

    def _training_data(self, X: Any, y: Any) -> tuple[Features, Array]:
        spec, problem_class = load_problem(self.problem)
        if problem_class.task != "regression":
            raise InputError(f"{spec['name']} is no regression problem: try least_squares, huber or lasso")
        X, y = self._validate(X, y, y_numeric=True, multi_output=self._multi_output)
        y = y.toarray() if sparse.issparse(y) else y
        return X, (y[:, 0] if y.shape[1:] == (1,) else y).astype(np.float64)

    def _fits_to(self, X: Features, y: Array, weights: Array | None) -> tuple[list[Fit], float]:
        X, y, weights = self._rows(X, y, weights)
        options = self._options() | self._column_options()
        if self._chooses_intercept() and "intercept" in keywords(load_problem(self.problem)[1]):
            options["intercept"] = True
        fits = self._fits(X, [y] if y.ndim == 1 else list(y.T), self.problem, options, weights)
        return fits, len(y) if weights is None else float(weights.sum())

    def _keep(self, results: list[Result]) -> None:
        super()._keep(results)
        w, b = [result.w for result in results], [result.b for result in results]
        self.coef_: Array = w[0] if len(results) == 1 else np.array(w, order="F")
        self.intercept_: float | Array = b[0] if len(results) == 1 else np.array(b)

    @in_blocks
    def predict(self, X: Any) -> Array:
        """The predicted target of each row of X, or a row of targets if there were several."""
        with naming_columns(X := self._new_rows(X)):
            scores = checked_product(X, self.coef_.T) + self.intercept_
        return np.exp(scores) if getattr(self.results_[0].model, "link", None) == "log" else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self._multi_output
        tags.target_tags.positive_only = self.problem == "poisson"
        return tags


@dataclass(kw_only=True, repr=False, eq=False)
class MultilabelClassifier(Classifier):
    """A linear classifier for rows that have several labels, by the multilabel hinge, with a certified gap.

    The loss only ranks a row's labels, so a label is predicted if it scores within `within_` of the best.

    Parameters
    ----------
    delta : float or array-like of shape (n_labels, n_labels), default=1.0
        The margin, or the loss of mistaking each label for each other.
    lam, C : float, optional
        As in `LinearClassifier`.
    intercept : bool or "auto", default="auto"
        Whether to fit intercepts, which are regularized. "auto" is the same as True.
    solver, solver_options, tol, max_seconds, max_iterations, threads, seed : optional
        As in `riskbench.solve`, with the same defaults.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        The weights.
    intercept_ : ndarray of shape (n_labels,)
        The intercepts.
    within_ : float
        The distance below the best score that makes the fewest mistakes on the training rows.
    classes_ : ndarray of shape (n_classes,)
        The labels, in sorted order.
    gap_, status_, objective_, lower_bound_, lam_, n_iter_, results_
        As in `LinearClassifier`.
    """

    __module__ = "riskbench"

    delta: Any = 1.0

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model to the training rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
            The training rows.
        y : array-like of shape (n_rows, n_labels) or (n_rows,)
            A 0/1 matrix, or one label for each row.

        Returns
        -------
        self
            The fitted estimator.
        """
        X, y = self._validate(X, y, multi_output=True)
        self._matrix_dtype = y.dtype if type_of_target(y).startswith("multilabel") else None
        if self._matrix_dtype is not None:
            y = as_indicators(y.toarray() if sparse.issparse(y) else y)
            self.classes_ = np.arange(y.shape[1])
        else:
            y = self._encode(column_or_1d(y, warn=True))[:, None] == np.arange(len(self.classes_))
        constant = self._wants_intercept() is not False
        self._solve(self._fits(X, [y], "multilabel_hinge", {"delta": self.delta}, constant=constant), len(y))
        self.coef_, self.within_ = self.results_[0].w, self.results_[0].within
        self.intercept_ = np.resize(self.results_[0].b, len(self.coef_))
        return self

    def predict(self, X: Any) -> Array:
        """A 0/1 matrix of labels for the rows of X, or one label a row if it was trained on such."""
        check_is_fitted(self, "results_")
        if self._matrix_dtype is None:
            return super().predict(X)
        return (self.decision_function(X) > 0).astype(self._matrix_dtype)

    def _scores(self, X: Any) -> Array:
        scores = super()._scores(X)
        if self._matrix_dtype is not None:
            return np.asarray(scores - scores.max(axis=1, keepdims=True) + self.within_)
        return one_score_for_two(scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
