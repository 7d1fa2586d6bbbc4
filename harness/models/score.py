"""How well a model predicts, summed up over batches of rows that have labels."""

import numpy as np

from harness.data.examples import Examples
from harness.data.formats.table.decimals import number
from harness.data.preprocessing.labels import positions
from harness.models.model import SavedModel
from solvers.linalg.data import Array

LEAST_PROBABILITY = np.finfo(np.float64).eps  # scikit-learn's log loss has the same floor.


class Score:
    """Rows without a label are passed over, and a label that the model does not know counts as an error."""

    def __init__(self) -> None:
        self.n_rows = self.n_unknown = 0
        self._weight = 0.0
        self._sums: dict[str, float] = {}
        #: Targets are measured from the first, so that their variance suffers no cancellation.
        self._origin: float | None = None

    def add(self, model: SavedModel, rows: Examples, scores: Array) -> None:
        measure = {"classification": self._classes, "multilabel": _label_sets, "regression": self._targets}
        labelled, values = measure[model.task](model, rows, scores)
        weights = (np.ones(len(rows)) if rows.weights is None else rows.weights)[labelled]
        self.n_rows += len(weights)
        self._weight += weights.sum()
        for name, column in values.items():
            self._sums[name] = self._sums.get(name, 0.0) + float(weights @ column[labelled])

    def means(self) -> dict[str, float]:
        means = {name: float(total / self._weight) for name, total in self._sums.items()}
        if "error" not in means:
            return means
        variance = means["square"] - means["target"] ** 2
        explained = {"R²": 1 - means["error"] / variance} if variance > 0 else {}
        return {"RMSE": means["error"] ** 0.5} | explained

    def __str__(self) -> str:
        means = ", ".join(f"{name} {value:.5g}" for name, value in self.means().items())
        unknown = f"; labels that training never saw, counted as errors: {self.n_unknown:,}"
        return means + unknown * bool(self.n_unknown)

    def _classes(self, model: SavedModel, rows: Examples, scores: Array) -> tuple[Array, dict[str, Array]]:
        if rows.y.ndim > 1:
            return np.zeros(len(rows), bool), {}
        labelled = rows.y != "" if rows.y.dtype.kind == "U" else ~np.isnan(rows.y)
        codes = _codes(rows.y, model.classes)
        self.n_unknown += int(np.sum(labelled & (codes < 0)))
        values = {"accuracy": (model.decided(scores) == model.classes[codes]) & (codes >= 0)}
        if model.has_probabilities:
            given = model.probabilities(scores)[np.arange(len(codes)), codes] * (codes >= 0)
            values["log loss"] = -np.log(given.clip(LEAST_PROBABILITY))
        return labelled, values

    def _targets(self, model: SavedModel, rows: Examples, scores: Array) -> tuple[Array, dict[str, Array]]:
        y = rows.y
        if y.dtype.kind == "U":
            y = np.array(
                [number(text, rows.columns.decimal if rows.columns else "point") for text in y], float
            )
        if y.ndim > 1 or scores.ndim > 1 or not (labelled := np.isfinite(y)).any():
            return np.zeros(len(rows), bool), {}
        self._origin = float(y[labelled][0]) if self._origin is None else self._origin
        moved = y - self._origin
        return labelled, {"error": (model.decided(scores) - y) ** 2, "target": moved, "square": moved**2}


def _label_sets(model: SavedModel, rows: Examples, scores: Array) -> tuple[Array, dict[str, Array]]:
    """In LIBSVM text, a row without a label has the empty set, unless no row near it has a label either."""
    y, names = rows.y, rows.classes
    if names is None:
        names = np.unique(y[~np.isnan(y)] if y.dtype.kind == "f" else y)
        y = y[:, None] == names
    codes = _codes(names, model.classes)
    truth = np.zeros(scores.shape, bool)
    truth[:, codes[codes >= 0]] = y[:, codes >= 0] == 1
    labelled = np.asarray(np.isfinite(y).all(axis=1) & bool(len(names)))
    return labelled, {"accuracy by label": (model.decided(scores) == truth).mean(axis=1)}


def _codes(labels: Array, classes: Array) -> Array:
    """Return each label's position among the classes, or -1."""
    names, which = np.unique(labels, return_inverse=True)
    return positions(names.astype(str).tolist(), classes.astype(str).tolist())[which]
