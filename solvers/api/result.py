"""What `solve` returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from solvers.api.arrays import read_only_rows
from solvers.api.columns import in_training_order, naming_columns
from solvers.api.features import as_features
from solvers.api.labels import as_offsets
from solvers.api.sharding import in_blocks
from solvers.driver.trial import Status
from solvers.linalg.data import Array, Features
from solvers.problems.model import LinearModel, Model, probabilities
from solvers.runtime.errors import InputError


class NoProbabilities(InputError, AttributeError):
    """It is an `AttributeError` so that `hasattr` tells whether a result has probabilities."""


@dataclass
class Result:
    """A fitted model, with a proof of how close it is to the optimum.

    It also has every attribute of its `model`, such as `w`, `b`, `classes` and `dual_coef`.

    Attributes
    ----------
    model : Model
        The predictor.
    lam : float
        The λ at which the problem was solved.
    objective : float
        The value of J that was reached.
    lower_bound : float
        A proven lower bound on the optimum, or -inf if the solver has none.
    gap : float
        The certified distance from the optimum, as `tol` measures it. It is infinite if there is no bound.
    status : {"converged", "stalled", "budget"}
        Whether the gap came within `tol`, the solver gave up, or the budget ended the run.
    iterations : int
        The number of the solver's last iteration.
    seconds : float
        The solver's own wall time, with its reference run if it has one, and without compilation.
    notes : list of str
        The solver's remarks, such as why it gave up.
    feature_names : list or None
        The names of the columns, if the training data was a frame.

    Examples
    --------
    >>> import riskbench
    >>> result = riskbench.solve([[-2.0], [-1.0], [1.0], [2.0]], ["no", "no", "yes", "yes"], lam=0.1)
    >>> result.lower_bound <= result.objective
    True
    >>> result.predict([[3.0], [-3.0]]).tolist()
    ['yes', 'no']
    """

    __module__ = "riskbench"

    model: Model = field(repr=False)
    lam: float
    objective: float
    lower_bound: float
    gap: float
    status: Status
    iterations: int
    seconds: float
    notes: list[str]
    feature_names: list[Any] | None = field(default=None, repr=False)

    @property
    def w(self) -> Array:
        """The weights: a vector, or classes × features. A kernel SVM has `dual_coef` instead."""
        return self.__getattr__("w")

    @property
    def b(self) -> float | Array:
        """The intercept, or one for each class. It is 0 if none was fitted."""
        return self.__getattr__("b")

    @property
    def classes(self) -> Array:
        """The labels, in sorted order. Of two, the second is the positive one."""
        return self.model.classes

    @property
    def dual_coef(self) -> Array:
        """For a kernel, the coefficient of each training row in f(x) = Σᵢ dual_coefᵢ·K(xᵢ, x) + b."""
        return self.__getattr__("dual_coef")

    def __getattr__(self, name: str) -> Any:
        if name == "model" or name.startswith("_"):
            raise AttributeError(name)
        if name == "predict_proba" and not hasattr(self.model, name):
            raise NoProbabilities("this model's loss gives no probabilities: fit it with logistic or softmax")
        return getattr(self.model, name)

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *vars(self.model)})

    @in_blocks
    def decision_function(self, X: Any) -> Array:
        """Score new rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
            A frame's columns are matched by name with those of a frame that was trained on.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_classes)
            With two classes, a positive score stands for `classes[1]`.
        """
        return self.model.decision_function(self._features(X))

    @in_blocks
    def predict(self, X: Any, qid: Any = None) -> Array:
        """Predict the labels or targets of new rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
            A frame's columns are matched by name with those of a frame that was trained on.
        qid : array-like of shape (n_rows,), optional
            For a model of sequences, the sequence to which each row belongs.

        Returns
        -------
        ndarray
            A label or a number for each row, or a 0/1 matrix for a multilabel problem.
        """
        return self.model.predict(self._features(X), None if qid is None else as_offsets(qid))

    @property
    def predict_proba(self) -> Callable[[Any], Array]:
        """The function from new rows to the probability of each of `classes`, as rows × classes.

        Only a result under the logistic or the softmax loss has it.
        """
        is_logistic = getattr(self.model, "link", None) == "logit"
        return self._probabilities if is_logistic else self.__getattr__("predict_proba")

    @in_blocks
    def _probabilities(self, X: Any) -> Array:
        return probabilities(self.decision_function(X))

    def _features(self, X: Any) -> Features:
        only_multiplies = type(self.model) is LinearModel
        with naming_columns(X := in_training_order(X, self.feature_names)):
            rows = as_features(X, self.model.n_features, any_layout=only_multiplies)
        return rows if only_multiplies else read_only_rows(rows)
