"""The course of `riskbench run`: overrides become experiments, then cells, and then stored runs."""

import re
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from joblib import cpu_count

from harness.analysis.experiments import StoredExperiment, load_experiment
from harness.config.benchopt.target import benchmark_axes
from harness.config.catalog import Catalog
from harness.config.experiments import Experiment, expand
from harness.config.overrides import Axes, parse
from harness.data.load import file_spec
from harness.data.sources import DataFolder
from harness.figures.terminal import progress
from harness.running import one_figure, tuning
from harness.running.invocation import Invocation
from harness.running.outcomes import failed_cells
from harness.running.plan import Entry, Plan, Planner
from harness.running.provenance import machine
from harness.running.record import now
from harness.running.sources import DatasetFinder
from harness.running.sweep import Sweep
from harness.running.worker import Debugger, Runner, Worker
from harness.store.files import digest, experiment_folder, writing_to
from harness.store.manifests import gather_sweep, write_manifest
from harness.store.optima import ContradictionWarning
from harness.store.results import DEFAULT_RESULTS
from harness.store.runs import check_writable, move_in_unsaved
from solvers.api.typed import bounded
from solvers.runtime.errors import InputError

PathLike = str | Path


class Terminated(KeyboardInterrupt):
    """SIGTERM ended the sweep."""


@dataclass
class Command:
    """The overrides and flags that `riskbench run` was given."""

    overrides: list[str]
    results_dir: PathLike = DEFAULT_RESULTS
    jobs: int | None = None
    data_dir: PathLike | None = None
    offline: bool | None = None
    config_dirs: list[PathLike] = field(default_factory=list)
    data: PathLike | None = None
    test_data: PathLike | None = None
    label: str | None = None
    force: bool = False
    scheduler: str | None = None
    quiet: bool = False
    mirror: PathLike | None = None
    debug: bool = False
    #: The `tuning.choice_id` of each candidate that is taken without tuning.
    pinned: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.debug and self.scheduler:
            raise InputError("--debug runs cells in this process, so leave out --scheduler")
        bounded("--jobs", self.jobs, int | None)
        self.catalog = Catalog(self.config_dirs)
        self.folder = Path(self.results_dir)
        self.data_folder = DataFolder.default(self.data_dir, self.offline, self.mirror)

    @cached_property
    def line(self) -> str:
        """The command line, without the flags that change no result."""
        data, test_data = (None if file is None else str(file) for file in (self.data, self.test_data))
        overrides, folders = (tuple(map(str, words)) for words in (self.overrides, self.config_dirs))
        if "problem" in self._from_benchmark:  # A pack lacks the benchmark if none of its solvers ran.
            overrides += (f"problem={self._from_benchmark['problem'][0]}",)
        return Invocation(overrides, folders, data, test_data, self.label).line

    @cached_property
    def _from_benchmark(self) -> Axes:
        """The keys that a benchopt benchmark sets, because the overrides do not."""
        if not self.catalog.benchmarks or "experiment" in (given := parse(self.overrides, self.catalog)):
            return {}
        return {key: values for key, values in benchmark_axes(self.catalog).items() if key not in given}

    def say(self, text: str) -> None:
        if not self.quiet:
            print(text, file=sys.stderr)

    def experiments(self) -> list[Experiment]:
        axes = parse(self.overrides, self.catalog)
        if self.data is not None:
            if "dataset" in axes:
                raise InputError("give --data or dataset=…, not both")
            test = None if self.test_data is None else Path(self.test_data)
            reading = {key[8:]: values[0] for key, values in axes.items() if key.startswith("dataset.")}
            spec = file_spec(Path(self.data), test, self.label, **reading)
            axes["dataset"] = [self.catalog.register("dataset", spec)]
        elif self.test_data is not None or self.label is not None:
            raise InputError("--test-data and --label describe the file given by --data, which is missing")
        experiments = expand(self._from_benchmark | axes, self.catalog)
        for experiment in experiments:
            experiment_folder(self.folder, experiment.name)
            if experiment.figures:
                from harness.figures.kinds import read_specs

                read_specs(experiment.figures)
        return experiments

    def plan(self, dry: bool = False) -> list[Plan]:
        experiments = self.experiments()
        plans = Planner(
            self.catalog, DatasetFinder(self.catalog, self.data_folder, self.say, dry, self.scheduler)
        ).plan(experiments)
        return [one_figure.narrowed(plan, self.folder, self.say) for plan in plans]

    def job_count(self, plans: Sequence[Plan] = ()) -> int:
        asked = min((plan.experiment.jobs for plan in plans if plan.experiment.jobs), default=None)
        return 1 if self.debug else self.jobs or asked or int(cpu_count(only_physical_cores=True))

    def sweep(self, plans: Sequence[Plan]) -> Sweep:
        is_parallel = bool(self.jobs or self.scheduler or any(plan.experiment.jobs for plan in plans))
        return Sweep(self.folder, self.data_folder, [machine()], self.force, is_parallel)

    def execute(self) -> tuple[list[StoredExperiment], list[str]]:
        """Run what is missing. Return the experiments as stored, and a line for each run that failed."""
        plans = self.plan()
        check_writable(self.folder)
        failures = self._complete(trials) if (trials := tuning.trials(plans, self.pinned)) else []
        plans = tuning.chosen(plans, self.folder, self.say, self.pinned)
        failures += self._complete(plans)
        stored = (load_experiment(plan.experiment.name, self.folder, self.catalog) for plan in plans)
        shown = list(map(one_figure.shown, stored, plans))
        return shown, [*dict.fromkeys(failures), *failed_cells(shown)]

    def _complete(self, plans: list[Plan]) -> list[str]:
        with ExitStack() as stack:
            sweep = self.sweep(plans)
            local = (partial(Debugger if self.debug else Worker, sweep.stop), self.job_count(plans))
            new_runner, jobs = self._connect(sweep, stack) if self.scheduler else local
            with writing_to(self.folder):
                move_in_unsaved(self.folder)
                sweep.prepare(entry.cell for plan in plans for entry in plan.entries)
                for plan in plans:
                    self._write_manifest(plan, sweep)
            stack.callback(_warn_of, sweep.corrections)
            stack.enter_context(_stopping_on_signals(sweep.stop))
            self._run(sweep, new_runner, jobs)
            if follow_up := sweep.follow_up():
                self.say("a run contradicts a stored optimum, so its cells are done again")
                self._run(follow_up, new_runner, jobs)
        return sweep.failures

    def _run(self, sweep: Sweep, new_runner: Callable[[], Runner], jobs: int) -> None:
        cells, optima = len(sweep.pending), len(sweep.references)
        self.say(f"{cells} cells to run, {len(sweep.stored)} stored, {optima} optima to certify")
        with progress(cells + optima, hidden=self.quiet or self.debug) as advance:
            sweep.run(new_runner, jobs, advance)

    def _connect(self, sweep: Sweep, stack: ExitStack) -> tuple[Any, int]:
        from harness.running.cluster import Cluster

        cluster = Cluster(str(self.scheduler), sweep.stop)
        stack.callback(cluster.client.close)
        if not cluster.slots():
            self.say("waiting for the cluster's first worker")
            cluster.client.wait_for_workers(1)
        sweep.data_folder, sweep.machines = None, cluster.machines()
        return lambda: cluster, self.jobs or cluster.slots()

    def _write_manifest(self, plan: Plan, sweep: Sweep) -> None:
        """The manifest goes first, so that an interrupted experiment can be drawn as far as it came."""
        experiment = plan.experiment
        manifest = {
            "name": experiment.name,
            "description": experiment.description,
            "scale": experiment.scale,
            "overrides": experiment.overrides,
            "created": now(),
            "blocks": list(dict.fromkeys(block.name for block in experiment.blocks)),
            "figures": experiment.figures,
            "labels": experiment.labels,
            "missing": [item | {"reason": self._shareable(item["reason"])} for item in plan.missing],
            "cells": [self._listed(entry, sweep) for entry in plan.listed()],
        }
        if not experiment.is_named:
            gather_sweep(self.folder, manifest)
        write_manifest(self.folder, one_figure.merged(manifest, plan, self.folder))

    def _shareable(self, reason: str) -> str:
        """Hide this machine's data folder in a reason, since reasons are drawn into figures."""
        return re.sub(rf"(?<=\s){re.escape(str(self.data_folder.data_dir))}(?![\w-])", "DATA_DIR", reason)

    def _listed(self, entry: Entry, sweep: Sweep) -> dict[str, Any]:
        cell, r = entry.cell, entry.cell.request
        names = {
            "label": entry.label,
            "dataset_label": cell.dataset_label,
            "problem_label": cell.problem_label,
        }
        if cell.dataset_spec["name"] not in (r.dataset, "none"):
            names["stands_in_for"] = self.catalog.get("dataset", r.dataset).get("label") or r.dataset
        sooner = [sweep.converged[key]] if (key := sweep.key(cell)) in sweep.converged else []
        return {
            "config_id": cell.config_id,
            "seed": r.seed,
            "solver": r.solver,
            "first_seed": cell.depends_on and cell.depends_on.request.seed,
            "run_ids": [*map(cell.run_id, sweep.machines), *(run["run_id"] for run in sooner)],
            **({"converged_as": sooner[0]["config_id"]} if sooner else {}),
            "curve": digest([names, cell.lam, r.seed, *filter(None, [cell.data_file])]),
            "columns": {"block": entry.block, "requested_dataset": r.dataset, "repeat": r.repeat, **names}
            | {"repeat_misses": r.repeat_misses, "command": self.line}
            | entry.columns,
        }


def _warn_of(corrections: list[str]) -> None:
    for correction in corrections:
        warnings.warn(correction, ContradictionWarning, stacklevel=2)


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """Let a signal ask the sweep to stop, and raise it afterwards, so that finished cells are written."""
    received: list[int] = []

    def handle(number: int, _frame: Any) -> None:
        received.append(number)
        stop.set()

    in_main = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM) if in_main
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if received:
        raise Terminated if received[0] == signal.SIGTERM else KeyboardInterrupt
