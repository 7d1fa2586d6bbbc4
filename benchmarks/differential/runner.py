"""Running cases, and the table of their verdicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from benchmarks.common import heading, row
from benchmarks.differential.case import TOL, Outcome, attempt, reference_value, verdicts
from benchmarks.differential.families import draw_case, generator
from benchmarks.differential.runs import runs

FAULTS = ("false bound", "false converged", "hang", "error")

_case = lru_cache(maxsize=1)(draw_case)


def unguarded(function: Callable[..., Any], *arguments: Any, otherwise: Any) -> Any:
    return function(*arguments)


def records(
    family: str, seed: int, call: Callable[..., Any] = unguarded, only: Sequence[str] = (), peers: bool = True
) -> Iterator[dict[str, Any]]:
    """One for each run of a case, or for those of the solvers in `only`. `call` may be a `Guard`'s."""
    planned = (
        {"auto": {}} if list(only) == ["auto"] else runs(_case(family, seed), generator(family, seed), peers)
    )
    outcomes = {
        solver: call(_attempt, family, seed, arguments, otherwise=Outcome("hang"))
        for solver, arguments in planned.items()
        if not only or solver in only
    }
    if not outcomes:
        return
    reference = call(_reference, family, seed, otherwise=Decimal("inf"))
    for solver, verdict in verdicts(outcomes, reference).items():
        outcome = outcomes[solver]
        yield {
            "family": family,
            "seed": seed,
            "solver": solver,
            "settings": planned[solver].get("solver_options", {}),
            "verdict": verdict,
            "bound": outcome.bound,
            "value": float(outcome.value),
            "reference": float(reference),
            "remark": outcome.remark,
            "traits": _case(family, seed).traits,
        }


def summarise(found: Iterable[dict[str, Any]]) -> None:
    """The last column counts the cases that `auto` certified and that Clarabel solved as well."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for record in found:
        auto = record["solver"] == "auto"
        certified = auto and record["verdict"] == "converged"
        agrees = certified and record["reference"] - record["value"] <= TOL * abs(record["value"])
        marks = {"solves": 1, record["verdict"]: 1, "cases": auto, "certified": certified, "agrees": agrees}
        for name in (record["family"], ""):
            counts[name].update({key: int(mark) for key, mark in marks.items()})
    heading("problem", "solves", *FAULTS, "`auto` certifies", "Clarabel agrees")
    for name, count in sorted(counts.items(), key=lambda item: not item[0]):
        share = f"{count['certified']} of {count['cases']}"
        cells = (count["solves"], *(count[fault] for fault in FAULTS), share, count["agrees"])
        row(f"`{name}`" if name else "all", *map(str, cells))


def _attempt(family: str, seed: int, arguments: dict[str, Any]) -> Outcome:
    return attempt(_case(family, seed), arguments)


def _reference(family: str, seed: int) -> Decimal:
    return reference_value(_case(family, seed))
