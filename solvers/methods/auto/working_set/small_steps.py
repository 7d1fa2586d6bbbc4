"""The Newton steps that `small` compiles into its loop. Each moves x in place, given the gradient there."""

from typing import Any, NamedTuple

import numpy as np

from solvers.linalg.cholesky import factorise, substitute
from solvers.linalg.data import Array
from solvers.linalg.kept_factor import no_factor
from solvers.linalg.machine import inlined
from solvers.linalg.narrow_gram import narrow_gram
from solvers.linalg.rows import Rows, SparseRows
from solvers.losses.row_function import RowFunction
from solvers.methods.auto.working_set.certificate import Constants
from solvers.methods.auto.working_set.hessian import scatter
from solvers.methods.auto.working_set.sparse_model import Columns, Curved, column_step
from solvers.methods.auto.working_set.subproblem import minimise_from
from solvers.methods.coordinate.sweeps import shuffle

MOST_SWEEPS = 100  # Columns that need more are so correlated that a dense Hessian is quicker.
whole: Any = np.int64  # For a literal argument, numba would compile a second copy of the callee.


class Task(NamedTuple):
    rows: Rows
    y: Array
    weights: Array
    loss: RowFunction
    block_rows: int
    every_row: Array
    #: The shape in which `evaluate` takes a point.
    shape: tuple[int, ...]
    curvatures: Array
    #: As in `Curved`, where columns are swept.
    lengths: Array
    #: As in `Variables`, but with intercepts even where they stay 0.
    at: Array
    owners: Array
    #: `Objective.scale`, and the columns and constants that `certify` takes.
    scale: float
    sizes: Array
    parts: Array
    constants: Constants
    tol: float
    most_steps: int


@inlined
def fill_hessian(task: Task, dense: Array | None, slots: Array | None, H: Array) -> None:
    """Fill in the lower triangle, with a Gram matrix for each pair of classes."""
    order, width, weighted = len(task.sizes) + 1, task.constants.width, np.empty(len(task.y))
    for one in range(task.constants.outputs):
        for other in range(one + 1):
            for i in range(len(weighted)):
                if len(task.shape) == 1:
                    weighted[i] = task.weights[i] * task.curvatures[i]
                else:
                    p, q = task.curvatures[i * width + one], np.float64(task.curvatures[i * width + other])
                    weighted[i] = task.weights[i] * p * ((one == other) - q)
            if dense is not None:
                block = narrow_gram(dense, task.every_row, weighted, weighted[:0])
            if slots is not None:
                block = np.zeros((order, order))
                scatter(task.rows, task.every_row, weighted, np.empty((0, 1), np.float32), slots, block)
            for u in range(order):
                for v in range(u + 1):
                    entry = block[u, v] if u < order - 1 or task.constants.intercept else 0.0
                    H[one * order + u, other * order + v] = H[one * order + v, other * order + u] = entry


@inlined
def ridge_step(H: Array, at: Array, owners: Array, l2: float, slope: Array, x: Array) -> None:
    ridges = np.empty(len(at))
    for v in range(len(at)):
        ridges[v] = l2 if owners[v] >= 0 else 0.0
        slope[v] += ridges[v] * x[at[v], 0]
    step = substitute(factorise(H, ridges), slope)
    for v in range(len(at)):
        x[at[v], 0] -= step[v]


@inlined
def lasso_step(
    H: Array,
    at: Array,
    owners: Array,
    centre: Array,
    l1: float,
    l2: float,
    accuracy: Array,
    slope: Array,
    x: Array,
) -> None:
    """In the subproblem, an intercept's variable is its step at the centre."""
    terms = np.zeros((4, 1, len(at)))
    for v in range(len(at)):
        terms[1, 0, v] = slope[v]
        if owners[v] >= 0:
            terms[0, 0, v], terms[1, 0, v] = x[at[v], 0], slope[v] - centre[v] * slope[owners[v]]
            terms[2, 0, v], terms[3, 0, v] = l1, l2
    minimise_from(whole(0), whole(0), l1 < 0, H, no_factor(H), terms, accuracy, 0.0)
    for v in range(len(at)):
        if owners[v] >= 0:
            x[at[owners[v]], 0] -= centre[v] * (terms[0, 0, v] - x[at[v], 0])
            x[at[v], 0] = terms[0, 0, v]
        else:
            x[at[v], 0] += terms[0, 0, v]


@inlined
def sparse_step(
    task: Task, stored: SparseRows, l1: float, l2: float, share: float, slope: Array, x: Array
) -> tuple[int, float]:
    """For one output, in the weights in use or past λ. Return the sweeps, and their share of the data."""
    at, size, given = np.empty(len(x), np.int64), 0, task.constants
    for j in range(len(x) - 1):
        at[size] = j
        size += x[j, 0] != 0.0 or abs(slope[j]) > l1
    at = at[:size]
    shuffle(at, whole(size))
    read = 0.0
    for column in at:
        read += (stored.indptr[column + 1] - stored.indptr[column]) / len(stored.values)
    columns = Columns(stored, at, at, np.ones(size))
    curved = Curved(
        task.weights, task.curvatures, task.lengths, given.outputs, given.width, given.intercept, task.scale
    )
    goals = 0.7 * task.tol * l1, share, whole(MOST_SWEEPS)
    return column_step(columns, curved, x.reshape(-1), slope, l1, l2, *goals, np.arange(size))[1], read
