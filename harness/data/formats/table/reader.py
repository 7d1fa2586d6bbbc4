"""A whole table, as people, spreadsheets, pandas and R save it."""

import re
from collections import Counter
from itertools import islice

import numpy as np

from harness.data.examples import Columns, Examples, tidy_labels
from harness.data.formats.file import DataFile
from harness.data.formats.options import WEIGHT_NAMES, ReadOptions, position
from harness.data.formats.table.cells import Cells, read_cells
from harness.data.formats.table.containers import Container, container_of
from harness.data.formats.table.counters import counts_rows, row_names
from harness.data.formats.table.decimals import is_missing, is_number, number, numbers, usual_mark
from harness.data.formats.table.features import NAMES_ROWS, NO_VALUES, choose_features, read_features
from harness.data.formats.table.layout import (
    Layout,
    columns_of,
    find_layout,
    header_or_example,
    named,
    without,
)
from harness.data.formats.table.matching import as_in_training
from harness.data.formats.table.rows import DELIMITERS
from harness.data.formats.table.totals import totals
from harness.data.formats.table.values import as_numbers, stray_cell
from solvers.api.arrays import LARGEST, listing
from solvers.api.labels import as_indicators
from solvers.api.limits import check_memory
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError


def read(file: DataFile, options: ReadOptions) -> Examples:
    container, training = container_of(file, options.sheet), options.training
    layout = find_layout(_all_lines(file, container), options, container)
    qid = [at for at, name in enumerate(layout.names) if name.lower() == "qid"][:1]
    if training:
        layout, features = as_in_training(layout, training)
        weight = without(_weight_column(layout, options), features) if training.has_weights else []
        kept, ignored, categorical = features, [], [features[j] for j in training.categories]
    else:
        categorical = [layout.position("categorical", name) for name in options.categorical]
        kept = [layout.position("keep", name) for name in options.keep] + categorical
        ignored = [layout.position("ignore", name) for name in options.ignore]
        weight = [at for at in _weight_column(layout, options) if options.weight or at not in kept + ignored]
        features = without(range(layout.width), layout.labels + qid + weight + ignored)
    weightless = frozenset(line for at in weight for line, row in layout.rows() if _is_zero(row[at]))
    layout = layout._replace(skipped=weightless)
    top = [cells for _, cells in islice(layout.rows(), 1000)]
    if not top:
        raise InputError("the weights are all zero" if weightless else "there are no rows under the header")
    left_out = dict.fromkeys(without(row_names(layout, features, top), kept), NAMES_ROWS)
    features = without(features, left_out)
    check_memory(8 * len(layout.lines) * len(features), "the table")

    used = features + layout.labels + qid + weight
    stated = "point" if container else options.decimal
    usual = usual_mark(layout.delimiter, training.decimal if training else "point")
    mark = stated or layout.decimal_mark(without(used, categorical), usual) or usual
    if sums := totals(layout._replace(skipped=frozenset()), features + layout.labels, mark):
        layout = layout._replace(lines=layout.lines[: sums[0] - 1])
    cells = read_cells(layout, list(dict.fromkeys(used)))
    if training:
        X, features, categories = read_features(layout, cells, features, mark, training.categories)
    else:
        chosen, unusable = choose_features(layout, cells, features, mark, kept, categorical)
        (X, features, categories), left_out = chosen, left_out | unusable
    blank = [at for at, why in left_out.items() if why == NAMES_ROWS and not any(r[at].strip() for r in top)]
    notes = [_left_out(layout, at, left_out[at]) for at in without(left_out, blank)]
    if not features:
        raise InputError("; ".join(["there is no column of features beside the label", *notes]))
    notes += [f"line {layout.before + line} sums up the rows above it, and is left out" for line in sums]
    for j, texts in () if training else categories.items():
        notes += _case_variants(layout.column(features[j]), texts)

    as_text = bool(training and training.has_text_labels)
    labels = [_labels(cells.texts(at), cells.lines, layout.column(at), mark, as_text) for at in layout.labels]
    y, classes = (labels[0], None) if len(labels) == 1 else _indicators(labels, layout)
    if not training:
        _check_labels(y, layout, cells.lines[0], options, kept)
    identifiers = [
        at
        for at in without(sorted({*left_out, *ignored}), blank)
        if left_out.get(at) == NAMES_ROWS or len({row[at] for row in top}) == len(top)
    ]
    return Examples(
        X,
        y,
        next((_labels(cells.texts(at), cells.lines, layout.column(at), mark) for at in qid), None),
        classes,
        form=_form(layout, container, mark, weight),
        columns=Columns(
            names=layout.names,
            width=layout.width,
            features=features,
            labels=layout.labels,
            has_text_labels=y.dtype.kind == "U",
            has_weights=bool(weight),
            decimal=mark,
            categories=categories,
            identifiers=identifiers,
        ),
        warnings=notes,
        weights=next((_weights(cells, at, layout.column(at), mark) for at in weight), None),
        n_weightless=len(weightless),
    )


def _all_lines(file: DataFile, container: Container | None) -> list[str]:
    lines: list[str] = []
    size = 0
    for batch in container.batches if container else file.batches():
        lines += batch
        size += sum(map(len, batch))
        check_memory(2 * size, "the text")
    return lines


def _is_zero(cell: str) -> bool:
    return numbers([cell.replace(",", ".")], "point") == [0]


def _left_out(layout: Layout, at: int, why: str) -> str:
    advice = f"; to use it as a feature, set {layout.setting('keep', at)}" * (why != NO_VALUES)
    return f"column {layout.column(at)} {why}, and is left out{advice}"


def _case_variants(column: str, categories: list[str]) -> list[str]:
    first: dict[str, str] = {}
    return [
        f"column {column} has both {other!r} and {text!r}, which are taken for two categories"
        for text in categories
        if (other := first.setdefault(text.lower(), text)) != text and len(text) > 1
    ][:1]


def _weight_column(layout: Layout, options: ReadOptions) -> list[int]:
    """Return the one column of weights, or none. As for the label, a number is always a position."""
    if options.weight is None:
        found = [at for at, name in enumerate(layout.names) if name.lower() in WEIGHT_NAMES]
        return without(found, layout.labels)[:1]
    found = [] if options.weight.isdecimal() else named(layout.names, options.weight)
    if not found and (at := position(options.weight, layout.width)) is not None:
        found = [at]
    if not found and not options.weight_is_optional:
        raise InputError(
            f"dataset.weight names {options.weight!r}, but {columns_of(layout.names, layout.width)}"
        )
    if len(found) > 1:
        choices = " or ".join(str(at + 1) for at in found)
        raise InputError(f"dataset.weight={options.weight} could be column {choices}: give its number")
    if found and found[0] in layout.labels:
        raise InputError(f"dataset.weight={options.weight} names the labels")
    return found


def _weights(cells: Cells, at: int, column: str, mark: str) -> Array:
    weights = as_numbers(cells.columns[at], mark)
    for row in np.flatnonzero((weights < 0) & (weights > -np.inf))[:1]:
        raise InputError(
            f"line {cells.lines[row]}, column {column}: the weight {cells.texts(at)[row]} is negative"
        )
    if (faulty := ~(np.abs(weights) <= LARGEST)).any():
        raise InputError(stray_cell(cells, at, column, faulty, mark))
    return weights


def _labels(cells: list[str], lines: list[int], column: str, mark: str, as_text: bool = False) -> Array:
    """Return numbers if all the labels are, or else text, as for 007. Refuse a likely typo."""
    counts = Counter(cells)
    values = {cell: number(cell, mark) for cell in counts}
    words = [cell for cell, value in values.items() if value is None]
    among_numbers = len(words) < len(counts) and 2 * len(words) < len(cells)
    stray = among_numbers and not as_text and all(counts[word] == 1 for word in words)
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
    if words or as_text or _would_merge(values) or any(re.fullmatch(r"0\d+", cell) for cell in counts):
        return np.array(cells)
    if all(cell.isascii() and cell.isdigit() and len(cell) < 19 for cell in counts):
        return np.array(cells).astype(np.int64)  # Long identifiers would merge as doubles.
    return tidy_labels(np.array([values[cell] for cell in cells]))


def _would_merge(values: dict[str, float | None]) -> bool:
    """Return whether codes such as 1.1 and 1.10 are one number. 1, +1 and 1.0 count as the same code."""
    plain = {cell: value for cell, value in values.items() if re.fullmatch(r"[-+]?\d+([.,]\d*)?", cell)}
    spellings = {(re.sub(r"^[-+]|[.,]0{0,2}$|\.0+$", "", cell), value) for cell, value in plain.items()}
    return len(spellings) > len(set(plain.values()))


def _indicators(columns: list[Array], layout: Layout) -> tuple[Array, Array]:
    names = np.array([layout.names[at] for at in layout.labels])
    order = names.argsort()
    return as_indicators(np.column_stack(columns)[:, order]), names[order]


def _check_labels(y: Array, layout: Layout, first_line: int, options: ReadOptions, kept: list[int]) -> None:
    """Refuse labels that are row numbers, and a first label that may be the name of its column."""
    if options.label in ("first", "1") and 0 not in kept and y.dtype.kind == "i" and counts_rows(y):
        raise InputError(
            f"column {layout.column(0)} counts the rows: name another with --label, "
            f"or if these are the labels, set {layout.setting('keep', 0)}"
        )
    may_be_header = options.header is None and not layout.names and y.dtype.kind == "U"
    if may_be_header and (y == y[0]).sum() == 1 and 2 * len(set(y)) < len(y):
        raise header_or_example(first_line)


def _form(layout: Layout, container: Container | None, mark: str, weight: list[int]) -> str:
    header = (
        f"the header on line {layout.start - 1}" if layout.names else f"no header, from line {layout.start}"
    )
    columns = f"labels in column {listing([layout.column(at) for at in layout.labels])}"
    columns += "".join(f", weights in column {layout.column(at)}" for at in weight)
    if container:
        return ", ".join([container.form, *[header] * (not container.has_schema), columns])
    return f"a table with {DELIMITERS[layout.delimiter]}, decimal {mark}s, {header}, {columns}"
