"""The rows of sums or means that a spreadsheet has under its examples."""

import re
from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice, takewhile

import numpy as np

from harness.data.formats.table.decimals import is_missing, is_number, numbers
from harness.data.formats.table.layout import Layout
from harness.data.formats.table.rows import SAMPLED_ROWS, Row, rows_of
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

_NAME = re.compile(r"((grand |sub)?totals?|sums?|all|mean|average|avg)\W*", re.I)


def totals(layout: Layout, columns: list[int], mark: str) -> list[int]:
    """Return the last lines that sum up the `columns`. A row that only claims to is an error."""
    if named := named_totals(layout, columns, mark):
        return named
    top = list(islice(layout.rows(), SAMPLED_ROWS))
    last = _last_rows(layout)
    if not (columns := _with_numbers(last, columns)):
        return []
    values = partial(_values, columns, mark)
    line, cells = last[0]
    row = values(last[:1])[0]
    if _name(cells):
        previous = _namesakes(last[0], layout.rows())[-1]
        group = values((other for other in layout.rows() if other[0] > previous), line)
        if len(group) > 1 and np.count_nonzero(row) > 1 and np.allclose(row, group.sum(axis=0), rtol=1e-4):
            cause = f"the rows called {_name(cells)!r} are subtotals; remove them"
            raise InputError(f"line {layout.before + line}: {cause}")
    # Sums outgrow the first rows in many columns, so that most tables need no second pass.
    outgrown = np.sum(np.abs(row) > np.abs(np.nan_to_num(values(top, line))).max(axis=0, initial=0))
    may_be_sums = outgrown and (len(top) < SAMPLED_ROWS or 3 * outgrown >= np.count_nonzero(row))
    return [line] if may_be_sums and _are_sums(row, values(layout.rows(), line)) else []


def named_totals(
    layout: Layout, columns: list[int], mark: str, categories: Collection[str] = ()
) -> list[int]:
    """Return those of the totals that are called so, by a word that is none of the `categories`."""
    last = _last_rows(layout)
    if not (last and _name(last[0][1]) and (columns := _with_numbers(last, columns))):
        return []

    def is_named(row: Row) -> bool:
        # A name that comes back in its column is a label, as "average" may be, or else marks subtotals.
        return bool(name := _name(row[1])) and name not in categories and not _namesakes(row, layout.rows())

    if named := list(takewhile(is_named, last)):
        above = _values(columns, mark, layout.rows(), named[-1][0])
        for line, cells in named:
            if not _summarises(_values(columns, mark, [(line, cells)])[0], above):
                raise InputError(
                    f"line {layout.before + line}: the row is called {_name(cells)!r}, but does not hold the "
                    "sums or the means of the rows above it; remove it, or if it is an example, rename it"
                )
    return sorted(line for line, _ in named)


def _with_numbers(rows: list[Row], columns: list[int]) -> list[int]:
    return [at for at in columns if any(is_number(row[at]) for _, row in rows)]


def _values(columns: list[int], mark: str, rows: Iterable[Row], end: float = np.inf) -> Array:
    parsed = [np.array(numbers([row[at] for at in columns], mark)) for n, row in rows if n < end]
    return np.array(parsed).reshape(-1, len(columns))


def _last_rows(layout: Layout) -> list[Row]:
    """Return a few rows, from the last upwards."""
    filled = (
        n
        for n in range(len(layout.lines), layout.start, -1)
        if layout.lines[n - 1].strip(f'{layout.delimiter} "')
    )
    rows = (
        (n, row) for n in islice(filled, 4) for _, row in rows_of([layout.lines[n - 1]], layout.delimiter)
    )
    return [(n, row) for n, row in rows if len(row) >= layout.width]


def _name(cells: list[str]) -> str:
    """Return a word such as "Total", or an empty text. An example may have it too, but among other words."""
    name = next((cell.strip() for cell in cells if _NAME.fullmatch(cell.strip())), "")
    is_alone = name and all(cell.strip() == name or is_number(cell) or is_missing(cell) for cell in cells)
    return name if is_alone else ""


def _namesakes(row: Row, others: Iterable[Row]) -> list[int]:
    """Return the earlier lines that have this row's name in the same column."""
    line, cells = row
    at = [cell.strip() for cell in cells].index(_name(cells))
    return [n for n, other in others if n < line and other[at] == cells[at]]


def _summarises(row: Array, above: Array) -> bool:
    """Return whether most of the numbers are sums or means, as a spreadsheet would round them."""
    sums, counts = np.nansum(above, axis=0), np.isfinite(above).sum(axis=0)
    tolerance = 0.01 * np.abs(np.nan_to_num(above)).max(axis=0, initial=0)
    right = np.minimum(np.abs(row - sums), np.abs(row - sums / counts.clip(1))) <= tolerance
    return bool(right.any() and 2 * right.sum() >= np.isfinite(row).sum())


def _are_sums(row: Array, above: Array) -> bool:
    """With no name to say so, chance must be ruled out. A counter and the label need not add up."""
    sums = np.nansum(above, axis=0)
    is_informative = np.isfinite(row + sums) & ((row != 0) | (sums != 0))
    right = is_informative & np.isclose(row, sums, rtol=1e-4, atol=0)
    wrong = is_informative.sum() - right.sum()
    enough = right.sum() >= 2 + wrong or (right.sum() >= max(wrong, 1) and len(above) >= 20)
    return bool(enough and wrong <= 2 and np.count_nonzero(above[:, right]) >= max(2 * right.sum(), 6))
