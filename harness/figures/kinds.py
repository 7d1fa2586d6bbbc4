"""Reading specs as their kinds. Importing the file of a kind here registers it."""

from collections.abc import Iterable, Mapping
from typing import Any

from harness.analysis.syntax import converted
from harness.figures.plots import curves, paths, profile, smoothing, summary  # noqa: F401
from harness.figures.specs import KINDS, Spec
from harness.figures.tables import datasets, general, race, times  # noqa: F401
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import nearest
from solvers.runtime.subjects import about


def read_spec(written: Mapping[str, Any]) -> Spec:
    """Convert one entry of `figures` to its kind, or raise an `InputError` that names the fault."""
    with about(f"figure {written.get('name', 'without a name')}"):
        if (kind := str(written.get("kind"))) not in KINDS:
            raise InputError(f"unknown kind {kind}: {nearest(kind, KINDS)}")
        return converted({key: value for key, value in written.items() if value is not None}, KINDS[kind])


def read_specs(entries: Iterable[Mapping[str, Any]]) -> list[Spec]:
    """Convert an experiment's `figures`. An entry that is repeated exactly counts once."""
    specs: dict[str, Spec] = {}
    for spec in map(read_spec, entries):
        if specs.setdefault(spec.name.casefold(), spec) != spec:
            raise InputError(f"two figures are named {spec.name}")
    return list(specs.values())
