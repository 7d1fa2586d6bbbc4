"""The shape of config files. A dataset's is checked where it is read, and a figure's where it is drawn."""

import warnings
from typing import Any, Literal, TypeAlias, TypedDict

import msgspec

from solvers.errors import InputError

Scale: TypeAlias = Literal["quick", "standard", "paper"]


class _Block(TypedDict, total=False):
    name: Any
    overrides: list[str] | None
    scales: dict[str, list[str] | None] | None


class _Experiment(_Block, total=False):
    description: Any
    include: list[str] | None
    parts: list[str] | None
    blocks: list[_Block] | None
    figures: list[dict[str, Any]] | None


class _Solver(TypedDict, total=False):
    target: str | list[str] | None
    settings: dict[str, Any] | None
    requires: dict[str, Any] | None


class _Problem(TypedDict, total=False):
    target: str | list[str] | None
    options: dict[str, Any] | None
    auto: list[str] | None


_SHAPES = {"experiment": _Experiment, "solver": _Solver, "problem": _Problem}
EXPERIMENT_KEYS = tuple(_Experiment.__annotations__)


def check_shape(group: str, spec: dict[str, Any], file: object) -> None:
    try:
        msgspec.convert(spec, _SHAPES.get(group, dict))
    except msgspec.ValidationError as error:
        raise InputError(f"in {file}: {str(error).replace('`$.', '`')}") from error
    for block in (spec.get("blocks") or []) if group == "experiment" else []:
        for key in sorted(block.keys() - _Block.__annotations__.keys()):
            warnings.warn(f"in {file}: a block has only name, overrides and scales, not {key}", stacklevel=2)
