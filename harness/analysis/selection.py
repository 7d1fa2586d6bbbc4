"""The runs that one figure, table or claim rests on: grouped, named, and with what must be said of them."""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harness.analysis import stale
from harness.analysis.expressions import Scope
from harness.analysis.record import TracedRecord
from harness.analysis.syntax import dotted, names, parse
from harness.analysis.wording import (
    DATASET_COLUMNS,
    cell,
    dataset_name,
    describe,
    in_brief,
    listing,
    percentage,
    quantity,
    settings_of,
    solver_name,
    without_settings,
)
from harness.containers import group_by
from harness.store.choice import is_stale

Missing = Mapping[str, Any]
_IDENTITY = ("dataset", "problem", "lam", "solver", "threads")
_OPTIONS = ("solver.", "problem.", "dataset.")


def grouped(records: Iterable[TracedRecord], keys: Sequence[str]) -> list[list[TracedRecord]]:
    """Group the records that agree on some columns. Numbers ascend, and texts keep their first order."""
    keys = [part for key in keys for part in (DATASET_COLUMNS if key == "dataset" else (key,))]
    seen: dict[tuple[str, Any], int] = {}

    def rank(key: str, value: Any) -> tuple[int, float]:
        if isinstance(value, int | float):
            return 1, value
        return 0, seen.setdefault((key, str(value)), len(seen))

    groups = group_by(records, lambda record: tuple(rank(key, record[key]) for key in keys))
    return [groups[key] for key in sorted(groups)]


def repeats(records: Iterable[TracedRecord]) -> list[list[TracedRecord]]:
    """Group the seeds and repeats of each configuration."""
    return list(group_by(records, lambda run: (run.configuration, run["requested_dataset"])).values())


def differing(records: Sequence[TracedRecord]) -> list[str]:
    """The columns that tell some configurations apart."""
    options = sorted({key for record in records for key in record.run if key.startswith(_OPTIONS)})
    if len({record["solver"] for record in records}) > 1:
        options = [key for key in options if not key.startswith("solver.")]
    for keys in ([*_IDENTITY, *options], ["tol", "budget_seconds"], ["block"], ["config_id"]):
        if found := [key for key in keys if len({str(record[key]) for record in records}) > 1]:
            return found
    return []


@dataclass
class Selection:
    records: list[TracedRecord]
    #: All the runs of the same blocks, among which `of` looks.
    others: list[TracedRecord]
    missing: list[Missing] = field(default_factory=list)
    #: Whether what is shown of the runs reads a clock.
    timed: bool = False

    @classmethod
    def of(
        cls, records: Iterable[TracedRecord], blocks: Sequence[str], missing: Iterable[Missing]
    ) -> "Selection":
        chosen = [record for record in records if record.run.get("block", "sweep") in blocks]
        absent = [entry for entry in missing if entry.get("block") in blocks]
        return cls(chosen, chosen, [{**entry, "reason": in_brief(entry["reason"])} for entry in absent])

    def scope(self, record: TracedRecord) -> Scope:
        return Scope(record, self.others)

    def where(self, condition: object) -> "Selection":
        """Keep the runs that meet a condition, each once, and the missing cells that may have met it."""
        met = (record for record in self.records if self.scope(record).holds(condition))
        kept = {(record["run_id"], record["requested_dataset"]): record for record in met}
        missing = [entry for entry in self.missing if _may_meet(entry, condition)]
        return replace(self, records=list(kept.values()), missing=missing)

    def shown_as(self, labels: Mapping[str, str], expressions: Iterable[object]) -> "Selection":
        """The same runs, for a figure or table that has these `labels` and reads these expressions."""
        records = [replace(record, wording=labels) for record in self.records]
        return replace(self, records=records, timed=stale.reads_clock(expressions))

    def verbatim(self) -> str:
        """Return the texts in which a dollar sign is never mathematics: file names and messages."""
        texts = {str(record[key]) for record in self.records for key in ("dataset", "error", "machine")}
        return "\n".join([*texts, *(f"{entry.get('dataset')} {entry['reason']}" for entry in self.missing)])

    def varying(self, keys: Sequence[str]) -> list[str]:
        """Return the keys, leaving out `problem` if all the runs have the same one."""
        several = len({record["problem"] for record in self.records}) > 1
        return [key for key in keys if key != "problem" or several]

    def labels(
        self, keys: Sequence[str], place: Callable[[TracedRecord], Any], omit: Sequence[str] = ()
    ) -> dict[TracedRecord, str]:
        """Name each run, so that two configurations in the same place never share a name."""
        machines = self.machines() if self._mixes_machines() else {}
        plain = {record: without_settings(describe(record, keys), omit) for record in self.records}
        crowds: dict[tuple[str, Any, Any], dict[Any, TracedRecord]] = {}
        for record, label in plain.items():
            crowds.setdefault((label, record["machine"], place(record)), {})[record.configuration] = record
        extra: dict[str, dict[str, None]] = {label: {} for label in plain.values()}
        for (label, *_), crowd in crowds.items():
            if len(crowd) > 1:
                extra[label] |= dict.fromkeys(differing(list(crowd.values())))
        return {
            record: ", ".join(filter(None, [label, describe(record, extra[label])]))
            + (f" [machine {machines[record['machine']]}]" if machines else "")
            for record, label in plain.items()
        }

    def machines(self) -> dict[str, int]:
        found = sorted({record["machine"] for record in self.records}, key=str)
        return {machine: number for number, machine in enumerate(found, start=1)}

    def _mixes_machines(self) -> bool:
        """Whether the runs on some dataset come from more than one machine."""
        pairs = {(record["dataset"], record["machine"]) for record in self.records}
        return len(pairs) > len(dict(pairs))

    def absent(self) -> dict[str, str]:
        """The datasets that have no run at all, each with the reason."""
        present = {record[key] for record in self.records for key in ("dataset", "requested_dataset")}
        reasons: dict[str, list[str]] = {}
        for entry in self.missing:
            if entry.get("dataset") and entry["dataset"] not in present:
                reasons.setdefault(entry["dataset"], []).append(entry["reason"])
        return {dataset: listing(found, 2) for dataset, found in reasons.items()}

    def notes(self) -> list[str]:
        """What a reader must know of the runs. Wholly absent datasets are left to the figure or table."""
        absent = self.absent()
        skipped: dict[str, list[str]] = {}
        for entry in self.missing:
            if entry.get("dataset") not in absent:
                who = " on ".join(filter(None, [entry.get("solver"), entry.get("dataset")]))
                skipped.setdefault(entry["reason"], []).append(who)
        missing = [f"Missing: {listing(who)} ({reason})." for reason, who in skipped.items()]
        return [*self.machine_note(), *self._stale_note(), *missing, *self.run_notes()]

    def absence_notes(self) -> list[str]:
        return [f"Missing: {dataset} ({reason})." for dataset, reason in self.absent().items()]

    def stand_in_note(self, shown: Iterable[str]) -> list[str]:
        """Name the stand-ins, unless one of the columns that are shown already does."""
        found = [dataset_name(record, options=False) for record in self.records if record.stands_in_for]
        return [f"Data: {listing(found, 12)}."] if found and set(shown).isdisjoint(DATASET_COLUMNS) else []

    def machine_note(self) -> list[str]:
        machines = [f"{number} is {machine}" for machine, number in self.machines().items()]
        if self._mixes_machines():
            return [f"Times from different machines are not comparable: machine {'; '.join(machines)}."]
        note = "Compare times only within a dataset, since not all were run on the same machine."
        return [note] if self.timed and len(machines) > 1 else []

    def _stale_note(self) -> list[str]:
        old = [self.timed and is_stale(record.run) for record in self.records]
        return [f"{stale.SIGN} {'This' if all(old) else 'Part of this'} {stale.MEANING}"] if any(old) else []

    def run_notes(self) -> list[str]:
        failures = (record for record in self.records if record["status"] == "failed")
        failed = group_by(failures, lambda record: _last_line(record["error"]))
        notes = [f"Failed: {_cases(runs)} ({error})." for error, runs in list(failed.items())[:4]]
        if rest := [record for runs in list(failed.values())[4:] for record in runs]:
            notes.append(f"Also failed: {_cases(rest)}.")
        if dropped := [record for record in self.records if (record.along("dropped_planes") > 0).any()]:
            notes.append(f"The memory cap forced planes to be dropped: {_cases(dropped)}.")
        return notes + tuning_notes(self.records, any(record["tuned"] for record in self.others))

    def why_blank(self, records: Sequence[TracedRecord], *expressions: object) -> str:
        """Say why some expressions have no value for these runs."""
        if not records:
            otherwise = "no stored run meets the condition" if self.others else "no stored run"
            return listing(entry["reason"] for entry in self.missing) or otherwise
        if not any(record.size for record in records):
            return "every run failed: " + listing((_last_line(record["error"]) for record in records), 2)
        read = sorted({name for text in expressions for name in names(parse(str(text)))})
        for name in read:
            if not any(name in record.run or record.traces(name) for record in records):
                return _why_unrecorded(name)
        if all(record.bracket.blank for record in records):
            return _why_unrecorded("suboptimality")
        return f"no run has a value of {' against '.join(map(str, expressions))} that can be shown"


def tuning_notes(records: Sequence[TracedRecord], any_is_tuned: bool) -> list[str]:
    """Give the rule and the chosen values of the tuned runs. If any run is tuned, name those that are not."""
    tuned = [record for record in records if record["tuned"]]
    notes = list(dict.fromkeys(f"Tuning: {run['tuning_rule']}." for run in tuned if run["tuning_rule"]))
    if any_is_tuned and (rest := [cell(record, "label") for record in records if not record["tuned"]]):
        notes.append(f"Not tuned: {listing(rest, len(rest))}.")
    for name in dict.fromkeys(map(solver_name, tuned)):
        values = grouped((record for record in tuned if solver_name(record) == name), ["tuned"])
        chosen = [f"{runs[0]['tuned']} on {settings_of(runs, most=len(runs))}" for runs in values]
        notes.append(f"{name} is tuned to {'; to '.join(chosen) if chosen[1:] else values[0][0]['tuned']}.")
    if at_edge := [record for record in tuned if record["tuned_at_edge"]]:
        notes.append(f"The best value is at the edge of its grid: {_cases(at_edge)}.")
    return notes


def why_left_off(records: Sequence[TracedRecord], *expressions: object) -> str:
    """The start of a note on a curve that has points, none of which these axes can show."""
    if uncounted(records, *expressions):
        return "Left off, as their passes over the data are unknown"
    return f"No record of {' against '.join(map(quantity, expressions))}"


def uncounted(records: Sequence[TracedRecord], *expressions: object) -> bool:
    """Whether the expressions read passes, which these runs did not count."""
    ran = [record for record in records if record.size]
    read = any("passes" in names(parse(str(text))) for text in expressions)
    return read and bool(ran) and not any(record.traces("passes") for record in ran)


def _cases(records: Iterable[TracedRecord]) -> str:
    return settings_of(records, ["label", "dataset"])


def _why_unrecorded(name: str) -> str:
    if name.endswith("suboptimality") or name.startswith("optimum_"):
        return "the optimum is not certified (raise reference.seconds)"
    if name.startswith("test_"):
        return f"no run records {name} (it needs test data and test=true)"
    return "these solvers' passes over the data are unknown" if name == "passes" else f"no run records {name}"


def _last_line(error: object) -> str:
    return (str(error or "").strip().splitlines() or ["no reason was stored"])[-1][:160]


def _may_meet(entry: Missing, condition: object) -> bool:
    """An absent run has few columns, so only the parts of the condition that read those can rule it out."""
    known = {key: value for key, value in entry.items() if value}
    known |= {"requested_dataset": known["dataset"]} if "dataset" in known else {}
    tree = parse(str(condition or True))
    parts = tree.values if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And) else [tree]
    return all(
        Scope(TracedRecord(known)).holds(dotted(part)) for part in parts if names(part) <= known.keys()
    )


def doubts(records: Sequence[TracedRecord], expressions: Iterable[object]) -> list[str]:
    """Write a note for each target in the expressions that an optimum's bracket is too wide for."""
    targets = {
        float(dotted(node.args[0]))
        for text in expressions
        for node in ast.walk(parse(str(text)))
        if isinstance(node, ast.Call) and dotted(node.func) in ("time_to", "iterations_to")
        if isinstance(node.args[0], ast.Constant)
    }
    notes = []
    for target in sorted(targets, reverse=True):
        if unsure := [record for record in records if record.in_doubt(target)]:
            notes.append(
                f"J* is not certified tightly enough for {percentage(target)} on {settings_of(unsure)}."
            )
    return notes
