"""What `solve_path` returns, and the values of λ that a path takes if it is given only their number."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from solvers.api.fit import Fit
from solvers.api.result import Result
from solvers.api.scaling import standardizing
from solvers.api.typed import bounded
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

#: The last λ as a fraction of the first. Under a norm these are glmnet's, for more rows than features or not.
TALL_RATIO, WIDE_RATIO, RIDGE_RATIO = 1e-4, 1e-2, 1e-6
NAMED_CURVES = 10  # A plot's legend names this many features.


class Path(list[Result]):
    """A list of results, one for each λ, with their fields as arrays.

    Parameters
    ----------
    iterable : iterable of Result
        The results.

    Attributes
    ----------
    lams, gaps : ndarray of shape (n_lams,)
        Each result's λ and certified gap.
    coefs : ndarray of shape (n_lams, n_features) or (n_lams, n_classes, n_features)
        Each result's `w`.
    intercepts : ndarray of shape (n_lams,) or (n_lams, n_classes)
        Each result's `b`.
    nonzeros : ndarray of shape (n_lams,)
        The number of features that have a weight other than 0.
    feature_names : list or None
        The names of the columns, if the training data was a frame.
    """

    __module__ = "riskbench"

    def __init__(self, iterable: Iterable[Result] = ()) -> None:
        super().__init__(iterable)

    @property
    def lams(self) -> Array:
        return np.array([result.lam for result in self])

    @property
    def gaps(self) -> Array:
        return np.array([result.gap for result in self])

    @property
    def coefs(self) -> Array:
        return np.array([result.w for result in self])

    @property
    def intercepts(self) -> Array:
        return np.array([np.broadcast_to(result.b, result.w.shape[:-1]) for result in self])

    @property
    def nonzeros(self) -> Array:
        return np.array([np.count_nonzero(np.atleast_2d(result.w).any(axis=0)) for result in self])

    @property
    def feature_names(self) -> list[Any] | None:
        return self[0].feature_names

    def to_frame(self) -> Any:
        """The weights as a pandas frame, with a row for each λ and a column for each feature, by name.

        With several classes, the columns have two levels: the class and the feature.
        """
        import pandas as pd

        coefs = self.coefs
        columns = pd.Index(self.feature_names or range(coefs.shape[-1]), name="feature", tupleize_cols=False)
        if coefs.ndim == 3:
            columns = pd.MultiIndex.from_product([self[0].classes, columns], names=["class", "feature"])
        return pd.DataFrame(coefs.reshape(len(self), -1), pd.Index(self.lams, name="lam"), columns)

    def plot(self, ax: Any = None) -> Any:
        """Draw each weight against λ, on new matplotlib axes or on `ax`, and return the axes.

        The legend names the weights that grow largest, and the upper axis counts the features in use.
        """
        ax, frame = lam_axes(ax, self), self.to_frame().sort_index()
        sizes = frame.abs().max().to_numpy()
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        if len(order) > NAMED_CURVES:
            ax.plot(frame.index, frame.iloc[:, order[NAMED_CURVES:]].to_numpy(), color="0.8", linewidth=0.8)
        if len(named := order[:NAMED_CURVES]):
            curves = ax.plot(frame.index, frame.iloc[:, named].to_numpy())
            names = [name if isinstance(name, tuple) else (name,) for name in frame.columns[named]]
            labels = [": ".join(map(str, name)) for name in names]
            legend = ax.legend(curves, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
            for text in legend.get_texts():
                text.set_parse_math(False)  # A column's name may hold dollar signs.
        ax.set_ylabel("weight")
        return ax

    def __repr__(self) -> str:
        if not self:
            return "Path()"
        span = f"{len(self)} values of lam from {self[0].lam:.3g} to {self[-1].lam:.3g}"
        return f"Path({span}, largest gap {self.gaps.max():.2g})"


def lam_axes(ax: Any, path: Path | None) -> Any:
    """Axes with λ on a logarithmic scale, and above them the features in use along the path, if they vary."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set(xscale="log", xlabel="λ")
    if path and hasattr(path[0], "w") and np.ptp(counts := path.nonzeros):
        marked, top = np.linspace(0, len(path) - 1, 8).round().astype(int), ax.secondary_xaxis("top")
        top.set_xticks(path.lams[marked], counts[marked])
        top.minorticks_off()
        top.set_xlabel("features in use")
    return ax


def chosen_lams(lams: Any, fits: Sequence[Fit]) -> list[float]:
    """The given values, checked. A whole number asks for so many, which descend and suit all of the fits."""
    if isinstance(lams, Integral) and not isinstance(lams, bool):
        count = bounded("lams", lams, int)
        first, is_norm = max(fit.largest_lam() for fit in fits)
        rows, features = fits[0].data.X.shape
        ratio = (TALL_RATIO if rows > features else WIDE_RATIO) if is_norm else _ridge_ratio(fits[0])
        return list(((first or 1.0) * np.geomspace(1.0, ratio, count)).tolist())
    lams = lams.tolist() if isinstance(lams, np.ndarray) else lams
    given = list(lams) if np.iterable(lams) and not isinstance(lams, str) else [lams]
    if not given:
        raise InputError("lams is empty")
    return [bounded("each of lams", lam, float) for lam in given]


def _ridge_ratio(fit: Fit) -> float:
    """The largest columns decide the first λ, and the last must be small for a typical column too."""
    multipliers = standardizing(fit.data.X, fit.data.weights, False)[0] if fit.is_linear else np.ones(1)
    variances = multipliers[multipliers != 1] ** -2.0  # Constant columns are left out.
    return RIDGE_RATIO * (min(float(np.median(variances) / variances.mean()), 1.0) if len(variances) else 1.0)
