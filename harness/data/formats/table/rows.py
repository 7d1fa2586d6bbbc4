"""From the lines of a table to its rows: the delimiter, and what is a comment."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import TypeAlias

from harness.containers import group_by
from harness.data.formats.table.decimals import is_number
from solvers.runtime.errors import InputError

Row: TypeAlias = tuple[int, list[str]]

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
SAMPLED_ROWS = 200
_COMMENT = re.compile(r"(^|\s)#(\s.*|#.*)?$")


def rows_of(
    lines: list[str], delimiter: str, start: int = 1, *, strict: bool = False, before: int = 0, width: int = 0
) -> Iterator[Row]:
    """Yield each row with its line number, unless its cells are all empty and are not `width` in number.

    `strict` refuses a quote that is left open. In a message, the file has `before` lines before these.
    """
    ended = (line + "\n" for line in chain(islice(lines, start - 1, None), [""]))
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    line = start
    try:
        for cells in reader:
            if strict and cells and start + reader.line_num > len(lines) + 1:
                raise InputError(f"line {before + line}: a quote is never closed")
            if any(cell.strip() for cell in cells) or 0 < len(cells) == width:
                yield line, cells
            line = start + reader.line_num
    except csv.Error as error:
        cause = f"a quote is never closed, or a cell is too long ({error})"
        raise InputError(f"line {before + line}: {cause}") from None


def first_rows(lines: list[str], delimiter: str) -> list[Row]:
    return list(islice(rows_of(lines, delimiter), SAMPLED_ROWS))


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def find_delimiter(lines: list[str]) -> str:
    """Return the delimiter that cuts the first lines most evenly, and then into the most numbers."""
    top = _top(lines)[: 2 * SAMPLED_ROWS]

    def score(delimiter: str) -> tuple[int, int]:
        try:
            rows = first_rows(
                _squeezed([_before_comment(line, delimiter) for line in top], delimiter), delimiter
            )
        except InputError:
            return -1, 0
        several = [cells for _, cells in rows if len(cells) > 1]
        even = max(Counter(map(len, several)).values(), default=0)
        return even, sum(is_number(cell) for cells in several for cell in cells[:50])

    return max(DELIMITERS, key=score)


def without_comments(lines: list[str], delimiter: str, before: int = 0) -> list[str]:
    """Return the lines without their comments. It is an error if one of those could be part of a cell."""
    cut = {at: kept for at, line in enumerate(lines) if (kept := _before_comment(line, delimiter)) != line}
    after_text = {
        at: kept
        for at, kept in cut.items()
        if delimiter != " " and (last := _last_cell(kept, delimiter)) and not is_number(last)
    }
    if not after_text:
        return _squeezed([cut.get(at, line) for at, line in enumerate(lines)], delimiter)
    usual = mode([line.count(delimiter) for line in _top(lines)])
    full = (
        at for at, line in enumerate(lines) if line.count(delimiter) == usual and _last_cell(line, delimiter)
    )
    header = -1 if before else next(full, 0)
    examples = {at for at, kept in after_text.items() if _has_number(kept, delimiter) or at > header}
    in_cells = _signs_in_cells(lines, after_text, examples, usual, delimiter)
    for at, kept in after_text.items():
        if at in examples and at not in in_cells:
            remark = lines[at][len(kept) :].strip()[:40]
            raise InputError(
                f"line {before + at + 1}: {remark!r} may be a comment or part of the cell; "
                "remove it, or put the cell in double quotes"
            )
    return [line if at in in_cells else cut.get(at, line) for at, line in enumerate(lines)]


def _squeezed(lines: list[str], delimiter: str) -> list[str]:
    return [" ".join(line.split()) for line in lines] if delimiter == " " else lines


def _top(lines: list[str]) -> list[str]:
    return list(
        islice((line for line in lines if line.strip() and not line.startswith("# ")), 10 * SAMPLED_ROWS)
    )


def _before_comment(line: str, delimiter: str) -> str:
    if "#" not in line:
        return line
    if line.startswith("# ") or (line.startswith("#") and delimiter not in line and '"' not in line):
        return ""
    comment = None if '"' in line else _COMMENT.search(line)
    # In "a<tab># of rooms<tab>c" and in "a, # of rooms, c" the sign begins a cell.
    if not comment or (delimiter != " " and line[: comment.start() + 1].rstrip(" ").endswith(delimiter)):
        return line
    return line[: comment.start()]


def _signs_in_cells(
    lines: list[str], cut: dict[int, str], examples: set[int], usual: int, delimiter: str
) -> set[int]:
    """Return the lines on which " # " follows text and is part of a cell, as in "ward # 1".

    It is if the row would otherwise be short. In the last cell it is unless "ward" also stands alone, or
    several labels are each followed by remarks that seldom repeat.
    """
    full = [at for at in cut if lines[at].count(delimiter) == usual]
    inside = {at for at in full if cut[at].count(delimiter) < usual}
    in_last_cell = (at for at in full if at not in inside and at in examples)
    by_stem = group_by(in_last_cell, lambda at: _last_cell(cut[at], delimiter))
    last_cells = Counter(_last_cell(line, delimiter) for line in lines)
    for stem, found in by_stem.items():
        spellings = {_last_cell(lines[at], delimiter) for at in found}
        if stem not in last_cells and (len(by_stem) == 1 or 2 * len(spellings) <= len(found)):
            inside.update(found)
    return inside


def _last_cell(line: str, delimiter: str) -> str:
    return line.rpartition(delimiter)[2].strip()


def _has_number(line: str, delimiter: str) -> bool:
    return any(map(is_number, line.split(delimiter)))
