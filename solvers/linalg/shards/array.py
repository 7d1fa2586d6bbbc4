"""Arrays with an entry for each row, whose rows stay in their shards.

An operation on the rows only notes what is to be computed. A sum over the rows then has every shard compute
what it needs, in one round trip. So code that is written for NumPy's arrays runs on these too, and a step
that NumPy cannot express goes through `by_rows` or `summed`, which simply call it on ordinary arrays.
"""

import operator
from collections.abc import Callable
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from solvers.linalg.data import Array
from solvers.runtime.errors import SolverError

NEEDS_ROWS = "it needs single rows, and these are in shards"
#: Scores that have been through so many sums and scalings are computed afresh from their weights. That bounds
#: the record of operations that is kept in case a shard is lost.
MOST_COMBINATIONS = 32


class Node:
    """How to compute a value on a shard. The arguments are constants, or nodes with lower keys."""

    __slots__ = ("arguments", "function", "key")

    def __init__(self, key: int, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.key, self.function, self.arguments = key, function, arguments


class Image(NamedTuple):
    """It says that an array is `function(w)` for a linear function, after so many combinations."""

    function: Callable[[Array], "Sharded"]
    w: Array
    combinations: int = 0


class Sharded(NDArrayOperatorsMixin):
    """`function(*arguments)` on each shard. It never changes: `a += b` makes a new array.

    Indices, such as those from `np.flatnonzero`, count from the first row of their own shard.
    """

    #: Whether the shards keep the value for as long as this object lives.
    is_kept = True
    image: Image | None = None

    def __init__(self, shards: Any, sample: Any, function: Callable[..., Any], *arguments: Any) -> None:
        #: The value on a shard with no rows, which has the right type and further axes.
        self.sample = sample
        #: Until this value is computed, it keeps alive those that it needs.
        self.inputs = [argument for argument in arguments if isinstance(argument, Sharded)]
        self.shards, self.node = shards, shards.node(function, arguments)
        shards.live[self.node.key] = self

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.shards.live[self.node.key] = self

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise SolverError("this step needs every row in one process, and the rows are in shards")

    def __bool__(self) -> bool:
        raise ValueError("the truth value of an array is ambiguous: use a.any() or a.all()")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, out: Any = None, **options: Any) -> Any:
        if method != "__call__" or out is not None:
            return NotImplemented
        if ufunc is np.matmul and isinstance(inputs[1], Sharded):
            return summed(ufunc, *inputs)
        result = by_rows(partial(ufunc, **options) if options else ufunc, *inputs)
        if image := _combined(ufunc, inputs):
            if image.combinations > MOST_COMBINATIONS:
                return linear_image(image.function, image.w)
            result.image = image
        return result

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        if function in _BY_ROWS:
            return by_rows(partial(function, **options), *arguments)
        if function in _SUMMED:
            return summed(function, *arguments)
        return _OTHERS[function](*arguments, **options) if function in _OTHERS else NotImplemented

    def _declined(self, _other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = _declined

    def __getitem__(self, rows: Any) -> "Sharded":
        if isinstance(rows, int | np.integer | np.ndarray):
            self.__array__()
        return by_rows(operator.getitem, self, rows)

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return (summed(len, self), *self.sample.shape[1:])

    @property
    def ndim(self) -> int:
        return int(self.sample.ndim)

    @property
    def dtype(self) -> Any:
        return self.sample.dtype

    @property
    def T(self) -> "Sharded":
        return self if self.ndim == 1 else by_rows(np.transpose, self)

    def astype(self, dtype: Any) -> "Sharded":
        return by_rows(np.asarray, self, dtype)

    def sum(self, axis: int | None = None) -> Any:
        return (by_rows if axis else summed)(np.sum, self, axis)

    def any(self) -> bool:
        return bool(np.count_nonzero(self))

    def all(self) -> bool:
        return not (self == 0).any()

    def max(self, axis: int | None = None) -> Any:
        return np.max(gathered(partial(np.max, axis=axis, initial=-np.inf), self.astype(float)), axis=0)

    def min(self, axis: int | None = None) -> Any:
        return -(-self.astype(float)).max(axis)

    def mean(self) -> float:
        total, count = summed(_total_and_count, self)
        return float(total / count)

    def std(self) -> float:
        return float(np.sqrt(((self - self.mean()) ** 2).mean()))


def by_rows(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, which treats each row by itself and returns an array or a tuple of them."""
    if (shards := _shards_of(arguments)) is None:
        return function(*arguments)
    with np.errstate(all="ignore"):
        sample = function(*(each.sample if isinstance(each, Sharded) else each for each in arguments))
    result = Sharded(shards, sample, function, *arguments)
    if not isinstance(sample, tuple):
        return result
    items = [
        Sharded(shards, item, operator.itemgetter(at), result) if isinstance(item, np.ndarray) else item
        for at, item in enumerate(sample)
    ]
    return getattr(sample, "_make", tuple)(items)


def gathered(function: Callable[..., Any], *arguments: Any) -> list[Any]:
    """What `function(*arguments)` returns on each shard, in the order of the shards."""
    shards = _shards_of(arguments)
    return [function(*arguments)] if shards is None else shards.gather(function, arguments)


def summed(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, which returns a sum over the rows or a tuple of such sums."""
    return reduce(_added, gathered(function, *arguments))


def linear_image(function: Callable[[Array], Any], w: Array) -> Any:
    """`function(w)` for a linear function, which lets a solver combine such arrays for ever."""
    result = function(w)
    result.image = Image(function, w.copy())
    return result


def _shards_of(arguments: tuple[Any, ...]) -> Any:
    for argument in arguments:
        if isinstance(argument, Sharded):
            return argument.shards
    return None


def _added(a: Any, b: Any) -> Any:
    return tuple(map(operator.add, a, b)) if isinstance(a, tuple) else a + b


def _combined(ufunc: Any, inputs: tuple[Any, ...]) -> Image | None:
    """The image that results, if this operation is a linear combination of images under one function."""
    images = [image for each in inputs if (image := getattr(each, "image", None))]
    if ufunc in (np.add, np.subtract):
        is_linear = len(images) == 2 and images[0].function == images[1].function
    else:
        factors = inputs if ufunc is np.multiply else inputs[1:] if ufunc is np.divide else ()
        is_linear = bool(images) and any(map(np.isscalar, factors))
    if not is_linear:
        return None
    w = ufunc(*(each if np.isscalar(each) else each.image.w for each in inputs))
    return Image(images[0].function, w, 1 + max(image.combinations for image in images))


def _total_and_count(values: Array) -> tuple[float, int]:
    return values.sum(), values.size


def _average(values: Sharded, weights: Sharded | None = None) -> float:
    return values.mean() if weights is None else float(weights @ values / weights.sum())


def _median(values: Sharded) -> float:
    """The lower of the middle two, where the count is even."""
    from solvers.linalg.shards.search import least_root

    return least_root(-len(values) / 2, 0.0, values, np.ones_like(values))


_BY_ROWS = {np.where, np.clip, np.tile, np.flatnonzero, np.nan_to_num, np.einsum}
_BY_ROWS |= {np.zeros_like, np.ones_like, np.full_like}
_SUMMED = {np.vdot, np.count_nonzero, np.bincount}
_OTHERS: dict[Any, Callable[..., Any]] = {
    np.sum: Sharded.sum,
    np.unique: lambda values: np.unique(np.concatenate(gathered(np.unique, values))),
    np.ptp: lambda values: values.max() - values.min(),
    np.average: _average,
    np.median: _median,
}
