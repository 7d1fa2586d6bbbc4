"""The `key=value` words of `riskbench fit` and `riskbench predict`."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

import msgspec

from harness.config.schema import Count, Flag, Positive, Whole, shaped
from harness.data.preprocessing.recipe import Recipe
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

#: These are the `dataset.KEY` settings of each command. Those that scale the data or change its labels are
#: not among them, since a model file would not know of them.
PREDICT_KEYS = ("keep", "header", "decimal", "sheet", "first_index")
FIT_KEYS = (*PREDICT_KEYS, "ignore", "categorical", "weight", "test_fraction", "split_seed", "sample", "rows")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    problem: str | None = None
    regularizer: str | None = None
    lam: (
        Annotated[Positive | list[Positive], msgspec.Meta(description="a positive number or several")] | None
    ) = None
    C: Positive | None = None
    lams: Count | None = None
    cv: Annotated[int, msgspec.Meta(ge=2, description="a whole number of 2 or more")] = 5
    scoring: str | None = None
    rule: Literal["best", "1se"] = "best"
    standardize: Flag = True
    intercept: Flag = True
    class_weight: Any = None
    solver: str = "auto"
    tol: Positive = 1e-6
    threads: int = 1
    seed: Whole = 0
    max_seconds: Positive | None = msgspec.field(default=None, name="budget.seconds")
    max_iterations: Count | None = msgspec.field(default=None, name="budget.iterations")
    problem_options: dict[str, Any] = {}
    solver_options: dict[str, Any] = {}


def fit_settings(words: list[str], label: str | None) -> tuple[Settings, Recipe]:
    given = _values(words)
    recipe = _recipe(given, label, FIT_KEYS)
    for group in ("problem", "solver"):
        given[f"{group}_options"] = _taken(given, group)
    given["problem_options"] |= _taken(given, "regularizer")
    for key in ("regularizer", "intercept"):  # `riskbench run` has these as options of the problem.
        if key in given["problem_options"]:
            given[key] = given["problem_options"].pop(key)
    if len(both := [key for key in ("lam", "C", "lams") if given.get(key) is not None]) > 1:
        raise InputError(f"give {both[0]} or {both[1]}, and not both")
    return shaped("", given, Settings, strict=False), recipe


def predict_recipe(words: list[str], label: str | None) -> Recipe:
    given = _values(words)
    recipe = _recipe(given, label, PREDICT_KEYS)
    for key in given:
        raise unknown("key", key, [f"dataset.{known}" for known in PREDICT_KEYS])
    return recipe


def _values(words: list[str]) -> dict[str, Any]:
    """A list such as `lam=1e-3,1e-2` is one value here, and no sweep."""
    if not words:
        return {}
    from harness.config.grammar import read, values_of

    found = {override.key_or_group: values_of(override, []) for override in map(read, words)}
    return {key: values[0] if len(values) == 1 else values for key, values in found.items()}


def _taken(given: dict[str, Any], group: str) -> dict[str, Any]:
    return {key.partition(".")[2]: given.pop(key) for key in list(given) if key.startswith(f"{group}.")}


def _recipe(given: dict[str, Any], label: str | None, keys: Collection[str]) -> Recipe:
    own = _taken(given, "dataset")
    for key in own.keys() - keys:
        raise unknown("key", f"dataset.{key}", [f"dataset.{known}" for known in keys])
    return Recipe.of(own | {"label_column": label})
