"""CSV, TSV and their kin, as people and spreadsheets save them."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter

import numpy as np

from harness.data.arrays import LARGEST, as_indicators, listing
from harness.data.decimals import decimal_mark, is_number, number, numbers
from harness.data.examples import Examples, tidy_labels
from harness.data.layout import DELIMITERS, Layout, Row, find_layout, position, rows_of, trimmed
from harness.data.limits import check_memory
from solvers.data import Array
from solvers.errors import InputError

_MISSING = {"", "?", "na", "n/a", "nan", "null", "<na>", "#n/a"}
_ROW_NAMES = {"", "unnamed: 0"}


def read_table(
    blocks: Iterable[str], label: str | None, ignore: tuple[str, ...], decimal: str | None
) -> Examples:
    lines = _lines(blocks)
    layout = find_layout(lines, label)
    names = [name.lower() for name in layout.names]
    aside = layout.labels + [at for at, name in enumerate(names) if name == "qid"][:1]
    row_names = bool(names) and names[0] in _ROW_NAMES and 0 not in aside and _names_rows(lines, layout)
    left_out = {*aside, *(_ignored(name, layout) for name in ignore), *[0] * row_names}
    features = [at for at in range(layout.width) if at not in left_out]
    if not features:
        raise InputError("there is no column of features beside the label")
    check_memory(8 * len(lines) * len(features), "the table")

    pick = itemgetter(*features, *aside)
    mark = decimal or decimal_mark(
        ((n, list(pick(row))) for n, row in _body(lines, layout)), layout.delimiter
    )
    values, where, others = array("d"), [], []
    for line, row in _body(lines, layout):
        cells = list(pick(row))
        values.fromlist(numbers(cells[: len(features)], mark))
        where.append(line)
        others.append([cell.strip() for cell in cells[len(features) :]])
    if not where:
        raise InputError("there are no rows under the header")
    X = np.frombuffer(values).reshape(len(where), len(features))
    for example, feature in np.argwhere(~(np.abs(X) <= LARGEST))[:1]:
        line, row = next(rows_of(lines, layout.delimiter, where[example]))
        raise _bad_cell(line, layout.column(features[feature]), row[features[feature]], mark)

    texts = zip(aside, zip(*others, strict=True), strict=True)
    columns = [_labels(list(cells), where, layout.column(at), mark) for at, cells in texts]
    qid = columns.pop() if len(aside) > len(layout.labels) else None
    y, classes = (columns[0], None) if len(columns) == 1 else _several(columns, layout)
    warnings = ["the first column has no name and differs on every row, so it is taken to name the rows"]
    named = [layout.names[at] for at in features] if layout.names else []
    return Examples(
        X,
        y,
        qid,
        classes,
        form=_form(layout, mark),
        columns=named,
        warnings=warnings * row_names + _ids(named),
    )


def _lines(blocks: Iterable[str]) -> list[str]:
    lines, size = [], 0
    for block in blocks:
        lines += block.replace("\ufeff", "").split("\n")[:-1]
        size += len(block)
        check_memory(size + 64 * len(lines), "the text of the table")
    return lines


def _body(lines: list[str], layout: Layout) -> Iterator[Row]:
    for line, cells in rows_of(lines, layout.delimiter, layout.start):
        if len(cells) != layout.width and not len(trimmed(cells)) <= layout.width <= len(cells):
            if cells[0].startswith("#"):
                continue
            against = "the header has" if layout.names else "other rows have"
            raise InputError(f"line {line}: there are {len(cells)} cells, but {against} {layout.width}")
        # Files that were joined repeat their header.
        if not layout.names or cells[0].strip() != layout.names[0] or trimmed(cells) != layout.names:
            yield line, cells


def _names_rows(lines: list[str], layout: Layout) -> bool:
    """pandas and R save their index under an empty name."""
    cells = [row[0].strip() for _, row in _body(lines, layout)]
    return len(set(cells)) == len(cells) and all(cell.isdigit() or not is_number(cell) for cell in cells)


def _ignored(name: str, layout: Layout) -> int:
    at = layout.names.index(name) if name in layout.names else position(name, layout.width)
    if at is None:
        raise InputError(f"dataset.ignore names {name!r}, but the columns are {listing(layout.names, 12)}")
    return at


def _bad_cell(line: int, column: str, cell: str, mark: str) -> InputError:
    if cell.strip().lower() in _MISSING:
        cause = f"the value is missing ({cell!r}); fill it in or remove the row"
    elif number(cell, mark) is not None:
        cause = f"{cell!r} is larger than {LARGEST:g}, which is the limit"
    elif is_number(cell):
        cause = f"{cell!r} does not have the decimal {mark} with which this file is read"
    else:
        cause = f"{cell[:40]!r} is not a finite number; to leave the column out, set dataset.ignore={column}"
    return InputError(f"line {line}, column {column}: {cause}")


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
        if cell.lower() in _MISSING:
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


def _ids(names: list[str]) -> list[str]:
    suspects = [name for name in names if name.lower() in ("id", "index")]
    return [
        f"column {name} is used as a feature; to leave it out, set dataset.ignore={name}" for name in suspects
    ]


def _form(layout: Layout, mark: str) -> str:
    header = (
        f"the header on line {layout.start - 1}" if layout.names else f"no header, from line {layout.start}"
    )
    labels = listing([layout.column(at) for at in layout.labels])
    return (
        f"a table with {DELIMITERS[layout.delimiter]}, decimal {mark}s, {header}, labels in column {labels}"
    )
