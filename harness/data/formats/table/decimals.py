"""Numbers as spreadsheets write them: with a decimal point or a decimal comma, and perhaps grouped."""

import math
import re
from collections.abc import Iterable

from solvers.runtime.errors import InputError

_PLAIN = str.maketrans("\u2212\u00a0\u202f\u2009\u2019", "-   '")
_FORMS = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{point}]\d*)?|[{point}]\d+)([eE][-+]?\d+)?", re.A
    )
    for mark, point, group in (("point", ".", ","), ("comma", ",", "."))
}
_BARE = {"point": str.maketrans("", "", ", '"), "comma": str.maketrans(",", ".", ". '")}
_EITHER = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
WITH_UNIT = re.compile(r"[$€£¥<>≤≥~(+\-\s]*\d[\d.,' ]*(?:\s*([^\d\s]{1,8}))?")
#: A column with more different numbers than this holds a quantity, whatever words are among them.
MOST_CODES = 20
TRUTH = {"true": 1.0, "false": 0.0}
MISSING = {"", "?", "na", "n/a", "nan", "null", "<na>"} | {
    f"#{error}" for error in ("n/a", "div/0!", "value!", "ref!", "name?", "num!", "null!")
}


def number(cell: str, mark: str) -> float | None:
    """Return the value of a cell whose decimal mark is "point" or "comma", or None if it is not a number."""
    text = cell.translate(_PLAIN).strip()
    return float(text.translate(_BARE[mark])) if _FORMS[mark].fullmatch(text) else None


def is_number(cell: str) -> bool:
    return any(number(cell, mark) is not None for mark in _FORMS) or cell.strip().lower() in TRUTH


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def numbers(cells: list[str], mark: str) -> list[float]:
    """Return the values of the cells, with NaN for each cell that is not a number."""
    joined = "".join(cells)
    if joined.isascii() and "_" not in joined and (mark == "point" or "." not in joined):
        try:
            return list(map(float, cells if mark == "point" else [cell.replace(",", ".") for cell in cells]))
        except ValueError:
            pass
    values = ((cell, number(cell, mark)) for cell in cells)
    return [TRUTH.get(cell.strip().lower(), math.nan) if value is None else value for cell, value in values]


def usual_mark(delimiter: str, in_training: str) -> str:
    """Commas and semicolons suggest a mark. Between other delimiters, that of training is likely."""
    return {",": "point", ";": "comma"}.get(delimiter, in_training)


def decimal_mark(rows: Iterable[tuple[int, list[str]]], usual: str) -> str | None:
    """The first number that can be read in only one way decides. Without one, the usual mark will do."""
    unusual = "." if usual == "comma" else ","
    doubt = ""
    for line, cells in rows:
        joined = "".join(cells)
        for cell in cells if "." in joined or "," in joined else ():
            if unusual not in cell and _EITHER.fullmatch(cell):
                continue
            readings = {mark: value for mark in _FORMS if (value := number(cell, mark)) is not None}
            if len(readings) == 1:
                return next(iter(readings))
            if readings and unusual in cell and not doubt:
                doubt = f"line {line}: {cell!r} may be {' or '.join(f'{v:g}' for v in readings.values())}"
    if doubt:
        raise InputError(f"{doubt}; say which with dataset.decimal=point or dataset.decimal=comma")
    return None
