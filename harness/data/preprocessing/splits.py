"""Choosing the training rows and the rows to score on."""

from dataclasses import replace

import numpy as np

from harness.data.errors import errors_naming
from harness.data.examples import Examples
from harness.data.preprocessing.align import align
from harness.data.preprocessing.labels import as_targets, one_against_rest
from harness.data.preprocessing.recipe import Recipe
from solvers.api.labels import as_offsets
from solvers.linalg.data import Array, Task
from solvers.runtime.errors import InputError


def chosen_rows(parts: list[Examples], recipe: Recipe, task: Task) -> list[Examples]:
    """Return the training rows and any to score on, with the labels that the recipe and the task ask for."""
    if recipe.weight is not None and parts[0].weights is None:
        raise InputError(f"{parts[0].origin}: dataset.weight needs a table or NumPy arrays in a file")
    for key in ("ignore", "categorical"):
        if getattr(recipe.read_options, key) and not parts[0].columns:
            raise InputError(f"{parts[0].origin}: dataset.{key} needs a table, and this is {parts[0].form}")
    parts = align(parts, recipe.features, recipe.index_bases)
    if recipe.positive_labels:
        parts = one_against_rest(parts, recipe.positive_labels)
    elif task == "regression":
        parts = [as_targets(part) for part in parts]
    if task != "sequence":
        parts = [replace(part, qid=None) for part in parts]
    with errors_naming(parts[0].origin):
        return _selected(parts, recipe)


def _selected(parts: list[Examples], recipe: Recipe) -> list[Examples]:
    """Return the training examples, and then any to score on. A sequence is always kept whole."""
    train, *test = parts
    rng = np.random.default_rng(recipe.split_seed)
    if recipe.drop_empty_rows:
        train = train.take(np.flatnonzero(abs(train.X).sum(axis=1)))
    if recipe.test_fraction:
        if test:
            raise InputError(
                "it has a test set, so dataset.test_fraction does not apply: leave it out, "
                "or score on a share of the training rows with dataset.validation"
            )
        train, *test = _split(train, recipe.test_fraction, rng)
    if recipe.shuffle or recipe.sample:
        groups = _groups(train)
        train = train.take(np.argsort(rng.permutation(groups[-1] + 1)[groups], kind="stable"))
    train = _first(_first(train, recipe.sample), recipe.rows)
    if recipe.validation:
        train, *test = _split(train, recipe.validation, rng)
    return [train, *(_first(part, recipe.test_rows) for part in test)]


def _groups(part: Examples) -> Array:
    if part.qid is None:
        return np.arange(len(part))
    lengths = np.diff(as_offsets(part.qid))
    return np.repeat(np.arange(len(lengths)), lengths)


def _split(part: Examples, fraction: float, rng: np.random.Generator) -> list[Examples]:
    groups = _groups(part)
    count = int(groups[-1]) + 1
    if not 0 < round(fraction * count) < count:
        raise InputError(f"holding out {fraction:g} of {count} examples leaves one side with none")
    held = (rng.permutation(count) < round(fraction * count))[groups]
    return [part.take(np.flatnonzero(~held)), part.take(np.flatnonzero(held))]


def _first(part: Examples, rows: int | None) -> Examples:
    if rows is None or rows >= len(part):
        return part
    if part.qid is not None:
        ends = as_offsets(part.qid)[1:]
        rows = int(ends[ends <= rows].max(initial=ends[0]))
    return part.take(slice(rows))
