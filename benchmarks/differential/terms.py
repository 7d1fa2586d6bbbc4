"""The penalties of the linear problems, and the risks that are no mean over rows."""

from collections.abc import Callable
from decimal import Decimal
from itertools import product
from operator import truediv
from typing import Any

import cvxpy as cp
import numpy as np

from benchmarks.differential.exact import ZERO, exact, positive, sum_w_log_w
from benchmarks.differential.linear_model import Term
from solvers.linalg.data import Array


def ranking(y: Array) -> Term:
    above, below = np.nonzero(y[:, None] > y)
    return Term(
        lambda f: cp.mean(cp.pos(1 - f[above] + f[below])), lambda f: positive(1 - f[above] + f[below]).mean()
    )


def f1(y: Array) -> Term:
    """The worst 1 − F1 plus gain, over labelings that miss b positives and take c negatives."""
    P, N = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    pairs = list(product(range(len(P) + 1), range(len(N) + 1)))
    losses = [(b + c, 2 * len(P) - b + c) for b, c in pairs]

    def worst(f: Any, largest: Callable[[Any, int], Any], ratio: Callable[[int, int], Any]) -> list[Any]:
        missed, taken = ([0] + [largest(g, k + 1) for k in range(g.size)] for g in (-f[P], f[N]))
        return [
            ratio(*loss) + 2 * (missed[b] + taken[c] + ratio(0, 1)) / len(y)
            for (b, c), loss in zip(pairs, losses, strict=True)
        ]

    return Term(
        lambda f: cp.maximum(*worst(f, cp.sum_largest, truediv)),
        lambda f: max(worst(f, lambda g, k: np.sort(g)[-k:].sum(), lambda a, b: Decimal(a) / b)),
    )


def precision(y: Array, k: int) -> Term:
    negative, n = (y < 0).astype(int), len(y)
    return Term(
        lambda f: cp.pos(cp.sum_largest(2 * f / n + negative / k, k) - 2 * (1 - negative) @ f / n),
        lambda f: max(np.sort(2 * f / n + exact(negative) / k)[-k:].sum() - 2 * f[y > 0].sum() / n, ZERO),
    )


def adaptive_margin(y: Array, nu: float) -> Term:
    """The best ρ is 0 or one of the margins."""

    def convex(f: Any) -> Any:
        rho = cp.Variable(nonneg=True)
        return cp.mean(cp.pos(rho - cp.multiply(y, f))) - nu * rho

    def value(f: Array) -> Decimal:
        margins = exact(y) * f
        return min(positive(rho - margins).mean() - exact(nu) * rho for rho in [ZERO, *positive(margins)])

    return Term(convex, value)


def slack_rescaled(y: Array, delta: Array) -> Term:
    costs, truth = delta.T[y], np.eye(len(delta))[y]

    def convex(f: Any) -> Any:
        own = cp.sum(cp.multiply(f, truth), axis=1, keepdims=True)
        return cp.mean(cp.max(cp.multiply(costs, 1 + f - own), axis=1))

    return Term(convex, lambda f: (exact(costs) * (1 + f - f[truth > 0][:, None])).max(axis=1).mean())


def elastic(l1: float, l2: float) -> Term:
    """l1·‖w‖₁ + l2·½‖w‖²."""
    return Term(
        lambda w: (l1 * cp.sum(cp.abs(w)) if l1 else 0) + (l2 / 2 * cp.sum_squares(w) if l2 else 0),
        lambda w: exact(l1) * np.abs(w).sum() + exact(l2) * (w * w).sum() / 2,
    )


def group_l1(lam: float, size: int) -> Term:
    """Groups of so many successive features, each over all outputs."""

    def blocks(w: Any) -> list[Any]:
        return [w[start : start + size] for start in range(0, w.shape[0], size)]

    return Term(
        lambda w: lam * sum(cp.norm(cp.vec(block, "C")) for block in blocks(w)),
        lambda w: exact(lam) * sum((block * block).sum().sqrt() for block in blocks(w)),
    )


def ball(gamma: float, radius: float) -> Term:
    """The constraint γ‖w‖₁ + ½‖w‖² ≤ radius."""
    level, limit = elastic(gamma, 1.0), exact(radius)
    return Term(
        lambda w: 0,
        lambda w: ZERO,
        lambda w: [level.convex(w) <= radius],
        lambda w: w * (limit / max(level.exact(w), limit)),
    )


def p_norm(lam: float, p: float) -> Term:
    return Term(
        lambda w: lam / 2 * cp.square(cp.pnorm(cp.vec(w, "C"), p)),
        lambda w: exact(lam) / 2 * (np.abs(w) ** exact(p)).sum() ** (2 / exact(p)),
    )


def entropy(lam: float) -> Term:
    return Term(
        lambda w: lam * (np.log(w.size) - cp.sum(cp.entr(w))),
        lambda w: exact(lam) * positive(sum_w_log_w(w) + Decimal(w.size).ln()),
        lambda w: [cp.sum(w) == 1],
        _on_simplex,
    )


def _on_simplex(w: Array) -> Array:
    """Where Clarabel has failed, no entry may be positive."""
    kept = positive(w) if w.max() > 0 else w * 0 + 1
    return kept / kept.sum()


def unnormalized_entropy(lam: float) -> Term:
    return Term(
        lambda w: lam * cp.sum(1 - w - cp.entr(w)),
        lambda w: exact(lam) * (sum_w_log_w(w) + (1 - w).sum()),
        feasible=positive,
    )
