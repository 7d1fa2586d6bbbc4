"""`figure=NAME`: running a part of an experiment, and leaving the rest of it as it is stored."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.analysis.experiments import StoredExperiment
from harness.running.plan import Entry, Plan
from harness.store.manifests import read_manifest


def narrowed(plan: Plan, results_dir: Path, say: Callable[[str], None]) -> Plan:
    """Leave out the cells that the chosen figures do not show.

    If the experiment is stored with other settings, the plan gets another name.
    """
    experiment = plan.experiment
    if not experiment.only:
        return plan
    earlier = read_manifest(results_dir, experiment.name, intact=True)
    asked = (experiment.scale, sorted(experiment.overrides))
    if earlier and (earlier["scale"], sorted(earlier.get("overrides", []))) != asked:
        name = "_".join([experiment.name, *experiment.only])
        say(f"{experiment.name} is stored with another scale or other overrides, so this goes to {name}")
        figures = [figure for figure in experiment.figures or [] if figure["name"] in experiment.only]
        experiment = replace(experiment, name=name, figures=figures)
    shown = {id(entry) for entry in plan.entries if _may_be_shown(entry, plan)}
    entries, idle = ([e for e in plan.entries if (id(e) in shown) is wanted] for wanted in (True, False))
    return replace(plan, experiment=experiment, entries=entries, idle=idle)


def merged(manifest: dict[str, Any], plan: Plan, results_dir: Path) -> dict[str, Any]:
    """Return the manifest of a figure's blocks, with the other blocks of the experiment as they were."""
    earlier = read_manifest(results_dir, manifest["name"], intact=True) if plan.experiment.only else None
    if not earlier or earlier["scale"] != manifest["scale"]:
        return manifest
    blocks = list(dict.fromkeys([*earlier["blocks"], *manifest["blocks"]]))
    kept = [block for block in earlier["blocks"] if block not in manifest["blocks"]]
    cells = [*(cell for cell in earlier["cells"] if cell["columns"]["block"] in kept), *manifest["cells"]]
    # The order of the cells is that of the panels and legends.
    order = {(cell["columns"]["block"], cell["curve"]): at for at, cell in enumerate(earlier["cells"])}
    if all((cell["columns"]["block"], cell["curve"]) in order for cell in cells):
        cells.sort(key=lambda cell: order[cell["columns"]["block"], cell["curve"]])
    missing = [item for item in earlier["missing"] if item["block"] in kept] + manifest["missing"]
    return manifest | {"blocks": blocks, "cells": cells, "missing": missing}


def shown(stored: StoredExperiment, plan: Plan) -> StoredExperiment:
    """Return the part of a stored experiment that the command reports and draws."""
    if not plan.experiment.only:
        return replace(stored, has_all_specs=True)
    specs = [spec for spec in stored.specs if spec["name"] in plan.experiment.only]
    blocks = {block.name for block in plan.experiment.blocks}
    missing = [item for item in stored.missing if item["block"] in blocks]
    runs = stored.runs[stored.runs["block"].isin(blocks)]
    return replace(stored, specs=specs, has_all_specs=False, runs=runs, missing=missing)


def _may_be_shown(entry: Entry, plan: Plan) -> bool:
    from harness.analysis.selection import Selection

    if (cell := entry.cell).request.tune:  # Until it is tuned, the experiment cannot list it.
        return True
    known = {"block": entry.block, "solver": cell.request.solver, "problem": cell.problem_spec["name"]}
    known |= {"lam": cell.lam, "threads": cell.request.threads}
    if cell.dataset_spec["name"] == cell.request.dataset:
        known["dataset"] = cell.request.dataset
    for figure in plan.experiment.figures or []:
        if figure["name"] in plan.experiment.only and entry.block in figure["blocks"]:
            needs_all = "of(" in repr(figure)  # It looks among all the runs of the blocks.
            if needs_all or Selection([], [], [known]).where(figure.get("where")).missing:
                return True
    return False
