"""Rough costs in nanoseconds, from the shape of the data. They only choose between ways of doing a job."""

import math
from typing import NamedTuple

from solvers.linalg.blocks import LANES, padded

LARGEST_HESSIAN = 4000  # It takes 64 MB.
LARGEST_DOUBLE = 100  # Up to this size, a Hessian in double precision costs little more than in single.
#: A Hessian's sample has at least so many rows for each variable, and more if they cost under so many passes.
LEAST_ROWS, SAMPLE_PASSES = 3, 2.0
MOST_ROWS = 300  # With so many for each variable, the sampling error is less than the curvatures' drift.
#: A dense Hessian may cost so many passes over sparse or dense data. Beyond that, coordinate steps on the
#: data are cheaper. They converge more slowly on dense data, whose features are more correlated.
SPARSE_PASSES, DENSE_PASSES = 25, 120
SWEEPS = 100  # It may also cost so many sweeps of those steps, which with several classes are far dearer.
PATH_EXCESS = 4  # A Hessian that serves several λ may cost so many times as much.
OF_STEP = 100_000  # The calls from Python in a step.


class Costs(NamedTuple):
    n: int
    d: int
    entries: int
    dense: bool
    outputs: int

    def of_pass(self, points: int = 1) -> float:
        width = padded(self.outputs) * points
        per_entry = (0.3 if self.dense else 1.0) * max(1.2 * width / LANES, 1.0)
        return self.entries * per_entry + self.n * (2.0 * width + 4.0) + 30_000

    def of_scattered_row(self, size: int) -> float:
        """That of adding a row to a Hessian of this size entry by entry."""
        length, K = self.entries / self.n, self.outputs
        return (
            math.inf if self.dense else 0.4 * (length * max(size / self.d, 1) + K + 3) ** 2 + (K - 1) * length
        )

    def of_row(self, size: int) -> float:
        """That of adding a row to a Hessian of this size, by BLAS or entry by entry."""
        gathering = 0.5 * (size + self.entries / self.n) + size * (self.outputs > 1) + 5
        return min(size**2 / (100 if size > LARGEST_DOUBLE else 40) + gathering, self.of_scattered_row(size))

    def sample_size(self, size: int, points: int = 1, effort: float = 1.0) -> float:
        budget = effort * SAMPLE_PASSES * self.of_pass(points) + _of_using(size)
        rows = max(LEAST_ROWS * size, min(budget / self.of_row(size), effort * MOST_ROWS * size))
        return self.n if 2 * rows > self.n else rows

    def of_hessian(self, size: int, points: int = 1, effort: float = 1.0) -> float:
        return self.sample_size(size, points, effort) * self.of_row(size) + _of_using(size)

    def limit(self, points: int = 1, swept: float = 0.0) -> float:
        """The most that a dense Hessian may cost, if a sweep would visit this many weights per feature."""
        of_sweep = swept * self.entries * min(self.outputs, 2)
        return max((DENSE_PASSES if self.dense else SPARSE_PASSES) * self.of_pass(points), SWEEPS * of_sweep)


def of_factorising(size: int) -> float:
    return size**3 / 250


def _of_using(size: int) -> float:
    return of_factorising(size) + 3 * size**2 + 40_000


def of_learning(size: int) -> float:
    """That of a step under the L1 norm, beside its pass and its subproblem."""
    return 0.15 * size**2 + OF_STEP
