"""LIBSVM text: `labels [qid:N] index:value … [# comment]` on each line."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from harness.data.examples import Examples, tidy_labels
from harness.data.formats.file import BATCH_BLOCKS, DataFile
from harness.data.formats.options import ReadOptions
from solvers.api.arrays import LARGEST
from solvers.api.limits import MAX_CLASSES, MAX_ENTRIES, MAX_FEATURES, check_memory
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

_EXAMPLE = re.compile(r"([^\s,;:]+(\s*,\s*[^\s,;:]+)*\s+)?((qid|cost):|[-\d.]*:[^\s:,;]*(,\d+)?(\s|$))")
_LABELS_ALONE = re.compile(r"[-+\d.eE]+(\s*,\s*\d+)*")
# Word processors put these in place of a space or a minus, and joined files keep their byte order marks.
_PLAIN = {0xA0: " ", 0x202F: " ", 0x2009: " ", 0x3000: " ", 0x2212: "-", 0xFEFF: None, 0x200B: None}
# This matches a word, together with the next one if that is its value after blanks.
_WORD = re.compile(r"[^ \t\n#]*(?:(?<=:)[ \t]+[^\s#:]+(?![^\s#]))?")
# The Extreme Classification Repository's files begin with their numbers of rows, features and labels.
_SIZES = re.compile(r"\ufeff?[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?=\n)", re.A)
_KERNEL = "this is LIBSVM's precomputed kernel format, which we do not read: give the features themselves"


def recognises(file: DataFile) -> bool:
    """The first lines vote, so that a file with one broken line still gets this reader's message."""
    lines = file.first_lines
    like = sum(bool(_EXAMPLE.match(line)) for line in lines)
    unlike = len(lines) - like - sum(bool(_LABELS_ALONE.fullmatch(line)) for line in lines)
    return not lines or like >= max(unlike, 1)


def read(file: DataFile, options: ReadOptions) -> Examples:
    """Column j of X is index j, whichever index the file starts from."""
    sizes: list[int] = []
    X, labels, rows, _ = _rows(_without_sizes(file.blocks(), sizes))
    lines, qid, label_counts, _ = rows.T
    if not len(lines):
        raise InputError("there are no rows")
    if sizes:
        _check_stated(sizes, X, labels)
    if _is_kernel(X):
        raise InputError(f"each row has its serial number at index 0, and then a row of a kernel; {_KERNEL}")
    y, classes, irregular = _labels(tidy_labels(labels), label_counts, lines)
    form = "LIBSVM text under a line of sizes" if sizes else "LIBSVM text"
    return Examples(X, y, _qid(qid, lines), classes, form=form, indexed=True, irregular=irregular)


def stream(file: DataFile) -> Iterator[Examples]:
    """Yield the rows to predict on, a few megabytes at a time. A row without a label has NaN."""
    blocks, first_line = _without_sizes(file.blocks(), []), 1
    while batch := list(islice(blocks, BATCH_BLOCKS)):
        X, labels, rows, first_line = _rows(batch, first_line)
        lines, _, counts, _ = rows.T
        if counts.max(initial=0) > 1:
            y, classes, _ = _labels(tidy_labels(labels), counts, lines)
        else:
            y, classes = np.full(len(counts), np.nan), None
            y[counts > 0] = labels
        yield Examples(X, y, None, classes, indexed=True)


def _rows(blocks: Iterable[str], first_line: int = 1) -> tuple[csr_array, Array, Array, int]:
    """Return the checked features and labels, what `loops.scan` notes of each row, and the next line."""
    rows, labels, indices, values, next_line = _scan(blocks, first_line)
    lines, _, label_counts, entry_counts = rows.T
    indptr = np.r_[0, np.cumsum(entry_counts)].astype(np.int32)
    X = csr_array((values, indices, indptr), shape=(len(lines), int(indices.max(initial=0)) + 1))
    _check_magnitude(values, entry_counts, lines)
    _check_magnitude(labels, label_counts, lines)
    _sort_entries(X, lines)
    return X, labels, rows, next_line


def _without_sizes(blocks: Iterable[str], sizes: list[int]) -> Iterator[str]:
    """Yield the blocks, with a first line of sizes left blank and its numbers put in `sizes`."""
    for at, block in enumerate(blocks):
        if at == 0 and (found := _SIZES.match(block)):
            sizes += map(int, found.groups())
            block = block[found.end() :]
        yield block


def _check_stated(sizes: list[int], X: csr_array, labels: Array) -> None:
    """Features and labels may be numbered from 0 or from 1."""
    rows, features, classes = sizes
    if X.shape[0] != rows:
        found = f"{X.shape[0]:,} rows follow{': is the file cut short?' * (X.shape[0] < rows)}"
    elif X.shape[1] - 1 > features:
        found = f"there is an index {X.shape[1] - 1}"
    elif labels.max(initial=0) > classes:
        found = f"there is a label {labels.max():g}"
    else:
        return
    raise InputError(
        f"line 1: it states {rows:,} rows, {features:,} features and {classes:,} labels, but {found}"
    )


def _is_kernel(X: csr_array) -> bool:
    """Return whether index 0 numbers the rows, and the columns of those numbers hold a symmetric matrix."""
    top = X[:200]
    serials = top[:, :1].toarray().ravel()
    whole = ((serials == np.round(serials)) & (serials >= 1) & (serials < X.shape[1])).all()
    if not whole or not 1 < len(np.unique(serials)) == len(serials):
        return False
    rows = np.repeat(np.arange(len(serials)), np.diff(top.indptr))
    kept, order = np.isin(top.indices, serials), serials.argsort()
    K = np.zeros((len(serials), len(serials)))
    K[rows[kept], order[np.searchsorted(serials[order], top.indices[kept])]] = top.data[kept]
    return bool(K.diagonal().any() and np.allclose(K, K.T, rtol=0, atol=1e-4 * np.abs(K).max()))


def _scan(blocks: Iterable[str], first_line: int) -> tuple[Array, Array, Array, Array, int]:
    """A bytearray grows in place, so that reading needs little more memory than its result."""
    kept = [bytearray() for _ in range(4)]
    for block in blocks:
        text = (block if block.isascii() else block.translate(_PLAIN)).encode()
        parts, n_lines = _scan_block(text, first_line)
        for store, part in zip(kept, parts, strict=True):
            store += part.data
        first_line += n_lines
        check_memory(sum(map(len, kept)), "the data")
        if len(kept[3]) > 8 * MAX_ENTRIES:
            raise InputError(f"there are more than {MAX_ENTRIES:,} entries, which is the limit")
    rows, labels, indices, values = map(np.frombuffer, kept, ("i8", "f8", "i4", "f8"))
    return rows.reshape(-1, 4), labels, indices, values, first_line


def _scan_block(text: bytes, first_line: int) -> tuple[list[Array], int]:
    from harness.data.formats.libsvm import loops  # It imports numba, which no other format needs.

    # A label takes two characters or more, and an entry four. Pages that stay untouched cost nothing.
    chars = np.frombuffer(text, np.uint8)
    rows = np.empty((np.count_nonzero(chars == loops.NEWLINE), 4), np.int64)
    labels, values = np.empty(len(text) // 2 + 1), np.empty(len(text) // 4 + 1)
    indices = np.empty(len(values), np.int32)
    long_labels, long_values = np.empty((2, len(text)), np.uint8)
    fault, at, n_lines, n_rows, n_labels, n_values, label_text, value_text = loops.scan(
        chars, MAX_FEATURES, rows, labels, indices, values, long_labels, long_values
    )
    if fault != loops.FINE:
        word = _WORD.findall(text[at : at + 60].decode(errors="replace"))[0]
        raise InputError(f"line {first_line + n_lines}: {_explain(fault, word)}")
    rows, labels, values = rows[:n_rows], labels[:n_labels], values[:n_values]
    rows[:, 0] += first_line
    for numbers, deferred in ((labels, long_labels[:label_text]), (values, long_values[:value_text])):
        if len(deferred):
            numbers[np.isnan(numbers)] = np.fromstring(deferred.tobytes(), sep=" ")
    return [rows.ravel(), labels, indices[:n_values], values], n_lines


def _explain(fault: int, word: str) -> str:
    from harness.data.formats.libsvm import loops

    index, colon, value = word.partition(":")
    if fault == loops.BIG_INDEX:
        return f"index {index} is over the limit of {MAX_FEATURES:,} features; renumber the features in use"
    if fault == loops.BAD_QID:
        return f"{word!r} must give a whole number of up to 18 digits"
    if fault == loops.BAD_LABEL and (not word or (colon and index.isdigit())):
        return "a comma must be followed by another label"
    if fault == loops.BAD_LABEL and not colon:
        return f"the label {word!r} is not a finite number"
    if not colon:
        return f"{word!r} is not of the form index:value"
    if index == "cost":
        return (
            f"{word!r} is SVMlight's weight of a row, which we do not read: use a table with dataset.weight"
        )
    if word == "0:?":
        return f"{word!r} stands for a test row's serial number; {_KERNEL}"
    if index == "qid":
        return f"{word!r} must come straight after the label"
    if not index or not value:
        return f"{word!r} has no {'value: is the file cut short?' if index else 'index'}"
    if not (index.isascii() and index.isdigit()):
        return f"the index in {word!r} is not a whole number of 0 or more"
    hint = "; write a decimal point, and put spaces between entries" * ("," in value)
    return f"the value in {word!r} is not a finite number{hint}"


def _check_magnitude(numbers: Array, counts: Array, lines: Array) -> None:
    if max(numbers.max(initial=0), -numbers.min(initial=0)) > LARGEST:
        row = np.searchsorted(np.cumsum(counts), np.argmax(np.abs(numbers) > LARGEST), side="right")
        raise InputError(f"line {lines[row]}: a number is larger than {LARGEST:g}, which is the limit")


def _sort_entries(X: csr_array, lines: Array) -> None:
    if X.has_canonical_format:
        return
    X.sort_indices()
    seconds = np.flatnonzero(X.indices[1:] == X.indices[:-1]) + 1
    for at in seconds[~np.isin(seconds, X.indptr)][:1]:
        row = np.searchsorted(X.indptr, at, side="right") - 1
        raise InputError(f"line {lines[row]}: index {X.indices[at]} is repeated")
    X.has_canonical_format = True


def _labels(labels: Array, counts: Array, lines: Array) -> tuple[Array, Array | None, str]:
    if (counts == 1).all():
        return labels, None, ""
    if not len(labels):
        raise InputError(f"line {lines[0]}: there is no label, here or on any other line")
    classes, codes = np.unique(labels, return_inverse=True)
    row = np.argmax(counts > 1) if counts.max() > 1 else np.argmin(counts)
    irregular = f"line {lines[row]} has {'several labels' if counts[row] else 'no label'}"
    if len(classes) > MAX_CLASSES:
        raise InputError(f"{irregular}, and {len(classes):,} classes are over the limit of {MAX_CLASSES:,}")
    check_memory(len(counts) * len(classes), f"{irregular}, and a matrix of {len(classes):,} labels a row")
    y = np.zeros((len(counts), len(classes)), np.uint8)
    y[np.repeat(np.arange(len(counts)), counts), codes] = 1
    return y, classes, irregular


def _qid(qid: Array, lines: Array) -> Array | None:
    absent = qid < 0
    if absent.any() and not absent.all():
        raise InputError(
            f"line {lines[absent.argmax()]}: there is no qid, but line {lines[absent.argmin()]} has one"
        )
    return None if absent[0] else qid.copy()
