"""A Cholesky factor of the Hessian in the variables that are in use, which follows them as they come and go.

Each change costs about as much as a solve (Gill, Golub, Murray and Saunders, 1974).
"""

import math
from typing import NamedTuple

import numpy as np

from solvers.linalg.cholesky import factorise
from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.runtime.compiled import vector_kernel

#: The entries of `Factor.counts`: the rows of U that are filled, and the work of sweeps since it was renewed.
ROWS, SWEPT = range(2)


class Factor(NamedTuple):
    """UᵀU is the Hessian with its ridges. A variable that has left keeps a row of the identity."""

    U: Array
    #: Each variable's row of U, or −1.
    places: Array
    counts: Array


@inlined
def empty_factor(H: Array) -> Factor:
    places = np.empty(len(H), np.int64)
    for v in range(len(H)):
        places[v] = -1
    return Factor(np.empty((len(H) + 16, len(H) + 16), H.dtype), places, np.zeros(2))


@inlined
def floor_of(H: Array) -> float:
    """The factor's diagonal is raised by this share, which outweighs the rounding errors of a singular H."""
    return 4e-6 if H.itemsize == 4 else 1e-14


@inlined
def work_of_renewal(used: int, changes: int) -> tuple[float, float]:
    """In the units of `Costs`, that of making so many changes, and of factorising anew."""
    return changes * used * (used / 20 + 8), used * used * (used / 250 + 1.2) + 300


@vector_kernel
def renew(factor: Factor, H: Array, l2: Array, is_used: Array, anew: bool) -> float:
    """Make it the factor for these variables. Return the work."""
    (U, places, counts), used, changes, floor = factor, 0, 0, floor_of(H)
    for v in range(len(H)):
        used, changes = used + is_used[v], changes + (is_used[v] != (places[v] >= 0))
    by_changes, afresh = work_of_renewal(used, changes)
    rows = 0 if anew or afresh < by_changes or counts[ROWS] > 1.3 * used + 8 else int(counts[ROWS])
    for v in range(len(H) if rows else 0):
        if places[v] >= 0 and not is_used[v]:
            a, lost = places[v], np.zeros(rows, H.dtype)
            for b in range(a + 1, rows):
                lost[b], U[a, b] = U[a, b], 0.0
            for b in range(a):
                U[b, a] = 0.0
            U[a, a], places[v] = 1.0, -1
            add_square(factor, lost, 1.0)
    for v in range(len(H)):
        if rows and places[v] < 0 and is_used[v]:
            column, pivot = forward(factor, H[v]), (1 + floor) * H[v, v] + l2[v]
            for b in range(rows):
                pivot -= column[b] * column[b]
            if rows == len(U) or not pivot > floor * H[v, v] / 4:
                rows = 0
                break
            for b in range(rows):
                U[b, rows] = column[b]
            U[rows, rows], places[v], counts[ROWS], rows = math.sqrt(pivot), rows, rows + 1, rows + 1
    if rows and counts[ROWS]:
        return by_changes
    at, block, ridges, rows = (
        np.empty(len(H) + 1, np.uint32),
        np.empty((used, used), H.dtype),
        np.empty(used),
        0,
    )
    for v in range(len(H)):
        at[rows], places[v], rows = v, rows if is_used[v] else -1, rows + is_used[v]
    for a in range(used):
        row = H[at[a]]
        ridges[a] = l2[at[a]] + floor * abs(row[at[a]])
        for b in range(a + 1):
            block[a, b] = row[at[b]]
    lower, counts[ROWS] = factorise(block, ridges), used
    for a in range(used):
        for b in range(a, used):
            U[a, b] = lower[b, a]
    return afresh


@inlined
def placed(factor: Factor, values: Array) -> Array:
    """These values of the variables, by the rows of U and in its precision."""
    out = np.zeros(int(factor.counts[ROWS]) + 1, factor.U.dtype)
    for v in range(len(values)):
        out[factor.places[v]] = values[v]
    return out[:-1]


@vector_kernel
def add_square(factor: Factor, z: Array, sign: float) -> None:
    """Add sign·zzᵀ to UᵀU, by rotations that overwrite z. If rounding forbids it, the factor is dropped."""
    real = z.dtype.type
    for a in range(len(z)):
        if z[a] != 0.0:
            row, rest, s = factor.U[a, a : len(z)], z[a:], z[a] / factor.U[a, a]
            if not 1.0 + sign * s * s > 1e-4:
                factor.counts[ROWS] = 0
                return
            c = math.sqrt(1.0 + sign * s * s)
            cosine, sine, signed = real(1 / c), real(s / c), real(sign * s / c)
            for b in range(len(row)):
                row[b], rest[b] = cosine * row[b] + signed * rest[b], cosine * rest[b] - sine * row[b]


@vector_kernel
def forward(factor: Factor, values: Array) -> Array:
    """Solve Uᵀy = these values."""
    y = placed(factor, values)
    for a in range(len(y)):
        row, rest = factor.U[a, a + 1 : len(y)], y[a + 1 :]
        y[a] = solved = y[a] / factor.U[a, a]
        for b in range(len(row)):
            rest[b] -= solved * row[b]
    return y


@inlined
def solve(factor: Factor, right: Array) -> Array:
    """For every variable, with zeros for those that are not in use."""
    y, x = forward(factor, right), np.empty(len(right))
    for a in range(len(y) - 1, -1, -1):
        row, rest, total = factor.U[a, a + 1 : len(y)], y[a + 1 :], y[a]
        for b in range(len(row)):
            total -= row[b] * rest[b]
        y[a] = total / factor.U[a, a]
    for v in range(len(x)):
        x[v] = y[factor.places[v]] if factor.places[v] >= 0 else 0.0
    return x
