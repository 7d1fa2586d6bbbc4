"""The argument `penalty_factor`. Where it only rescales the columns, that is done, so any solver takes it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from solvers.api.limits import check_memory
from solvers.linalg.data import Array
from solvers.problems.linear.composite import Composite
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import unknown

#: The certificate holds about so many dense arrays of the rows times the unpenalised features.
FREE_ARRAYS = 5


def checked_factors(given: Any, names: list[Any] | None, width: int) -> Array:
    """A factor for each column. A dict or a pandas series gives them by name, and the others get 1."""
    names = list(range(width)) if names is None else names
    keys = list(given.keys()) if hasattr(given, "iloc") else None
    if isinstance(given, Mapping) or (keys and (keys != list(range(width)) or set(keys) == set(names))):
        for name in set(given.keys()).difference(names):
            raise unknown("column in penalty_factor:", str(name), list(map(str, names)))
        given = [given.get(name, 1.0) for name in names]
    try:
        factors = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"penalty_factor must hold numbers: {error}") from None
    if factors.shape != (width,):
        raise InputError(f"penalty_factor has shape {factors.shape}, and X has {width} features")
    for j in np.flatnonzero(~(factors >= 0))[:1]:
        raise InputError(f"the penalty_factor of column {names[j]!r} is {factors[j]}: it must be at least 0")
    return factors


def split_factors(problem: Any, factors: Array) -> tuple[Array, Array | None]:
    """A multiplier for each column, and the factors that are left for the regularizer, if any.

    An infinite factor makes its column 0.
    """
    penalty = problem.scaled_regularizer() if hasattr(problem, "regularizer") else None
    if penalty is None or penalty.norm is None:
        raise InputError("penalty_factor needs the regularizer l2, l1, elastic_net or group_l1")
    labels = penalty.norm.labels
    if labels is not None and (factors != factors[np.unique(labels, return_index=True)[1]][labels]).any():
        raise InputError("under group_l1, the features of a group must have the same penalty_factor")
    rescaled = factors == np.inf if penalty.weight and penalty.strength else factors > 0
    multipliers = np.where(rescaled, factors, 1.0) ** (-1.0 if penalty.weight else -0.5)
    if ((left := np.where(rescaled, 1.0, factors)) == 1).all():
        return multipliers, None
    if not isinstance(problem, Composite):
        raise InputError(
            "a penalty_factor of 0, or one under elastic_net, needs a loss that is a mean over rows, "
            "such as logistic, hinge or crammer_singer"
        )
    entries = problem.n * np.count_nonzero(left == 0) * problem.scores_per_row() ** 2
    check_memory(8 * FREE_ARRAYS * entries, "the certificate of so many unpenalised features")
    return multipliers, left
