"""Finding the data for a request: the dataset itself, or in a named experiment its declared stand-in."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from harness.config.catalog import Catalog, Spec
from harness.config.experiments import Experiment
from harness.config.request import Request
from harness.data.load import Dataset, default_problem, load
from harness.data.preprocessing.labels import Undecided
from harness.data.preprocessing.recipe import OVERRIDABLE, Recipe
from harness.data.sources import DataFolder, can_download, is_present, is_public
from harness.running.cluster import connected
from harness.store.files import digest
from solvers.api.binding import problem_target
from solvers.api.typed import typed
from solvers.linalg.data import Task
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

T = TypeVar("T")


class Absent(InputError):
    """A dataset cannot be fetched or read."""


@dataclass
class DatasetFinder:
    """The loader of the datasets that a command needs, which reads each of them once."""

    catalog: Catalog
    data_folder: DataFolder
    say: Callable[[str], None]
    #: Whether to leave downloads for a real run.
    dry: bool = False
    #: The address of the cluster that takes datasets with `shards`.
    scheduler: str | None = None
    _loaded: dict[str, Dataset] = field(default_factory=dict)
    #: Why each dataset that has failed did. None is tried twice.
    _failed: dict[str, str] = field(default_factory=dict)
    _reported: set[str] = field(default_factory=set)
    _problems: dict[str, str] = field(default_factory=dict)

    def problem_for(self, specs: list[Spec], options: Mapping[str, Any], may_skip: bool = False) -> str:
        """Choose a problem from the first of these datasets that implies one."""
        for spec in specs if options.get("positive") is None else ():
            if spec.get("problem"):
                return str(spec["problem"])
            with suppress(Absent):
                if (key := digest([spec, options])) not in self._problems:
                    self._problems[key] = self._read(with_options(spec, options), default_problem, may_skip)
                return self._problems[key]
        return "hinge"  # One class is set against the rest, or else `data_for` says what is absent.

    def data_for(self, request: Request, task: Task, experiment: Experiment) -> tuple[Request, Spec, Dataset]:
        """Load the first of the `candidates` that can be loaded, and add its `cut` to the request."""
        if task == "none":
            specs = [self.catalog.get("dataset", "none")]
        else:
            specs = candidates(request, experiment, self.catalog)
        reasons = []
        for chosen in specs:
            if self.dry and is_public(chosen) and self._is_pending(chosen):
                raise Absent(f"{chosen['name']} is not at hand, and will be fetched")
            cut = chosen.get("cut") if request.cut and experiment.scale != "paper" else None
            options = {**(cut or {}), **request.dataset_options}
            spec = with_options(chosen, options)
            if experiment.is_named and self.catalog.get("dataset", request.dataset).get("stand_in"):
                spec = _with_own_test_set(spec, experiment)
            try:
                dataset = self.load(spec, task, experiment.is_named)
                return request.changed(dataset_options=options), spec, dataset
            except Absent as error:
                reasons.append(str(error))
                if experiment.is_named and not self.dry and chosen["name"] not in self._reported:
                    self._report(chosen, str(error), None if chosen is specs[-1] else specs[-1])
        raise Absent("\n".join(reasons))

    def load(self, spec: Spec, task: Task, may_skip: bool = False) -> Dataset:
        """With `may_skip`, a dataset that cannot be read counts as absent."""
        if (key := digest([spec, task])) not in self._loaded:
            loader = self._spreader() if spec.get("shards") and task != "none" else load
            dataset = self._loaded[key] = self._read(
                spec, lambda spec, data_folder: loader(spec, task, data_folder), may_skip
            )
            self.say(dataset.summary)
            for warning in dataset.warnings:
                self.say(f"{spec['name']}: warning: {warning}")
        return self._loaded[key]

    def _spreader(self) -> Callable[[Spec, Task, DataFolder], Dataset]:
        if not self.scheduler:
            raise Absent("dataset.shards spreads the rows over a Dask cluster, so it needs --scheduler")
        client = connected(self.scheduler)
        from harness.data.spread import spread

        return partial(spread, client=client)

    def _read(self, spec: Spec, read: Callable[[Spec, DataFolder], T], may_skip: bool) -> T:
        if (name := spec["name"]) not in self._failed:
            if self.dry and self._is_pending(spec):
                raise Absent(f"{name} is not at hand, and will be looked for in the mirror")
            is_new = self._is_pending(spec)
            try:
                result = read(spec, self.data_folder)
            except InputError as error:
                if is_present(spec, self.data_folder) and (not may_skip or self._reads_unchanged(name)):
                    raise
                self._failed[name] = str(error)
            else:
                if is_new and spec.get("terms"):
                    self.say(f"{name}: fetched. Terms: {spec['terms']}")
                return result
        raise Absent(self._failed[name])

    def _reads_unchanged(self, name: str) -> bool:
        """Tell whether the dataset loads for its own problem with no override.

        If so, the request is at fault.
        """
        spec = self.catalog.get("dataset", name)
        try:
            load(spec, task_for(self.catalog, default_problem(spec, self.data_folder)), self.data_folder)
        except InputError as error:
            return isinstance(error, Undecided)
        return True

    def _is_pending(self, spec: Spec) -> bool:
        return not is_present(spec, self.data_folder) and can_download(spec, self.data_folder)

    def _report(self, spec: Spec, reason: str, stand_in: Spec | None) -> None:
        self._reported.add(spec["name"])
        outcome = f"its stand-in {stand_in['name']} is used" if stand_in else "its cells are left out"
        self.say(f"{spec['name']}: {outcome}: {reason.splitlines()[0]}")


def candidates(request: Request, experiment: Experiment, catalog: Catalog) -> list[Spec]:
    """Return the configs that may serve a request, the best first."""
    spec = catalog.get("dataset", request.dataset)
    if not experiment.is_named:
        return [spec]
    if request.stand_ins == "auto":
        return [catalog.get("dataset", name) for name in (request.dataset, spec.get("stand_in")) if name]
    if (name := spec.get("published_on", spec.get("stand_in") or request.dataset)) is None:
        raise Absent(f"the published results have no run on {request.dataset} (stand_ins=published)")
    return [catalog.get("dataset", name)]


def _with_own_test_set(spec: Spec, experiment: Experiment) -> Spec:
    """An experiment's `test_fraction` is for whichever of a dataset and its stand-in has no test file."""
    is_spare = spec.get("test") and "dataset.test_fraction" not in experiment.changes
    return spec | {"test_fraction": None} if is_spare and spec.get("test_fraction") else spec


def task_for(catalog: Catalog, problem: str) -> Task:
    """Return the task for which a problem reads the labels."""
    task: Task = problem_target(catalog.get("problem", problem), catalog).load().task
    return task


def with_options(spec: Spec, options: Mapping[str, Any]) -> Spec:
    """Return a dataset's config after its `dataset.<key>` overrides."""
    own = dict(spec.get("options") or {})
    changed = dict(spec)
    for key, value in options.items():
        if key in own:
            changed["options"] = own
            own[key] = typed(f"dataset.{key}", value, type(own[key]))
        elif key in OVERRIDABLE:
            changed[key] = value
        else:
            raise unknown(f"option of {spec['name']}:", key, [*own, *OVERRIDABLE])
    Recipe.of({key: changed[key] for key in options if key not in own})  # It refuses before a download.
    return changed
