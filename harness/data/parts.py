"""A dataset that is a folder of files, each of which holds some of the rows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse

from harness.data.examples import Examples
from harness.data.formats.options import ReadOptions
from harness.data.formats.read import read_file
from harness.data.preprocessing.align import widened
from harness.data.preprocessing.labels import positions
from solvers.runtime.errors import InputError


def parts_of(path: Path) -> list[Path]:
    """Return the files in a folder in the order of their names, or else the one file.

    Files with no rows are left out. So are names that begin with "." or "_", such as Spark's `_SUCCESS`.
    """
    if not path.is_dir():
        return [path]
    found = [part for part in sorted(path.iterdir()) if not part.name.startswith((".", "_"))]
    for part in found:
        if not part.is_file():
            raise InputError(f"{path}: a folder of parts must hold only files, and {part.name} is not one")
    if not (found := [part for part in found if not _is_empty(part)]):
        raise InputError(f"{path}: it is a folder with no data in it")
    return found


def _is_empty(path: Path) -> bool:
    if path.suffix == ".parquet" and path.stat().st_size:
        from pyarrow import ArrowException, parquet

        with suppress(ArrowException, OSError):  # The reader says what is wrong with it.
            return not parquet.read_metadata(path).num_rows
    return not path.stat().st_size


def read_parts(paths: list[Path], options: ReadOptions) -> Examples:
    """Read one file or several as one. Tables are read by the columns of the first, or `options.training`."""
    parts: list[Examples] = []
    for path in paths:
        parts.append(replace(read_file(path, options), origin=str(path)))
        options = options._replace(training=options.training or parts[0].columns)
    if len(parts) == 1:
        return parts[0]
    check_alike(parts)
    parts = _with_common_categories(parts)
    first, width = parts[0], max(part.X.shape[1] for part in parts)
    matrices = [widened(part.X, width) for part in parts]
    is_dense = all(isinstance(X, np.ndarray) for X in matrices)
    return replace(
        first,
        X=np.vstack(matrices) if is_dense else sparse.vstack([*map(sparse.csr_array, matrices)], "csr"),
        y=np.concatenate([part.y for part in parts]),
        qid=_joined(part.qid for part in parts),
        weights=_joined(part.weights for part in parts),
        warnings=list(dict.fromkeys(warning for part in parts for warning in part.warnings)),
        n_weightless=sum(part.n_weightless for part in parts),
    )


def check_alike(parts: list[Examples]) -> None:
    """LIBSVM text leaves out zeros, so only there may the widths differ."""
    first = parts[0]
    for part in parts:
        if part.y.ndim == 2:
            where = part.irregular or "it has several labels a row"
            raise InputError(f"{part.origin}: {where}, but a folder of parts needs one label a row")
        differences = {
            "format": (part.indexed, bool(part.columns)) != (first.indexed, bool(first.columns)),
            "number of features": not part.indexed and part.X.shape[1] != first.X.shape[1],
            "kind of labels": (part.y.dtype.kind == "U") != (first.y.dtype.kind == "U"),
            "use of weights": (part.weights is None) != (first.weights is None),
            "use of qid": (part.qid is None) != (first.qid is None),
        }
        for what in filter(differences.get, differences):
            raise InputError(f"{part.origin} differs from {first.origin} in its {what}")


def _with_common_categories(parts: list[Examples]) -> list[Examples]:
    """Each table has numbered its own categories."""
    if not (columns := parts[0].columns) or not columns.categories:
        return parts
    known = {j: sorted({text for part in parts for text in part.categories[j]}) for j in columns.categories}
    for part, (j, texts) in product(parts, known.items()):
        part.X[:, j] = 1 + positions(part.categories[j], texts)[part.X[:, j].astype(np.intp) - 1]
    return [replace(part, columns=columns._replace(categories=known)) for part in parts]


def _joined(arrays: Iterable[np.ndarray | None]) -> np.ndarray | None:
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if present else None
