"""Overrides in Hydra's grammar, and the typed request for one cell that a choice of their values makes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, Literal, TypeAlias

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, QuotedString
from hydra.errors import HydraException

from harness.config.catalog import CONF, GROUPS, Catalog, read_yaml, unknown
from harness.config.typed import bounded, typed
from solvers.errors import InputError

#: The values that each key sweeps over. A key that begins with + adds its values to an experiment's.
Axes: TypeAlias = dict[str, list[Any]]
COMMAND_KEYS = ("experiment", "scale", "name")


@dataclass(frozen=True)
class Request:
    """One cell as it was asked for, before any data is read."""

    dataset: str
    dataset_options: Mapping[str, Any]
    problem: str | None
    problem_options: Mapping[str, Any]
    solver: str
    settings: Mapping[str, Any]
    lam: float
    C: float | None
    seed: int
    repeat: int
    repeat_misses: bool
    tol: float
    stop: str
    threads: int
    alone: bool
    test: bool | None
    label: str | None
    stand_ins: str
    cut: bool
    seconds: float | None
    iterations: int | None
    reference_seconds: float
    reference_tol: float


@cache
def defaults() -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in read_yaml(CONF / "config.yaml").items():
        flat |= {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def parse(texts: Iterable[str], catalog: Catalog, built_in: bool = False) -> Axes:
    """With `built_in`, the texts are from a config of ours, whose names mean our configs."""
    axes: Axes = {}
    for text in texts:
        override = _parse(str(text))
        key = override.key_or_group
        group, dot, _ = key.partition(".")
        if key not in (*defaults(), *COMMAND_KEYS) and not (dot and group in GROUPS[:3]):
            raise unknown("key", key, [*defaults(), *COMMAND_KEYS])
        values = _values(override, catalog.names(key, built_in) if key in GROUPS else [])
        if key in GROUPS:
            values = [
                v if v is None and key == "problem" else catalog.key(key, str(v), built_in) for v in values
            ]
        axes[f"+{key}" if override.is_add() and key in GROUPS[:3] else key] = values
    if "lam" in axes and "C" in axes:
        raise InputError("give lam or C, not both: λ = 1/(Cn)")
    return axes


def layered(*layers: Axes) -> Axes:
    """Later layers win, and lam and C replace each other."""
    merged: Axes = {}
    for layer in layers:
        if "lam" in layer:
            merged.pop("C", None)
        merged |= layer
    return merged


def requests(axes: Axes) -> Iterator[Request]:
    for values in product(*axes.values()):
        config = defaults() | dict(zip(axes, values, strict=True))
        for repeat in range(bounded("repeats", config["repeats"], int)):
            yield _request(config, repeat)


def _request(config: Mapping[str, Any], repeat: int) -> Request:
    def under(group: str) -> dict[str, Any]:
        return {key.partition(".")[2]: value for key, value in config.items() if key.startswith(f"{group}.")}

    def number(key: str, kind: Any, zero: bool = False) -> Any:
        return bounded(key, config[key], kind, zero=zero)

    return Request(
        dataset=config["dataset"],
        dataset_options=under("dataset"),
        problem=config["problem"],
        problem_options=under("problem"),
        solver=config["solver"],
        settings=under("solver"),
        lam=number("lam", float),
        C=number("C", float | None),
        seed=_seed(number("seed", int, zero=True) + repeat),
        repeat=repeat,
        repeat_misses=typed("repeat_misses", config["repeat_misses"], bool),
        tol=number("tol", float, zero=True),
        stop=typed("stop", config["stop"], Literal["gap", "optimum"]),
        threads=number("threads", int),
        alone=typed("alone", config["alone"], bool),
        test=typed("test", config["test"], bool | None),
        label=None if config["label"] is None else str(config["label"]),
        stand_ins=typed("stand_ins", config["stand_ins"], Literal["auto", "published"]),
        cut=typed("cut", config["cut"], bool),
        seconds=number("budget.seconds", float | None),
        iterations=number("budget.iterations", int | None, zero=True),
        reference_seconds=number("reference.seconds", float, zero=True),
        reference_tol=number("reference.tol", float, zero=True),
    )


def _seed(seed: int) -> int:
    if seed >= 2**63:
        raise InputError(f"seed must be below 2**63, not {seed}")
    return seed


@cache
def _parse(text: str) -> Override:
    try:
        override = OverridesParser.create().parse_override(text)
    except HydraException as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"cannot read the override '{text}', which should be key=value: {cause}") from error
    if override.is_delete() or override.is_interval_sweep():
        raise InputError(f"cannot use the override '{text}': give a value, a list a,b,c or a range(…)")
    return override


def _values(override: Override, names: list[str]) -> list[Any]:
    value = override.value()
    if isinstance(value, Glob):
        values = value.filter(names)
    elif override.is_sweep_override():
        values = [_unquoted(element) for element in override.sweep_iterator()]
    else:
        values = [value]
    if not values:
        raise InputError(f"the override '{override.input_line}' selects no value")
    return values


def _unquoted(value: Any) -> Any:
    if isinstance(value, list):
        return [_unquoted(element) for element in value]
    return value.text if isinstance(value, QuotedString) else value
