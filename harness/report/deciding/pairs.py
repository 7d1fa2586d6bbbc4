"""Finding the solvers' runs among all that are stored, and pairing them by case."""

import re
from collections import defaultdict
from typing import NamedTuple

from harness.containers import group_by
from harness.running.tuning import is_trial
from harness.store.choice import is_stale, timed_on, trajectory_id
from harness.store.files import Record
from harness.store.inventory import TUNING, Filters, Inventory, matching
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

#: The runs of the solver and of a baseline on one dataset, problem and λ, a run for each seed.
Pair = tuple[list[Record], list[Record]]


class Pairing(NamedTuple):
    pairs: list[Pair]
    #: A run of each case that only one of the two ran.
    alone: list[Record]


class Unpaired(InputError):
    """Two solvers have nothing that can be compared."""


class SeveralSettings(InputError):
    """A solver ran in several ways on one case, and was not tuned."""


def sides(
    solver: str, words: list[str], inventory: Inventory, filters: Filters
) -> tuple[list[Record], dict[str, list[Record]], bool]:
    """Return the solver's runs, those of each baseline, and whether the words named the baselines.

    A word is a stored name or label, or else a filter, or else several names with commas between them.
    """
    known = {name for run in inventory.records for name in (run["solver"], *_labels(run, inventory))}
    conditions = [word for word in words if word not in known and re.match(r"[\w.]+!?=", word)]
    names = [n for w in words if w not in conditions for n in ([w] if w in known else w.split(","))]
    chosen = matching(inventory.records, filters, settings_optional=True)
    chosen = matching(chosen, conditions, settings_optional=True)
    ours = _runs_of(solver, chosen, inventory)
    if names:
        return ours, {name: _runs_of(name, chosen, inventory) for name in names}, True
    own = {run["run_id"] for run in ours}
    rest = [r for r in chosen if r["run_id"] not in own and not is_trial(r, inventory.cells[r["run_id"]])]
    return ours, _every_baseline(rest, inventory), False


def _every_baseline(runs: list[Record], inventory: Inventory) -> dict[str, list[Record]]:
    """Make a baseline of each solver or, if it ran with several settings, of each of its labels."""
    baselines = defaultdict(list)
    for solver, own in group_by(runs, lambda run: run["solver"]).items():
        try:
            for case in _cases(own, timed=False).values():
                _one_configuration(case, inventory)
            baselines[solver] = own
        except SeveralSettings:
            for run in own:
                baselines[_labels(run, inventory)[-1]].append(run)
    return baselines


def paired(
    names: tuple[str, str], ours: list[Record], theirs: list[Record], inventory: Inventory, timed: bool
) -> Pairing:
    """Pair the runs of a solver and a baseline by case.

    Times are paired within a machine. A case that both ran on several counts once, where it has most seeds.
    """
    both, runs = " and ".join(names), [list(ours), list(theirs)]
    # In `compare "sgd (step=1)" sgd`, the name stands for the solver's other runs.
    fewer, more = sorted(runs, key=len)
    ids = {run["run_id"] for run in fewer}
    more[:] = [run for run in more if run["run_id"] not in ids]
    if not more:
        raise InputError(f"{both} are the same runs")
    one, other = (_cases(side, timed) for side in runs)
    shared = defaultdict(list)
    for key in (key for key in one if key in other):
        shared[key[0]].append(
            (_one_configuration(one[key], inventory), _one_configuration(other[key], inventory))
        )
    if not shared:
        where = " on one machine" if {key[0] for key in one} & {key[0] for key in other} else ""
        advice = ": compare their iterations or passes" if where else ""
        if where and (stale := [case[0] for case in (one | other).values() if is_stale(case[0])]):
            advice += f", or run {stale[0]['solver']} again, as its times are stale"
        raise Unpaired(f"{both} have no dataset, problem and λ in common{where}{advice}")
    alone = {key[0]: case[0] for key, case in (one | other).items() if key[0] not in shared}
    return Pairing([max(pairs, key=_weight) for pairs in shared.values()], list(alone.values()))


def _labels(run: Record, inventory: Inventory) -> list[str]:
    """The run's own label, and then those under which it is shown, with the newest last."""
    return [run["label"], *(cell["label"] for cell in inventory.cells[run["run_id"]])]


def _runs_of(name: str, chosen: list[Record], inventory: Inventory) -> list[Record]:
    """The runs of the solver with this name or, failing that, with this label, less those that tuned it."""
    solvers = {run["run_id"]: {run["solver"]} for run in inventory.records}
    labels = {run["run_id"]: set(_labels(run, inventory)) for run in inventory.records}
    for names in (solvers, labels):
        if any(name in own for own in names.values()):
            found = [run for run in chosen if name in names[run["run_id"]]]
            if reported := [run for run in found if not is_trial(run, inventory.cells[run["run_id"]])]:
                return reported
            raise InputError(
                f"these runs of {name} served only to tune it: run that setting without tune= to compare it"
                if found
                else f"no stored run of {name} meets the filters"
            )
    raise unknown("stored solver", name, set().union(*solvers.values(), *labels.values()))


def _weight(pair: Pair) -> tuple[bool, int, bool, str]:
    run = pair[0][0]
    return not is_stale(run), min(map(len, pair)), not run.get("merged"), run["created"]


def _cases(records: list[Record], timed: bool) -> dict[tuple[str, str], list[Record]]:
    """Group runs by optimum and machine, keeping the furthest run of each configuration and seed.

    Only runs of the newest code count, so that an edited solver is not judged by its earlier versions.
    """
    configurations = group_by(
        records, lambda run: (run["optimum_id"], run["machine"] if timed else "", _configuration(run))
    )
    cases: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for (optimum, _, _), runs in configurations.items():
        code = max(runs, key=_recency)["code_hash"]
        current = sorted((run for run in runs if run["code_hash"] == code), key=_progress)
        if timed:
            current = [run for run in current if not is_stale(run)] or current
        furthest = {run["seed"]: run for run in current}
        # Any of a configuration's runs may be the one that an experiment shows as tuned.
        tuning = {"tuned_in": [run for run in current if run.get("tuned")]}
        cases[optimum, timed_on(current[0]) if timed else ""] += [run | tuning for run in furthest.values()]
    return cases


def _configuration(run: Record) -> str:
    return trajectory_id(run, seed=False)


def _recency(run: Record) -> tuple[bool, str]:
    return bool(run["experiment"]), run["created"]


def _progress(run: Record) -> tuple[object, ...]:
    return run["status"] != "failed", run["iterations"], run["jobs"] == 1, run["created"]


def _one_configuration(runs: list[Record], inventory: Inventory) -> list[Record]:
    """Return the runs of a solver's one setting, or of its tuned one, and refuse any other choice.

    To pick the best of several settings by the very runs that are compared would flatter the solver.
    """
    runs = _last_tuned(runs, inventory) or runs
    if len(set(map(_configuration, runs))) == 1:
        return sorted(runs, key=lambda run: run["seed"])
    first, labels = runs[0], sorted({run["label"] for run in runs})
    keys = {key for run in runs for key in run if key.startswith("solver.")}
    key = min((key for key in keys if len({repr(run.get(key)) for run in runs}) > 1), default="threads")
    value = "null" if first.get(key) is None else first[key]
    raise SeveralSettings(
        f"{first['solver']} ran in several ways on {first['dataset_label']}, λ={first['lam']:.3g}: "
        f"{'; '.join(labels)}. Name one by its label, add a filter such as {key}={value}, or run with tune="
    )


def _last_tuned(runs: list[Record], inventory: Inventory) -> list[Record]:
    """The runs at the value that the latest `tune=` chose, unless the solver was edited and run since."""
    code = max(runs, key=_recency)["code_hash"]
    tuned = [
        (cell, run)
        for run in runs
        for shown in run["tuned_in"]
        for cell in inventory.cells[shown["run_id"]]
        if "tuned" in cell and run["code_hash"] == code
    ]
    if not tuned:
        return []
    last = max((cell for cell, _ in tuned), key=lambda cell: cell["order"])
    # One command may tune a solver at several values of another setting, which leaves a choice to the user.
    latest = {
        run["run_id"]: run | {key: cell[key] for key in TUNING if key in cell}
        for cell, run in tuned
        if all(cell.get(key) == last.get(key) for key in ("experiment", "command"))
    }
    return list(latest.values())
