"""What a reader of a comparison must know of the runs behind it."""

from collections.abc import Iterator

from harness.analysis.costs import starts_within
from harness.analysis.record import TracedRecord
from harness.analysis.selection import tuning_notes
from harness.analysis.wording import dataset_name, listing, solver_name
from harness.figures.captions import caption
from harness.report.deciding.cases import ComparedCase, Rules
from harness.store.choice import is_stale
from harness.store.optima import SUSPECT, is_suspect
from harness.store.packs import is_kept_target, is_thinned


def caveats(comparisons: list[list[ComparedCase]], rules: Rules) -> list[str]:
    """Write the notes on the cases of each baseline."""
    runs = list(dict.fromkeys(run for cases in comparisons for c in cases for run in c.solver + c.baseline))
    notes = [caption(runs), *tuning_notes(runs, any(run["tuned"] for run in runs)), *_counted(runs, rules)]
    for cases in comparisons:
        notes += _uneven([case.solver[0] for case in cases])
        notes += _uneven([case.baseline[0] for case in cases])
    if rules.column.endswith("seconds") and len(machines := {run["machine"] for run in runs}) > 1:
        notes.append(f"The cases come from {len(machines)} machines, and no ratio mixes them.")
    if len({run["dataset"] for run in runs}) == 1:
        notes.append(f"This is {dataset_name(runs[0])} alone, and says nothing of other data.")
    return list(dict.fromkeys(filter(None, notes)))


def _counted(runs: list[TracedRecord], rules: Rules) -> list[str]:
    column, target = rules.column, rules.target
    certified = [run for run in runs if not run.bracket.blank]
    missed = [run for run in certified if not run.within(target)[0].any()]
    timed = column.endswith("seconds")
    causes = {
        "missed the target, and count as bounds": [run for run in missed if run["status"] != "failed"],
        "failed": [run for run in runs if run["status"] == "failed"],
        "have no certified optimum (raise reference.seconds)": [run for run in runs if run.bracket.blank],
        "have an optimum that is not certified tightly enough for this target (raise reference.seconds)": [
            run for run in certified if run.in_doubt(target)
        ],
        "began within the target, which is a tie": [run for run in certified if starts_within(run, target)],
        "did not count their passes": [run for run in runs if run.size and not run.traces(column)],
        "were timed beside other jobs (use alone=true)": [run for run in runs if timed and run["jobs"] > 1],
        "have stale times, from an earlier release (run them again)": [
            run for run in runs if timed and is_stale(run.run)
        ],
        "come from a pack, whose thinned traces may give only a range for this target": [
            run for run in runs if is_thinned(run.run) and not is_kept_target(target)
        ],
        SUSPECT: [run for run in runs if is_suspect(run.run)],
    }
    return [
        f"{len(found)} of {len(runs)} runs {cause}: {listing(map(solver_name, found))}."
        for cause, found in causes.items()
        if found
    ]


def _uneven(side: list[TracedRecord]) -> Iterator[str]:
    """Say if one solver, given by a run of each case, is not the same in all of them."""
    if len(labels := sorted({run["label"] for run in side if not run["tuned"]})) > 1:
        yield f"{side[0]['solver']} has several labels among the cases: {listing(labels)}."
    versions = {(run["problem_label"], run["code_hash"]) for run in side}
    if len(versions) > len(dict(versions)):
        yield f"{side[0]['solver']} did not run the same code in every case."
