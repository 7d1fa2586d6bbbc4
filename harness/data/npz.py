"""NumPy's and SciPy's own files. Pickled arrays are never loaded, since they can run code."""

import io
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from scipy import sparse

from harness.data.arrays import as_features, listing
from harness.data.examples import Examples, from_arrays
from harness.data.layout import LABEL_NAMES, position
from harness.data.limits import check_memory
from solvers.errors import InputError

_FEATURE_NAMES = ("x", "features", "data", "x_train", "arr_0")
_LABEL_NAMES = (*LABEL_NAMES, "labels", "targets", "y_train", "arr_1")
_SPARSE_PARTS = (
    "data",
    "indices",
    "indptr",
    "shape",
    "format",
    "row",
    "col",
    "coords",
    "offsets",
    "_is_array",
)


def read_npz(stream: IO[bytes], label: str | None) -> Examples:
    """Features and labels by their names, or one matrix of which `label` is a column."""
    try:
        arrays = _arrays(stream)
    except (ValueError, KeyError, TypeError, NotImplementedError, MemoryError) as error:
        if isinstance(error, InputError):
            raise
        cause = "it holds Python objects; save numbers or text" if "pickle" in str(error) else error
        raise InputError(f"its arrays cannot be read: {cause}") from None
    labels = label if label in arrays else None if label else _only(arrays, _LABEL_NAMES)
    rest = {name: array for name, array in arrays.items() if name not in (labels, "qid")}
    features = next(iter(rest)) if len(rest) == 1 else _only(rest, _FEATURE_NAMES)
    if features is None:
        raise InputError(f"it needs one array called X, but it holds {listing(list(arrays))}")
    X, qid = arrays[features], arrays.get("qid")
    unused = [name for name in rest if name != features]
    if labels is not None:
        examples = from_arrays(X, arrays[labels], qid, form=f"NumPy arrays, {features} labelled by {labels}")
    else:
        examples = _split_column(as_features(X), label, qid, list(arrays))
    examples.warnings.extend([f"the arrays {listing(unused)} are not used"] * bool(unused))
    return examples


def _arrays(stream: IO[bytes]) -> dict[str, Any]:
    # A zip archive is read out of order, which a compressed stream does slowly.
    loaded = np.load(stream if isinstance(stream, io.BufferedReader) else io.BytesIO(stream.read()))
    if isinstance(loaded, np.ndarray):
        return {"X": loaded}
    check_memory(sum(member.file_size for member in loaded.zip.infolist()), "its arrays")
    arrays = dict(loaded)
    if "shape" not in arrays or not ("indptr" in arrays or "format" in arrays):
        return arrays
    stream.seek(0)
    if "format" in arrays:
        X = sparse.load_npz(stream)
    else:
        X = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), tuple(arrays["shape"]))
    if X.format == "bsr":
        X.check_format()
    return {"X": X} | {name: array for name, array in arrays.items() if name not in _SPARSE_PARTS}


def _only(arrays: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    found = [name for name in arrays if name.lower() in names]
    return found[0] if len(found) == 1 else None


def _split_column(table: Any, label: str | None, qid: Any, names: list[str]) -> Examples:
    at = position(label, table.shape[1])
    if at is None:
        raise InputError(
            f"it needs one array called {label or 'y'}, but it holds {listing(names)}. Say where the labels "
            "are with --label and an array's name, or a column's number (from 1), `first` or `last`"
        )
    X = table[:, np.delete(np.arange(table.shape[1]), at)]
    return from_arrays(X, table[:, [at]], qid, form=f"a matrix with labels in column {at + 1}")
