"""The linear estimators that choose λ by cross-validation along a path."""

import inspect
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from scipy import special
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_is_fitted

from solvers.api.arrays import as_weights
from solvers.api.binding import load_problem
from solvers.api.estimator_base import Linear
from solvers.api.estimators import LinearClassifier, LinearRegressor, is_logistic
from solvers.api.fit import Fit, unfitted
from solvers.api.folds import FoldFeatures, Rows, Split, folds, least_squares_folds
from solvers.api.notice import long_fit_notice
from solvers.api.path import Path, chosen_lams, lam_axes
from solvers.api.result import Result
from solvers.api.scoring import (
    CLASSIFICATION,
    OF_SQUARED_ERRORS,
    REGRESSION,
    Scorer,
    neg_mean_poisson_deviance,
)
from solvers.api.sharding import computed, is_sharded
from solvers.api.solve import warn_unconverged
from solvers.api.typed import typed
from solvers.api.weights import class_weighted
from solvers.linalg.data import Array, Features
from solvers.losses.least_squares import LeastSquares
from solvers.losses.poisson import Poisson
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.elastic_net import SquaredError
from solvers.problems.model import one_score_for_two
from solvers.runtime.errors import InputError
from solvers.runtime.thread_limits import limited_threads

MOST_SCORES = 2**21  # The held-out rows are scored for as many λ at a time as fill an array of this size.
TIE = 1e-12  # Mean scores that are this close, relative to their size, count as equal.
#: To stop early, so many λ are scored first. Two more follow while the last one raises the score by this
#: fraction of its size, or of its rise from the first λ.
FIRST_LAMS, LEAST_GAIN = 10, 0.005


@dataclass(kw_only=True, repr=False, eq=False)
class CrossValidated(Linear):
    """The loop over the folds. Each is fitted by a copy of the estimator, from its training rows alone."""

    lam: ClassVar[None] = None  # type: ignore[misc]
    C: ClassVar[None] = None  # type: ignore[misc]
    lams: Any = 100
    cv: Any = 5
    scoring: Any = None
    rule: Literal["best", "1se"] = "best"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Score every λ on each fold, choose one, and fit the model to all rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
            The training rows.
        y : array-like of shape (n_rows,)
            The labels or targets.
        sample_weight : float or array-like of shape (n_rows,), optional
            The weight of each row, in the fits and in the held-out scores.
        groups : array-like of shape (n_rows,), optional
            The group of each row, for a splitter such as `GroupKFold`.

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._cross_validate(X, y, sample_weight, groups)

    def _cross_validate(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        features: FoldFeatures | None = None,
        stops_early: bool = False,
    ) -> Self:
        """As `fit`. With `features`, X serves only the fit to all rows, and a fold may have other columns.

        That is for features that are learned from data, which must not see the held-out rows. With
        `stops_early`, the smallest λ, which cost the most, are left out once the score has stopped rising.
        """
        typed("rule", self.rule, Literal["best", "1se"])
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            raise InputError(f"scoring must be the name of one scorer, or a function, not {self.scoring!r}")
        if is_sharded(X):
            raise InputError("cross-validation needs all rows in one process: on shards, use solve_path")
        X, y = self._training_data(*computed(X, y))
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        rows, fits = Rows(X, y, weights), self._fits_to(X, y, weights)[0]
        short: list[Result] = []
        self.scoring_ = self._default_scoring() if self.scoring is None else self.scoring
        with long_fit_notice(), limited_threads(fits[0].limits.threads):
            lams = sorted(set(chosen_lams(self.lams, fits)), reverse=True)
            score = partial(self._fold_scores, rows, self._splits(rows, groups), features, short)
            scores = score(lams[:FIRST_LAMS] if stops_early else lams)
            while (done := scores.shape[1]) < len(lams) and self._is_rising(scores.mean(axis=0)):
                scores = np.hstack([scores, score(lams[done : done + 2])])
            lams = lams[:done]
            paths = [Path(fit.solve(lams)) for fit in fits]
        self.lams_, self.cv_scores_ = np.array(lams), scores
        self.path_ = paths[0] if len(paths) == 1 else paths
        chosen = self._choices()[self.rule]
        self.lam_ = lams[chosen]
        self._keep([path[chosen] for path in paths])
        if short := short + [result for path in paths for result in path if result.status != "converged"]:
            warn_unconverged(type(self).__name__, short, self.tol, stacklevel=3)
        return self

    def _fold_scores(
        self,
        rows: Rows,
        splits: list[Split],
        features: FoldFeatures | None,
        short: list[Result],
        lams: list[float],
    ) -> Array:
        """The held-out scores, as folds × λ."""
        scores: list[Array] = []
        for train, test in self._folds(rows, splits, features):
            fold = copy(self)
            try:
                fits = fold._fits_to(*train)[0]
            except InputError as error:
                raise InputError(f"in the training rows of fold {len(scores) + 1}, {error}") from error
            scores.append(fold._held_out_scores(fits, lams, test, short))
        return np.array(scores).reshape(-1, len(lams))

    def _is_rising(self, means: Array) -> bool:
        """Among columns of unlike scales, the score may level off and then rise again."""
        least = LEAST_GAIN * min(abs(means[-1] - means[0]), abs(means[-1])) if self.standardize else 0.0
        return bool(means[-1] - means[-2] >= least)

    def _splits(self, rows: Rows, groups: Any) -> list[Split]:
        """A user's own may be masks or lists. Rows of weight 0 are left out."""
        X, y, weights = rows
        splitter, numbers = check_cv(self.cv, y, classifier=is_classifier(self)), np.arange(len(y))
        splits = [(numbers[train], numbers[test]) for train, test in splitter.split(X, y, groups)]
        if not all(len(train) and (weights is None or weights[train].any()) for train, _ in splits):
            raise InputError("a fold of cv has no training row with any weight")
        return splits if weights is None else [(a[weights[a] > 0], b[weights[b] > 0]) for a, b in splits]

    def _folds(
        self, rows: Rows, splits: list[Split], features: FoldFeatures | None
    ) -> Iterator[tuple[Rows, Rows]]:
        return folds(rows, splits, features)

    def _held_out_scores(self, fits: list[Fit], lams: list[float], test: Rows, short: list[Result]) -> Array:
        """Solve a fold's paths, and score each λ on these rows. Runs that miss `tol` are added to `short`."""
        (X, y, weights), name = test, self.scoring_
        weights = self._default_weights(y, weights) if self.scoring is None and len(y) else weights
        if not len(y) or (weights is not None and not weights.any()):
            return np.full(len(lams), np.nan)
        scorer = self._path_scorer(name, len(fits)) if isinstance(name, str) and fits[0].is_linear else None
        if scorer is None:
            paths = [fit.solve(lams) for fit in fits]
            short += [result for path in paths for result in path if result.status != "converged"]
            return self._scores_one_by_one(name, paths, X, y, weights)
        found = [fit.coefficients(lams, short) for fit in fits]
        w, b = found[0] if len(fits) == 1 else (np.stack(parts, axis=1) for parts in zip(*found, strict=True))
        shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        if not shares.all():
            X, y, shares = X[shares > 0], y[shares > 0], shares[shares > 0]
        step = MOST_SCORES // (len(y) * b[0].size) + 1
        blocks = (_decisions(X, w[at : at + step], b[at : at + step]) for at in range(0, len(lams), step))
        return np.concatenate([scorer(block, y, shares) for block in blocks])

    def _scores_one_by_one(
        self, name: Any, paths: list[list[Result]], X: Features, y: Array, weights: Array | None
    ) -> Array:
        """By any scorer of scikit-learn's, which sees this copy as a fitted estimator at each λ in turn."""
        self.__dict__.pop("feature_names_in_", None)
        self._columns, self.n_features_in_ = None, X.shape[1]
        scorer, scores = check_scoring(self, name), []
        parameters = inspect.signature(scorer).parameters.values()
        takes_weights = any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in parameters)
        if weights is not None and not takes_weights:
            raise InputError("the rows have weights, so the scoring function must take sample_weight")
        labels = self._scored_labels(y)
        for results in zip(*paths, strict=True):
            self.lam_ = results[0].lam
            self._keep(list(results))
            scores.append(scorer(self, X, labels, **({} if weights is None else {"sample_weight": weights})))
        return np.array(scores, dtype=np.float64)

    def _scored_labels(self, y: Array) -> Array:
        """The held-out labels as a scorer is to see them."""
        return y

    def _default_scoring(self) -> str:
        raise NotImplementedError

    def _default_weights(self, y: Array, weights: Array | None) -> Array | None:
        """Those of the held-out rows under the default scoring."""
        return weights

    def _path_scorer(self, name: str, solves: int) -> Scorer | None:
        """The scorer of this name for the decision scores of a whole path, if there is one."""
        raise NotImplementedError

    def _means_and_errors(self) -> tuple[Array, Array]:
        """Each λ's mean score and its standard error, over the folds on which the score is defined."""
        scores = self.cv_scores_[~np.isnan(self.cv_scores_).all(axis=1)]
        if not scores.size or np.isnan(scores.sum(axis=0)).all():
            raise InputError(
                f"no λ has a held-out score: cv gave no folds, or {self.scoring_} is NaN on them"
            )
        with np.errstate(invalid="ignore"):  # A score may be infinite.
            errors = scores.std(axis=0) / np.sqrt(max(len(scores) - 1, 1))
        return scores.mean(axis=0), np.nan_to_num(errors)

    def _choices(self) -> dict[str, int]:
        """For each rule, the position of the largest λ that it accepts."""
        means, errors = self._means_and_errors()
        top = np.nanmax(means)
        best = int(np.argmax(means >= top - TIE * abs(top)))
        return {"best": best, "1se": int(np.argmax(means >= means[best] - errors[best] - TIE * abs(top)))}

    def plot(self, ax: Any = None) -> Any:
        """Draw the mean held-out score and its standard error against λ, and mark each rule's choice.

        It draws on new matplotlib axes or on `ax`, and returns the axes. A negated error loses its sign.
        """
        check_is_fitted(self)
        ax, name = lam_axes(ax, self.path_ if isinstance(self.path_, Path) else None), self.scoring_
        name = name if isinstance(name, str) else "score"
        means, errors = self._means_and_errors()
        means = -means if name.startswith("neg_") else means
        ax.fill_between(self.lams_, means - errors, means + errors, alpha=0.25, linewidth=0)
        ax.plot(self.lams_, means, marker=".")
        for (rule, at), style in zip(self._choices().items(), ("--", ":"), strict=True):
            ax.axvline(
                self.lams_[at], color="0.3", linestyle=style, label=f"{rule}: λ = {self.lams_[at]:.3g}"
            )
        ax.set_ylabel(f"held-out {name.removeprefix('neg_').replace('_', ' ')}")
        ax.legend()
        return ax


def _decisions(X: Features, w: Array, b: Array) -> Array:
    """The scores of the rows, as the last axis, from one product with the columns that have any weight."""
    flat = w.reshape(-1, w.shape[-1])
    if 2 * np.count_nonzero(used := flat.any(axis=0)) < flat.shape[1]:
        X, flat = X[:, used], flat[:, used]
    scores = np.ascontiguousarray(flat @ X.T).reshape(*b.shape, -1)
    scores += b[..., None]
    return scores


@dataclass(kw_only=True, repr=False, eq=False)
class LinearClassifierCV(CrossValidated, LinearClassifier):
    """A `LinearClassifier` that chooses λ by cross-validation, and is then fitted to all rows.

    Parameters
    ----------
    lams : int or iterable of float, default=100
        The values of λ to try, or their number, as in `solve_path`.
    cv : int, splitter or iterable of splits, default=5
        As in scikit-learn. A number of folds is stratified for a classifier, and is not shuffled.
    scoring : str or function, optional
        Any scorer of scikit-learn's. The default is "neg_log_loss" if the loss has probabilities, and
        otherwise "accuracy". Only the default heeds `class_weight`.
    rule : {"best", "1se"}, default="best"
        Choose the largest λ with the best mean score, or the largest within one standard error of that.
    problem, regularizer, problem_options, class_weight, intercept, standardize, penalty_factor : optional
        As in `LinearClassifier`.
    solver, solver_options, tol, max_seconds, max_iterations, threads, seed : optional
        As in `riskbench.solve`. A budget applies to each λ of each fold.

    Attributes
    ----------
    lam_ : float
        The λ that was chosen. The other attributes of `LinearClassifier` describe the fit to all rows there.
    lams_ : ndarray of shape (n_lams,)
        The values that were tried, from the largest down.
    cv_scores_ : ndarray of shape (n_folds, n_lams)
        The held-out scores. Higher is better.
    scoring_ : str or function
        What they measure.
    path_ : Path
        The path on all rows. Where each class is solved against the rest, it is a list of their paths.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from riskbench import LinearClassifierCV
    >>> X, y = load_wine(return_X_y=True)
    >>> classifier = LinearClassifierCV(problem="logistic", standardize=True, lams=10).fit(X, y)
    >>> classifier.cv_scores_.shape, classifier.score(X, y)
    ((5, 10), 1.0)
    """

    __module__ = "riskbench"

    problem: Any = "hinge"

    def _scored_labels(self, y: Array) -> Array:
        """A scorer such as "f1" takes 1 to be the positive label, so this fold numbers labels of text."""
        if isinstance(self.scoring_, str) and self.classes_.dtype.kind in "OU":
            self.classes_ = np.arange(len(self.classes_))
        return self.classes_[y]

    def _default_scoring(self) -> str:
        return "neg_log_loss" if is_logistic(self) else "accuracy"

    def _default_weights(self, y: Array, weights: Array | None) -> Array | None:
        if self.class_weight is None:
            return weights
        return class_weighted(y, self.classes_, weights, self.class_weight)

    def _path_scorer(self, name: str, solves: int) -> Scorer | None:
        is_refused = (name == "neg_log_loss" and not is_logistic(self)) or (
            name == "roc_auc" and len(self.classes_) > 2
        )
        if is_refused or not (scorer := CLASSIFICATION.get(name)):
            return None  # scikit-learn has the scorer, or says why it does not apply.

        def on_all_classes(scores: Array, y: Array, weights: Array) -> Array:
            if scores.ndim == 3:
                scores = one_score_for_two(self._for_all_classes(scores.swapaxes(1, 2)).swapaxes(1, 2))
            if solves > 1 and name == "neg_log_loss":
                scores = special.log_expit(scores)
            return scorer(scores, y, weights)

        return on_all_classes


@dataclass(kw_only=True, repr=False, eq=False)
class LinearRegressorCV(CrossValidated, LinearRegressor):
    """A `LinearRegressor` for one target that chooses λ by cross-validation, and is then fitted to all rows.

    Its fitted attributes are those of `LinearRegressor`, and those that `LinearClassifierCV` adds.

    Parameters
    ----------
    scoring : str or function, optional
        Any scorer of scikit-learn's. The default is "neg_mean_squared_error" for least squares,
        "neg_mean_poisson_deviance" for `poisson`, and otherwise "neg_mean_loss", from the problem's own loss.
    lams, cv, rule, solver, solver_options, tol, max_seconds, max_iterations, threads, seed : optional
        As in `LinearClassifierCV`.
    problem, regularizer, problem_options, intercept, standardize, penalty_factor : optional
        As in `LinearRegressor`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from riskbench import LinearRegressorCV
    >>> regressor = LinearRegressorCV(problem="lasso", rule="1se").fit(*load_diabetes(return_X_y=True))
    >>> regressor.coef_.nonzero()[0].tolist()
    [1, 2, 3, 6, 8, 9]
    """

    __module__ = "riskbench"

    problem: Any = "least_squares"

    _multi_output = False

    def _row_loss(self) -> Any:
        """The class of the loss, if the risk is a mean over rows."""
        return getattr(load_problem(self.problem)[1], "loss_type", None)

    def _folds(
        self, rows: Rows, splits: list[Split], features: FoldFeatures | None
    ) -> Iterator[tuple[Rows, Rows]]:
        if features or self._row_loss() not in (LeastSquares, SquaredError):
            return folds(rows, splits, features)
        return least_squares_folds(rows, splits, self.tol, self.scoring_ in OF_SQUARED_ERRORS)

    def _default_scoring(self) -> str:
        loss = self._row_loss()
        if loss is None or loss.quadratic:
            return "neg_mean_squared_error"
        return "neg_mean_poisson_deviance" if loss is Poisson else "neg_mean_loss"

    def _path_scorer(self, name: str, solves: int) -> Scorer | None:
        loss, scorer = self._row_loss(), REGRESSION.get(name)
        if loss and name == "neg_mean_loss":
            evaluate = cast(Composite, unfitted(self.problem, self._options())).row_loss.evaluate
            return lambda scores, y, weights: -np.array([evaluate(f, y)[0] @ weights for f in scores])
        if not (loss and loss.link == "log"):
            return scorer
        if name == "neg_mean_poisson_deviance":
            return neg_mean_poisson_deviance
        return scorer and (lambda scores, y, weights: scorer(np.exp(scores), y, weights))
