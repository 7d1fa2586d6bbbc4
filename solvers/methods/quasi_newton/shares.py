"""The quadratic program behind the certificate, by Mehrotra's predictor-corrector method."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from solvers.data import Array

STEPS = 50


def best_shares(Q: Array, c: Array, groups: Array) -> Array:
    """Minimise ½γᵀQγ + ⟨c, γ⟩ over γ ≥ 0 whose sum within each group is at most 1.

    Q is singular and badly scaled when λ is small, which stalls coordinate descent but not an interior-point
    method. Every iterate is feasible, so stopping early only loosens the certificate.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    k, mates = len(c), np.nonzero(group[:, None] == group)

    def stacked(shares: Array) -> Array:
        """The shares, then minus each group's sum."""
        return np.concatenate([shares, -np.bincount(group, shares)])

    room = stacked(0.5 / sizes[group])  # How far each constraint is from binding.
    room[k:] += 1.0
    prices = np.full(len(room), 1.0 + float(np.abs(Q @ room[:k] + c).max()))
    for _ in range(STEPS):
        gradient, ratios, gap = Q @ room[:k] + c, prices / room, float(room @ prices)
        system = Q.copy()
        system[mates] += ratios[k:][group[mates[0]]]
        system[np.diag_indices(k)] = system.diagonal() * (1 + 1e-14) + ratios[:k]
        factor, failed = dpotrf(system.T, overwrite_a=True, clean=False)
        if failed or gap <= 1e-12 * k:
            break
        targets = np.zeros(len(room))
        for predicting in (True, False):
            pull = targets / room
            move = stacked(dpotrs(factor, pull[:k] - pull[k:][group] - gradient)[0])
            reprice = pull - prices - ratios * move
            step = 0.995 / max(0.995, -float(np.min(move / room)), -float(np.min(reprice / prices)))
            if predicting:
                left = float((room + step * move) @ (prices + step * reprice))
                targets = (left / gap) ** 3 * gap / len(room) - step * move * reprice
        room, prices = room + step * move, prices + step * reprice
    return np.asarray(room[:k] / np.maximum(np.bincount(group, room[:k]), 1.0)[group])
