"""The keys of a problem's, a solver's and an experiment's config file, with their types."""

from typing import Any

from msgspec import Struct, field

from harness.config.schema import Labels

#: An experiment in Hydra's form keeps its defaults list and its keys of a run, as written, under this key.
HYDRA_FORM = "@package _global_"


class BlockConfig(Struct, forbid_unknown_fields=True):
    name: Any = None
    overrides: list[str] | None = None
    scales: dict[str, list[str] | None] | None = None


class ExperimentConfig(BlockConfig):
    description: Any = None
    paper: str | None = None
    include: list[str] | None = None
    parts: list[str] | None = None
    blocks: list[BlockConfig] | None = None
    figures: list[dict[str, Any]] | None = None
    labels: Labels | None = None
    hydra_form: Any = field(default=None, name=HYDRA_FORM)


class SolverConfig(Struct):
    target: str | list[str] | None = None
    settings: dict[str, Any] | None = None
    requires: dict[str, Any] | None = None


class ProblemConfig(Struct):
    target: str | list[str] | None = None
    options: dict[str, Any] | None = None
    auto: list[str] | None = None


#: The data layer checks a dataset's config, since it knows those keys.
SHAPES = {
    "dataset": dict,
    "problem": ProblemConfig,
    "regularizer": ProblemConfig,
    "solver": SolverConfig,
    "experiment": ExperimentConfig,
}
