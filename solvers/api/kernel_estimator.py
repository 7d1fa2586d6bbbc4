"""The kernel SVM as a scikit-learn estimator."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from solvers.api.arrays import read_only_rows
from solvers.api.estimator_base import Classifier
from solvers.api.features import as_features
from solvers.linalg.data import Array, Features, doubles
from solvers.linalg.kernels.expansion import expansion
from solvers.problems.kernel.kernel_hinge import KernelModel, shared_support


@dataclass(kw_only=True, repr=False, eq=False)
class KernelClassifier(Classifier):
    """The kernel SVM, with a certified gap. More than two classes are each solved against the rest.

    Parameters
    ----------
    kernel : {"gaussian", "linear", "polynomial"}, default="gaussian"
        These are exp(−‖x − x′‖²/(2·sigma2)), ⟨x, x′⟩ and (⟨x, x′⟩ + coef0)^degree.
    sigma2 : float, "scale" or None, default="scale"
        The Gaussian kernel's squared width. "scale" is that of `SVC()`, and None that of `riskbench.solve`.
    degree : int, default=3
        The degree of the polynomial kernel.
    coef0 : float, default=1.0
        The constant of the polynomial kernel.
    cache_mb : float, default=1024
        The megabytes in which rows of the kernel matrix are kept.
    lam, C : float, optional
        As in `LinearClassifier`.
    intercept : bool or "auto", default="auto"
        Whether to fit an intercept, which is not regularized. "auto" fits one if the solver can.
    solver, solver_options, tol, max_seconds, max_iterations, threads, seed : optional
        As in `riskbench.solve`, with the same defaults.

    Attributes
    ----------
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercepts.
    classes_ : ndarray of shape (n_classes,)
        The labels, in sorted order.
    gap_, status_, objective_, lower_bound_, lam_, n_iter_, results_
        As in `LinearClassifier`.

    Examples
    --------
    >>> from riskbench import KernelClassifier
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]
    >>> KernelClassifier(C=10).fit(X, y).predict(X).tolist()
    [0, 0, 1, 1]
    """

    __module__ = "riskbench"

    kernel: str = "gaussian"
    sigma2: float | Literal["scale"] | None = "scale"
    degree: int = 3
    coef0: float = 1.0
    cache_mb: float = 1024.0

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model to the training rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_features)
            The training rows.
        y : array-like of shape (n_rows,)
            The labels.

        Returns
        -------
        self
            The fitted estimator.
        """
        X, y = self._validate(X, y)
        X = doubles(X)
        options = {name: getattr(self, name) for name in ("kernel", "sigma2", "degree", "coef0", "cache_mb")}
        if self.sigma2 == "scale":
            options["sigma2"] = _scale_sigma2(X) if self.kernel == "gaussian" else None
        wanted = self._wants_intercept()
        if wanted is None:  # The width is left out, since it differs from fit to fit and decides nothing.
            wanted = self._can_solve("kernel_hinge", options | {"sigma2": None, "intercept": True})
        options["intercept"] = wanted
        targets = self._one_against_the_rest(self._encode(y))
        # The classes are solved in one call, so that they share one kernel matrix.
        self._solve(self._fits(X, targets[:1], "kernel_hinge", options), len(y), targets)
        self.intercept_ = np.array([result.b for result in self.results_])
        self.__dict__.pop("_support", None)
        _ = self._support  # Predicting must change no attribute.
        return self

    @cached_property
    def _support(self) -> tuple[Features, Array] | None:
        """None where the solver has made a model of its own."""
        models = [result.model for result in self.results_]
        return shared_support(models) if isinstance(models[0], KernelModel) else None

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_support"}

    def _scores(self, X: Any) -> Array:
        if not self._support:
            return super()._scores(X)
        rows = read_only_rows(as_features(X))
        scores = expansion(self.results_[0].kernel, *self._support, rows) + self.intercept_
        return scores[:, 0] if len(self.results_) == 1 else scores

    @property
    def dual_coef_(self) -> Array:
        """A row for each binary problem and a column for each training row."""
        return np.vstack([result.dual_coef for result in self.results_])

    @property
    def support_(self) -> Array:
        """The indices of the training rows that are support vectors."""
        return np.flatnonzero(self.dual_coef_.any(axis=0))


def _scale_sigma2(X: Features) -> float:
    """1/(2γ) for scikit-learn's `gamma="scale"`, which is γ = 1/(d·X.var())."""
    values, size = X.ravel() if isinstance(X, np.ndarray) else X.data, X.shape[0] * X.shape[1]
    mean = values.sum() / size
    centred = values - mean
    variance = (np.square(centred, out=centred).sum() + (size - len(values)) * mean**2) / size
    return float(X.shape[1] * variance or 1.0) / 2
