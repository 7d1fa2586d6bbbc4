"""Fitting a model to examples as a reader gives them. All that is learned comes from the rows it is given."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs
from sklearn.metrics import get_scorer_names
from sklearn.model_selection import KFold, StratifiedKFold

from harness.data.examples import Examples
from harness.data.preprocessing.encoding import Encoding, has_gaps
from harness.data.preprocessing.labels import positions
from harness.models.conversion import as_saved
from harness.models.model import SavedModel
from harness.models.score import Score
from harness.models.settings import Settings
from solvers.api.arrays import listing
from solvers.api.binding import load_problem
from solvers.api.cross_validation import LinearClassifierCV, LinearRegressorCV
from solvers.api.estimators import (
    LinearClassifier,
    LinearRegressor,
    MultilabelClassifier,
    is_logistic,
)
from solvers.api.kernel_estimator import KernelClassifier
from solvers.api.scaling import Scaling, standardizing
from solvers.linalg.data import Array, Features
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

#: These problems have estimators of their own, which neither standardise nor cross-validate.
OTHER_ESTIMATORS = {
    "kernel_hinge": (KernelClassifier, ("kernel", "sigma2", "degree", "coef0", "cache_mb")),
    "multilabel_hinge": (MultilabelClassifier, ("delta",)),
}
#: For them, λ is 1/(Cn) for the best of these C.
GRIDS = {"kernel_hinge": 4.0 ** np.arange(-2, 5), "multilabel_hinge": 4.0 ** np.arange(-6, 1)}
#: A classification is large if its stored values, times the number of classes less one, are more than this.
#: Cross-validation then tries fewer λ, at a tolerance that still leaves about three digits of a score.
LARGE, LARGE_LAMS, LARGE_TOL = 2_000_000, 25, 1e-3


@dataclass(frozen=True)
class Choice:
    """This is the model at the chosen λ, with what the choice was made from."""

    model: SavedModel
    lams: Array
    #: Higher is better. It compares the choices for one problem on the same folds.
    merit: float
    scoring: str


@dataclass(frozen=True)
class Training:
    """The settings must name a problem."""

    examples: Examples
    settings: Settings

    @property
    def problem(self) -> str:
        return str(self.settings.problem)

    @property
    def is_regression(self) -> bool:
        return load_problem(self.problem)[1].task == "regression"

    @cached_property
    def folds(self) -> list[tuple[Array, Array]]:
        """The rows are shuffled, since files are often sorted, and stratified if they have one class each."""
        y = self.examples.y
        is_stratified = not self.is_regression and y.ndim == 1
        sizes = np.sort(np.unique(y, return_counts=True)[1]) if is_stratified else [len(y) - 1, len(y)]
        if sizes[-2] < 2:  # Every fold must train on two classes, or on two rows.
            raise InputError("there are too few rows, or too few of a class, to cross-validate: give lam")
        kind, n_folds = StratifiedKFold if is_stratified else KFold, min(self.settings.cv, int(sizes[-1]))
        splitter = kind(n_folds, shuffle=True, random_state=self.settings.seed % 2**32)
        with warnings.catch_warnings(action="ignore"):  # The report names any class that is too rare.
            return list(splitter.split(y, y))

    @cached_property
    def _is_large(self) -> bool:
        if self.settings.lam or self.settings.lams or self.is_regression or self.problem in OTHER_ESTIMATORS:
            return False
        return bool(self.examples.X.size * (len(np.unique(self.examples.y)) - 1) > LARGE)

    @property
    def _in_folds(self) -> "Training":
        tol = max(self.settings.tol, LARGE_TOL * self._is_large)
        return replace(self, settings=structs.replace(self.settings, tol=tol))

    def fitted(self, lam: float | None, rows: Array | None = None) -> SavedModel:
        """Fit these rows, or all. Without `lam`, the settings give C."""
        train = self.examples if rows is None else self.examples.take(rows)
        encoding, X = _encoded(train)
        strength: dict[str, Any] = {"lam": lam, "C": None if lam else self.settings.C}
        if self.problem not in OTHER_ESTIMATORS:
            kind = LinearRegressor if self.is_regression else LinearClassifier
            estimator = kind(**self._linear_parameters(), **strength).fit(X, train.y, train.weights)
            return self._model(estimator, encoding)
        scaling = (
            Scaling(*standardizing(X, None, self.settings.intercept)) if self.settings.standardize else None
        )
        estimator = self._other_estimator(strength).fit(scaling.applied(X) if scaling else X, train.y)
        return replace(self._model(estimator, encoding), scaling=scaling)

    def held_out(self, lam: float) -> Score:
        """Score each row by a model that was fitted to the other folds."""
        score = Score()
        for train, test in self.folds:
            model, rows = self._in_folds.fitted(lam, train), self.examples.take(test)
            score.add(model, rows, model.scores(rows))
        return score

    def chosen(self) -> Choice:
        """Choose λ by cross-validation, and fit all the rows."""
        if self.problem in OTHER_ESTIMATORS:
            return self._chosen_from_grid()
        settings, examples = self.settings, self.examples
        if settings.scoring not in (None, *(scorers := [*get_scorer_names(), "neg_mean_loss"])):
            raise unknown("scoring", settings.scoring, scorers)
        kind = LinearRegressorCV if self.is_regression else LinearClassifierCV
        estimator = kind(
            **self._in_folds._linear_parameters(),
            lams=settings.lam or settings.lams or (LARGE_LAMS if self._is_large else 100),
            cv=self.folds,
            scoring=settings.scoring,
            rule=settings.rule,
        )
        encoding, X = _encoded(examples)
        # Accuracy, or any score on few rows, is too rough to show where it stops rising.
        is_smooth = len(examples) >= 1000 and not settings.scoring and is_logistic(estimator)

        def features(train: Array, test: Array) -> tuple[Features, Features]:
            own = Encoding.learn(rows := examples.take(train))
            return own.apply(rows), own.apply(examples.take(test))

        is_learned = examples.categories or has_gaps(examples)
        try:
            estimator._cross_validate(
                X,
                examples.y,
                examples.weights,
                features=features if is_learned else None,
                stops_early=self._is_large and is_smooth,
            )
        except (ValueError, AttributeError) as error:
            if isinstance(error, InputError) or not settings.scoring:
                raise
            raise InputError(f"scoring={settings.scoring} does not suit {self.problem}: {error}") from error
        merit = np.nanmean(estimator.cv_scores_[:, estimator.lams_ == estimator.lam_])
        model = self.fitted(estimator.lam_) if self._is_large else self._model(estimator, encoding)
        return Choice(model, estimator.lams_, float(merit), str(estimator.scoring_))

    def _chosen_from_grid(self) -> Choice:
        settings, grid = self.settings, GRIDS[self.problem]
        if settings.scoring not in (None, "accuracy") or settings.rule != "best":
            raise InputError(
                f"for {self.problem}, λ is that of the best accuracy: leave out scoring and rule"
            )
        grid = np.geomspace(grid[0], grid[-1], settings.lams or len(grid))
        lams = np.sort(settings.lam or 1 / (grid * len(self.examples)))[::-1]
        accuracies = [next(iter(self.held_out(lam).means().values())) for lam in lams.tolist()]
        return Choice(self.fitted(float(lams[np.argmax(accuracies)])), lams, max(accuracies), "accuracy")

    def _shared_parameters(self) -> dict[str, Any]:
        names = ("solver", "solver_options", "tol", "max_seconds", "max_iterations", "threads", "seed")
        given = {name: getattr(self.settings, name) for name in names}
        return given | {"intercept": "auto" if self.settings.intercept else False}

    def _linear_parameters(self) -> dict[str, Any]:
        names = ("problem", "regularizer", "problem_options", "standardize")
        parameters = self._shared_parameters() | {name: getattr(self.settings, name) for name in names}
        if self.settings.class_weight is None:
            return parameters
        if self.is_regression:
            raise InputError(f"class_weight needs classes, and {self.problem} is a regression")
        labels = np.unique(self.examples.y)
        return parameters | {"class_weight": _by_label(self.settings.class_weight, labels)}

    def _other_estimator(self, strength: dict[str, Any]) -> Any:
        (kind, options), settings = OTHER_ESTIMATORS[self.problem], self.settings
        if settings.regularizer or settings.class_weight is not None or self.examples.weights is not None:
            raise InputError(f"{self.problem} takes no regularizer, class_weight or weights of rows")
        for key in settings.problem_options.keys() - options:
            raise unknown(f"option of {self.problem}:", key, options)
        return kind(**self._shared_parameters(), **settings.problem_options, **strength)

    def _model(self, estimator: Any, encoding: Encoding | None) -> SavedModel:
        model, examples = as_saved(estimator), self.examples
        columns = examples.columns or model.columns
        about = {"problem": self.problem, "regularizer": self.settings.regularizer} | model.about
        return replace(
            model,
            classes=model.classes if examples.classes is None else examples.classes,
            columns=columns._replace(categories=encoding.categories if encoding else {}),
            encoding=encoding,
            about={key: value for key, value in about.items() if value is not None},
        )


def _encoded(train: Examples) -> tuple[Encoding | None, Features]:
    """A table always gets an encoding, since later rows may lack values that these have."""
    if not train.columns:
        return None, train.X
    encoding = Encoding.learn(train)
    return encoding, encoding.apply(train)


def _by_label(class_weight: Any, classes: Array) -> Any:
    """On a command line, a label may be spelt otherwise than in the file."""
    if not isinstance(class_weight, dict):
        return class_weight
    found = positions(list(map(str, class_weight)), classes.astype(str).tolist())
    if strangers := [name for name, at in zip(class_weight, found, strict=True) if at < 0]:
        raise InputError(f"class_weight names {listing(strangers)}, but the labels are {listing(classes)}")
    return dict(zip(classes[found].tolist(), class_weight.values(), strict=True))
