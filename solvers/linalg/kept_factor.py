"""A Cholesky factor of a matrix in the variables that are in use, which follows them as they come and go.

Each change costs about as much as a solve (Gill, Golub, Murray and Saunders, 1974). Work is in nanoseconds.
"""

import math
from typing import NamedTuple

import numpy as np

from solvers.linalg.cholesky import factorise
from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.runtime.compiled import inner

SPARE_ROWS = 16


class Factor(NamedTuple):
    """UᵀU is the matrix with its ridges. A variable that has left keeps a row of the identity."""

    U: Array
    #: Each variable's row of U, or −1.
    places: Array
    #: Its one entry is the number of rows that are filled. At 0 there is no factor, and `places` is void.
    rows: Array


@inlined
def no_factor(H: Array) -> Factor:
    size = len(H) + SPARE_ROWS
    return Factor(np.empty((size, size), H.dtype), np.zeros(len(H), np.int64), np.zeros(1, np.int64))


@inlined
def floor_of(H: Array) -> float:
    """The factor's diagonal is raised by this share, which outweighs the rounding errors of a singular H."""
    return 4e-6 if H.itemsize == 4 else 1e-14


@inlined
def work_of_factorising(size: int) -> float:
    return size * size * (size / 250 + 1.2) + 300


@inner
def work_of_renewal(factor: Factor, is_used: Array) -> tuple[float, bool]:
    """That of the cheaper way to a factor for these variables, and whether it is to change this one."""
    used = changes = 0
    for v in range(len(is_used)):
        used, changes = used + is_used[v], changes + (is_used[v] != (factor.places[v] >= 0))
    work, afresh = changes * used * (used / 20 + 8), work_of_factorising(used)
    return (work, True) if work < afresh and 0 < factor.rows[0] <= 1.3 * used + 8 else (afresh, False)


@inner
def renew(factor: Factor, H: Array, ridges: Array, is_used: Array) -> float:
    """Make it the factor for these variables, and return the work. Those that stay keep their old ridges."""
    work, is_kept = work_of_renewal(factor, is_used)
    factor.rows[0] *= is_kept
    for v in range(len(H)):
        if factor.rows[0] and factor.places[v] >= 0 and not is_used[v]:
            _remove(factor, v)
    for v in range(len(H)):
        if factor.rows[0] and factor.places[v] < 0 and is_used[v]:
            _append(factor, H, ridges[v], v)
    if not factor.rows[0]:
        _factorise(factor, H, ridges, is_used)
    return work


@inlined
def _remove(factor: Factor, v: int) -> None:
    U, place, lost = factor.U, factor.places[v], np.zeros(factor.rows[0])
    for a in range(place):
        U[a, place] = 0.0
    for b in range(place + 1, len(lost)):
        lost[b], U[place, b] = U[place, b], 0.0
    U[place, place], factor.places[v] = 1.0, -1
    _rotate(factor, lost, 1.0)


@inlined
def _append(factor: Factor, H: Array, ridge: float, v: int) -> None:
    """The factor is dropped if it is full, or if rounding has left it at odds with H."""
    row, own = H[v], np.empty(len(H))
    for u in range(len(H)):
        own[u] = row[u]
    column, pivot = _forward(factor, own), (1 + floor_of(H)) * own[v] + ridge
    for a in range(len(column)):
        pivot -= column[a] * column[a]
    place, factor.rows[0] = len(column), 0
    if place < len(factor.U) and pivot > floor_of(H) * own[v] / 4:
        for a in range(place):
            factor.U[a, place] = column[a]
        factor.U[place, place], factor.places[v], factor.rows[0] = math.sqrt(pivot), place, place + 1


@inlined
def _factorise(factor: Factor, H: Array, ridges: Array, is_used: Array) -> None:
    at, size = np.empty(len(H), np.uint32), 0
    for v in range(len(H)):
        at[size], factor.places[v] = v, size if is_used[v] else -1
        size += is_used[v]
    block, raised = np.empty((size, size), H.dtype), np.empty(size)
    for a in range(size):
        row = H[at[a]]
        raised[a] = ridges[at[a]] + floor_of(H) * abs(row[at[a]])
        for b in range(a + 1):
            block[a, b] = row[at[b]]
    lower, factor.rows[0] = factorise(block, raised), size
    for a in range(size):
        for b in range(a, size):
            factor.U[a, b] = lower[b, a]


@inner
def add_square(factor: Factor, z: Array, sign: float) -> None:
    """Follow the change of the matrix by sign·zzᵀ. If rounding forbids that, the factor is dropped."""
    if factor.rows[0]:
        _rotate(factor, _placed(factor, z), sign)


@inner
def _rotate(factor: Factor, z: Array, sign: float) -> None:
    for a in range(len(z)):
        if z[a] != 0.0:
            row, rest, s = factor.U[a, a : len(z)], z[a:], z[a] / factor.U[a, a]
            if not 1.0 + sign * s * s > 1e-4:
                factor.rows[0] = 0
                return
            c = 1 / math.sqrt(1.0 + sign * s * s)
            for b in range(len(row)):
                row[b], rest[b] = c * row[b] + sign * c * s * rest[b], c * rest[b] - c * s * row[b]


@inlined
def solve(factor: Factor, right: Array) -> Array:
    """With a factor that was just renewed. The variables that are not in use get 0."""
    y, x = _forward(factor, right), np.empty(len(right))
    for a in range(len(y) - 1, -1, -1):
        row, rest, total = factor.U[a, a + 1 : len(y)], y[a + 1 :], y[a]
        for b in range(len(row)):
            total -= row[b] * rest[b]
        y[a] = total / factor.U[a, a]
    for v in range(len(x)):
        x[v] = y[factor.places[v]] if factor.places[v] >= 0 else 0.0
    return x


@inner
def _forward(factor: Factor, right: Array) -> Array:
    y = _placed(factor, right)
    for a in range(len(y)):
        row, rest = factor.U[a, a + 1 : len(y)], y[a + 1 :]
        y[a] = solved = y[a] / factor.U[a, a]
        for b in range(len(row)):
            rest[b] -= solved * row[b]
    return y


@inlined
def _placed(factor: Factor, values: Array) -> Array:
    """These values of the variables, by the rows of U. Those with no row go to a spare last entry."""
    out = np.zeros(factor.rows[0] + 1)
    for v in range(len(values)):
        out[factor.places[v]] = values[v]
    return out[:-1]
