"""From a dataset's config to checked, cached arrays."""

import hashlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import scipy

from harness.config.catalog import Spec
from harness.data.cache import cached, file_version
from harness.data.downloads.checks import check_rows, verify_checksum
from harness.data.downloads.locate import locate
from harness.data.errors import errors_naming
from harness.data.examples import Examples
from harness.data.formats.options import ReadOptions
from harness.data.loaders import call_loader, is_plug_in
from harness.data.parts import parts_of, read_parts
from harness.data.preprocessing.encoding import encoded
from harness.data.preprocessing.labels import (
    describe_labels,
    scoring_data,
    suitable_task,
    training_data,
)
from harness.data.preprocessing.recipe import Recipe
from harness.data.preprocessing.scaling import scale
from harness.data.preprocessing.splits import chosen_rows
from harness.data.sources import DataFolder, Source, sources
from solvers.api.arrays import listing
from solvers.api.labels import PROBLEMS, as_data
from solvers.linalg.data import Data, Task, placeholder
from solvers.runtime.errors import InputError
from solvers.runtime.sources import source_digest

T = TypeVar("T")


@dataclass(frozen=True)
class Dataset:
    train: Data
    test: Data | None
    #: These are hashes of the content after preprocessing. `test_digest` is empty without test data.
    digest: str
    test_digest: str
    #: This line tells the user what the data was taken to be.
    summary: str
    warnings: list[str]
    #: The keys are n_samples, n_features, nnz, n_classes and n_test.
    facts: dict[str, int]


def load(spec: Spec, task: Task, data_folder: DataFolder) -> Dataset:
    """Return the dataset with its labels encoded for the task, from the cache if it is there."""
    if not spec.get("train") and not spec.get("loader"):
        return _no_data(spec, task)
    if task == "none":
        raise InputError(f"this problem reads no data: use dataset=none, not dataset={spec['name']}")
    recipe, paths = Recipe.of(spec), locate(spec, data_folder)
    return _cached(
        spec, paths, [recipe, task], lambda: _prepare(_read(spec, recipe, paths), spec, recipe, task)
    )


def default_problem(spec: Spec, data_folder: DataFolder) -> str:
    """Return the problem that the dataset's config names, or else the one that suits its labels."""
    if spec.get("problem"):
        return str(spec["problem"])
    if spec.get("positive") is not None or not (spec.get("train") or spec.get("loader")):
        return PROBLEMS["binary"][0]
    recipe, paths = Recipe.of(spec), locate(spec, data_folder)
    if recipe.shards and paths:  # The parts of a folder may not fit in this process, so the first decides.
        paths = parts_of(paths[0])[:1]
    task = _cached(spec, paths, [recipe], lambda: suitable_task(_read(spec, recipe, paths[:1])[0]))
    return PROBLEMS[task][0]


def file_spec(train: Path, test: Path | None, label: str | None, **keys: Any) -> dict[str, Any]:
    """Return a dataset's config for a user's own files, with the overrides in `keys`."""
    spec: dict[str, Any] = {"name": train.name, "label": train.name, "description": f"the file {train}"}
    for part, path in (("train", train), ("test", test)):
        if path is not None:
            with errors_naming(path):
                path.stat()
                if not (path.is_file() or path.is_dir()):
                    raise InputError("it is a pipe or a device, not a file")
            spec[part] = str(path.resolve())
    return spec | {"label_column": label, "folder": str(train.resolve().parent)} | keys


@cache
def _code_digest() -> str:
    """The cache holds pickles, so its key covers the code that builds them and the classes that they hold."""
    elsewhere = [Path(inspect.getfile(used)) for used in (Data, as_data)]
    ours = source_digest(*Path(__file__).parent.rglob("*.py"), *elsewhere)
    return f"{ours} {np.__version__} {scipy.__version__}"


def _no_data(spec: Spec, task: Task) -> Dataset:
    if spec["name"] != "none" and spec.get("task") != "none":
        raise InputError(f"dataset {spec['name']} needs either `train`, a file, or `loader`, a function")
    if task != "none":
        raise InputError(f"a {task} problem needs data, and dataset=none has none")
    facts = dict.fromkeys(("n_samples", "n_features", "nnz", "n_classes", "n_test"), 0)
    return Dataset(placeholder(task), None, "none", "", "no data", [], facts)


def _cached(spec: Spec, paths: list[Path], settings: list[Any], build: Callable[[], T]) -> T:
    if is_plug_in(spec):
        return build()
    origin = [spec.get(key) for key in ("name", "train", "test", "loader", "options")]
    return cached([_code_digest(), origin, *map(_version, paths), *settings], build)


def _version(path: Path) -> list[Any]:
    return [file_version(part) for part in parts_of(path)]


def _read(spec: Spec, recipe: Recipe, paths: list[Path]) -> list[Examples]:
    """Return the training examples, and then the test examples if there are any."""
    if spec.get("loader"):
        return call_loader(spec)
    options, parts = recipe.read_options, []
    for path, source in zip(paths, sources(spec), strict=False):
        parts.append(_parse(path, source, options))
        options = options._replace(weight_is_optional=bool(options.weight), training=parts[0].columns)
    return parts


def _parse(path: Path, source: Source, options: ReadOptions) -> Examples:
    """A file is parsed once, however many datasets and settings draw on it."""

    def build() -> Examples:
        verify_checksum(path, source)
        return read_parts(parts_of(path), options)

    examples = cached([_code_digest(), _version(path), options, source.sha256, source.checksum], build)
    check_rows(path, source, examples)
    return replace(examples, origin=str(path))


def _prepare(parts: list[Examples], spec: Spec, recipe: Recipe, task: Task) -> Dataset:
    warnings = [f"{part.origin}: {warning}" for part in parts for warning in part.warnings]
    parts = chosen_rows(parts, recipe, task)
    with errors_naming(parts[-1].origin):
        parts, encoding = encoded(parts)
    with errors_naming(parts[0].origin):
        matrices = scale([part.X for part in parts], recipe)
    parts = [replace(part, X=X) for part, X in zip(parts, matrices, strict=True)]
    train, test = training_data(parts[0], task), None
    if len(parts) > 1:
        test, unseen = scoring_data(parts[1], train)
        warnings += unseen
    facts = {
        "n_samples": train.X.shape[0],
        "n_features": train.X.shape[1],
        "nnz": int(np.count_nonzero(train.X)) if isinstance(train.X, np.ndarray) else train.X.nnz,
        "n_classes": len(train.classes),
        "n_test": test.X.shape[0] if test else 0,
    }
    summary = "; ".join([f"{spec['name']}: {parts[0].form}", *encoding, describe(train, recipe, facts)])
    if parts[0].n_weightless:
        summary += f"; rows of weight 0 left out: {parts[0].n_weightless:,}"
    test_digest = _digest(test, "test") if test else ""
    return Dataset(train, test, _digest(train, "train"), test_digest, summary, warnings, facts)


def describe(data: Data, recipe: Recipe, facts: dict[str, int]) -> str:
    storage = "dense" if isinstance(data.X, np.ndarray) else f"{facts['nnz']:,} non-zeros"
    clauses = [f"{facts['n_samples']:,} rows × {facts['n_features']:,} features ({storage})"]
    if data.task == "binary":
        chosen = recipe.positive_labels
        negative, positive = ("the rest", listing(chosen)) if chosen else data.classes
        clauses.append(f"two classes: {positive} (positive, {(data.y > 0).sum():,} rows) against {negative}")
    else:
        clauses.append(describe_labels(data))
    if data.offsets is not None:
        clauses.append(f"{len(data.offsets) - 1:,} sequences")
    if facts["n_test"]:
        clauses.append(f"{facts['n_test']:,} {'validation' if recipe.validation else 'test'} rows")
    return "; ".join(clauses)


def _digest(data: Data, part: str) -> str:
    """Hash the arrays. The names of the classes are left out, since they do not change the problem.

    Stored runs are found by this hash, so what goes into it must not change.
    """
    arrays: dict[str, Any] = {"X": data.X}
    if not isinstance(data.X, np.ndarray):
        arrays = {
            f"X.{name}": np.asarray(getattr(data.X, name)) for name in ("data", "indices", "indptr", "shape")
        }
    digest = hashlib.sha256(data.task.encode())
    for name, array in (arrays | {"y": data.y, "offsets": data.offsets, "weights": data.weights}).items():
        if array is not None:
            digest.update(f"{part}.{name} {array.dtype} {array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:20]
