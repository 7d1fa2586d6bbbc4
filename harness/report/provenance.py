"""Where the runs of a figure, or of a whole experiment, came from, and how to make them again."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from harness.analysis.experiments import StoredExperiment
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, grouped
from harness.analysis.wording import dataset_name, listing
from harness.config.catalog import Catalog
from harness.figures.draw import Output
from harness.figures.tables.export import Table
from harness.running.rerun import is_on_published_data
from harness.store.results import DEFAULT_RESULTS
from solvers.runtime.sources import ROOT


def origin(records: Sequence[TracedRecord], folder: Path) -> dict[str, list[str]]:
    """List the machines, code, dates and datasets of some runs, and the files that hold them."""
    if not records:
        return {}
    datasets = [_data(record) for record in records if record["dataset"] != "none"]
    return {
        "Machine": sorted({str(record["machine"]) for record in records}),
        "Code": sorted({_code(record) for record in records}),
        "Stored in": sorted({f"{folder.name}/pack-*.parquet" if r["packed"] else "runs/" for r in records}),
        "Date": [_days(records)],
        "Data": list(dict.fromkeys(datasets)) or ["none"],
    }


def commands(
    experiment: StoredExperiment, output: Output, config_dirs: Sequence[str | Path]
) -> dict[str, list[str]]:
    """The command lines that run its cells and draw it, and the one that only draws."""
    results, catalog = output.folder.parent, experiment.catalog or Catalog()
    folders = [word for folder in config_dirs for word in ("--config-dir", str(folder))]
    where = [] if results.as_posix() == DEFAULT_RESULTS else ["--results-dir", str(results)]
    records = output.selection.records or output.selection.others
    typed = [shlex.split(line) for line in dict.fromkeys(record["command"] for record in records) if line]
    is_known = experiment.name in catalog.names("experiment")
    # Release 0.1 stored no command, and the configs from which a published run was made need not be at hand.
    is_published = not experiment.overrides and all(record["packed"] for record in records)
    if is_known and output.spec.blocks and (is_published or not typed):
        words = [f"experiment={experiment.name}", f"scale={experiment.scale}", *experiment.overrides]
        typed = [["riskbench", "run", *words, *folders]]
    datasets = ((record["requested_dataset"], record["dataset"]) for record in output.selection.records)
    pinned = ["stand_ins=published"] if is_on_published_data(datasets, catalog) else []
    runs = [
        _one_figure(words, experiment.name if is_known else None, output.spec.name, pinned) for words in typed
    ]
    found = {"Run": runs, "Redraw": [["riskbench", "figures", experiment.name, *folders]]}
    return {
        heading: list(dict.fromkeys(shlex.join([*words, *where]) for words in lines))
        for heading, lines in found.items()
        if lines
    }


def overview(selections: Mapping[str, Selection]) -> Table:
    rows = []
    for name, selection in selections.items():
        for runs in grouped(selection.records, ["machine"]):
            versions = (pair for run in runs for pair in json.loads(run["versions"] or "{}").items())
            rows.append(
                [
                    name,
                    str(len(runs)),
                    str(sum(run["status"] == "failed" for run in runs)),
                    str(runs[0]["machine"]),
                    *(_values(runs, key) for key in ("threads", "jobs")),
                    listing(sorted(map(_code, runs)), 4),
                    _days(runs),
                    listing((f"{package} {version}" for package, version in versions), 20),
                ]
            )
    counts = ["runs", "failed", "machine", "threads", "jobs at once"]
    return Table(["experiment", *counts, "code", "date", "versions"], rows)


def _one_figure(words: list[str], experiment: str | None, figure: str, pinned: list[str]) -> list[str]:
    """A command that named an experiment, narrowed to one figure. A sweep's is left as it is."""
    flags = next((at for at, word in enumerate(words) if word.startswith("--")), len(words))
    keyed = [(word.lstrip("+").partition("=")[0], word) for word in words[2:flags]]
    if "experiment" not in (given := dict(keyed)):
        return words
    first = f"experiment={experiment}" if experiment and "name" not in given else given["experiment"]
    rest = [word for key, word in keyed if key not in ("experiment", "figure")]
    rest += [] if "stand_ins" in given else pinned
    return [*words[:2], first, *rest, f"figure={figure}", *words[flags:]]


def _code(record: TracedRecord) -> str:
    """Name the run's commit if a reader can check it out, and otherwise only its release."""
    release = f"riskbench {json.loads(record['versions'] or '{}').get('riskbench', '')}".strip()
    commit, dirty, _ = str(record["commit"] or "").partition("-dirty")
    if not commit or (record["packed"] and (dirty or not _is_in_history(commit))):
        return release
    return f"{release} at commit {commit}" + " with uncommitted changes" * bool(dirty)


@cache
def _is_in_history(commit: str) -> bool:
    if not (ROOT / ".git").exists() or not commit.isalnum() or not (git := shutil.which("git")):
        return False
    command = [git, "-C", str(ROOT), "merge-base", "--is-ancestor", commit, "HEAD"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _data(record: TracedRecord) -> str:
    size = f"{record['n_samples']:,.0f} × {record['n_features']:,.0f}, " if record["n_samples"] else ""
    return f"{dataset_name(record)}: {size}hash {str(record['data_hash'])[:12]}"


def _days(records: Sequence[TracedRecord]) -> str:
    days = sorted(str(record["created"])[:10] for record in records)
    return " to ".join(dict.fromkeys([days[0], days[-1]]))


def _values(runs: list[TracedRecord], key: str) -> str:
    return listing(sorted(str(run[key]) for run in runs if run[key]), 4) or "–"
