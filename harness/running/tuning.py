"""`tune=solver.step`: each solver at the best of the values that are swept, for each dataset, problem and λ.

The candidates first run on seeds of their own, as an experiment of its own. Then only the best runs on the
seeds that are reported, so that no value is reported for having been lucky on them.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, TypeAlias

from harness.analysis.experiments import StoredExperiment, load_experiment
from harness.config.experiments import SWEEP, Block
from harness.containers import group_by
from harness.running.cell import Cell
from harness.running.plan import Entry, Plan, tell_apart
from harness.store.files import digest
from solvers.runtime.errors import InputError

FIRST_SEED, MOST_SEEDS = 1_000_000, 3
_WORK = {"cpu_seconds": "least CPU time", "passes": "fewest passes", "iteration": "fewest iterations"}

#: The entries of each candidate, one for each seed, by the candidate's `config_id`.
Grid: TypeAlias = dict[str, list[Entry]]


class _Score(NamedTuple):
    """How well a candidate did. Scores compare as tuples, and lower is better."""

    failed: bool
    work: float
    objective: float


def choice_id(block: str, config: Mapping[str, Any]) -> str:
    """Identify a solver's settings on one case. A grid that has a `pinned` one is not tuned again."""
    return digest([block, *map(config.get, ("dataset", "problem", "solver", "lam", "tol", "threads"))])


def trials(plans: list[Plan], pinned: Collection[str] = ()) -> list[Plan]:
    """Plan the runs from which `chosen` chooses.

    Each plan with something to tune gets one named NAME_tuning.
    """
    made = []
    for plan in plans:
        entries = {
            (config_id, seed): _trial(candidate[0], seed)
            for grid in _grids(plan)
            if not _pinned(grid, pinned)
            for config_id, candidate in grid.items()
            for seed in _seeds(grid)
        }
        if entries:
            about = f"The runs from which {plan.experiment.name} took its tuned settings"
            experiment = replace(plan.experiment, name=_trials_name(plan), description=about, is_named=True)
            experiment = replace(experiment, blocks=[Block(SWEEP, {})], figures=None, only=())
            made.append(Plan(experiment, list(entries.values())))
    return made


def chosen(
    plans: list[Plan], results_dir: Path, say: Callable[[str], None], pinned: Collection[str] = ()
) -> list[Plan]:
    """Keep each grid's pinned or best candidate in the plans, or its first if the trials have yet to run."""
    return [_choose(p, grids, results_dir, say, pinned) if (grids := _grids(p)) else p for p in plans]


def is_trial(run: dict[str, Any], cells: list[dict[str, Any]]) -> bool:
    """Tell whether a stored run served only to choose a value, given the columns of its cells."""
    if cells:
        return all("candidate" in cell for cell in cells)
    return run["seed"] in range(FIRST_SEED, FIRST_SEED + MOST_SEEDS)  # A later grid has taken its place.


def _trials_name(plan: Plan) -> str:
    return "_".join([plan.experiment.name, *plan.experiment.only, "tuning"])


def _grids(plan: Plan) -> list[Grid]:
    """Group the cells that differ only in their seeds and in the tuned settings."""
    grids: dict[str, Grid] = defaultdict(lambda: defaultdict(list))
    for entry in plan.entries:
        cell = entry.cell
        if tuned := _tuned(cell):
            rest = {key: value for key, value in cell.config["solver"].items() if key not in tuned}
            config = cell.config | {"solver": rest, "seed": None}
            key = digest([entry.block, cell.request.dataset, cell.solver_spec["folder"], repr(config)])
            grids[key][cell.config_id].append(entry)
    return [grid for grid in grids.values() if len(grid) > 1]


def _pinned(grid: Grid, pinned: Collection[str]) -> list[Entry] | None:
    return next((own for own in grid.values() if choice_id(own[0].block, own[0].cell.config) in pinned), None)


def _tuned(cell: Cell) -> dict[str, Any]:
    return {key: cell.solver.keywords[key] for key in cell.request.tune if key in cell.solver.keywords}


def _seeds(grid: Grid) -> list[int]:
    """Choose seeds that are not reported, as many as are, up to `MOST_SEEDS`."""
    reported = {entry.cell.request.seed for entries in grid.values() for entry in entries}
    free = (seed for seed in count(FIRST_SEED) if seed not in reported)
    return list(islice(free, min(len(reported), MOST_SEEDS)))


def _trial(entry: Entry, seed: int) -> Entry:
    cell = replace(entry.cell, request=entry.cell.request.changed(seed=seed, repeat=0))
    return Entry(SWEEP, cell, entry.label, entry.columns | {"candidate": cell.config_id})


def _choose(
    plan: Plan, grids: list[Grid], results_dir: Path, say: Callable[[str], None], pinned: Collection[str]
) -> Plan:
    stored = None
    with suppress(InputError):
        stored = load_experiment(_trials_name(plan), results_dir)
    winners: dict[int, Entry] = {}
    rules: dict[str, list[str]] = defaultdict(list)
    for grid in grids:
        given = _pinned(grid, pinned)
        scores = _scores(grid, stored) if stored and not given else {}
        best = given or grid[min(grid, key=scores.__getitem__) if scores else next(iter(grid))]
        cell, rule = best[0].cell, _rule(best[0].cell, len(_seeds(grid)))
        value = ", ".join(f"{key}={_text(value)}" for key, value in _tuned(cell).items())
        edges = _edges(cell, [entries[0].cell for entries in grid.values()]) if scores or given else []
        columns = {"tuned": value, "tuned_at_edge": bool(edges), "tuning_rule": rule}
        winners |= {id(entry): replace(entry, columns=entry.columns | columns) for entry in best}
        case = f"{cell.solver_spec.get('label') or cell.request.solver} on {cell.case}"
        heading = f"Tuning: {rule}. Its runs are stored as {_trials_name(plan)}."
        choice = value if scores or given else f"not yet tuned, and listed with {value}"
        rules["Pinned to the published values:" if given else heading].append(f"  {case}: {choice}")
        for edge in () if given else edges:
            warnings.warn(f"{case}: {edge}, so a wider grid may hold a better value", stacklevel=2)
    for heading, lines in rules.items():
        say("\n".join([heading, *lines]))
    candidates = {id(entry) for grid in grids for entries in grid.values() for entry in entries}
    kept = [winners.get(id(e), e) for e in plan.entries if id(e) in winners or id(e) not in candidates]
    _relabel(winners.values())
    tell_apart(kept)
    return replace(plan, entries=kept)


def _scores(grid: Grid, stored: StoredExperiment) -> dict[str, _Score]:
    """Score each candidate. The result is empty unless every candidate has run on every seed."""
    from harness.analysis.costs import cost
    from harness.analysis.record import records_of

    if stored.runs.empty:
        return {}
    seeds, scores = _seeds(grid), {}
    runs = stored.runs[stored.runs["candidate"].isin(list(grid)) & stored.runs["seed"].isin(seeds)]
    if len(runs) < len(grid) * len(seeds):
        return {}
    cell = next(iter(grid.values()))[0].cell
    request, traces = cell.request, stored.traces[stored.traces["run_id"].isin(runs["run_id"])]
    if request.tune_by == "passes" and len(traces) and not (traces["passes"] > 0).any():
        raise InputError(f"tune_by=passes cannot be used, as {request.solver} does not count its passes")
    for config_id, own in group_by(records_of(runs, traces), lambda run: run["candidate"]).items():
        failed = any(run["status"] == "failed" for run in own)
        work = median(cost(run, request.tune_by, request.tol).high for run in own)
        scores[config_id] = _Score(failed, work, median(run.run.get("objective", math.inf) for run in own))
    return scores


def _rule(cell: Cell, seeds: int) -> str:
    r = cell.request
    over = "on one seed that is" if seeds == 1 else f"as the median over {seeds} seeds that are"
    return (
        f"the best value of {' and '.join(_tuned(cell))} needs the {_WORK[r.tune_by]} to come within "
        f"{r.tol:g} of the optimum or, where none gets there, reaches the least objective, "
        f"{over} not reported"
    )


def _edges(best: Cell, candidates: list[Cell]) -> list[str]:
    found = []
    for key, value in _tuned(best).items():
        values = {v for cell in candidates if type(v := cell.solver.keywords.get(key, "")) in (int, float)}
        if len(values) > 1 and type(value) in (int, float) and value in (min(values), max(values)):
            end = "least" if value == min(values) else "greatest"
            found.append(
                f"the best {key}, {value:g}, is at the edge of the grid, as the {end} that was tried"
            )
    return found


def _relabel(winners: Iterable[Entry]) -> None:
    """A solver keeps one label, and so one curve, though its best value changes from case to case."""
    for entries in group_by(winners, lambda entry: entry.cell.request.solver).values():
        is_uniform = len({entry.columns["tuned"] for entry in entries}) == 1
        for entry in entries:
            cell, r = entry.cell, entry.cell.request
            hidden = {} if is_uniform else dict.fromkeys(_tuned(cell), "tuned")
            entry.label = replace(cell, request=r.changed(settings={**r.settings, **hidden})).label


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
