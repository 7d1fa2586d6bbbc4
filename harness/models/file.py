"""The model file: a zip archive of one JSON document and some NumPy arrays. docs/models.md specifies it."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Any, Literal

import msgspec
import numpy as np
from scipy import sparse

from harness.data.errors import errors_naming
from harness.data.examples import Columns
from harness.data.preprocessing.encoding import Encoding
from harness.models.model import Link, ModelTask, SavedModel
from harness.store.files import replacing
from solvers.api.limits import MAX_FEATURES, check_memory
from solvers.linalg.data import Array
from solvers.runtime.errors import InputError

FORMAT_VERSION = 1
DOCUMENT = "model.json"
_Position = Annotated[int, msgspec.Meta(ge=0)]
_SPARSE_PARTS = ("data", "indices", "indptr")


class _Version(msgspec.Struct):
    format: Literal["riskbench model"]
    format_version: Annotated[int, msgspec.Meta(ge=1)]


class _Kernel(msgspec.Struct):
    name: Literal["gaussian", "linear", "polynomial"]
    sigma2: float
    degree: int
    coef0: float


class _Document(_Version):
    task: ModelTask
    link: Link
    classes: list[str | int | float | bool]
    within: float
    kernel: _Kernel | None
    columns: list[str]
    width: Annotated[int, msgspec.Meta(ge=1, le=MAX_FEATURES)]
    inputs: list[_Position] | None
    labels: list[_Position]
    identifiers: list[_Position]
    categories: dict[int, list[str]]
    marked: list[_Position]
    first_index: Literal[0, 1] | None
    about: dict[str, Any]
    decimal: Literal["point", "comma"] = "point"


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model file, which `load_model` and `riskbench predict` read. It is no pickle.

    The file appears whole or not at all, so a failure leaves an earlier file of that name as it was.

    Parameters
    ----------
    model : estimator, Result or SavedModel
        One of our fitted estimators, a result of `solve`, or a loaded model. Its predictor must be linear or
        a kernel SVM.
    path : str or Path
        The file to write.

    Raises
    ------
    InputError
        If a model file cannot hold this model, or if the file cannot be written.

    Examples
    --------
    >>> import riskbench
    >>> X, y = [[-2.0], [-1.0], [1.0], [2.0]], ["no", "no", "yes", "yes"]
    >>> riskbench.save_model(riskbench.LinearClassifier().fit(X, y), "sign.model")
    >>> riskbench.load_model("sign.model").predict([[3.0]]).tolist()
    ['yes']
    """
    if not isinstance(model, SavedModel):
        from harness.models.conversion import as_saved

        model = as_saved(model)
    with output_file(Path(path)) as stream:
        write_model(model, stream)


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """Read a model file that `save_model` or `riskbench fit` wrote. No code in it is ever run.

    Parameters
    ----------
    path : str or Path
        The file to read.

    Returns
    -------
    SavedModel
        A model whose `predict` takes a frame with the training table's raw columns.

    Raises
    ------
    InputError
        If the file is no model file, is damaged, or has a newer format than this riskbench reads.
    """
    with errors_naming(os.fspath(path)), Path(path).open("rb") as stream:
        head = stream.read(4)
        try:
            if head != b"PK\x03\x04" or DOCUMENT not in (archive := zipfile.ZipFile(stream)).namelist():
                kind = "a pickle, which is never loaded, and " * head.startswith(b"\x80")
                raise InputError(f"it is {kind}not a model file: write one with riskbench fit or save_model")
            check_memory(sum(member.file_size for member in archive.infolist()), "its arrays")
            text = archive.read(DOCUMENT)
            if (version := msgspec.json.decode(text, type=_Version).format_version) > FORMAT_VERSION:
                raise InputError(
                    f"it has format version {version}, and this riskbench reads up to version "
                    f"{FORMAT_VERSION}: upgrade riskbench"
                )
            return _checked(_model(msgspec.json.decode(text, type=_Document), _read_arrays(archive)))
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, RuntimeError, MemoryError, msgspec.MsgspecError) as error:
            cause = f"it lacks the array {error}" if isinstance(error, KeyError) else error
            raise InputError(f"the model file is damaged: {cause}") from None


@contextmanager
def output_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that replaces `path` only if all goes well. A device or a pipe is not replaced."""
    try:
        is_special = path.exists() and not path.is_file()
        with path.open("wb") if is_special else replacing(path.resolve()) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None


def check_output(output: Path, flag: str, inputs: dict[str, Path]) -> None:
    """Refuse, before any work is done, a file that cannot be written or is one of the inputs."""
    with errors_naming(output):
        nearest = next(path for path in (output, *output.absolute().parents) if path.exists())
    if output.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{output} cannot be written: it is a folder, or permission is lacking")
    for name, path in inputs.items():
        if output.exists() and path.exists() and output.samefile(path):
            raise InputError(f"{flag} {output} would overwrite the file of {name}: choose another name")


def write_model(model: SavedModel, stream: IO[bytes]) -> None:
    columns, encoding = model.columns, model.encoding
    document = _Document(
        "riskbench model",
        FORMAT_VERSION,
        task=model.task,
        link=model.link,
        classes=model.classes.tolist(),
        within=model.within,
        kernel=_Kernel(**model.kernel) if model.kernel else None,
        columns=columns.names,
        width=columns.width,
        inputs=None if len(columns.features) == columns.width else list(columns.features),
        labels=columns.labels,
        identifiers=columns.identifiers,
        categories=encoding.categories if encoding else {},
        marked=encoding.marked if encoding else [],
        first_index=model.first_index,
        about=model.about,
        decimal="comma" if columns.decimal == "comma" else "point",
    )
    with zipfile.ZipFile(stream, "w") as archive:
        # A member that is named by a ZipInfo has a fixed date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(DOCUMENT), msgspec.json.format(msgspec.json.encode(document)))
        for name, array in _arrays(model).items():
            np.save(content := io.BytesIO(), array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content.getbuffer(), zipfile.ZIP_DEFLATED, 1)


def _arrays(model: SavedModel) -> dict[str, Array]:
    arrays = {
        "coef": model.coef,
        "intercept": model.intercept,
        "medians": model.encoding and model.encoding.medians,
        "multipliers": model.scaling and model.scaling.multipliers,
        "centres": model.scaling and model.scaling.centres,
    }
    if sparse.issparse(model.support_vectors):
        arrays |= {f"support_vectors.{part}": getattr(model.support_vectors, part) for part in _SPARSE_PARTS}
    else:
        arrays["support_vectors"] = model.support_vectors
    return {
        name: np.ascontiguousarray(array) for name, array in arrays.items() if isinstance(array, np.ndarray)
    }


def _read_arrays(archive: zipfile.ZipFile) -> dict[str, Array]:
    """Each member is read whole, since only then is its checksum compared."""
    arrays = {}
    for name in archive.namelist():
        if name.endswith(".npy"):
            array = np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
            if array.dtype.kind not in "if" or not np.isfinite(array).all():
                raise ValueError(f"{name} does not hold finite numbers")
            arrays[name.removesuffix(".npy")] = array
    return arrays


def _model(document: _Document, arrays: dict[str, Array]) -> SavedModel:
    inputs = range(document.width) if document.inputs is None else document.inputs
    classes = np.array(document.classes)
    is_encoded = "medians" in arrays or document.categories or document.marked
    encoding = Encoding(arrays["medians"], document.marked, document.categories) if is_encoded else None
    vectors: Any = arrays.get("support_vectors")
    if document.kernel and vectors is None:
        data, indices, indptr = (arrays[f"support_vectors.{part}"] for part in _SPARSE_PARTS)
        shape = len(indptr) - 1, encoding.n_features if encoding else len(inputs)
        vectors = sparse.csr_array((data, indices, indptr), shape=shape)
        vectors.check_format()
    scaling = None
    if "multipliers" in arrays:
        from solvers.api.scaling import Scaling  # It imports numba, which a linear model does without.

        scaling = Scaling(arrays["multipliers"], arrays.get("centres"))
    fit_in_floats = classes.dtype.kind in "iuf" and np.abs(classes).max(initial=0) <= 2**53
    columns = Columns(
        names=document.columns,
        width=document.width,
        features=inputs,
        labels=document.labels,
        has_text_labels=document.task == "classification" and not fit_in_floats,
        has_weights=False,
        decimal=document.decimal,
        categories=document.categories,
        identifiers=document.identifiers,
    )
    return SavedModel(
        task=document.task,
        classes=classes,
        coef=np.asfortranarray(arrays["coef"]),  # A product with a few sparse rows then copies no weights.
        intercept=arrays["intercept"],
        columns=columns,
        link=document.link,
        within=document.within,
        kernel=msgspec.structs.asdict(document.kernel) if document.kernel else None,
        support_vectors=vectors if document.kernel else None,
        encoding=encoding,
        scaling=scaling,
        first_index=document.first_index,
        about=document.about,
    )


def _checked(model: SavedModel) -> SavedModel:
    """Raise a `ValueError` unless the parts fit each other."""
    columns, encoding, scaling, vectors = model.columns, model.encoding, model.scaling, model.support_vectors
    n_inputs, n_classes = len(columns.features), len(model.classes)
    n_features = encoding.n_features if encoding else n_inputs
    n_scores = len(model.intercept) if model.task == "regression" else n_classes
    if model.task == "classification" and n_classes == 2 and len(model.intercept) == 1:
        n_scores = 1
    n_weights = n_features if vectors is None else vectors.shape[0]
    inputs = columns.features[-1:] if isinstance(columns.features, range) else columns.features
    positions = [*columns.labels, *columns.identifiers, max(inputs, default=columns.width)]
    checks = {
        "columns": len(columns.names) in (0, columns.width) and max(positions) < columns.width,
        "classes": n_classes >= 2 or model.task == "regression",
        "weights": model.coef.shape == (n_scores, n_weights) and model.intercept.shape == (n_scores,),
        "support vectors": vectors is None or vectors.shape[1:] == (n_features,),
        "categories and medians": not encoding
        or (
            encoding.medians.shape == (n_inputs,)
            and all(0 <= j < n_inputs for j in [*encoding.categories, *encoding.marked])
        ),
        "scales": not scaling
        or all(a is None or a.shape == (n_features,) for a in (scaling.multipliers, scaling.centres)),
    }
    if faults := [part for part, fits in checks.items() if not fits]:
        raise ValueError(f"its {faults[0]} do not fit its other parts")
    return model
