"""Whether one solver reaches a target sooner than others. docs/deciding.md gives the rules."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from harness.analysis.experiments import labels_now
from harness.analysis.interval import TAIL
from harness.analysis.record import TracedRecord, records_of
from harness.analysis.relabel import without_suffix
from harness.analysis.wording import column_name, settings_of, solver_name
from harness.config.catalog import Catalog
from harness.containers import group_by, listed
from harness.report.deciding.cases import ComparedCase, Rules, against_the_best, case_of
from harness.report.deciding.caveats import caveats
from harness.report.deciding.comparison import BEST, Comparison
from harness.report.deciding.pairs import Pairing, Unpaired, paired, sides
from harness.store.files import Record
from harness.store.inventory import Filters, Inventory
from harness.store.manifests import read_manifests
from harness.store.results import DEFAULT_RESULTS, frame
from solvers.api.typed import bounded, typed
from solvers.runtime.errors import InputError

Measure = Literal["time", "wall", "passes", "iterations"]
#: Each measure's column in a trace.
_COLUMNS = {"time": "cpu_seconds", "wall": "wall_seconds", "passes": "passes", "iterations": "iteration"}


def compare(
    solver: str,
    baseline: str | Iterable[str] | None = None,
    filters: Filters = (),
    results_dir: str | Path = DEFAULT_RESULTS,
    *,
    measure: Measure = "time",
    target: float = 0.02,
    tie: float = 0.05,
    config_dir: str | Path | Iterable[str | Path] = (),
) -> Comparison:
    """Compare the stored runs of a solver with those of one or more baselines, case by case.

    Parameters
    ----------
    solver : str
        The solver's name or label.
    baseline : str or iterable of str, optional
        The name or label of each baseline. By default, they are all the other solvers that meet the filters.
        A filter may stand here too, as in `compare("mine", "experiment=trial")`.
    filters : str or iterable of str, optional
        Conditions that a run must all meet, such as "solver=bmrm,ocas dataset=mnist* status!=failed".
    results_dir : str or Path, default "results"
        The results folder.
    measure : {"time", "wall", "passes", "iterations"}, default "time"
        The cost that is compared. "time" is CPU seconds, and "wall" is wall seconds.
    target : float, default 0.02
        The cost is counted until J − J* ≤ target·|J*|.
    tie : float, default 0.05
        Costs within a factor of 1 + `tie` are a tie.
    config_dir : str, Path or iterable of them, optional
        Folders with your own configs, for an experiment's `labels` as they are today.

    Returns
    -------
    Comparison
        It has the `verdict`, the counts of `wins`, `ties`, `losses` and `undecided` cases, the geometric
        mean `ratio` of the solver's cost to the baseline's, and the frame `cases`. With several baselines,
        these are against the best in each case, `each` maps every baseline to its own comparison, and the
        intervals are widened for their number. Print it for a summary, or `write(path)` it as LaTeX and CSV.

    Examples
    --------
    >>> import tempfile, riskbench
    >>> folder = tempfile.mkdtemp()
    >>> _ = riskbench.run("dataset=breast_cancer solver=bmrm,ocas lam=1", folder, draw=False, quiet=True)
    >>> comparison = riskbench.compare("ocas", "bmrm", results_dir=folder, measure="iterations")
    >>> comparison.wins, comparison.losses
    (1, 0)
    """
    column = _COLUMNS[typed("measure", measure, Measure)]
    target, tie = bounded("target", target, float), bounded("tie", tie, float, zero=True)
    inventory = Inventory.of(results_dir)
    ours, rivals, are_named = sides(solver, listed(baseline), inventory, filters)
    pairings: dict[str, Pairing] = {}
    left_out: list[str] = []
    for name, theirs in rivals.items():
        try:
            pairings[name] = _pairing((solver, name), ours, theirs, inventory, column)
        except Unpaired as error:
            if are_named:
                raise
            left_out.append(f"{name} is left out: {error}.")
    if not pairings:
        raise InputError("\n".join([f"no other solver can be compared with {solver}", *left_out]))
    rules = Rules(column, target, tie, TAIL / len(pairings))  # This is Bonferroni's correction.
    records = _traced(pairings.values(), inventory, Catalog(listed(config_dir)))
    each = {}
    for name, pairing in pairings.items():
        traced = ([[records[run["run_id"]] for run in runs] for runs in pair] for pair in pairing.pairs)
        cases = sorted((case_of(one, other, rules) for one, other in traced), key=_order)
        labels = _label([case.solver[0] for case in cases]), _label([case.baseline[0] for case in cases])
        labels = (solver, name) if labels[0] == labels[1] else labels
        each[name] = Comparison(solver, name, measure, rules, cases, labels)
        each[name].notes = [*caveats([cases], rules), *_unshared(name, pairing.alone)]
    found = _joined(each) if len(each) > 1 else each.popitem()[1]
    if found.each:
        found.notes += [note for name in each for note in _unshared(name, pairings[name].alone)]
    found.notes += left_out
    return found


def _pairing(
    names: tuple[str, str], ours: list[Record], theirs: list[Record], inventory: Inventory, column: str
) -> Pairing:
    """Pair two solvers' runs, unless one of them does not count this cost."""
    pairing = paired(names, ours, theirs, inventory, timed=column.endswith("seconds"))
    for side, name in enumerate(names if column == "passes" else ()):
        passes = inventory.traces([run for pair in pairing.pairs for run in pair[side]])[column]
        if len(passes) and passes.isna().all():
            raise Unpaired(
                f"{name} does not count its {column_name(column)}: compare by time or by iterations"
            )
    return pairing


def _traced(pairings: Iterable[Pairing], inventory: Inventory, catalog: Catalog) -> dict[str, TracedRecord]:
    """The runs with their traces, by id, worded as the experiments that show them have it."""
    used = {run["run_id"]: run for one in pairings for pair in one.pairs for runs in pair for run in runs}
    runs = list(used.values())
    wording: dict[str, str] = {}
    for manifest in sorted(read_manifests(inventory.folder), key=lambda manifest: manifest["created"]):
        if all(manifest["name"] in run["experiment"] for run in runs):
            wording |= labels_now(manifest, catalog)
    records = records_of(frame(runs), inventory.traces(runs))
    for record in records:
        record.wording = wording
    return {record["run_id"]: record for record in records}


def _order(case: ComparedCase) -> tuple[str, str, float]:
    return case.solver[0]["dataset_label"], case.solver[0]["problem_label"], case.solver[0]["lam"]


def _label(runs: list[TracedRecord]) -> str:
    """Name one side in print, without its settings if they differ between the cases."""
    name, *others = dict.fromkeys(map(solver_name, runs))
    return without_suffix(name) if others else name


def _unshared(baseline: str, alone: list[Record]) -> list[str]:
    cases = settings_of(map(TracedRecord, alone), ["label", "dataset"], 3)
    note = f"Against {baseline}, {len(alone)} cases are left out, as only one of the two ran them: {cases}."
    return [note] if alone else []


def _joined(each: dict[str, Comparison]) -> Comparison:
    """The comparison with the best of the baselines that ran each case."""
    first, compared = next(iter(each.values())), (case for one in each.values() for case in one.compared)
    cases = group_by(compared, lambda case: case.solver[0]["optimum_id"])
    labels = [one.labels[1] for one in each.values()]
    for one in (one for one in each.values() if labels.count(one.labels[1]) > 1):
        one.labels = one.labels[0], one.baseline
    best = sorted((against_the_best(rivals, first.target) for rivals in cases.values()), key=_order)
    notes = caveats([one.compared for one in each.values()], first.rules)
    return Comparison(
        first.solver, BEST, first.measure, first.rules, best, (first.labels[0], BEST), each, notes
    )
