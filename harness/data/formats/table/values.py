"""What a column holds: numbers, categories or free text."""

import re
from collections import Counter
from contextlib import suppress
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.formats.table.cells import Cells
from harness.data.formats.table.decimals import (
    MISSING,
    MOST_CODES,
    WITH_UNIT,
    is_missing,
    is_number,
    number,
    numbers,
)
from harness.data.spelling import cell_text
from solvers.api.arrays import LARGEST
from solvers.linalg.data import Array

Kind: TypeAlias = Literal["numbers", "categories", "free text", "dates or times"]

_MISSING = f"(?i)^({'|'.join(map(re.escape, sorted(MISSING)))})$"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(\d{4}([-/]\d\d?){1,2}|\d\d?([-/.])\d\d?\3(\d\d){1,2}"
    rf"|(\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?, )(\d\d){{1,2}})([ T].*)?|\d\d?:\d\d\S*( [AP]M)?"
)


def as_numbers(cells: pa.Array, mark: str) -> Array:
    """Return the values, with NaN for a missing one and infinity for a cell that is not a number."""
    # Arrow knows only the decimal point. Where that would group thousands, it must not take it for one.
    plain = (
        cells if mark == "point" else pc.replace_substring(pc.replace_substring(cells, ".", "x"), ",", ".")
    )
    with suppress(pa.ArrowInvalid):
        return _as_array(plain.cast(pa.float64()))
    with suppress(pa.ArrowInvalid):
        filled = pc.replace_substring_regex(pc.ascii_trim_whitespace(plain), _MISSING, "nan")
        return _as_array(filled.cast(pa.float64()))
    codes, texts = as_categories(cells)
    values = np.array(numbers(texts, mark))
    values[np.isnan(values)] = np.inf
    values[[is_missing(text) for text in texts]] = np.nan
    return values[codes - 1]


def as_categories(cells: pa.Array) -> tuple[Array, list[str]]:
    """Return each cell's number, from 1, among the different texts, and those texts in order."""
    coded = cells.dictionary_encode()
    given = [cell_text(cell) for cell in coded.dictionary.to_pylist()]
    texts = sorted(set(given), key=lambda text: (is_missing(text), text))
    code = {text: at for at, text in enumerate(texts, 1)}
    return np.array([code[text] for text in given], np.int64)[_as_array(coded.indices)], texts


def _as_array(values: pa.Array) -> Array:
    """Arrow's own conversions import pandas, which takes longer than predicting on a small file."""
    return np.from_dlpack(values)


def strays(values: Array) -> Array:
    """Return a mask of the cells that are neither usable numbers nor missing."""
    return np.asarray(np.abs(values) > LARGEST)


def kind_of(cells: Cells, at: int, values: Array) -> Kind:
    """Tell what a column is meant to hold. One of "numbers" may have stray cells."""
    if not (is_word := strays(values)).any():
        return "numbers"
    words = Counter(np.array(cells.texts(at), object)[is_word])
    numeric = values[~is_word & ~np.isnan(values)]
    n_words, n_different = words.total(), len(words) + len(np.unique(numeric))
    if n_different > MOST_CODES and _is_mostly(words, [word for word in words if _DATE.fullmatch(word)]):
        return "dates or times"
    if _is_quantity(words, numeric, n_different):
        return "numbers"
    n = n_words + len(numeric)
    return "free text" if n_different > max(MOST_CODES, n / 2) or n_different == n >= 10 else "categories"


def _is_mostly(words: Counter[str], some: list[str]) -> bool:
    return 2 * sum(words[word] for word in some) > words.total()


def _is_quantity(words: Counter[str], numeric: Array, n_different: int) -> bool:
    """Codes may mix numbers and words, as 0, 1, 2 and 3+ do, but then they are few and the words recur."""
    if all(map(is_number, words)):
        return True
    with_unit = {word: found[1] for word in words if (found := WITH_UNIT.fullmatch(word))}
    units = set(with_unit.values())
    are_many = n_different > min(MOST_CODES, max(5, (words.total() + len(numeric)) / 4))
    if are_many and _is_mostly(words, list(with_unit)) and len(units) <= 3:
        return True
    if len(np.unique(numeric)) > MOST_CODES:
        return len(words) <= MOST_CODES or 5 * words.total() < len(numeric)
    are_rare = len(words) == words.total() or 100 * words.total() < len(numeric)
    return len(numeric) >= words.total() and bool(are_rare or (numeric % 1).any())


def stray_cell(cells: Cells, at: int, column: str, faulty: Array, mark: str) -> str:
    """Say what is wrong with the first of a column's `faulty` cells, and how many more there are."""
    row, more = int(faulty.argmax()), int(faulty.sum()) - 1
    cell = cells.columns[at][row].as_py().strip()
    if is_missing(cell):
        cause = f"the value is missing ({cell!r}); fill it in or remove the row"
    elif number(cell, mark) is not None:
        cause = f"{cell!r} is larger than {LARGEST:g}, which is the limit"
    elif is_number(cell):
        cause = f"{cell!r} does not have the decimal {mark} with which this file is read"
    else:
        cause = f"{cell[:40]!r} is not a finite number"
    others = f" ({more:,} more {'cell is' if more == 1 else 'cells are'} at fault)" * bool(more)
    return f"line {cells.lines[row]}, column {column}: {cause}{others}"
