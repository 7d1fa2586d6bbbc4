"""Named experiments and plain sweeps as lists of blocks, narrowed or changed by a user's overrides."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from harness.config.catalog import Catalog, Spec, is_built_in, unknown
from harness.config.overrides import COMMAND_KEYS, Axes, defaults, layered, parse
from harness.config.typed import typed
from solvers.errors import InputError

SWEEP = "sweep"
Scale = Literal["quick", "standard", "paper"]
_CHOICES = ("dataset", "problem", "solver")
_KEYS = {"description", "include", "parts", "overrides", "scales", "blocks", "figures", "name", "folder"}


@dataclass(frozen=True)
class Block:
    name: str
    axes: Axes


@dataclass(frozen=True)
class Experiment:
    name: str
    description: str
    scale: str
    blocks: list[Block]
    #: None for a plain sweep, whose figures follow from its runs.
    figures: list[Spec] | None
    #: The user's overrides of a named experiment.
    changes: Axes = field(default_factory=dict)

    @property
    def is_named(self) -> bool:
        return self.figures is not None


def expand(axes: Axes, catalog: Catalog) -> list[Experiment]:
    """The experiments that a command asks for."""
    scale = typed("scale", _single(axes, "scale", "standard"), Scale)
    changes = {key: values for key, values in axes.items() if key not in COMMAND_KEYS}
    if "experiment" in axes:
        names = dict.fromkeys(part for name in axes["experiment"] for part in _parts(name, catalog))
        experiments = _narrowed([named(name, catalog, scale) for name in names], changes, catalog)
    else:
        block = Block(SWEEP, {key.lstrip("+"): values for key, values in changes.items()})
        experiments = [Experiment(SWEEP, "A sweep", scale, [block], None)]
    if "name" not in axes:
        return experiments
    name = str(_single(axes, "name", None))
    if len(experiments) > 1 or name in catalog.names("experiment"):
        raise InputError(f"name={name} must name one experiment or sweep, and differ from those that exist")
    return [replace(experiments[0], name=name)]


def named(name: str, catalog: Catalog, scale: str = "standard") -> Experiment:
    specs = list(_included(name, catalog, {}).values())
    blocks = [
        Block(block.get("name", spec["name"]), _block_axes(spec, block, scale, catalog))
        for spec in specs
        for block in spec.get("blocks") or ([{}] if spec.get("overrides") else [])
    ]
    return Experiment(
        specs[0]["name"], specs[0].get("description", ""), scale, blocks, figures_of(name, catalog)
    )


def figures_of(name: str, catalog: Catalog) -> list[Spec]:
    return [figure for spec in _included(name, catalog, {}).values() for figure in spec.get("figures") or []]


def _single(axes: Axes, key: str, default: Any) -> Any:
    if len(values := axes.get(key, [default])) > 1:
        raise InputError(f"{key} takes one value")
    return values[0]


def _parts(name: str, catalog: Catalog) -> list[str]:
    """An experiment with `parts` runs each into a folder of its own."""
    parts: list[str] = catalog.get("experiment", name).get("parts") or [name]
    return parts


def _included(name: str, catalog: Catalog, found: dict[str, Spec]) -> dict[str, Spec]:
    if name not in found:
        spec = found[name] = catalog.get("experiment", name)
        for key in spec.keys() - _KEYS:
            raise unknown(f"key in the experiment {name}:", key, _KEYS)
        for other in spec.get("include") or []:
            _included(other, catalog, found)
    return found


def _block_axes(spec: Spec, block: Spec, scale: str, catalog: Catalog) -> Axes:
    lists = []
    for level in (spec, block):
        lists += [level.get("overrides"), (level.get("scales") or {}).get(scale)]
    try:
        return layered(*(parse(texts or [], catalog, is_built_in(spec)) for texts in lists))
    except InputError as error:
        raise InputError(f"in the experiment {spec['name']}: {error}") from error


def _narrowed(experiments: list[Experiment], changes: Axes, catalog: Catalog) -> list[Experiment]:
    """A dataset, problem or solver that the experiments have selects its cells; a new one goes everywhere."""
    for group in _CHOICES:
        if group in changes or f"+{group}" in changes:
            present = {name for e in experiments for b in e.blocks for name in _choices(b, group, catalog)}
            new = [name for name in changes.get(group, []) if name not in present]
            choose = partial(_choose, group, changes, new + changes.get(f"+{group}", []), catalog)
            experiments = [replace(e, blocks=[c for b in e.blocks for c in choose(b)]) for e in experiments]
    if not any(experiment.blocks for experiment in experiments):
        raise InputError("no cell of the experiment matches these overrides")
    rest = {key: values for key, values in changes.items() if key.lstrip("+") not in _CHOICES}
    return [
        replace(e, blocks=[Block(b.name, layered(b.axes, rest)) for b in e.blocks], changes=changes)
        for e in experiments
        if e.blocks
    ]


def _choices(block: Block, group: str, catalog: Catalog) -> dict[str, Any]:
    """The names that select each of a block's values: a dataset also answers to its stand-in's."""
    values = block.axes.get(group, [defaults()[group]])
    if group == "problem" and values == [None]:
        datasets = _choices(block, "dataset", catalog).values()
        return {
            catalog.get("dataset", name).get("problem", ""): None
            for name in datasets
            if isinstance(name, str)
        }
    choices = {value: value for value in values if isinstance(value, str)}
    if group == "dataset":
        stand_ins = (catalog.get(group, name).get("stand_in") for name in values if isinstance(name, str))
        choices |= {name: name for name in stand_ins if name}
    return choices


def _choose(group: str, changes: Axes, new: list[Any], catalog: Catalog, block: Block) -> list[Block]:
    kept = block.axes.get(group, [defaults()[group]])
    if group in changes:
        kept = [name for name in _choices(block, group, catalog) if name in changes[group]]
    # What a block sets for its own solvers or problems is not meant for the newcomers.
    own = {key for key in block.axes if key.startswith(f"{group}.") and group != "dataset"}
    general = {
        key: v for key, v in block.axes.items() if key not in own and (key, group) != ("label", "solver")
    }
    variants = [(block.axes, kept), (general, new)]
    return [Block(block.name, axes | {group: values}) for axes, values in variants if values]
