"""Named experiments and plain sweeps as lists of blocks, narrowed or changed by a user's overrides."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from joblib import cpu_count

from harness.config.catalog import Catalog, Spec, is_built_in
from harness.config.grammar import check_size, written
from harness.config.hydra_forms import JOBS, as_overrides
from harness.config.interpolation import resolved
from harness.config.overrides import CHOICES, COMMAND_KEYS, Axes, as_texts, count, defaults, layered, parse
from harness.config.schema import Scale, checked
from harness.config.shapes import HYDRA_FORM
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

SWEEP = "sweep"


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
    #: None where the figures follow from the runs, as a plain sweep's do.
    figures: list[Spec] | None
    #: The user's overrides of a named experiment.
    changes: Axes = field(default_factory=dict)
    is_named: bool = False
    #: The figures that `figure=` asks for. `blocks` then holds only theirs.
    only: tuple[str, ...] = ()
    #: The cells at a time that Hydra's launcher is asked for.
    jobs: int | None = None
    #: The wording of names in all its figures and tables.
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def overrides(self) -> list[str]:
        """The changes as they are stored. `stand_ins` is none, as it only picks among the declared data."""
        return as_texts({key: values for key, values in self.changes.items() if key != "stand_ins"})


def expand(axes: Axes, catalog: Catalog) -> list[Experiment]:
    """Return the experiments that a command asks for."""
    scale = checked("scale", _single(axes, "scale", "standard"), Scale)
    changes = {key: values for key, values in axes.items() if key not in COMMAND_KEYS}
    if "experiment" in axes:
        names = dict.fromkeys(part for name in axes["experiment"] for part in _parts(name, catalog))
        experiments = _narrowed([named(name, catalog, scale) for name in names], changes, catalog)
    else:
        block = Block(SWEEP, layered(changes))
        experiments = [Experiment(SWEEP, "A sweep", scale, [block], None)]
        _check_removals([Block(SWEEP, layered(_without_removals(changes)))], changes)
    if "figure" in axes:
        experiments = _for_figures(experiments, [str(name) for name in axes["figure"]])
    cells = sum(count(block.axes) for experiment in experiments for block in experiment.blocks)
    if not cells:
        raise InputError("these overrides leave no cell to run")
    check_size(cells, f"this command has {cells:,} cells")
    experiments = [replace(experiment, jobs=_jobs(experiment, axes)) for experiment in experiments]
    if "name" not in axes:
        return experiments
    name = _name(axes)
    if len(experiments) > 1 or name in catalog.names("experiment"):
        raise InputError(f"name={name} must name one experiment or sweep, and differ from those that exist")
    return [replace(experiments[0], name=name)]


def named(name: str, catalog: Catalog, scale: str = "standard") -> Experiment:
    specs = list(_included(name, catalog, {}).values())
    blocks = [
        Block(block.get("name", spec["name"]), _block_axes(spec, block, scale, catalog))
        for spec in specs
        for block in spec.get("blocks") or ([{}] if spec.get("overrides") or HYDRA_FORM in spec else [])
    ]
    figures: list[Spec] | None = figures_of(name, catalog)
    if HYDRA_FORM in specs[0] and not figures:
        blocks, figures = [Block(SWEEP, block.axes) for block in blocks], None
    about, labels = specs[0].get("description", ""), labels_of(name, catalog)
    return Experiment(specs[0]["name"], about, scale, blocks, figures, is_named=True, labels=labels)


def labels_of(name: str, catalog: Catalog) -> dict[str, str]:
    """Return an experiment's `labels`, which take precedence over those of the ones that it includes."""
    specs = reversed(_included(name, catalog, {}).values())
    return {key: label for spec in specs for key, label in (spec.get("labels") or {}).items()}


def figures_of(name: str, catalog: Catalog) -> list[Spec]:
    """List an experiment's figures. A file in Hydra's form has one block, which its figures need not name."""
    return [
        _citing({"blocks": [spec["name"]]} | figure if HYDRA_FORM in spec else figure, spec.get("paper"))
        for spec in _included(name, catalog, {}).values()
        for figure in spec.get("figures") or []
    ]


def _citing(figure: Spec, paper: str | None) -> Spec:
    """Begin the title of `figure_03` with "Figure 3 of PAPER", and that of `figure_03_times` with "After"."""
    numbered = re.fullmatch(r"(figure|table)_(\d+)(_.+)?", str(figure.get("name")))
    if not (paper and numbered):
        return figure
    source = f"{'After ' if numbered[3] else ''}{numbered[1].capitalize()} {int(numbered[2])} of {paper}"
    return figure | {"title": f"{source}: {figure['title']}" if figure.get("title") else source}


def _single(axes: Axes, key: str, default: Any) -> Any:
    if len(values := axes.get(key, [default])) > 1:
        raise InputError(f"{key} takes one value")
    return values[0]


def _name(axes: Axes) -> str:
    """Resolve `name=`, which may refer to the keys that are the same in every cell."""
    given = {key: values for key, values in layered(axes).items() if values}
    implied = {} if "experiment" in axes else {k: v for k, v in defaults().items() if k not in given}
    fixed = {key: values[0] for key, values in given.items() if len(values) == 1}
    return str(resolved({"name": _single(axes, "name", None)}, implied | fixed)["name"])


def _jobs(experiment: Experiment, axes: Axes) -> int | None:
    """Return the number of jobs that Hydra's launcher is asked for. As in joblib, -1 means every core."""
    asked = layered(*(block.axes for block in experiment.blocks), {JOBS: axes[JOBS]} if JOBS in axes else {})
    jobs: int | None = checked(JOBS, _single(asked, JOBS, None), int | None)
    if jobs == 0:
        raise InputError(f"{JOBS} cannot be 0")
    return max(cpu_count() + 1 + jobs, 1) if jobs and jobs < 0 else jobs


def _parts(name: str, catalog: Catalog) -> list[str]:
    """An experiment with `parts` runs each into a folder of its own."""
    parts: list[str] = catalog.get("experiment", name).get("parts") or [name]
    return parts


def _included(name: str, catalog: Catalog, found: dict[str, Spec]) -> dict[str, Spec]:
    if name not in found:
        spec = found[name] = catalog.get("experiment", name)
        for other in spec.get("include") or []:
            _included(other, catalog, found)
    return found


def _block_axes(spec: Spec, block: Spec, scale: str, catalog: Catalog) -> Axes:
    try:
        lists: list[Any] = [[text] for text in _hydra_overrides(spec, catalog)]
        for level in (spec, block):
            lists += [level.get("overrides"), (level.get("scales") or {}).get(scale)]
        axes = layered(*(parse(texts or [], catalog, is_built_in(spec)) for texts in lists))
        for key in ("scale", "figure") if HYDRA_FORM in spec else ():
            if key in axes:
                raise InputError(f"give {key} on the command line")
    except InputError as error:
        raise InputError(f"in the experiment {spec['name']}: {error}") from error
    return axes


def _hydra_overrides(spec: Spec, catalog: Catalog, heirs: tuple[str, ...] = ()) -> list[str]:
    def inherited(name: str) -> list[str]:
        base = catalog.get("experiment", name)
        if name in (*heirs, spec["name"]):
            raise InputError(f"{name} is among its own defaults")
        if HYDRA_FORM not in base:
            raise InputError(f"{name} is not in Hydra's form: write `include: [{name}]`")
        return [*_hydra_overrides(base, catalog, (*heirs, spec["name"])), *(base.get("overrides") or [])]

    return as_overrides(spec.get(HYDRA_FORM, {}), inherited)


def _for_figures(experiments: list[Experiment], names: list[str]) -> list[Experiment]:
    """Return the experiments that have these figures, with only the blocks that the figures show."""
    known = {str(figure.get("name")) for e in experiments for figure in e.figures or []}
    if not known:
        raise InputError(
            "figure= chooses among the figures that an experiment's file lists, and there are none"
        )
    for name in sorted(set(names) - known):
        raise unknown("figure", name, known)
    chosen = []
    for experiment in experiments:
        if figures := [figure for figure in experiment.figures or [] if figure.get("name") in names]:
            shown = {block for figure in figures for block in figure.get("blocks") or []}
            blocks = [block for block in experiment.blocks if block.name in shown]
            only = tuple(dict.fromkeys(figure["name"] for figure in figures))
            chosen.append(replace(experiment, blocks=blocks, only=only))
    return chosen


def _narrowed(experiments: list[Experiment], changes: Axes, catalog: Catalog) -> list[Experiment]:
    """Apply a user's overrides to named experiments.

    A dataset, problem or solver that they already have selects its cells, and a new one is added to every
    block.
    """
    for group in CHOICES:
        if group in changes or f"+{group}" in changes:
            present = {name for e in experiments for b in e.blocks for name in _choices(b, group, catalog)}
            new = [name for name in changes.get(group, []) if name not in present]
            wanted: Axes = ({group: []} if changes.get(f"~{group}") == [] else {}) | changes
            choose = partial(_choose, group, wanted, new + changes.get(f"+{group}", []), catalog)
            experiments = [replace(e, blocks=[c for b in e.blocks for c in choose(b)]) for e in experiments]
    settled = {key for group in CHOICES for key in (group, f"+{group}")}
    settled |= {f"~{group}" for group in CHOICES if f"+{group}" in changes and not changes.get(f"~{group}")}
    rest = {key: values for key, values in changes.items() if key not in settled}
    kept = _without_removals(rest)
    _check_removals([Block(b.name, layered(b.axes, kept)) for e in experiments for b in e.blocks], rest)
    changed = [
        replace(e, blocks=[c for b in e.blocks if count((c := Block(b.name, layered(b.axes, rest))).axes)])
        for e in experiments
    ]
    if not any(experiment.blocks for experiment in changed):
        raise InputError("no cell of the experiment matches these overrides")
    return [replace(e, changes=changes) for e in changed if e.blocks]


def _without_removals(changes: Axes) -> Axes:
    return {key: values for key, values in changes.items() if key[0] != "~"}


def _check_removals(blocks: list[Block], changes: Axes) -> None:
    """Refuse a ~ that takes nothing away, since it is probably misspelt."""
    for key, values in ((key[1:], values) for key, values in changes.items() if key[0] == "~"):
        usual = [defaults()[key]] if key in defaults() else []
        had = [value for block in blocks for value in block.axes.get(key, usual)]
        if not had:
            raise unknown("key to remove:", key, {key for block in blocks for key in block.axes})
        for value in values:
            if value not in had:
                raise unknown(f"value of {key} to remove:", written(value), set(map(written, had)))


def _choices(block: Block, group: str, catalog: Catalog) -> dict[str, Any]:
    """Return the names that select each of a block's values: a dataset also answers to its stand-in's."""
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
