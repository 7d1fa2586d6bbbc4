"""An experiment on disk: which configurations it holds, so that its figures need no dataset."""

from pathlib import Path
from typing import Any

from harness.store.files import MANIFEST, encode_record, experiment_folder, read_record, write_atomically

#: Every cell that was run outside a named experiment.
ALL_SWEEPS = "all_sweeps"


def read_manifest(results_dir: Path, name: str) -> dict[str, Any] | None:
    return read_record(experiment_folder(results_dir, name) / MANIFEST)


def write_manifest(results_dir: Path, manifest: dict[str, Any]) -> None:
    write_atomically(experiment_folder(results_dir, manifest["name"]) / MANIFEST, encode_record(manifest))


def gather_sweep(results_dir: Path, manifest: dict[str, Any]) -> None:
    """Before a sweep's manifest replaces the last one's, keep the cells of both in `ALL_SWEEPS`."""
    earlier = read_manifest(results_dir, ALL_SWEEPS) or read_manifest(results_dir, manifest["name"])
    if earlier:
        entries = {entry["curve"]: entry for entry in earlier["cells"] + manifest["cells"]}
        if earlier["name"] == ALL_SWEEPS or len(entries) > len(manifest["cells"]):
            description = "Every run outside a named experiment"
            merged = {"name": ALL_SWEEPS, "description": description, "cells": list(entries.values())}
            write_manifest(results_dir, manifest | merged)
