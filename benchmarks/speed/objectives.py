"""The objectives in plain NumPy, so that no answer is checked by the code that found it."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import kl_div, logsumexp
from sklearn.metrics.pairwise import rbf_kernel

#: The ε of support vector regression, which is scikit-learn's. Other losses have our default options.
EPSILON = 0.1
L1_RATIOS = {"l2": 0.0, "l1": 1.0, "elastic_net": 0.5}
MULTICLASS = ("softmax", "multiclass_hinge")


def _true_scores(f: np.ndarray, y: np.ndarray) -> np.ndarray:
    return f[np.arange(len(y)), y]


LOSSES = {
    "logistic": lambda f, y: np.logaddexp(0, -y * f),
    "hinge": lambda f, y: np.maximum(0, 1 - y * f),
    "squared_hinge": lambda f, y: np.maximum(0, 1 - y * f) ** 2,
    "softmax": lambda f, y: logsumexp(f, axis=1) - _true_scores(f, y),
    "multiclass_hinge": lambda f, y: (f + 1 - np.eye(f.shape[1])[y]).max(axis=1) - _true_scores(f, y),
    "least_squares": lambda f, y: (f - y) ** 2 / 2,
    "huber": lambda f, y: np.where(abs(f - y) <= 1, (f - y) ** 2 / 2, abs(f - y) - 0.5),
    "quantile": lambda f, y: abs(f - y) / 2,
    "epsilon_insensitive": lambda f, y: np.maximum(0, abs(f - y) - EPSILON),
    "poisson": lambda f, y: kl_div(y, np.exp(f)),  # This is half the deviance.
}


def linear(X: Any, y: np.ndarray, loss: str, regularizer: str, lams: Any, w: Any, b: Any) -> np.ndarray:
    """J at each λ. `w` is λ × features × outputs, with any of its axes merged, and `b` likewise."""
    w = np.reshape(w.toarray() if issparse(w) else w, (len(lams), X.shape[1], -1)).astype(
        np.float64, copy=False
    )
    used = np.flatnonzero(w.any(axis=(0, 2)))
    X, w, b = X if len(used) == X.shape[1] else X[:, used], w[:, used], np.reshape(b, (len(lams), -1))
    ratio = L1_RATIOS[regularizer]
    penalties = ratio * abs(w).sum(axis=(1, 2)) + (1 - ratio) / 2 * np.square(w).sum(axis=(1, 2))
    scores = (X @ weights + intercepts for weights, intercepts in zip(w, b, strict=True))
    risks = [LOSSES[loss](f if loss in MULTICLASS else f[:, 0], y).mean() for f in scores]
    return np.asarray(lams) * penalties + risks


def gaussian_svm(X: Any, y: np.ndarray, sigma2: float, lam: float, a: np.ndarray, b: float) -> float:
    """J of the predictor Σ aᵢ·k(xᵢ, ·) + b."""
    support, starts = np.flatnonzero(a), range(0, len(y), 200)
    if not len(support):
        return float(LOSSES["hinge"](b, y).mean())
    vectors = X[support]
    f = np.concatenate([rbf_kernel(X[i : i + 200], vectors, 0.5 / sigma2) @ a[support] for i in starts])
    return float(lam / 2 * (a @ f) + LOSSES["hinge"](f + b, y).mean())


def largest_lam(X: Any, y: np.ndarray, loss: str, intercept: bool) -> float:
    """The least λ at which L1 gives w = 0, or for Huber's loss and those with kinks a like scale."""
    if loss in MULTICLASS:
        slopes = np.eye(y.max() + 1)[y] - 1 / (y.max() + 1)
    elif loss in ("huber", "quantile", "epsilon_insensitive"):
        slopes = np.sign(y - intercept * np.mean(y)) / (2 if loss == "quantile" else 1)
    else:
        slopes = y * {"logistic": 0.5, "squared_hinge": 2.0}.get(loss, 1.0)
    return float(abs(X.T @ (slopes - intercept * slopes.mean(axis=0))).max() / len(y))
