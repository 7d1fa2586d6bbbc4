"""From the cells of a table's features to a matrix, in which a category is a code and a missing value NaN."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from harness.data.formats.table.cells import Cells
from harness.data.formats.table.counters import is_counter
from harness.data.formats.table.layout import Layout
from harness.data.formats.table.values import as_categories, as_numbers, kind_of, stray_cell, strays
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

NAMES_ROWS = "names or counts the rows"
NO_VALUES = "has no values"


class Features(NamedTuple):
    X: Array
    #: These are the table's columns that X has.
    columns: list[int]
    #: See `Columns.categories`.
    categories: dict[int, list[str]]


def choose_features(
    layout: Layout, cells: Cells, columns: list[int], mark: str, kept: list[int], categorical: list[int]
) -> tuple[Features, dict[int, str]]:
    """Decide what each column of a training table holds. Also return why any is left out."""
    values = {at: as_numbers(cells.columns[at], mark) for at in columns if at not in categorical}
    kinds = {at: kind_of(cells, at, column) for at, column in values.items()}
    numbers = {at: column for at, column in values.items() if kinds[at] == "numbers"}
    _refuse_strays(layout, cells, numbers, mark, is_training=True)
    left_out = {at: f"holds {kind}" for at, kind in kinds.items() if kind not in ("numbers", "categories")}
    left_out |= {at: NO_VALUES for at, column in numbers.items() if np.isnan(column).all()}
    left_out = {at: why for at, why in left_out.items() if at not in kept}
    used = [at for at in columns if at not in left_out]
    # A column that stands alone is the variable, whatever it looks like.
    if len(used) > 1:
        counters = [
            at for at in used if at in numbers and at not in kept and is_counter(layout, at, numbers[at])
        ]
        left_out |= dict.fromkeys(counters if len(counters) < len(used) else [], NAMES_ROWS)
    return _stacked(cells, [at for at in used if at not in left_out], numbers), left_out


def read_features(
    layout: Layout, cells: Cells, columns: list[int], mark: str, categorical: Collection[int]
) -> Features:
    """Read each column as training did, whatever it looks like. `categorical` has positions in `columns`."""
    numbers = {
        at: as_numbers(cells.columns[at], mark) for j, at in enumerate(columns) if j not in categorical
    }
    _refuse_strays(layout, cells, numbers, mark, is_training=False)
    return _stacked(cells, columns, numbers)


def _stacked(cells: Cells, columns: list[int], numbers: dict[int, Array]) -> Features:
    X, categories = np.empty((len(cells.lines), len(columns))), {}
    for j, at in enumerate(columns):
        if at in numbers:
            X[:, j] = numbers[at]
        else:
            X[:, j], categories[j] = as_categories(cells.columns[at])
    return Features(X, columns, categories)


def _refuse_strays(
    layout: Layout, cells: Cells, numbers: dict[int, Array], mark: str, is_training: bool
) -> None:
    """Name the first stray cell of every column of numbers that has one."""
    faulty = {at: mask for at, column in numbers.items() if (mask := strays(column)).any()}
    if not faulty:
        return
    found = [stray_cell(cells, at, layout.column(at), faulty[at], mark) for at in list(faulty)[:50]]
    found += [f"and so on, in {len(faulty):,} columns"] * (len(faulty) > len(found))
    advice = "Correct each such cell, or leave it empty to have it filled in"
    if not layout.names and any(mask[0] for mask in faulty.values()):
        advice += f". If line {cells.lines[0]} is a header, set dataset.header=true"
    if is_training and len(faulty) <= 50:
        ignore, categorical = (layout.setting(key, *faulty) for key in ("ignore", "categorical"))
        advice += f". To leave such columns out, set {ignore}, and to read categories, {categorical}"
    raise InputError("\n  ".join([*found, advice]))
