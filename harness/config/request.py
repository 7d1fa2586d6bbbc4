"""One cell as a user asked for it, with the type and range of each key of a run."""

import sys
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field, structs

from harness.config.schema import Count, Flag, Positive, Whole, shaped

_NonNegative: TypeAlias = Annotated[
    float, Meta(ge=0, le=sys.float_info.max, description="a finite number of 0 or more")
]
_Seed: TypeAlias = Annotated[
    int, Meta(ge=0, le=2**63 - 1, description="a whole number from 0 to below 2**63")
]
_Factor: TypeAlias = Annotated[
    float, Meta(ge=1, le=sys.float_info.max, description="at least 1, or it would stop the fastest peer")
]


class Request(Struct, frozen=True, kw_only=True):
    """A cell's keys before any data is read. `conf/config.yaml` has their defaults and meanings."""

    dataset: str
    dataset_options: dict[str, Any]
    problem: str | None
    problem_options: dict[str, Any]
    solver: str
    settings: dict[str, Any]
    lam: Positive
    C: Positive | None
    lam_ratio: Positive | None
    seed: _Seed
    repeat: int
    repeat_misses: Flag
    race: _Factor | None
    tol: _NonNegative
    stop: Literal["either", "gap", "optimum"]
    threads: Count
    alone: Flag | None
    test: Flag | None
    label: str | None
    stand_ins: Literal["auto", "published"]
    cut: Flag
    seconds: Positive | None = field(name="budget.seconds")
    iterations: Whole | None = field(name="budget.iterations")
    reference_seconds: _NonNegative = field(name="reference.seconds")
    reference_tol: _NonNegative = field(name="reference.tol")
    #: The settings to tune, and the trace's column that measures the work.
    tune: tuple[str, ...]
    tune_by: Literal["cpu_seconds", "passes", "iteration"]

    def changed(self, **values: Any) -> "Request":
        """Return a copy with other values for these fields."""
        return structs.replace(self, **values)


def request_from(config: Mapping[str, Any], repeat: int = 0) -> Request:
    """Check a value for every key of a run, given under dotted names such as `budget.seconds`."""

    def under(group: str) -> dict[str, Any]:
        return {key.partition(".")[2]: value for key, value in config.items() if key.startswith(f"{group}.")}

    derived = {
        "dataset_options": under("dataset"),
        "problem_options": under("problem"),
        "settings": under("solver"),
        "repeat": repeat,
        "label": None if config["label"] is None else str(config["label"]),
        "tune": [key.removeprefix("solver.") for key in config["tune"] or ()],
        "tune_by": config["tune_by"]
        or ("cpu_seconds" if config["budget.iterations"] is None else "iteration"),
    }
    request: Request = shaped("", {**config, **derived}, Request, strict=False)
    # A run that may stop on its own gap takes no part in a race.
    return request if request.stop == "optimum" else request.changed(race=None)
