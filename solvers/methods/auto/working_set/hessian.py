"""The risk's Hessian in some of its variables, from a sample of the rows.

Rows are drawn in proportion to their curvature and their leverage, since a uniform sample would miss the rare
features. A large Hessian is kept in single precision, and the features are centred so that this suffices.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from solvers.linalg.blocks import dense_row
from solvers.linalg.data import Array
from solvers.linalg.gram import add_square, bordered_gram
from solvers.linalg.narrow_gram import NARROW
from solvers.linalg.rows import DenseRows, Rows, row_entry, row_prefetch, row_span
from solvers.linalg.threads import split
from solvers.methods.auto.working_set.costs import LARGEST_DOUBLE
from solvers.methods.auto.working_set.risk import Risk
from solvers.runtime.compiled import vector_kernel
from solvers.runtime.interrupts import checkpoint

BLOCK_ENTRIES = 150_000  # A block of sampled rows stays in the second-level cache.
#: A column is almost constant if its mean is this share of its root mean square: the first where a Hessian is
#: summed entry by entry, and the second where BLAS sums it, which rounds less.
SCATTERED_CONSTANT, CONSTANT = 0.995, 0.9995
#: The class probabilities where there are no classes.
ONE_OUTPUT = np.zeros((0, 1), np.float32)
_ONE, _TWO, _THREE = np.uint64(1), np.uint64(2), np.uint64(3)


class Variables(NamedTuple):
    """Rows of the risk's arrays, in order of their class. Each class's intercept is the last of its own."""

    at: Array
    features: Array
    classes: Array
    #: For a weight the position of its class's intercept, and otherwise −1.
    owners: Array
    #: A weight's factor in the regularizer, and 0 for an intercept.
    penalised: Array

    @classmethod
    def of(cls, risk: Risk, weights: Array) -> "Variables":
        """These ascending weights, and any intercepts."""
        first = risk.d * risk.width
        at = np.concatenate((weights, np.arange(first, first + risk.outputs * risk.intercept)))
        if risk.outputs > 1:
            at = at[np.argsort(at % risk.width, kind="stable")]
        features, classes = np.divmod(at, risk.width)
        is_weight = at < first
        owners = classes.searchsorted(classes, "right") * (is_weight & risk.intercept) - 1
        factors = risk.factors.take(features, mode="clip") if len(risk.factors) else 1.0
        return cls(at, features, classes, owners, is_weight * factors)


class Gram(NamedTuple):
    """The lower triangle of Σ weightᵢ·(xᵢ − centre)(xᵢ − centre)ᵀ, where x has a last feature of 1."""

    matrix: Array
    centre: Array


@vector_kernel
def sample(
    curvatures: Array, weights: Array, importances: Array, count: float, u: float
) -> tuple[Array, Array]:
    """About so many rows, and the weight that each gets in an unbiased sum.

    The sampling is systematic: a row is drawn wherever the running sum of the chances passes a whole number.
    """
    chances, total, expected = np.empty(len(weights), np.float32), 0.0, 0.0
    for i in range(len(weights)):
        total += abs(curvatures[i]) * importances[i]
    for i in range(len(weights)):
        chances[i] = chance = abs(curvatures[i]) * importances[i] * (count / total)
        expected += chance if chance < 1.0 else 1.0
    rows, scale = np.empty(len(weights) + 1, np.int64), count / expected
    for i in range(len(weights) if 0.0 < total < np.inf else 0):
        rows[np.uint64(u)] = i
        u += chances[i] * scale if chances[i] * scale < 1.0 else 1.0
    factors = np.empty(int(u))
    for k in range(len(factors)):
        factors[k] = weights[rows[k]] / min(chances[rows[k]] * scale, 1.0)
    return rows[: len(factors)], factors


def gram(
    risk: Risk, features: Array, rows: Array, weights: Array, classes: Any = 0, p: Array = ONE_OUTPUT
) -> Gram:
    """In these variables, which ascend by class and then by feature.

    Unless it is empty, p has each of these rows' class probabilities, whose Hessian is diag(p) − ppᵀ.
    """
    size = len(features)
    scatters = risk.costs.of_scattered_row(size) <= risk.costs.of_row(size)
    is_double = size <= LARGEST_DOUBLE or risk.needs_double_precision
    if not is_double and (scatters or not risk.intercept):  # The columns are then not centred.
        is_double = _would_cancel(risk, features, SCATTERED_CONSTANT if scatters else CONSTANT)
    H = np.zeros((size, size), np.float64 if is_double else np.float32)
    risk.count_passes(len(rows) / risk.n)
    if scatters:
        slots = np.full((risk.outputs if len(p) else 1, risk.d + 1), -1, np.int32)
        slots[classes, features] = np.arange(size)
        scatter(risk.rows, rows, weights, p, slots, H)
        return Gram(H, np.zeros(size))
    if len(p):
        return _add_classes(risk, features, classes, rows, weights, p, H)
    if isinstance(risk.rows, DenseRows) and risk.d < min(NARROW, 1.5 * size):
        whole = bordered_gram(risk.rows, rows, weights, risk.X.threads)
        return Gram(whole[features].take(features, axis=1), np.zeros(size))
    centre = _centre(risk, features)
    _add_blocks(
        risk, features, rows, weights, centre, H, lambda total, block, _: add_square(total, block, 1.0)
    )
    return Gram(H, centre)


def _add_classes(
    risk: Risk, features: Array, classes: Array, rows: Array, weights: Array, p: Array, H: Array
) -> Gram:
    features, positions = np.unique(features, return_inverse=True)
    spans = [slice(*own) for own in pairwise(classes.searchsorted(np.arange(risk.outputs + 1)).tolist())]
    centre, p = _centre(risk, features), p.T.astype(H.dtype, "C")
    roots = np.sqrt(np.abs(p * (1 - p)))

    def add(total: Array, block: Array, part: slice) -> None:
        """A class's own block is summed apart, since p − p² would cancel."""
        columns, blocks = np.ascontiguousarray(block.T)[positions], []
        for k, own in enumerate(spans):
            scaled = columns[own] * roots[k, part]
            blocks.append(total[own, own] + scaled @ scaled.T)
            columns[own] *= p[k, part]
        add_square(total, columns.T, -1.0)
        for own, block in zip(spans, blocks, strict=True):
            total[own, own] = block

    _add_blocks(risk, features, rows, weights, centre, H, add)
    return Gram(H, centre[positions])


def _would_cancel(risk: Risk, features: Array, share: float) -> bool:
    """Whether two of these features, or one and the intercept, are almost constant."""
    (means, sizes, _), own = risk.columns, features[features < risk.d]
    return len(set(own[np.abs(means[own]) > share * sizes[own]])) + risk.intercept > 1


def _centre(risk: Risk, features: Array) -> Array:
    return risk.columns.means.take(features, mode="clip") * ((features < risk.d) & risk.intercept)


def _add_blocks(
    risk: Risk,
    features: Array,
    rows: Array,
    weights: Array,
    centre: Array,
    H: Array,
    add: Callable[[Array, Array, slice], None],
) -> None:
    """Sum into H by `add(total, block, part)`, where a block has centred rows times their weights' roots."""
    if not len(features):
        return
    step, roots = max(BLOCK_ENTRIES // len(H), 256), np.sqrt(weights)

    def work(first: int, last: int) -> Array:
        total = np.zeros_like(H) if first else H
        memory = np.empty((min(step, last - first), len(features)), H.dtype)
        for start in range(first, last, step):
            checkpoint()
            part = slice(start, min(start + step, last))
            block = memory[: part.stop - start]
            _gather(risk.rows, risk.d, rows[part], roots[part], features, centre, block)
            add(total, block, part)
        return total

    for other in split(risk.X.threads, len(rows), work, len(rows) * len(H))[1:]:
        H += other


@vector_kernel
def _gather(
    rows: Rows, d: int, which: Array, roots: Array, features: Array, centre: Array, out: Array
) -> None:
    size, scratch = len(features) - (features[-1] == d), np.zeros(d)
    for r in range(len(which)):
        row_prefetch(rows, which[min(r + 2, len(which) - 1)])
        row, root, target = dense_row(rows, which[r], scratch), roots[r], out[r]
        target[-1] = root
        if size == d:
            for v in range(d):
                target[v] = (row[v] - centre[v]) * root
        else:
            for v in range(size):
                target[v] = (row[np.uint64(features[v])] - centre[v]) * root


@vector_kernel
def scatter(rows: Rows, which: Array, weights: Array, p: Array, slots: Array, H: Array) -> None:
    """Add to H entry by entry. `slots` has, for each class and feature, its row of H or −1."""
    at, real = np.empty(len(H) + 1, np.uint32), H.dtype.type
    own, values = np.empty(len(H) + 1, H.dtype), np.empty(len(H) + 1, H.dtype)
    for r in range(len(which)):
        (start, stop), count = row_span(rows, which[r]), np.uint64(0)
        for kind in range(len(slots) if weights[r] > 0.0 else 0):
            first, chance = count, p[r, kind] if len(p) else 0.0
            weight = real(weights[r] * chance if len(p) else weights[r])
            for entry in range(start, stop):
                j, value = row_entry(rows, which[r], entry)
                at[count], own[count] = slots[kind, j], value
                count += np.uint64(slots[kind, j] >= 0)
            at[count], own[count] = slots[kind, -1], 1.0
            count += np.uint64(slots[kind, -1] >= 0)
            for k in range(first, count):
                values[k] = own[k] * real(1.0 - chance)
            rest = first + (count - first) % np.uint64(4)
            for k in range(first, rest):
                u, scale = at[k], weight * own[k]
                for before in range(np.uint64(k + 1)):
                    H[u, at[before]] += scale * values[before]
            # Four rows of H share a loop, whose length the processor cannot foresee. It passes the diagonal.
            for k in range(np.int64(rest), np.int64(count), 4):
                one = np.uint64(k)
                u, q, s, t = at[one], at[one + _ONE], at[one + _TWO], at[one + _THREE]
                a, b, c, d = own[one], own[one + _ONE], own[one + _TWO], own[one + _THREE]
                for before in range(np.uint64(k + 4)):
                    v, value = at[before], weight * values[before]
                    H[u, v] += a * value
                    H[q, v] += b * value
                    H[s, v] += c * value
                    H[t, v] += d * value
            for k in range(first, count if len(p) else first):
                values[k] = own[k] * real(-chance)


@vector_kernel
def decouple(H: Array, owners: Array, centre: Array) -> None:
    """Complete H from its lower triangle, and move the centre so that no weight meets its own intercept.

    `owners` holds the position of each variable's intercept, or −1 for an intercept or without them.
    """
    size = len(H)
    for top in range(0, size, 16):
        for v in range(top, size):
            for u in range(top, min(top + 16, v)):
                H[u, v] = H[v, u]
    shifts, is_moved = np.zeros(size, H.dtype), False
    for v in range(size):
        if owners[v] >= 0 and H[owners[v], owners[v]] > 0.0:
            shifts[v] = H[v, owners[v]] / H[owners[v], owners[v]]
            centre[v], is_moved = centre[v] + shifts[v], True
    if not is_moved:
        return
    for u in range(size):
        row, first = H[u], 0
        while first < size:
            last = max(owners[first], first)
            span, moved, own = row[first:last], shifts[first:last], row[last]
            for v in range(last - first):
                span[v] -= own * moved[v]
            first = last + 1
    for u in range(size):
        if owners[u] >= 0:
            row, own, shift = H[u], H[owners[u]], shifts[u]
            for v in range(size):
                row[v] -= shift * own[v]
