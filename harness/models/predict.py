"""`riskbench predict`: from a model file and a data file to a CSV file, a batch of rows at a time."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from harness.data.errors import errors_naming
from harness.data.examples import Examples
from harness.data.formats.read import stream_file
from harness.data.parts import parts_of
from harness.data.preprocessing.align import rebased, widened
from harness.data.preprocessing.encoding import has_gaps, new_categories
from harness.data.preprocessing.recipe import Recipe
from harness.data.spelling import inert
from harness.models.model import SavedModel
from harness.models.score import Score
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

BATCH_SCORES = 2**19


def predict(model: SavedModel, data: Path, recipe: Recipe, output: IO[bytes], probability: bool) -> list[str]:
    """Write a row for each row of the data, and return the lines of a summary."""
    if probability:
        model.probabilities(np.zeros(0))  # A model that has none is refused before anything is read.
    score, unseen, notes = Score(), Counter[int](), []
    n_rows = n_filled = 0
    for rows in _batches(model, data, recipe):
        with errors_naming(data):
            scores = model.scores(rows, unseen)
        named = _predictions(model, scores, probability)
        taken = {name for name, _ in named}
        named[:0] = [
            ("input_" * (name in taken) + name, list(map(inert, cells))) for name, cells in rows.identifiers
        ]
        header = [] if n_rows else [[inert(name) for name, _ in named]]
        body = zip(*(cells for _, cells in named), strict=True)
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(chain(header, body))
        output.write(text.getvalue().encode())
        score.add(model, rows, scores)
        n_rows += len(rows)
        n_filled += int(np.isnan(rows.X).sum()) if rows.columns else 0
        notes += rows.warnings
    if not n_rows:
        raise InputError(f"{data}: there are no rows")
    notes += [f"missing values filled in with the training median: {n_filled:,}"] * bool(n_filled)
    notes += new_categories(unseen, model.columns.feature_names) if unseen else []
    labelled = "row that has" if score.n_rows == 1 else f"{score.n_rows:,} rows that have"
    notes += [f"score on the {labelled} a label: {score}"] if score.n_rows else []
    return [f"{n_rows:,} row{'s' * (n_rows > 1)} predicted", *dict.fromkeys(notes)]


def _batches(model: SavedModel, data: Path, recipe: Recipe) -> Iterator[Examples]:
    """Yield rows with the model's columns, so few that their scores take little memory."""
    width, size = len(model.columns.features), 1 + BATCH_SCORES // len(model.coef)
    base = recipe.index_bases[-1] if recipe.index_bases else model.first_index
    streams = (stream_file(part, recipe.read_options, model.columns) for part in parts_of(data))
    for rows in chain.from_iterable(streams):
        if rows.indexed:
            base = _evident_base(data, rows, width) if base is None else base
            rows = rebased(replace(rows, origin=str(data)), base)
            rows = replace(rows, X=widened(rows.X, max(width, rows.X.shape[1])))
        elif rows.X.shape[1] != width:
            raise InputError(f"{data} has {rows.X.shape[1]:,} features, and the model {width:,}")
        if not model.encoding and has_gaps(rows):
            column = model.columns.feature_names[np.isnan(rows.X).any(axis=0).argmax()]
            raise InputError(
                f"{data}: {column} has a missing value, and this model knows nothing to fill in, "
                "since it was not made from a table by riskbench fit"
            )
        for start in range(0, len(rows), size):
            yield rows if len(rows) <= size else rows.take(slice(start, start + size))


def _evident_base(data: Path, rows: Examples, width: int) -> int:
    """LIBSVM counts from 1 and scikit-learn from 0. Only the first or the last feature tells them apart."""
    if (has_zero := 0 in sparse.csr_array(rows.X).indices) or rows.X.shape[1] > width:
        return int(not has_zero)
    raise InputError(
        f"{data}: its indices may start at 0 or at 1, and the model was not trained on LIBSVM text. "
        "Set dataset.first_index to 0 or 1"
    )


def _predictions(model: SavedModel, scores: Array, probability: bool) -> list[tuple[str, list[Any]]]:
    """Return the name and the cells of each column. Several labels share a cell, with commas between them."""
    decided = model.decided(scores)
    if model.task == "regression":
        if decided.ndim == 1:
            return [("prediction", decided.tolist())]
        return [(f"prediction_{at}", cells) for at, cells in enumerate(decided.T.tolist(), 1)]
    names = [str(label) for label in model.classes.tolist()]
    if model.task == "multilabel":
        return [("prediction", [inert(",".join(names[at] for at in np.flatnonzero(row))) for row in decided])]
    spelt = dict(zip(model.classes.tolist(), map(inert, names), strict=True))
    columns = [("prediction", [spelt[label] for label in decided.tolist()])]
    if probability:
        probabilities = zip(names, model.probabilities(scores).T.tolist(), strict=True)
        columns += [(f"probability_{name}", cells) for name, cells in probabilities]
    return columns
