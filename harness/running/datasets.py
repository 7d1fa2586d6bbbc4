"""A named dataset from Python, exactly as the cells of a run see it."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from harness.config.catalog import Catalog
from harness.containers import listed
from harness.data.load import default_problem, load
from harness.data.sources import DataFolder
from harness.running.sources import task_for, with_options
from solvers.linalg.data import Array, Data, Features, Task


@dataclass(frozen=True, eq=False)
class LoadedDataset:
    """A dataset after preprocessing, with its labels encoded for a task.

    Attributes
    ----------
    summary : str
        A line that describes the dataset, as `riskbench run` prints it.
    task : str
        How the labels were read, such as "binary", "multiclass", "multilabel" or "regression".
    X : ndarray or sparse array of shape (n_samples, n_features)
        The training examples.
    y : ndarray
        Their labels: -1 and +1, positions in `classes`, a 0/1 matrix of examples × classes, or real targets.
    qid : ndarray or None
        The sequence that each row belongs to, if the dataset has sequences.
    sample_weight : ndarray or None
        The weight of each row, if the dataset has weights.
    X_test, y_test, qid_test, sample_weight_test
        The same for the test set. They are None if there is none.
    classes : ndarray
        The labels as the data's file has them.
    digest : str
        The hash of the training data, which every stored run on it carries.
    """

    summary: str
    task: Task
    X: Features = field(repr=False)
    y: Array = field(repr=False)
    qid: Array | None = field(repr=False)
    X_test: Features | None = field(repr=False)
    y_test: Array | None = field(repr=False)
    qid_test: Array | None = field(repr=False)
    classes: Array = field(repr=False)
    digest: str
    sample_weight: Array | None = field(repr=False)
    sample_weight_test: Array | None = field(repr=False)


def load_dataset(
    name: str,
    *,
    problem: str | None = None,
    data_dir: Path | str | None = None,
    offline: bool | None = None,
    mirror: Path | str | None = None,
    config_dir: Path | str | Iterable[Path | str] = (),
    **options: Any,
) -> LoadedDataset:
    """Load a named dataset exactly as `riskbench run dataset=NAME` sees it, fetching it if need be.

    The dataset is never replaced by a stand-in.

    Parameters
    ----------
    name : str
        One of the names that `riskbench list datasets` prints.
    problem : str, optional
        The problem for which the labels are encoded. The default is the one that suits the dataset.
    data_dir, offline, mirror, config_dir : optional
        As in `run`.
    **options
        The overrides `dataset.KEY` as keywords, such as `rows=1000`.

    Returns
    -------
    LoadedDataset
        The arrays `X` and `y`, and `X_test` and `y_test` if there is a test set. They are yours to change.

    Raises
    ------
    InputError
        If the name or an option is unknown, or if the data cannot be fetched or read.

    Examples
    --------
    >>> import riskbench
    >>> data = riskbench.load_dataset("breast_cancer", rows=100)
    >>> data.X.shape, data.task
    ((100, 30), 'binary')
    """
    catalog = Catalog(listed(config_dir))
    spec = with_options(catalog.get("dataset", name), options)
    if problem is None and options.get("positive") is not None:
        problem = "hinge"
    data_folder = DataFolder.default(data_dir, offline, mirror)
    problem = problem or default_problem(spec, data_folder)
    dataset = load(spec, "none" if spec.get("task") == "none" else task_for(catalog, problem), data_folder)
    for warning in dataset.warnings:
        warnings.warn(warning, stacklevel=2)
    train, test = dataset.train, _arrays(dataset.test) if dataset.test else {}
    arrays = _arrays(train)
    arrays |= {f"{name}_test": test.get(name) for name in arrays}
    return LoadedDataset(
        dataset.summary, train.task, classes=train.classes.copy(), digest=dataset.digest, **arrays
    )


def _arrays(data: Data) -> dict[str, Any]:
    """Copy the arrays, since those of the cache are read-only."""
    lengths = None if data.offsets is None else np.diff(data.offsets)
    qid = None if lengths is None else np.repeat(np.arange(len(lengths)), lengths)
    y = data.y[:, : len(data.classes)] if data.task == "multilabel" else data.y
    weights = None if data.weights is None else data.weights.copy()
    return {"X": data.X.copy(), "y": y.copy(), "qid": qid, "sample_weight": weights}
