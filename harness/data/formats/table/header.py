"""Which row of a table is its header, if any. A row that could as well be an example is marked so."""

import re
from contextlib import suppress
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from harness.data.formats.options import LABEL_NAMES
from harness.data.formats.table.decimals import is_missing, is_number, number
from harness.data.formats.table.rows import DELIMITERS, Row, rows_of, trimmed, without_comments
from harness.data.spelling import cell_text
from solvers.runtime.errors import InputError

# pandas and R write no name over their row names. On reading that back, pandas and readr make one up.
UNNAMED = re.compile(r"|unnamed: 0(\.\d+)?|\.\.\.1", re.I)
_WHOLE = re.compile(r"[-+]?\d+([.,]0*)?")


class Header(NamedTuple):
    #: The header ends on this line.
    line: int
    names: list[str]
    #: An evident header counts as one even if it does not name the label.
    is_evident: bool
    #: A doubtful header could as well be an example, so the user is asked.
    is_doubtful: bool = False


def first_example(sample: list[Row], width: int) -> int:
    """Return the position of the first full row that has at least half of the usual number of numbers.

    Where most rows have none, it is the first full row, which may then be the header.
    """
    counts = {
        at: sum(map(is_number, row[:50])) for at, (_, row) in enumerate(sample) if len(trimmed(row)) == width
    }
    usual = median(counts.values())
    return next(at for at, count in counts.items() if 2 * count >= usual)


def possible_headers(lines: list[str], delimiter: str, sample: list[Row], width: int) -> list[Header]:
    """Return the rows that could be the header, likeliest first. `lines` still have their comments."""
    first = first_example(sample, width)
    line, top = sample[first]
    body = [cells for _, cells in sample[first:] if len(cells) >= width]
    later = [cells for cells in body if cells != top]
    above = [*sample[:first][::-1], *_commented(lines[: line - 1], delimiter, width)]
    # A row of data can lack its numbers, as "NA,NA,yes" does. It must not displace the header over it.
    if len(above) > 1:
        above.sort(key=lambda row: _lacks_values(row[1], body) or has_a_label(row[1], body))
    row_names = [cells[0] for cells in body]
    has_row_names = len(set(row_names)) == len(row_names) and can_name_rows(row_names)

    def header(line: int, cells: list[str]) -> Header:
        # R's write.table has no name over the row names.
        padding = [""] * (has_row_names and len(cells) == width - 1)
        names = padding + [cell_text(cell) for cell in trimmed(cells)]
        end = _last_line(lines, line, cells)
        if len(names) < width or _lacks_values(cells, body):
            return Header(end, names, False)
        quoted = _is_quoted(lines[line - 1], cells) and not _is_quoted(
            lines[sample[-1][0] - 1], sample[-1][1]
        )
        if not any(map(is_number, names)):
            # In a table of words alone, a header is known by words that do not come back in their columns.
            some = cells[: min(width, 50)]
            recurring = sum(any(row[at] == cell for row in later) for at, cell in enumerate(some))
            return Header(end, names, cells is not top or 2 * recurring < len(some))
        evident, doubtful = max(_is_numbering(names, later), _is_series(names, later))
        words = [(at, name.lower()) for at, name in enumerate(names) if not is_number(name)]
        if later and any(word in LABEL_NAMES for _, word in words):
            # In "1.5,2,target" over "0,1,other", the word may be a label that is rare.
            at, word = words[0]
            may_be_label = word in ("target", "y") and not any(map(is_number, later[0][at : at + 1]))
            return Header(end, names, True, len(words) == 1 and may_be_label and not (evident or doubtful))
        if not evident and body.count(cells) > 1:
            return Header(end, names, False)
        return Header(end, names, evident or quoted, doubtful and not quoted)

    may_be_names = not has_a_label(top, later) or not any(map(is_number, top))
    found = [header(*row) for row in above + [(line, top)] * may_be_names]
    return sorted((h for h in found if len(h.names) > 1), key=lambda h: len(h.names) < width)


def training_header(lines: list[str], wanted: set[str]) -> tuple[str, Header] | None:
    """Return the delimiter and the header, if one of the first rows has all of these names."""
    n_rows = 1 if all(map(is_number, wanted)) else 20  # Further down, numbers are likelier to be an example.
    for delimiter in DELIMITERS:
        with suppress(InputError):
            top = without_comments(lines[:100], delimiter)
            rows = rows_of(top, delimiter)
            for line, cells in islice(rows, n_rows):
                if len(cells) >= len(wanted) and wanted <= set(names := list(map(cell_text, trimmed(cells)))):
                    body = [row for _, row in islice(rows, 20)]
                    is_short = body and all(len(row) == len(cells) + 1 and row[-1] for row in body)
                    padding = [""] * bool(is_short and can_name_rows([row[0] for row in body]))
                    return delimiter, Header(_last_line(top, line, cells), padding + names, True)
    return None


def _last_line(lines: list[str], line: int, cells: list[str]) -> int:
    """A line break in a cell starts another line of a text file, but not of a workbook."""
    return line + "".join(cells).count("\n") - lines[line - 1].count("\n")


def can_name_rows(cells: list[str]) -> bool:
    return are_resampled(cells) or all(
        _WHOLE.fullmatch(cell.strip()) or not is_number(cell) for cell in cells
    )


def are_resampled(cells: list[str]) -> bool:
    """Return whether these are R's names for rows of which some were drawn again: 2, then 2.1, then 2.2."""
    names = {cell.strip() for cell in cells}
    if not all(re.fullmatch(r"[1-9]\d*(\.[1-9]\d*)?", name) for name in names):
        return False
    stems = [name.removesuffix(".1") for name in names if name.endswith(".1")]
    # Of measurements with one decimal, only a fifth would be whole or end in ".1".
    mostly_first = 2 * (len(stems) + sum(map(str.isdecimal, names))) > len(names)
    return mostly_first and any(len(names) >= 30 or stem in names for stem in stems)


def _commented(lines: list[str], delimiter: str, width: int) -> list[Row]:
    """numpy.savetxt writes its header as a comment, and a header may call its first column "#"."""
    texts = [
        (n, text.lstrip("# ") if text.startswith("# ") else text)
        for n, text in enumerate(lines, 1)
        if text.startswith(("# ", "#\t"))
    ]
    if delimiter == " ":
        texts = [(n, " ".join(text.split())) for n, text in texts]
    return [(n, row) for n, text in texts[-1:] for _, row in rows_of([text], delimiter) if len(row) == width]


def has_a_label(cells: list[str], others: list[list[str]]) -> bool:
    """A word that comes back in its column is a label and not a name. So is a "y" over an "n"."""
    words = [
        (at, cell.strip().lower()) for at, cell in enumerate(cells) if cell.strip() and not is_number(cell)
    ]
    return any(
        row[at].strip().lower() in ((word, "n") if word == "y" else (word,))
        for row in others
        if row != cells
        for at, word in words
        if at < len(row) and (word == "y" or row[at].strip() == cells[at].strip())
    )


def _lacks_values(cells: list[str], others: list[list[str]]) -> bool:
    missing = [cell for cell in cells if is_missing(cell)]
    return 2 * len(missing) >= len(cells) and (any(map(str.strip, missing)) or has_a_label(cells, others))


def _is_quoted(line: str, cells: list[str]) -> bool:
    return line.count('"') >= 2 * len(cells)


def _is_numbering(names: list[str], later: list[list[str]]) -> tuple[bool, bool]:
    """Return whether these are the numbers that pandas gives to columns, and if not, whether they could be.

    Frames that are joined side by side each count from 0, as in "0,1,2,0".
    """
    counts = [name for name in names if is_number(name)]
    if not all(name.isdecimal() for name in counts):
        return False, False
    steps = list(zip([-1, *map(int, counts)], map(int, counts), strict=False))
    if not names[0] and len(counts) == len(names) - 1 > 1 and all(b == a + 1 for a, b in steps[1:]):
        return True, False
    if "1" not in counts or not all(b in (0, a + 1) for a, b in steps) or counts.count("0") > 3:
        return False, False
    columns = list(zip(names, zip(*later, strict=False), strict=False))
    # A whole number over a column that has none, or a word over numbers, is a name.
    unlike = any(
        not any(cell.strip().lstrip("+-").isdecimal() for cell in column)
        if is_number(name)
        else all(map(is_number, column))
        for name, column in columns
    )
    has_word = len(counts) < len(names) and "2" in counts
    evident = not names[0] or has_word or "4" in counts or (unlike and len(later) >= 3)
    return evident, not evident


def _is_series(names: list[str], later: list[list[str]]) -> tuple[bool, bool]:
    """Return whether these are years over other numbers, and if not, whether they could name columns."""
    series = _series(names)
    if not series or not later or 2 * sum(bool(_series(row)) for row in later) > len(later):
        return False, False
    apart = 0
    for at, value in series.items():
        cells = (_value(row[at]) for row in later if at < len(row))
        column = [cell for cell in cells if cell is not None] or [value]
        spread = max(column) - min(column)
        apart += not min(column) - spread <= value <= max(column) + spread
    are_years, is_apart = all(map(_is_year, series.values())), 2 * apart > len(series)
    if are_years:
        return is_apart, not is_apart and len(series) > 2
    return False, is_apart and len(later) >= 3


def _series(cells: list[str]) -> dict[int, float]:
    """Return a row's numbers by position if, but for a label, they are ordered years or evenly spaced."""
    found = [(at, value) for at, cell in enumerate(cells[:50]) if (value := _value(cell)) is not None]
    for series in map(dict, (found, found[1:], found[:-1])):
        steps = {round(b - a, 6) for a, b in pairwise(series.values())}
        in_order = steps and (min(steps) > 0 or max(steps) < 0)
        if in_order and (all(map(_is_year, series.values())) or (len(steps) == 1 and len(series) > 2)):
            return series
    return {}


def _value(cell: str) -> float | None:
    return number(cell.replace(",", "."), "point")


def _is_year(value: float) -> bool:
    return value.is_integer() and 1500 <= value <= 2200
