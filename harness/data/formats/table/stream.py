"""A table to predict on, read a batch of rows at a time, so that it may be larger than memory."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise

import numpy as np

from harness.data.examples import Columns, Examples
from harness.data.formats.file import DataFile
from harness.data.formats.options import ReadOptions
from harness.data.formats.table.cells import Cells, read_cells
from harness.data.formats.table.containers import container_of
from harness.data.formats.table.counters import is_identifier_name
from harness.data.formats.table.decimals import is_missing, usual_mark
from harness.data.formats.table.features import read_features
from harness.data.formats.table.layout import Layout, find_layout, without
from harness.data.formats.table.matching import as_in_training
from harness.data.formats.table.rows import rows_of, without_comments
from harness.data.formats.table.totals import named_totals
from harness.data.formats.table.values import as_numbers, strays
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError


def batches(file: DataFile, options: ReadOptions, training: Columns) -> Iterator[Examples]:
    """Yield every row, with or without a label. The training table says what each column holds."""
    container = container_of(file, options.sheet)
    texts = container.batches if container else file.batches()
    text = next(texts, [])
    given = find_layout(text, options, container)
    layout, features = as_in_training(given, training)
    layout = layout._replace(labels=given.labels) if options.label else layout
    copied = _identifiers(layout, features, options, training)
    columns = list(dict.fromkeys(features + layout.labels + copied))
    numeric = [at for j, at in enumerate(features) if j not in training.categories]
    decided = "point" if container else options.decimal
    layout, usual = layout._replace(keeps_empty_rows=True), usual_mark(layout.delimiter, training.decimal)
    for part, is_last in _layouts(layout, chain([text], texts), is_text=not container):
        decided = decided or part.decimal_mark(numeric + layout.labels, usual)
        mark, warnings = decided or usual, list[str]()
        if is_last and not (container and container.has_schema):
            part, warnings = _without_footer(part, features, mark, training, part.before == layout.before)
        cells = read_cells(part, columns)
        X, _, categories = read_features(part, cells, features, mark, training.categories)
        y, classes = _labels(part, cells, mark, training.has_text_labels)
        identifiers = [(_name(layout, at), np.array(cells.columns[at].to_pylist(), object)) for at in copied]
        found = training._replace(categories=categories, decimal=mark)
        yield Examples(X, y, None, classes, columns=found, warnings=warnings, identifiers=identifiers)


def _identifiers(layout: Layout, features: list[int], options: ReadOptions, training: Columns) -> list[int]:
    """Return the columns to copy. Their names decide, since a few rows do not show what a column is."""
    if layout.names:
        known = {training.names[at] for at in training.identifiers if training.names}
        found = [
            at
            for at in without(range(layout.width), features + layout.labels)
            if layout.names[at] in known or is_identifier_name(layout, at)
        ]
    else:
        shift = training.labels if layout.width < training.width else []
        found = [at - sum(label < at for label in shift) for at in training.identifiers]
    return sorted({*found, *(layout.position("keep", name) for name in options.keep)})


def _name(layout: Layout, at: int) -> str:
    return layout.names[at] if layout.names and layout.names[at] else "row"


def _layouts(layout: Layout, texts: Iterator[list[str]], is_text: bool) -> Iterator[tuple[Layout, bool]]:
    """Yield a layout for each batch of whole rows, and whether it is the last."""
    held: list[str] = []
    for batch, following in pairwise(chain(filter(None, texts), [[]])):
        text = held + batch
        if layout.width == 1:  # This is how a spreadsheet saves an empty cell of its only column.
            text = [line if line.strip() else '""' for line in text]
        lines = without_comments(text, layout.delimiter, layout.before) if is_text else text
        end = _last_row(layout._replace(lines=lines)) - 1 if following and is_text else len(lines)
        yield layout._replace(lines=lines[:end]), not following
        layout, held = layout._replace(start=1, before=layout.before + end), text[end:]


def _last_row(layout: Layout) -> int:
    """Return the line on which the last row begins. A quoted cell of it may go on in the next batch."""
    if not any('"' in line for line in layout.lines):
        return max(layout.start, len(layout.lines))
    rows = rows_of(layout.lines, layout.delimiter, layout.start, before=layout.before)
    return next((line for line, _ in deque(rows, 1)), layout.start)


def _without_footer(
    layout: Layout, features: list[int], mark: str, training: Columns, is_whole: bool
) -> tuple[Layout, list[str]]:
    """Leave out what a spreadsheet has under its examples: empty rows, and rows that are called totals."""
    end, warnings = len(layout.lines), []
    while end >= layout.start and not layout.lines[end - 1].strip(f'{layout.delimiter} "'):
        end -= 1
    if end < len(layout.lines) and sum(line.count('"') for line in layout.lines[:end]) % 2:
        end += 1  # This line closes a quoted cell.
    if any(map(str.strip, layout.lines[end:])):
        warnings.append(f"the empty rows after line {layout.before + end} are left out")
    layout = layout._replace(lines=layout.lines[:end])
    with suppress(InputError):  # A row that sums nothing up is an example, whatever it is called.
        words = {word for texts in training.categories.values() for word in texts}
        if is_whole and (sums := named_totals(layout, features + layout.labels, mark, words)):
            warnings += [f"line {line} sums up the rows above it, and is left out" for line in sums]
            layout = layout._replace(lines=layout.lines[: sums[0] - 1])
    return layout, warnings


def _labels(layout: Layout, cells: Cells, mark: str, as_text: bool) -> tuple[Array, Array | None]:
    """A row without a label has NaN or empty text. No label is an error, since none is needed."""
    if len(layout.labels) > 1:
        y = np.column_stack([as_numbers(cells.columns[at], mark) for at in layout.labels])
        return y, np.array([layout.column(at) for at in layout.labels])
    if not layout.labels:
        return np.full(len(cells.lines), np.nan), None
    (at,) = layout.labels
    y = as_numbers(cells.columns[at], mark)
    if as_text or strays(y).any():
        y = np.array(["" if is_missing(text) else text for text in cells.texts(at)], str)
    return y, None
