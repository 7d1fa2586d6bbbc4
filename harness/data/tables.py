"""CSV, TSV and their kin, as people, spreadsheets, pandas and R save them."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np

from harness.data.arrays import LARGEST, as_indicators, as_weights, listing
from harness.data.cells import bad_number, body, find_mark, read_cells
from harness.data.counters import counter_warnings, counts_rows, row_names
from harness.data.decimals import is_missing, is_number, number, numbers
from harness.data.examples import Examples, tidy_labels
from harness.data.files import Reading
from harness.data.layout import Layout, columns_of, find_layout, named, position
from harness.data.limits import check_memory
from harness.data.rows import DELIMITERS, rows_of
from harness.data.spelling import canonical
from solvers.data import Array
from solvers.errors import InputError

_TOTALS = ("total", "totals", "grand total", "sum", "all", "mean", "average")


def read_table(blocks: Iterable[str], how: Reading) -> Examples:
    layout = find_layout(_lines(blocks), how.label, how.header)
    top = [cells for _, cells in islice(body(layout), 1000)]
    if not top:
        raise InputError("there are no rows under the header")
    weight = _weight_column(layout, how)
    qid = [at for at, name in enumerate(layout.names) if name.lower() == "qid"][:1]
    texts = layout.labels + qid + weight
    left_out = {*texts, *(_ignored(name, layout) for name in how.ignore)}
    features = [at for at in range(layout.width) if at not in left_out]
    unnamed = row_names(layout, features, top)
    features = [at for at in features if at not in unnamed]
    if not features:
        raise InputError("there is no column of features beside the label")
    check_memory(8 * len(layout.lines) * len(features), "the table")

    mark = how.decimal or find_mark(layout, features + texts)
    X, cells, lines = read_cells(layout, features, texts, mark)
    labels = [_labels(cells[at], lines, layout.column(at), mark) for at in layout.labels]
    y, classes = (labels[0], None) if len(labels) == 1 else _several(labels, layout)
    return Examples(
        X,
        y,
        next((_labels(cells[at], lines, layout.column(at), mark) for at in qid), None),
        classes,
        form=_form(layout, mark, weight),
        columns=[layout.names[at] for at in features] if layout.names else [],
        warnings=layout.warnings
        + _unnamed_warnings(unnamed)
        + counter_warnings(layout, features, X)
        + _row_warnings(layout, y, lines, may_be_header=how.header is None and not layout.names),
        weights=next((_weights(cells[at], lines, layout.column(at), mark) for at in weight), None),
    )


def _lines(blocks: Iterable[str]) -> list[str]:
    lines, size = [], 0
    for block in blocks:
        # The second is UTF-8's byte order mark, in a file that goes on in Windows-1252.
        lines += block.replace("\ufeff", "").removeprefix("\xef\xbb\xbf").split("\n")[:-1]
        size += len(block)
        check_memory(size + 64 * len(lines), "the text of the table")
    return lines


def _ignored(name: str, layout: Layout) -> int:
    name = canonical(name)
    at = layout.names.index(name) if name in layout.names else position(name, layout.width)
    if at is None:
        raise InputError(f"dataset.ignore names {name!r}, but {columns_of(layout.names, layout.width)}")
    return at


def _weight_column(layout: Layout, how: Reading) -> list[int]:
    """The one column of weights, or none. As for the label, a number is always a position."""
    if how.weight is None:
        return []
    found = [] if how.weight.isdecimal() else named(layout.names, how.weight)
    if not found and (at := position(how.weight, layout.width)) is not None:
        found = [at]
    if not found and not how.is_test:
        raise InputError(f"dataset.weight names {how.weight!r}, but {columns_of(layout.names, layout.width)}")
    if len(found) > 1:
        options = " or ".join(str(at + 1) for at in found)
        raise InputError(f"dataset.weight={how.weight} could be column {options}: give its number")
    if found and found[0] in layout.labels:
        raise InputError(f"dataset.weight={how.weight} names the labels")
    return found


def _weights(cells: list[str], lines: list[int], column: str, mark: str) -> Array:
    weights = np.array(numbers(cells, mark))
    for at in np.flatnonzero(~((weights >= 0) & (weights <= LARGEST)))[:1]:
        if -np.inf < weights[at] < 0:
            raise InputError(f"line {lines[at]}, column {column}: the weight {cells[at]} is negative")
        raise bad_number(lines[at], column, cells[at], mark, ", as a weight must be")
    return as_weights(weights, len(weights))


def _labels(cells: list[str], lines: list[int], column: str, mark: str) -> Array:
    """Numbers if all are, and otherwise text. Whatever looks like a slip is refused: it would be a class."""
    counts = Counter(cells)
    values = {cell: number(cell, mark) for cell in counts}
    words = [cell for cell, value in values.items() if value is None]
    among_numbers = len(words) < len(counts) and 2 * len(words) < len(cells)
    stray = among_numbers and all(counts[word] == 1 for word in words)
    spellings: dict[str, str] = {}
    for cell, value in values.items():
        other = spellings.setdefault(cell.lower(), cell)
        if is_missing(cell):
            cause = f"the label is missing ({cell!r})"
        elif value is None and (stray or is_number(cell)) and cell.lower() not in ("true", "false"):
            cause = f"the label {cell[:40]!r} is not a number with a decimal {mark}, as the others are"
        elif value is None and other != cell and len(cell) > 1:
            cause = f"the label {cell!r} differs from {other!r} only in case; spell them alike, or apart"
        elif cell.startswith("#") and not all(word.startswith("#") for word in counts):
            cause = f"{cell!r} may be a label or begin a comment; for a comment, put a space after the #"
        elif len(cell) > 1000 or abs(value or 0) > LARGEST:
            cause = "the label is too long: is a quote left open?"
        else:
            continue
        raise InputError(f"line {lines[cells.index(cell)]}, column {column}: {cause}")
    if words:
        return np.array(cells)
    if all(cell.isascii() and cell.isdigit() and len(cell) < 19 for cell in counts):
        return np.array(cells).astype(np.int64)  # Long identifiers would merge as doubles.
    return tidy_labels(np.array([values[cell] for cell in cells]))


def _several(columns: list[Array], layout: Layout) -> tuple[Array, Array]:
    names = np.array([layout.names[at] for at in layout.labels])
    order = names.argsort()
    return as_indicators(np.column_stack(columns)[:, order]), names[order]


def _unnamed_warnings(unnamed: list[int]) -> list[str]:
    return [
        f"column {at + 1} has no name, so it is taken to name the rows or to be blank, and is left out; "
        "to use it as a feature, give it a name"
        for at in unnamed
    ]


def _row_warnings(layout: Layout, y: Array, lines: list[int], may_be_header: bool) -> list[str]:
    """Signs that the labels are row numbers, that the first row is a header, or that the last is a total."""
    warnings = []
    if layout.labels == [0] and y.dtype.kind == "i" and counts_rows(y):
        warnings.append(f"the labels in column {layout.column(0)} seem to number the rows: check --label")
    if may_be_header and y.dtype.kind == "U" and (y == y[0]).sum() == 1 and 2 * len(set(y)) < len(y):
        warnings.append(
            f"no other row has the label {str(y[0])!r} of line {lines[0]}; if that line is a header, "
            "set dataset.header=true"
        )
    name = next(rows_of(layout.lines, layout.delimiter, lines[-1]))[1][0].strip()
    if 0 not in layout.labels and name.lower() in _TOTALS:
        warnings.append(f"line {lines[-1]} begins with {name!r}, but is read as an example")
    return warnings


def _form(layout: Layout, mark: str, weight: list[int]) -> str:
    header = (
        f"the header on line {layout.start - 1}" if layout.names else f"no header, from line {layout.start}"
    )
    columns = f"labels in column {listing([layout.column(at) for at in layout.labels])}"
    columns += "".join(f", weights in column {layout.column(at)}" for at in weight)
    return f"a table with {DELIMITERS[layout.delimiter]}, decimal {mark}s, {header}, {columns}"
