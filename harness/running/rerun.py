"""The commands that made a stored experiment, and running them again at its tuned values."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.analysis.experiments import StoredExperiment
from harness.config.catalog import Catalog
from harness.running.command import Command, PathLike
from harness.running.invocation import Invocation
from harness.running.tuning import choice_id
from harness.store.enclosures import is_portable
from harness.store.files import Record
from harness.store.manifests import cells_of, read_manifest, write_manifest
from solvers.runtime.errors import InputError


def repeating(one: Invocation, stored: StoredExperiment, **flags: Any) -> Command:
    """Make the command that runs the stored cells, and no others of a grid that was tuned."""
    runs = stored.runs[stored.runs["tuned"].notna()].to_dict("records") if "tuned" in stored.runs else []
    pinned = {choice_id(run["block"], json.loads(run["config"])) for run in runs}
    flags |= {"data": one.data, "test_data": one.test_data, "label": one.label, "pinned": pinned}
    return Command(list(one.overrides), config_dirs=list(one.config_dirs), **flags)


def invocations(stored: StoredExperiment, config_dirs: Sequence[PathLike] = ()) -> dict[str, Invocation]:
    """Map each stored command line to the command that repeats its part of the experiment.

    `config_dirs` take the place of the folders that it named. An experiment is run by its name if it has no
    line, as in release 0.1, or if it is a published one of ours, which may have been pieced together.
    """
    runs, found = stored.runs.fillna({"command": ""}).to_dict("records"), {}
    is_ours, is_packed = stored.name in Catalog().names("experiment"), all(run.get("packed") for run in runs)
    is_published = is_ours and is_packed and not (stored.overrides or is_portable(stored.folder))
    for line in dict.fromkeys(run.get("command", "") for run in runs):
        if line and not is_published:
            one = _narrowed(Invocation.read(line), stored.name)
        elif stored.name in Catalog(config_dirs).names("experiment"):
            one = Invocation((f"experiment={stored.name}", f"scale={stored.scale}", *stored.overrides))
        else:
            continue
        pins = [word for word in _pins(runs, line, is_ours) if word.partition("=")[0] not in one.keys]
        folders = tuple(map(str, config_dirs)) or one.config_dirs
        found[line] = replace(one, overrides=(*one.overrides, *pins), config_dirs=folders)
    return found


def _narrowed(one: Invocation, name: str) -> Invocation:
    """Leave out the other experiments that a command named. `merge` may have stored this one as NAME-2."""
    is_renamed = "experiment=" + re.sub(r"-\d+$", "", name) in one.overrides
    if is_renamed or not one.keys.isdisjoint(["name", "figure"]):
        return one
    words = (f"experiment={name}" if word.startswith("experiment=") else word for word in one.overrides)
    return replace(one, overrides=tuple(words))


def _pins(runs: list[Record], line: str, is_ours: bool) -> Iterator[str]:
    """Yield the overrides without which the same command could make other cells today."""
    if is_on_published_data(((run["requested_dataset"], run["dataset"]) for run in runs), Catalog()):
        yield "stand_ins=published"
    stops = {json.loads(run["config"]).get("stop") for run in runs if run.get("command", "") == line}
    # It was the default in release 0.1. Our experiments set it themselves.
    if stops == {"gap"} and not is_ours:
        yield "stop=gap"


def is_on_published_data(datasets: Iterable[tuple[str, str]], catalog: Catalog) -> bool:
    """Whether these datasets, as asked for and as used, have stand-ins, and only the published ones.

    A rerun has to ask for these, or it would take the real datasets where they are at hand.
    """
    pairs = {
        (asked, used) for asked, used in datasets if asked in catalog.names("dataset") and used != "none"
    }
    specs = {asked: catalog.get("dataset", asked) for asked, _ in pairs}
    return any(asked != used for asked, used in pairs) and all(
        used == specs[asked].get("published_on", specs[asked].get("stand_in") or asked)
        for asked, used in pairs
    )


def rerun_experiment(
    published: StoredExperiment, results_dir: Path, config_dirs: Sequence[PathLike], **flags: Any
) -> list[PathLike]:
    """Run a stored experiment into another results folder, and return the config folders that it took."""
    if "candidate" in published.runs:
        raise InputError(f"the runs of {published.name} served to tune another experiment: rerun that one")
    asked = list(dict.fromkeys(invocations(published, config_dirs).values()))
    if not asked:
        raise InputError(
            f"{published.folder} does not say which command made it: rerun it with riskbench run"
        )
    if is_portable(published.folder):
        asked = [one.within(published.folder) for one in asked]
        asked = [replace(one, config_dirs=tuple(map(str, config_dirs)) or one.config_dirs) for one in asked]
    if absent := [file for one in asked for file in one.data_files if not Path(file).exists()]:
        raise InputError(
            f"the data file {absent[0]} did not come with these results: ask their author for it"
        )
    parts: list[Record] = []
    for one in asked:
        for made in repeating(one, published, results_dir=results_dir, **flags).execute()[0]:
            parts.append(read_manifest(results_dir, made.name) or {})
    # Each command replaces the manifest of the one before it.
    whole = {"name": published.name, "cells": list(cells_of(parts).values())}
    whole["blocks"] = list(dict.fromkeys(block for part in parts for block in part["blocks"]))
    write_manifest(results_dir, parts[-1] | whole)
    return list(dict.fromkeys(folder for one in asked for folder in one.config_dirs))
