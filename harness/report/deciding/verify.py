"""Whether a rerun of an experiment gave the published result. docs/deciding.md gives the rules."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from harness.analysis.agreement import (
    bracket_of,
    difference,
    drifts,
    ended_by_itself,
    is_cut_by_the_clock,
)
from harness.analysis.experiments import StoredExperiment, assemble, load_experiment
from harness.analysis.record import TracedRecord, records_of
from harness.analysis.wording import listing, settings_of
from harness.claims.files import Paper, own_papers, read_papers
from harness.claims.verdicts import Finding, evaluate_paper
from harness.config.catalog import Catalog
from harness.containers import group_by, listed
from harness.running.rerun import rerun_experiment
from harness.running.run import draw_experiment, stored_names
from harness.store.choice import has_larger_budget, is_not_run
from harness.store.files import MANIFEST, existing, experiment_folder, read_record
from harness.store.packs import read_pack
from harness.store.results import DEFAULT_RESULTS
from harness.store.runs import read_records
from solvers.api.typed import bounded
from solvers.runtime.errors import InputError

Pairs = list[tuple[TracedRecord, TracedRecord]]
#: How many differences are printed.
PRINTED_DIFFERENCES = 30
#: Where the same time limit ended both runs, the rerun must have made this share of the published iterations.
LEAST_SHARE = 0.1


@dataclass
class Verification:
    """True if every published run was compared with a rerun, and all agree."""

    experiment: str
    #: How many runs were compared in full, and how many the published experiment has.
    matched: int = 0
    published: int = 0
    #: Each way in which the two disagree.
    differences: list[str] = field(default_factory=list)
    #: What was found to agree, and what could not be checked.
    notes: list[str] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        return not self.differences and 0 < self.matched == self.published

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        more = len(self.differences) - PRINTED_DIFFERENCES
        lines = [*self.notes, *(f"DIFFERS: {text}" for text in self.differences[:PRINTED_DIFFERENCES])]
        lines += [f"and {more} more differences"] * (more > 0)
        extent = f"{self.matched} of its {self.published} runs compared"
        if self.differences or self.agrees:
            verdict = f"{'agrees' if self.agrees else 'does NOT agree'} with the published result ({extent})"
        elif self.matched:
            verdict = f"is NOT verified in full ({extent}): these show no difference, and the rest is unknown"
        else:
            verdict = f"is NOT verified ({extent})"
        return "\n".join([*lines, f"{self.experiment} {verdict}."])


def verify(
    experiment: str,
    against: str | Path,
    results_dir: str | Path = DEFAULT_RESULTS,
    *,
    tolerance: float = 0.1,
    complete: bool = False,
    config_dir: str | Path | Iterable[str | Path] = (),
    rerun: bool = False,
    data_dir: str | Path | None = None,
    offline: bool | None = None,
    mirror: str | Path | None = None,
    quiet: bool = False,
) -> Verification:
    """Check that a rerun of an experiment agrees with the published one.

    Parameters
    ----------
    experiment : str
        The experiment's name.
    against : str or Path
        The results folder that holds the published runs, or the experiment's own folder in it.
    results_dir : str or Path, default "results"
        The results folder that holds the rerun.
    tolerance : float, default 0.1
        The fraction by which iteration counts may differ.
    complete : bool, default False
        Whether a rerun of only some of the published runs counts as a difference.
    config_dir : str, Path or iterable of them, optional
        Folders with your own configs and claims. With `rerun`, they take the place of the pack's.
    rerun : bool, default False
        Whether to run the experiment first, by its published command and at its published tuned values.
        This executes the code in the pack.
    data_dir, offline, mirror, quiet : optional
        For `rerun`, as in `run`.

    Returns
    -------
    Verification
        It is true if all runs were compared and agree. `differences` and `notes` are lists of sentences,
        and `matched` counts how many of the `published` runs were compared.
    """
    tolerance, folders = bounded("tolerance", tolerance, float, zero=True), listed(config_dir)
    there = _results_folder(existing(against))
    if rerun:
        flags = {"data_dir": data_dir, "offline": offline, "mirror": mirror, "quiet": quiet}
        folders = _rerun(experiment, Path(results_dir), there, folders, flags)
    here, catalog = existing(results_dir), Catalog(folders)
    papers = [*read_papers(), *own_papers(catalog)]
    found, names = Verification(experiment), stored_names(experiment, here, catalog)
    for name in names:
        part = _verified(*_sides(name, here, there, catalog), papers, tolerance)
        prefix = f"{name}: " * (len(names) > 1)
        found.matched, found.published = found.matched + part.matched, found.published + part.published
        found.differences += [prefix + text for text in part.differences]
        found.notes += [prefix + text for text in part.notes]
    if unrun := [name for name in stored_names(experiment, there, catalog) if name not in names]:
        found.published += sum(len(load_experiment(name, there, catalog).records) for name in unrun)
        found.notes.append(f"not rerun: {listing(unrun)}")
    if complete and (left := found.published - found.matched):
        found.differences.append(f"{left} published runs were not compared")
    return found


def _results_folder(against: Path) -> Path:
    """An experiment is found by its name, so under another one its neighbour would be run and compared."""
    if not (manifest := read_record(against / MANIFEST, ["name"])):
        return against
    named = experiment_folder(against.resolve().parent, manifest["name"])
    if not (named.exists() and named.samefile(against)):
        raise InputError(f"{against.resolve()} holds {manifest['name']}: rename the folder to {named.name}")
    return named.parent


def _rerun(experiment: str, here: Path, there: Path, folders: list[Any], flags: dict[str, Any]) -> list[Any]:
    """Run and draw each part of the published experiment, and return the config folders that it took."""
    if here.exists() and here.samefile(there):
        raise InputError(f"a rerun would replace the published experiment in {there}: give --results-dir")
    catalog, taken = Catalog(folders), []
    for name in stored_names(experiment, there, catalog):
        own = rerun_experiment(load_experiment(name, there, catalog), here, folders, **flags)
        draw_experiment(load_experiment(name, here, Catalog(own)), flags["quiet"])
        taken += own
    return taken


def _sides(name: str, here: Path, there: Path, catalog: Catalog) -> tuple[StoredExperiment, StoredExperiment]:
    """The rerun and the published experiment. In one folder, as in a clone, the pack is the published one."""
    ours = assemble(name, here, read_records(here), catalog, use_pack=False)
    if not here.samefile(there):
        ours = ours if ours.records else load_experiment(name, here, catalog)
        return ours, load_experiment(name, there, catalog)
    theirs = assemble(name, here, None, catalog)
    theirs.records = read_pack(theirs.folder)[0]  # The rerun's manifest may list only some of them.
    if not (ours.records and theirs.records):
        lacking = "no pack of" if ours.records else "no rerun of"
        raise InputError(f"{there} is the results folder itself, and holds {lacking} {name} to compare")
    return ours, theirs


def _verified(
    ours: StoredExperiment, theirs: StoredExperiment, papers: list[Paper], tolerance: float
) -> Verification:
    found = Verification(ours.name, published=len(theirs.records))
    pairs = _matched(ours, theirs, found)
    _count_compared(pairs, theirs, found)
    if unfinished := [f"{item['solver']} on {item['dataset']}" for item in ours.missing if is_not_run(item)]:
        found.differences.append(f"the rerun is unfinished: {listing(unfinished)}")
    if not pairs:
        asked = (" ".join([f"scale={side.scale}", *side.overrides]) for side in (ours, theirs))
        found.differences.append(
            "no run has a published one like it: this has {}, and that {}".format(*asked)
        )
        return found
    _check_optima(pairs, found)
    _check_runs(pairs, found, tolerance)
    _check_verdicts(pairs, ours, theirs, papers, found)
    return found


def _matched(ours: StoredExperiment, theirs: StoredExperiment, found: Verification) -> Pairs:
    """Runs are matched by `config_id` and seed or, where only their budgets differ, by the rest."""
    published = records_of(theirs.runs, theirs.traces)
    exact = {(other["config_id"], other["seed"]): other for other in published}
    alike = group_by(published, _place)
    pairs, other_data, extra = {}, [], set()
    retuned: dict[str, None] = {}
    for run in records_of(ours.runs, ours.traces):
        near = alike.get(_place(run), [])
        same = [other for other in near if _but_for_budget(run, other)]
        if match := exact.get((run["config_id"], run["seed"])) or next(iter(same), None):
            pairs[run["run_id"]] = run, match
        elif near and all(other["data_hash"] != run["data_hash"] for other in near):
            other_data.append((run, near[0]))
        else:
            extra.add(run["run_id"])
            if run["tuned"] and (chosen := {other["tuned"] for other in near} - {None, run["tuned"]}):
                what = f"{run['solver']} on {_case(run)}"
                retuned[f"{what} was tuned to {run['tuned']}, against {listing(chosen)} published"] = None
    for run, other in {run["dataset_label"]: (run, other) for run, other in other_data}.values():
        here, there = (
            f"{r['dataset_label']} ({r['n_samples']:,.0f} × {r['n_features']:,.0f})" for r in (run, other)
        )
        advice = ": rerun with stand_ins=published" if run["dataset"] != other["dataset"] else ""
        found.differences.append(f"the data differ: {here} is not the published {there}{advice}")
    found.notes += [*retuned, "`verify --rerun` runs the published values"] if retuned else []
    if extra:
        found.notes.append(f"{len(extra)} runs have no published one like them")
    return list(pairs.values())


def _count_compared(pairs: Pairs, theirs: StoredExperiment, found: Verification) -> None:
    """Count the published runs that a rerun has checked in full, and name the others."""
    copies = [other for run, other in pairs if run["created"] == other["created"]]
    shorter = [other for run, other in pairs if _is_only_the_start(run, other)]
    paired = {other["run_id"] for _, other in pairs}
    published = records_of(theirs.runs.drop_duplicates("run_id"), theirs.traces[:0])
    causes = {
        "are copies of the published ones, not reruns, and so prove nothing": copies,
        "ran out of budget sooner, and check only the start of the published ones": shorter,
        "were published but not rerun": [run for run in published if run["run_id"] not in paired],
    }
    found.notes += [
        f"{len(runs)} runs {cause}: {settings_of(runs, ['label', 'dataset'])}"
        for cause, runs in causes.items()
        if runs
    ]
    found.matched = len(paired - {run["run_id"] for run in copies + shorter})


def _is_only_the_start(run: TracedRecord, other: TracedRecord) -> bool:
    """Whether a smaller budget, or a slower machine, kept a rerun from going as far as the published run."""
    if ended_by_itself(run) or run["iterations"] >= other["iterations"]:
        return False
    share = LEAST_SHARE if is_cut_by_the_clock(other) else 1
    is_short = run["status"] == "budget" and run["iterations"] < share * other["iterations"]
    return is_short or has_larger_budget(other.run, run.run)


def _place(run: TracedRecord) -> tuple[object, ...]:
    """Where a run belongs in its experiment, whatever data and budget it had."""
    return tuple(run[key] for key in ("block", "requested_dataset", "problem", "solver", "lam", "seed"))


def _but_for_budget(run: TracedRecord, other: TracedRecord) -> bool:
    """A setting that only one of them has came with a later release."""
    ours, theirs = (json.loads(record["config"]) for record in (run, other))
    settings = ours["solver"].keys() & theirs["solver"].keys()
    return bool(
        run["optimum_id"] == other["optimum_id"]
        and all(ours["solver"][key] == theirs["solver"][key] for key in settings)
        and all(ours.get(key) == theirs.get(key) for key in ("tol", "stop", "threads"))
    )


def _case(run: TracedRecord) -> str:
    return f"{run['dataset_label']}, {run['problem_label']}, λ={run['lam']:.3g}"


def _check_optima(pairs: Pairs, found: Verification) -> None:
    optima = {run["optimum_id"]: (run, other) for run, other in pairs}.values()
    wrong = [(run, other) for run, other in optima if bracket_of(run).contradicts(bracket_of(other))]
    for run, other in wrong:
        found.differences.append(
            f"the optimum of {_case(run)} is in {bracket_of(run)}, against {bracket_of(other)} published"
        )
    widths = [max(run.width, other.width) for run, other in optima if run.width + other.width < 1]
    widest = f"; the widest bracket is {max(widths):.1e}" if widths else ""
    unsure = [_case(run) for run, other in optima if not run.width + other.width < 1]
    found.notes.append(f"optima: {len(wrong)} of {len(optima)} differ{widest}")
    if unsure:
        found.notes.append(f"{len(unsure)} optima are not certified on both sides: {listing(unsure, 3)}")


def _check_runs(pairs: Pairs, found: Verification, tolerance: float) -> None:
    texts = [
        f"{run['label']} on {_case(run)}, seed {run['seed']}: {text}"
        for run, other in pairs
        if (text := difference(run, other, tolerance))
    ]
    found.differences += texts
    ended = [(run, other) for run, other in pairs if ended_by_itself(run) and ended_by_itself(other)]
    equal = sum(run["iterations"] == other["iterations"] for run, other in ended)
    found.notes.append(
        f"runs: {len(texts)} of {len(pairs)} differ; of the {len(ended)} that ended by themselves "
        f"on both sides, {equal} took exactly the published iterations"
    )
    if parted := sum(drifts(run, other) for run, other in pairs):
        found.notes.append(
            f"{parted} runs begin like the published ones and part later, as rounding explains"
        )
    if ratios := [
        r["cpu_seconds"] / o["cpu_seconds"] for r, o in ended if r["cpu_seconds"] * o["cpu_seconds"] > 0
    ]:
        here, there = (listing(pair[side]["machine"] for pair in pairs) for side in (0, 1))
        found.notes.append(
            f"times, which are not judged: {statistics.geometric_mean(ratios):.2g} of the published "
            f"(from {min(ratios):.2g} to {max(ratios):.2g}), on {here} against {there}"
        )


def _check_verdicts(
    pairs: Pairs, ours: StoredExperiment, theirs: StoredExperiment, papers: list[Paper], found: Verification
) -> None:
    """Both sides are judged on the runs that they share, as a partial rerun may not decide the whole."""
    shared = [
        replace(side, runs=side.runs[side.runs["run_id"].isin([pair[place]["run_id"] for pair in pairs])])
        for place, side in enumerate((ours, theirs))
    ]
    compared, differing = 0, 0
    for paper in papers:
        findings = (evaluate_paper(paper, [side], ours.catalog).findings for side in shared)
        for here, there in zip(*findings, strict=True):
            compared += any(not case.value.blank for case in here.cases + there.cases)
            if here.verdict != there.verdict:
                text = (
                    f"the claim {here.claim.id} of {paper.paper} is {here.verdict} ({here.ours}), "
                    f"against {there.verdict} ({there.ours}) published"
                )
                if _rests_on_the_clock(here, there):
                    found.notes.append(f"{text}, which another machine's times can explain")
                else:
                    found.differences.append(text)
                differing += 1
    if compared:
        found.notes.append(f"verdicts: {differing} of {compared} differ, on the runs that both sides have")


def _rests_on_the_clock(here: Finding, there: Finding) -> bool:
    """Whether the claim is about times, or each case that changed has a run that time cut off."""
    cases = group_by(here.cases + there.cases, lambda case: case.name)
    changed = [both for both in cases.values() if len({case.outcome for case in both}) > 1] or cases.values()
    cut = (any(is_cut_by_the_clock(run) for case in both for run in case.used) for both in changed)
    return here.claim.timed or all(cut)
