"""The shape of a table: where its examples begin, and what its columns are called."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from harness.data.examples import Columns
from harness.data.formats.file import not_a_format
from harness.data.formats.options import LABEL_NAMES, ReadOptions, position
from harness.data.formats.table.containers import Container
from harness.data.formats.table.decimals import decimal_mark, is_number
from harness.data.formats.table.header import UNNAMED, Header, has_a_label, possible_headers, training_header
from harness.data.formats.table.rows import (
    Row,
    find_delimiter,
    first_rows,
    rows_of,
    trimmed,
    without_comments,
)
from harness.data.spelling import canonical, cell_text
from solvers.api.arrays import listing
from solvers.runtime.errors import InputError

_OUTCOMES = ("outcome", "response", "result", "diagnosis", "survived")


class Layout(NamedTuple):
    #: These are the file's lines, with the comments removed.
    lines: list[str]
    delimiter: str
    #: The list of the columns' names is empty if there is no header.
    names: list[str]
    width: int
    #: This is the number, from 1, of the first line that may hold an example.
    start: int
    labels: list[int]
    #: The rows that begin on these lines are passed over.
    skipped: frozenset[int] = frozenset()
    #: If the lines are one batch of a file, it has this many before them.
    before: int = 0
    #: If this is true, a row of empty cells is an example whose values are all missing.
    keeps_empty_rows: bool = False

    def rows(self) -> Iterator[Row]:
        """Yield the rows under the header, and refuse one that has the wrong number of cells."""
        width = self.width * self.keeps_empty_rows
        rows = rows_of(self.lines, self.delimiter, self.start, strict=True, before=self.before, width=width)
        for line, cells in rows:
            if len(cells) != self.width and not len(trimmed(cells)) <= self.width <= len(cells):
                if cells[0].startswith("#"):
                    continue
                against = "the header has" if self.names else "other rows have"
                cause = f"there are {len(cells)} cells, but {against} {self.width}"
                raise InputError(f"line {self.before + line}: {cause}")
            # Files that were joined repeat their header.
            is_header = self.names and all(cell_text(c) == n for c, n in zip(cells, self.names, strict=False))
            if not is_header and line not in self.skipped:
                yield line, cells

    def may_be_row(self, line: str) -> bool:
        return bool(line.strip(" " if self.keeps_empty_rows else f'{self.delimiter} \t"'))

    def decimal_mark(self, columns: list[int], usual: str) -> str | None:
        """Return the mark that the numbers in these columns show, if they show one."""
        # Between commas, a point is the usual mark, and only a quoted number can show another.
        signs = r'"[-+]?[\d.]*,\d' if self.delimiter == "," else "[.,]"
        if not any(map(re.compile(signs).search, self.lines[self.start - 1 :])):
            return None
        rows = ((self.before + line, [row[at] for at in columns]) for line, row in self.rows())
        return decimal_mark(rows, usual)

    def position(self, key: str, name: str) -> int:
        """Return the column that the setting `key` means by a name or a number."""
        name = canonical(name)
        at = self.names.index(name) if name in self.names else position(name, self.width)
        if at is None:
            raise InputError(f"dataset.{key} names {name!r}, but {columns_of(self.names, self.width)}")
        return at

    def column(self, at: int) -> str:
        return self.names[at] if self.names and self.names[at] else str(at + 1)

    def setting(self, key: str, *columns: int) -> str:
        """Return the override that names these columns."""
        words = ",".join(map(self._word, columns))
        return f"dataset.{key}={words if len(columns) == 1 else f'[{words}]'}"

    def _word(self, at: int) -> str:
        """Return a column's name, or its number if the name would need quotes."""
        name = self.names[at] if self.names else ""
        plain = re.fullmatch(r"[A-Za-z_][\w.-]*|\d+", name, re.A) and self.names.count(name) < 2
        number = "first" if at == 0 and "1" in self.names else str(at + 1)  # A column may be called 1.
        return name if plain else number


def find_layout(text: list[str], options: ReadOptions, container: Container | None = None) -> Layout:
    label, training = options.label, options.training
    wanted = {training.names[at] for at in training.features} if training and training.names else set()
    before = 0
    if container and container.has_schema:
        names = [cell_text(name) for name in next(csv.reader(text[:1]), [])]
        delimiter, lines, start, before = ",", text, 2, -1  # Messages then count the examples from 1.
    elif wanted and options.header is not False and (known := training_header(text, wanted)):
        delimiter, header = known
        lines, names, start = without_comments(text, delimiter), header.names, header.line + 1
    else:
        return _inferred_layout(text, "," if container else find_delimiter(text), options)
    labels = _labels_named(names, label) if label or not options.label_is_optional else []
    labels = labels or _numbered(options, names, len(names))
    return Layout(lines, delimiter, names, len(names), start, labels, before=before)


def _inferred_layout(text: list[str], delimiter: str, options: ReadOptions) -> Layout:
    label, has_header, training = options.label, options.header, options.training
    if has_header is None and training and training.categories and not training.names:
        has_header = False  # A first row of words is then an example, as it was in training.
    lines = without_comments(text, delimiter)
    sample = first_rows(lines, delimiter)
    width = _width(sample, delimiter, 1 if options.label_is_optional else 2)
    headers = [] if has_header is False else possible_headers(text, delimiter, sample, width)
    is_sought = bool(label) or not options.label_is_optional
    found = next((header for header in headers if is_sought and _labels_named(header.names, label)), None)
    labels = _labels_named(found.names, label) if found else []
    found = found or next((header for header in headers if header.is_evident), None)
    if not found:
        width = _full_width(sample, training)
    start, top = next((row for row in sample if not _is_title(row[1], sample, width)), sample[0])
    if options.label_is_optional and not has_header and len(sample[0][1]) == width:
        start = sample[0][0]  # Every row needs a prediction, however little it holds.
    if has_header and not found:
        found = Header(start, [cell_text(cell) for cell in trimmed(top)], True)
        labels = _labels_named(found.names, label) if is_sought else []
    if has_header is None and not (labels and label):
        _refuse_doubts(headers, found, width, bool(labels))
    names, start = (found.names, found.line + 1) if found else ([], start)
    width = len(names) or width
    return Layout(lines, delimiter, names, width, start, labels or _numbered(options, names, width))


def named(names: list[str], word: str) -> list[int]:
    """Return the columns with this name. If there are none, ignore the case of the letters."""
    word = canonical(word).strip()
    found = [at for at, name in enumerate(names) if name == word]
    return found or [at for at, name in enumerate(names) if name.lower() == word.lower()]


def columns_of(names: list[str], width: int) -> str:
    return f"the columns are {listing(names, 12)}" if names else f"there is no header, and {width} columns"


def without(columns: Iterable[int], others: Iterable[int]) -> list[int]:
    unwanted = set(others)
    return [at for at in columns if at not in unwanted]


def _width(sample: list[Row], delimiter: str, least: int) -> int:
    """Return the usual number of cells. Words with spaces between them are prose, and no table."""
    rows = [cells for _, cells in sample if delimiter != " " or any(map(is_number, cells[:50]))]
    widths = Counter(len(trimmed(cells)) for cells in rows)
    width = max(widths, key=lambda w: (w > 1, widths[w], w), default=0)
    if width < least:
        raise not_a_format("it has no columns" if sample else "there are no rows")
    return width


def _full_width(sample: list[Row], training: Columns | None) -> int:
    """With no header to count, a last column that is mostly or wholly empty may still be a column."""
    usual = mode(len(cells) for _, cells in reversed(sample))
    if training and usual in (training.width, training.width - len(training.labels)):
        return usual
    return max(len(trimmed(cells)) for _, cells in sample if len(cells) == usual)


def _is_title(cells: list[str], sample: list[Row], width: int) -> bool:
    """With no header, a first row that is broken or lacks values must not pass for a title."""
    if len(trimmed(cells)) == width or (len(cells) > 1 and any(map(is_number, cells))):
        return False
    return len(cells) < width or not (len(trimmed(cells)) > 1 or has_a_label(cells, [r for _, r in sample]))


def _refuse_doubts(headers: list[Header], found: Header | None, width: int, names_label: bool) -> None:
    for header in [found] if found else headers:
        if header.is_doubtful:
            raise header_or_example(header.line)
    for header in headers if found and not names_label else ():
        if found and header.line < found.line and len(header.names) == width and all(header.names):
            raise InputError(
                f"line {header.line} or line {found.line} may be the header: remove the other, "
                f"or take line {found.line} with dataset.header=true"
            )


def header_or_example(line: int) -> InputError:
    return InputError(
        f"line {line} may be a header or an example: "
        "say which with dataset.header=true or dataset.header=false"
    )


def _usual_labels(names: list[str]) -> list[int]:
    """Return the columns that may be the label by their names. After an x, a y may be a coordinate."""
    lower = [name.lower() for name in names]
    found = [at for at, name in enumerate(lower) if name in LABEL_NAMES]
    is_pair = not {("x", "y"), ("X", "Y")}.isdisjoint(pairwise(names))
    if is_pair and sum(not UNNAMED.fullmatch(name) for name in names) > 2:
        found = [at for at in found if lower[at] != "y"]
        if not found:
            raise InputError(
                f"column y may be the label or, beside x, a coordinate: {columns_of(names, len(names))}. "
                "Say which holds the labels with --label"
            )
    if found and lower[found[0]] in ("y", "class"):
        found += [at for at, name in enumerate(lower) if name in _OUTCOMES]
    return found


def _labels_named(names: list[str], label: str | None) -> list[int]:
    """Return the label's column, or the several 0/1 columns that `label` lists with commas."""
    if label is None:
        found = _usual_labels(names)
    elif not label.isdecimal() or int(label) > max(len(names), 999):
        found = named(names, label)
        if not found and "," in label:
            each = [_labels_named(names, name) for name in label.split(",")]
            return [at for (at,) in each] if all(each) else []
    else:
        found = []  # A number too small for a year is a position, even if columns have numbers for names.
    if len(found) > 1:
        options = " or ".join(f"{names[at]} (column {at + 1})" for at in found)
        raise InputError(f"the label could be {options}: say which with --label")
    return found


def _numbered(options: ReadOptions, names: list[str], width: int) -> list[int]:
    label = options.label
    if (at := position(label, width)) is not None:
        return [at]
    if label is None and options.label_is_optional:
        return []
    wanted = "label, target, class or y" if label is None else repr(label)
    raise InputError(
        f"no column is called {wanted}: {columns_of(names, width)}. Say which holds the labels with --label "
        "and its name, its number (from 1), `first` or `last`"
    )
