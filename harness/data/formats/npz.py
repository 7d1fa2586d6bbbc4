"""NumPy's and SciPy's own files. Pickled arrays are never loaded, since they can run code."""

import io
import re
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from scipy import sparse

from harness.data.examples import Examples, from_arrays
from harness.data.formats.file import DataFile
from harness.data.formats.options import LABEL_NAMES, WEIGHT_NAMES, ReadOptions, position
from solvers.api.arrays import listing
from solvers.api.features import as_features
from solvers.api.limits import check_memory
from solvers.runtime.errors import InputError

_FEATURE_NAMES = ("x", "features", "data", "x_train", "arr_0")
_LABEL_NAMES = (*LABEL_NAMES, "labels", "targets", "y_train", "arr_1")
_SPARSE_PARTS = re.compile("data|indices|indptr|shape|format|row|col|coords|offsets|_is_array")


def recognises(file: DataFile) -> bool:
    return file.head.startswith((b"PK\x03\x04", b"\x93NUMPY"))


def read(file: DataFile, options: ReadOptions) -> Examples:
    """The labels and the weights are arrays of their own, or else columns of the one matrix."""
    label, weight = options.label, options.weight
    try:
        arrays = _arrays(file.stream)
    except (ValueError, KeyError, TypeError, NotImplementedError, MemoryError) as error:
        if isinstance(error, InputError):
            raise
        cause = "it holds Python objects; save numbers or text" if "pickle" in str(error) else error
        raise InputError(f"its arrays are damaged or cannot be read: {cause}") from None
    labels = label if label in arrays else None if label else _only(arrays, _LABEL_NAMES)
    weights = weight if weight in arrays else None if weight else _only(arrays, WEIGHT_NAMES)
    rest = {name: array for name, array in arrays.items() if name not in (labels, weights, "qid")}
    features = next(iter(rest)) if len(rest) == 1 else _only(rest, _FEATURE_NAMES)
    if features is None:
        raise InputError(f"it needs one array called X, but it holds {listing(list(arrays))}")
    X = arrays[features]
    if X.ndim != 2:
        raise InputError(f"{features} must be a matrix of rows × features, but it has shape {X.shape}")
    label_at = None if labels else position(label, X.shape[1])
    weight_at = None if weights else position(weight, X.shape[1])
    is_unlabelled = labels is None and label_at is None
    if is_unlabelled and (label or not options.label_is_optional):
        raise _absent(label or "y", "labels", "--label", list(arrays))
    if weight and weights is None and weight_at is None and not options.weight_is_optional:
        raise _absent(weight, "weights", "dataset.weight", list(arrays))
    if weight and (weights, weight_at) == (labels, label_at):
        raise InputError(f"dataset.weight={weight} names the labels")

    def part(name: str | None, at: int | None) -> Any:
        return arrays.get(name or "") if at is None else X[:, [at]]

    y, sample_weight = part(labels, label_at), part(weights, weight_at)
    if options.label_is_optional:  # A row of weight 0 needs a prediction too.
        sample_weight = None
    form = f"NumPy arrays, {features} labelled by {labels}"
    if label_at is not None:
        form = f"a matrix with labels in column {label_at + 1}"
    if sample_weight is not None:
        form += f", weights in {weights if weight_at is None else f'column {weight_at + 1}'}"
    if taken := [at for at in (label_at, weight_at) if at is not None]:
        X = X[:, np.delete(np.arange(X.shape[1]), taken)]
    if is_unlabelled:
        return Examples(as_features(X), np.full(X.shape[0], np.nan))
    examples = from_arrays(X, y, arrays.get("qid"), sample_weight, form=form)
    unused = [name for name in rest if name != features]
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
    if X.format in ("bsr", "csc", "csr"):
        X.check_format()
    return {"X": sparse.csr_array(X.astype(np.result_type(X.dtype, float)))} | {
        name: array for name, array in arrays.items() if not _SPARSE_PARTS.fullmatch(name)
    }


def _only(arrays: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    found = [name for name in arrays if name.lower() in names]
    return found[0] if len(found) == 1 else None


def _absent(name: str, what: str, option: str, names: list[str]) -> InputError:
    return InputError(
        f"it needs one array called {name}, but it holds {listing(names)}. Say where the {what} "
        f"are with {option} and an array's name, or a column's number (from 1), `first` or `last`"
    )
