"""Points and predictors: what a solved problem hands to the user."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from solvers.linalg.data import Array, Data, Features, Task


class Iterate(NamedTuple):
    """A point that a solver reports together with its intercept.

    Attributes
    ----------
    w : ndarray
        The flat vector of weights or dual coefficients.
    b : float, ndarray or None, default=None
        The intercept, or one for each class. With None, the problem picks the best one for `w`.
    """

    w: Array
    b: Any = None

    def scaled(self, factor: float) -> "Iterate":
        """The point whose scores are this many times as large."""
        return Iterate(factor * self.w, None if self.b is None else factor * self.b)


@dataclass
class Model(ABC):
    """A picklable predictor. `riskbench.solve`'s result offers each of its attributes."""

    task: Task
    classes: Array

    @property
    @abstractmethod
    def n_features(self) -> int: ...

    @abstractmethod
    def decision_function(self, X: Features) -> Array:
        """Scores for checked rows of the training width: a vector, or rows × classes."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """What is stored as the run's solution."""

    def decide(self, X: Features, offsets: Array | None = None) -> Array:
        """Predictions, encoded as `Data.y` is. `offsets` is for models of sequences."""
        scores = self.decision_function(X)
        if self.task == "binary":
            return np.where(scores > 0, 1.0, -1.0)
        if self.task == "multilabel":
            return (scores > 0).astype(np.uint8)
        return scores if self.task == "regression" else scores.argmax(axis=1)

    def predict(self, X: Features, offsets: Array | None = None) -> Array:
        """Predictions in the user's own labels."""
        decided = self.decide(X, offsets)
        if self.task == "binary":
            return self.classes[(decided > 0).astype(int)]
        return decided if self.task in ("regression", "multilabel") else self.classes[decided]

    def score(self, test: Data) -> dict[str, float]:
        """Test metrics: the mean squared error, or the fraction of wrong labels."""
        decided = self.decide(test.X, test.offsets)
        if self.task == "regression":
            return {"test_mse": _mean((decided - test.y) ** 2, test.weights)}
        if self.task == "multilabel":  # A label that training never saw is never predicted.
            decided = np.pad(decided, [(0, 0), (0, test.y.shape[1] - decided.shape[1])])
        return {"test_error": _mean(decided != test.y, test.weights)}


def one_score_for_two(scores: Array) -> Array:
    """Two classes need only the second's lead over the first. The classes are axis 1, which then goes."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1:2] == (2,) else scores


def one_row_for_two(w: Array, b: Array) -> tuple[Array, Array]:
    """The weights, as classes × features, and the intercepts that give `one_score_for_two`."""
    return np.atleast_2d(one_score_for_two(w.T).T), one_score_for_two(b[None]).ravel()


def best_classes(scores: Array) -> Array:
    """The position of the class with the highest score, from a score for each class or one for two."""
    return (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)


def probabilities(scores: Array, apart: bool = False) -> Array:
    """Rows × classes, from log-odds or softmax scores. Classes that were fitted `apart` are rescaled."""
    if scores.ndim == 1:
        with np.errstate(over="ignore"):
            return np.column_stack([1 / (1 + np.exp(scores)), 1 / (1 + np.exp(-scores))])
    scores = -np.logaddexp(0, -scores) if apart else scores
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _mean(values: Array, weights: Array | None) -> float:
    return float(np.average(values, axis=0, weights=weights).mean())


@dataclass
class LinearModel(Model):
    """f(x) = ⟨w, x⟩ + b, where w is a vector or classes × features. b may have an entry for each."""

    __module__ = "riskbench"

    w: Array
    b: float | Array = 0.0
    #: As `RowLoss.link`.
    link: str | None = field(default=None, kw_only=True)

    @property
    def n_features(self) -> int:
        return int(self.w.shape[-1])

    def decision_function(self, X: Features) -> Array:
        return np.asarray(X @ self.w.T + self.b)

    def decide(self, X: Features, offsets: Array | None = None) -> Array:
        decided = super().decide(X, offsets)
        return np.exp(decided) if self.link == "log" else decided

    def arrays(self) -> dict[str, Array]:
        return {"w": self.w, "b": np.asarray(self.b)}
