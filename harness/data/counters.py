"""Columns that only say which row this is. Those without a name are left out, and the others reported."""

import re

import numpy as np

from harness.data.header import can_name_rows
from harness.data.layout import Layout
from solvers.data import Array

# What pandas and R write over their row names, and what pandas and readr call that column on reading it back.
_UNNAMED = re.compile(r"|unnamed: 0(\.\d+)?|\.\.\.1", re.I)
_SUSPECT = re.compile(r"id|index|level_\d|unnamed: \d+|sample_weights?", re.I)
_ID = re.compile(r".*([\W_](?i:id)|[a-z]I[Dd])")


def row_names(layout: Layout, features: list[int], rows: list[list[str]]) -> list[int]:
    """The columns without a name that are blank, or come first and hold text or whole numbers, in `rows`."""
    unnamed = [at for at in features if layout.names and _UNNAMED.fullmatch(layout.names[at])]
    found: list[int] = []
    for at in unnamed:
        cells = [row[at].strip() for row in rows]
        # Where no feature has a name, the lack of one says little.
        telling = len(unnamed) < len(features) or (at == 0 and len(set(cells)) == len(cells))
        if not any(cells) or (at == len(found) and telling and can_name_rows(cells)):
            found.append(at)
    return found


def counter_warnings(layout: Layout, features: list[int], X: Array) -> list[str]:
    top = np.sort(X[:1000], axis=0)
    distinct = (top == np.round(top)).all(axis=0) & (top[1:] > top[:-1]).all(axis=0)
    warnings = []
    for j, at in enumerate(features):
        name = layout.names[at] if layout.names else str(at + 1)
        if distinct[j] and counts_rows(X[:, j]):
            cause = "seems to number the rows, but is"
        elif _SUSPECT.fullmatch(name) or (distinct[j] and _ID.fullmatch(name)):
            cause = "is"
        elif at == 0 and not name:
            cause = "has no name, but is"
        else:
            continue
        advice = f"to leave it out, set {layout.ignoring(at)}"
        warnings.append(f"column {layout.column(at)} {cause} used as a feature; {advice}")
    return warnings[:5]


def counts_rows(values: Array) -> bool:
    """Whether these are serial numbers. The more there are, the more they may be shuffled or thinned out."""
    n = len(values)
    if n < 4 or (values != np.round(values)).any() or len(np.unique(values)) < n:
        return False
    steps, span = np.diff(values), np.ptp(values) + 1
    in_order = (steps == 1).all() or (n >= 20 and (steps > 0).all())
    return bool(in_order or (n >= 10 and span == n) or (n >= 50 and span <= 10 * n))
