"""The exact line search across shards, which sends a few rounds of sums and never the knots."""

import math
from typing import Any

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.shards.array import gathered
from solvers.runtime.compiled import kernel

BINS = 512
_MAGNITUDE = 2**63 - 1


def least_root(slope: float, curvature: float, knots: Any, jumps: Any, high: float = math.inf) -> float:
    """The least η at which Φ′(η) = slope + curvature·η + Σ{jumps[k]: knots[k] ≤ η} is no longer negative.

    That is known to be at most `high`. Each round sums the jumps in bins of the knots, and the next round
    divides the one bin in which Φ′ changes its sign. Ten million knots take about four rounds.
    """
    low = -math.inf
    while True:
        parts = np.array(gathered(_histogram, knots, jumps, low, high))
        sums, least, most = parts[:, 0].sum(axis=0), parts[:, 1].min(axis=0), parts[:, 2].max(axis=0)
        sums, least, most = (values[least <= most] for values in (sums, least, most))
        slopes = slope + np.append(0.0, np.cumsum(sums))
        at = int(np.count_nonzero(slopes[1:] + curvature * most < 0))
        slope = float(slopes[at])
        if at == len(sums) or (curvature and slope + curvature * least[at] >= 0):
            return min(-slope / curvature, high) if curvature else high
        low, high = float(least[at]), float(most[at])
        if low == high:
            return low


def _histogram(knots: Array, jumps: Array, low: float, high: float) -> Array:
    """For each bin from `low` to `high`: the sum of its jumps, its least knot and its greatest.

    The bins hold equally many floating-point numbers, so no scale of the knots needs more than eight rounds.
    """
    first, last = (int(bits) for bits in np.array([low, high]).view(np.int64))
    first, last = (bits if bits >= 0 else -(bits & _MAGNITUDE) for bits in (first, last))
    shift = ((last - first) // BINS).bit_length()
    bins = np.repeat([[0.0], [math.inf], [-math.inf]], BINS + 1, axis=1)
    _fill(knots, knots.view(np.int64), jumps, low, high, first >> shift, shift, bins)
    return bins


@kernel
def _fill(
    knots: Array, bits: Array, jumps: Array, low: float, high: float, first: int, shift: int, bins: Array
) -> None:
    for k in range(len(knots)):
        if low <= knots[k] <= high:
            at = ((bits[k] if bits[k] >= 0 else -(bits[k] & _MAGNITUDE)) >> shift) - first
            bins[0, at] += jumps[k]
            bins[1, at], bins[2, at] = min(bins[1, at], knots[k]), max(bins[2, at], knots[k])
