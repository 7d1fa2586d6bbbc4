"""Columns that only say which row this is. They give the label away wherever the rows are sorted by it."""

import re
from itertools import islice

import numpy as np

from harness.data.formats.table.decimals import MOST_CODES, is_number
from harness.data.formats.table.header import UNNAMED, are_resampled, can_name_rows
from harness.data.formats.table.layout import Layout
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

# These are matched against a name's words, in lower case with single spaces between them.
_ALWAYS = re.compile(r"id|row ?names?|level \d")
_IDENTIFIER = re.compile(r"(.* )?(id|uuid|guid)|id .*|index|idx")
_SERIAL = re.compile(
    r"|n|i|[psu]id|(.* )?(no|nr|num|number|code|key|index|idx|serial|counter|name"
    r"|(row|case|record|obs|observation|sample|subject|patient|participant|respondent|user|customer)(id)?)"
)
_VARIABLE = re.compile(
    r"t|(.* )?(year|yr|quarter|month|week|day|date|hour|minute|second|time|timestamp|period|age|dose)s?( .*)?"
)


def row_names(layout: Layout, features: list[int], rows: list[list[str]]) -> list[int]:
    """Return the columns that their names and the first `rows` show to be blank or identifiers."""
    if not layout.names:
        return []
    all_unnamed = all(UNNAMED.fullmatch(layout.names[at]) for at in features)
    found: list[int] = []
    for at in features:
        cells, words = [row[at].strip() for row in rows], _words(layout.names[at])
        distinct = len(set(cells))
        if UNNAMED.fullmatch(layout.names[at]):
            # Where no feature has a name, the lack of one says little.
            is_informative = not all_unnamed or (at == 0 and distinct == len(cells) and can_name_rows(cells))
            names_rows = not any(cells) or (
                at == len(found) and is_informative and (not at or can_name_rows(cells))
            )
        elif _ALWAYS.fullmatch(words) or (_IDENTIFIER.fullmatch(words) and 2 * distinct > len(cells)):
            names_rows = can_name_rows(cells)
        else:
            may_name = _may_be_serial(layout.names[at]) and distinct == len(cells) > 3
            names_rows = may_name and (are_resampled(cells) or not any(map(is_number, cells)))
        found += [at] * names_rows
    return found


def is_identifier_name(layout: Layout, at: int) -> bool:
    """Return whether a column that is no feature has an identifier's name, or is first and has none."""
    name = layout.names[at]
    if UNNAMED.fullmatch(name):
        return at == 0 and any(row[0].strip() for _, row in islice(layout.rows(), 1))
    return bool(
        _ALWAYS.fullmatch(_words(name)) or _IDENTIFIER.fullmatch(_words(name)) or _may_be_serial(name)
    )


def is_counter(layout: Layout, at: int, values: Array) -> bool:
    """Return whether a column of numbers counts the rows. It is an error if it could be a variable."""
    n, name = len(values), layout.names[at] if layout.names else None
    if n < 4 or (values[:1000] % 1).any() or name == "x" or _VARIABLE.fullmatch(_words(name or "")):
        return False
    if _words(name or "").endswith(" id") and len(np.unique(values)) > MOST_CODES:
        return True  # It numbers groups of rows, such as orders, and is no quantity.
    if len(np.unique(values[:1000])) < min(n / 4, 300):  # This spares most columns a full pass.
        return False
    distinct, steps, span = len(np.unique(values)), np.diff(values), np.ptp(values) + 1
    # A variable would have about n² / (2 · span) pairs of equal values. Serial numbers have none.
    pairs = n * n / (2 * span) if distinct == n else 0
    if name and _may_be_serial(name):
        if pairs > 2 or np.mean(steps == 1) > 0.5 or (n >= 20 and (steps > 0).all()):
            return True
        in_doubt = name != "X" and n >= 20 and distinct > 0.9 * n
    elif counts_rows(values):
        return True
    else:
        are_years = values.min() >= 1500 and values.max() <= 2200
        is_grid = abs(steps[0]) > 1 and (steps == steps[0]).all()
        in_doubt = (pairs > 12 or (n >= 10 and (steps == 1).all())) and not (are_years or is_grid)
    if in_doubt:
        raise InputError(
            f"column {layout.column(at)} may identify the rows or be a variable: to leave it out, set "
            f"{layout.setting('ignore', at)}, and to use it as a feature, {layout.setting('keep', at)}"
        )
    return False


def counts_rows(values: Array) -> bool:
    """Return whether these count from 0 or 1. Too many to do so by chance may come in any order."""
    ordered = np.sort(values) if len(values) >= 10 else values
    return bool(len(values) >= 4 and ordered[0] in (0, 1) and (np.diff(ordered) == 1).all())


def _may_be_serial(name: str) -> bool:
    """R's read.csv calls a column of row names X."""
    return name == "X" or bool(_SERIAL.fullmatch(_words(name)))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
