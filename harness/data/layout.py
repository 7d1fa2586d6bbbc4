"""The shape of a table: its delimiter, its header and its label column."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import NamedTuple, TypeAlias

from harness.data.arrays import listing
from harness.data.decimals import is_number
from solvers.errors import InputError

Row: TypeAlias = tuple[int, list[str]]

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
LABEL_NAMES = ("label", "target", "class", "y")
_SAMPLE = 200
_REMARK = re.compile(r"(^|\s)#(\s.*|#.*)?$")


class Layout(NamedTuple):
    delimiter: str
    #: The names of the columns, or none if there is no header.
    names: list[str]
    width: int
    #: The first line that may hold an example, from 1.
    start: int
    labels: list[int]

    def column(self, at: int) -> str:
        return self.names[at] if self.names and self.names[at] else str(at + 1)


def rows_of(lines: list[str], delimiter: str, start: int = 1) -> Iterator[Row]:
    """Each row that is not empty or a comment, with its line number."""
    cleaned = (_cleaned(line, delimiter) for line in islice(lines, start - 1, None))
    reader = csv.reader(cleaned, delimiter=delimiter, skipinitialspace=True)
    line = start
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = start + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line}: a quote is never closed, or a cell is too long ({error})") from None


def find_layout(lines: list[str], label: str | None) -> Layout:
    delimiter, sample = _delimiter(lines)
    widths = Counter(len(trimmed(cells)) for _, cells in sample if any(map(is_number, cells[:50])))
    width = max(widths, key=lambda w: (w > 1, widths[w], w), default=0)
    if width < 2:
        cause = (
            "there are no rows" if len(sample) == 1 < len(sample[0][1]) else "it has no columns of numbers"
        )
        raise InputError(f"not a data format that we read (LIBSVM text, CSV, TSV or .npz): {cause}")
    first = _first_example(sample, width)
    headers = _headers(lines, delimiter, sample, first, width)
    for line, names in headers:
        if labels := _named(names, label):
            return Layout(delimiter, names, len(names), line + 1, labels)
    line, names = next((header for header in headers if _is_plain_header(header[1], width)), (0, []))
    labels = [_numbered(label, names, len(names) or width)]
    # With no header, a first row that is broken must not pass for a title.
    start = (
        line + 1 if names else next(n for n, cells in sample if len(cells) > 1 and any(map(is_number, cells)))
    )
    return Layout(delimiter, names, len(names) or width, start, labels)


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def position(word: str | None, width: int) -> int | None:
    """The column, from 0, that a user means by its number from 1, or by "first" or "last"."""
    if word and word.isdecimal():
        return int(word) - 1 if 1 <= int(word) <= width else None
    return {"first": 0, "last": width - 1}.get(word or "")


def _cleaned(line: str, delimiter: str) -> str:
    if "#" in line and (line.startswith("# ") or '"' not in line):
        bare = line.startswith("#") and delimiter not in line
        remark = _REMARK.search(line)
        # In "a<tab># of rooms<tab>c" and in "a, # of rooms, c" the sign begins a cell.
        in_cell = remark and delimiter != " " and line[: remark.start() + 1].rstrip(" ").endswith(delimiter)
        line = "" if bare else line[: remark.start()] if remark and not in_cell else line
    return (" ".join(line.split()) if delimiter == " " else line) + "\n"


def _delimiter(lines: list[str]) -> tuple[str, list[Row]]:
    """The one that cuts the first lines into the most numbers, and the rows that it gives."""
    best: tuple[tuple[int, bool], str, list[Row]] = ((-1, False), ",", [])
    for delimiter in DELIMITERS:
        try:
            sample = list(islice(rows_of(lines, delimiter), _SAMPLE))
        except InputError:
            continue
        several = [cells for _, cells in sample if len(cells) > 1]
        score = (sum(is_number(cell) for cells in several for cell in cells[:50]), bool(several))
        best = max(best, (score, delimiter, sample), key=lambda found: found[0])
    return best[1:]


def _first_example(sample: list[Row], width: int) -> int:
    """The first full row that has at least half of the usual number of numbers."""
    counts = {
        at: sum(map(is_number, row[:50])) for at, (_, row) in enumerate(sample) if len(trimmed(row)) == width
    }
    usual = max(median(counts.values()), 1)
    return next(at for at, count in counts.items() if 2 * count >= usual)


def _headers(lines: list[str], delimiter: str, sample: list[Row], first: int, width: int) -> list[Row]:
    """The rows that could be the header, likeliest first, each with the line on which it ends."""
    line, cells = sample[first]
    found = sample[:first][::-1]
    # numpy.savetxt writes its header as a comment.
    remarks = [(n, text.lstrip("# ")) for n, text in enumerate(lines[: line - 1], 1) if text.startswith("# ")]
    found += [
        (n, row) for n, text in remarks[-1:] for _, row in rows_of([text], delimiter) if len(row) == width
    ]
    # Features can have numbers for names. A word that comes back in its column is a label, not a name.
    words = [(at, cell) for at, cell in enumerate(cells) if not is_number(cell)]
    later = [row for _, row in sample[first + 1 :] if row != cells]
    if not any(row[at : at + 1] == [cell] for at, cell in words for row in later):
        found.append((line, cells))
    found.sort(key=lambda row: len(trimmed(row[1])) < width)
    ends = ((n + "".join(row).count("\n"), trimmed(row)) for n, row in found)
    return [(end, [cell.strip() for cell in row]) for end, row in ends if len(row) > 1]


def _is_plain_header(names: list[str], width: int) -> bool:
    counting = width > 2 and [name for name in names if name] == [
        str(at) for at in range(width - (not names[0]))
    ]
    return len(names) >= width and (counting or not any(map(is_number, names)))


def _named(names: list[str], label: str | None) -> list[int]:
    """The label's column. Several 0/1 columns, with commas between their names, are a multilabel task."""
    if label is None:
        found = [at for at, name in enumerate(names) if name.lower() in LABEL_NAMES]
    elif not label.isdecimal():
        found = [at for at, name in enumerate(names) if name == label.strip()]
        found = found or [at for at, name in enumerate(names) if name.lower() == label.strip().lower()]
        if not found and "," in label:
            each = [_named(names, name) for name in label.split(",")]
            return [at for (at,) in each] if all(each) else []
    else:
        found = []  # A number is a position, even where columns have numbers for names.
    if len(found) > 1:
        options = " or ".join(f"{names[at]} (column {at + 1})" for at in found)
        raise InputError(f"the label could be {options}: say which with --label")
    return found


def _numbered(label: str | None, names: list[str], width: int) -> int:
    if (at := position(label, width)) is not None:
        return at
    columns = f"the columns are {listing(names, 12)}" if names else f"there is no header, and {width} columns"
    wanted = "label, target, class or y" if label is None else repr(label)
    raise InputError(
        f"no column is called {wanted}: {columns}. Say which holds the labels with --label and its name, "
        "its number (from 1), `first` or `last`"
    )
