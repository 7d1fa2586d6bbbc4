"""Finding the data for a request: the dataset itself, or in a named experiment its declared stand-in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.config.catalog import Catalog, Spec, unknown
from harness.config.typed import typed
from harness.data.load import OVERRIDABLE, Dataset, Places, can_download, is_present, load, missing_message
from harness.store.files import digest
from solvers.data import Task
from solvers.errors import InputError


class Absent(InputError):
    """A dataset that is not at hand."""


@dataclass
class Sources:
    catalog: Catalog
    places: Places
    say: Callable[[str], None]
    #: Whether to leave downloads for a real run.
    dry: bool = False
    _loaded: dict[str, Dataset] = field(default_factory=dict)
    _chosen: dict[tuple[str, bool, bool], Spec] = field(default_factory=dict)
    _failed: dict[str, str] = field(default_factory=dict)

    def choose(self, name: str, substitute: bool, prefer_download: bool) -> Spec:
        """The config to read. A stand-in at hand saves a download, unless the download is preferred."""
        if (key := (name, substitute, prefer_download)) not in self._chosen:
            spec = self.catalog.get("dataset", name)
            if substitute and spec.get("stand_in") and not is_present(spec, self.places):
                stand_in = self.catalog.get("dataset", spec["stand_in"])
                fetch = prefer_download and can_download(spec, self.places) and name not in self._failed
                spec = stand_in if is_present(stand_in, self.places) and not fetch else spec
            self._chosen[key] = spec
        return self._chosen[key]

    def load(self, spec: Spec, task: Task) -> Dataset:
        if (key := digest([spec, task])) not in self._loaded:
            dataset = self._loaded[key] = self._fetch(spec, task)
            self.say(dataset.summary)
            for warning in dataset.warnings:
                self.say(f"{spec['name']}: warning: {warning}")
        return self._loaded[key]

    def _fetch(self, spec: Spec, task: Task) -> Dataset:
        if is_present(spec, self.places):
            return load(spec, task, self.places)
        if spec["name"] in self._failed:
            raise Absent(self._failed[spec["name"]])
        if not can_download(spec, self.places):
            raise Absent(missing_message(spec, self.places))
        if self.dry:
            raise Absent(f"{spec['name']} is not at hand, and will be downloaded")
        try:
            return load(spec, task, self.places)
        except InputError as error:
            if is_present(spec, self.places):
                raise
            self._failed[spec["name"]] = str(error)
            self._chosen.clear()
            raise Absent(str(error)) from error


def with_options(spec: Spec, options: Mapping[str, Any]) -> Spec:
    """A dataset's config after its `dataset.<key>` overrides."""
    own = dict(spec.get("options") or {})
    changed = dict(spec)
    for key, value in options.items():
        if key in own:
            changed["options"] = own
            own[key] = typed(f"dataset.{key}", value, type(own[key]))
        elif key in OVERRIDABLE:
            changed[key] = typed(f"dataset.{key}", value, OVERRIDABLE[key] | None)
        else:
            raise unknown(f"option of {spec['name']}:", key, [*own, *OVERRIDABLE])
    return changed
