"""Compiled loops on a clique tree: the projection of pragam-2009's Algorithm 3, and max-product."""

from typing import NamedTuple

import numpy as np

from solvers.compiled import kernel
from solvers.data import Array

FLOOR = 1e-300


class Tree(NamedTuple):
    """The constraints Aα = b on the entries of all cliques. Constraint 0 is padding, and stays at 0."""

    #: Where each clique's entries begin. Parents come before their children.
    starts: Array
    #: Each entry's constraints: its clique's normalisation, then its state of the separator with the parent,
    #: where A holds −1, then those with the children. A root's one such state stands for a total of 1.
    links: Array
    #: b.
    totals: Array
    #: d⁻² for each entry.
    slack: Array


@kernel
def _gather(links: Array, e: int, values: Array) -> float:
    """Entry e of Aᵀ·values."""
    total = values[links[e, 0]] - values[links[e, 1]]
    for k in range(2, links.shape[1]):
        total += values[links[e, k]]
    return total


@kernel
def _scatter(links: Array, e: int, amount: float, out: Array) -> None:
    """out += amount times column e of A."""
    out[links[e, 0]] += amount
    out[links[e, 1]] -= amount
    for k in range(2, links.shape[1]):
        out[links[e, k]] += amount
    out[0] = 0.0


@kernel
def _solve(tree: Tree, entries: Array, ridge: float, residual: Array, accuracy: float) -> Array:
    """Line 3: conjugate gradients on (A·d⁻²·Aᵀ + ridge)·step = residual, with these columns of A."""
    links, slack, size = tree.links, tree.slack, len(residual)
    diagonal, step, direction, image = np.full(size, ridge), np.zeros(size), np.zeros(size), np.zeros(size)
    for e in entries:
        for k in range(links.shape[1]):
            diagonal[links[e, k]] += slack[e]
    live, count = np.empty(size, dtype=np.uint32), 0
    for k in range(1, size):
        live[count] = k
        count += diagonal[k] > ridge or residual[k] != 0.0
    live, left, previous, first = live[:count], residual.copy(), np.inf, 0.0
    for _ in range(2 * count):
        norm = 0.0
        for r in live:
            norm += left[r] * left[r] / diagonal[r]
        first = max(first, norm)
        if norm <= accuracy * accuracy * first:
            break
        for r in live:
            direction[r] = left[r] / diagonal[r] + norm / previous * direction[r]
            image[r] = ridge * direction[r]
        for e in entries:
            _scatter(links, e, slack[e] * _gather(links, e, direction), image)
        curvature, previous = 0.0, norm
        for r in live:
            curvature += direction[r] * image[r]
        if curvature <= 0.0:
            break
        for r in live:
            step[r] += norm / curvature * direction[r]
            left[r] -= norm / curvature * image[r]
    return step


@kernel
def _step_length(slack: Array, levels: Array, rates: Array, entries: Array, descent: float) -> float:
    """Nearly the best η in (0, 1]. The dual's slope is −descent at 0, and only these entries change it."""
    eta = 1.0
    for _ in range(50):
        slope, curvature = -descent, 0.0
        for e in entries:
            level = levels[e] + eta * rates[e]
            slope += (max(level, 0.0) - max(levels[e], 0.0)) * rates[e] / slack[e]
            curvature += (level > 0.0) * rates[e] * rates[e] / slack[e]
        if slope <= 1e-3 * descent:
            break
        eta = max(eta - slope / max(curvature, FLOOR), 0.1 * eta)
    return eta


@kernel
def _ascend(tree: Tree, levels: Array, nu: Array, newton: bool, tol: float, sweeps: int) -> int:
    """Algorithm 3. `levels` goes from m to m + d⁻²Aᵀν, whose positive part is α and the rest −d⁻²ξ."""
    links, slack = tree.links, tree.slack
    rates, chosen, damping = np.empty(len(levels)), np.empty(len(levels), dtype=np.uint32), 0.1
    for e in range(len(levels)):
        levels[e] += slack[e] * _gather(links, e, nu)
    for sweep in range(sweeps):
        residual, count, worst, descent = tree.totals.copy(), 0, 0.0, 0.0
        for e in range(len(levels)):
            chosen[count] = e
            count += levels[e] > 0.0 or not newton
        for e in chosen[:count]:
            _scatter(links, e, -max(levels[e], 0.0), residual)
        for r in range(len(nu)):
            worst = max(worst, abs(residual[r]))
        if worst <= tol:
            return sweep
        ridge = max(damping * min(worst, 1.0), 1e-12) if newton else 1e-12
        step = _solve(tree, chosen[:count], ridge, residual, 1e-2 if newton else 1e-6)
        count = 0
        for e in range(len(levels)):
            rates[e] = slack[e] * _gather(links, e, step)
            chosen[count] = e
            count += max(levels[e], levels[e] + rates[e]) > 0.0
        for r in range(len(nu)):
            descent += residual[r] * step[r]
        eta = _step_length(slack, levels, rates, chosen[:count], descent) if newton else 1.0
        damping *= 0.25 if eta == 1.0 else 2.0 if eta < 0.3 else 1.0
        for e in range(len(levels)):
            levels[e] += eta * rates[e]
        for r in range(len(nu)):
            nu[r] += eta * step[r]
    return sweeps


@kernel
def _reconcile(tree: Tree, levels: Array) -> None:
    """Turn levels into marginals: each clique keeps its conditional given the separator with its parent, and
    takes that separator's marginal from the parent. Where it has no mass, its highest entry gets it all."""
    links, size = tree.links, len(tree.totals)
    wanted, held, top = np.zeros(size), np.zeros(size), np.full(size, -1)
    for r in range(size):
        wanted[r] = tree.totals[r] < 0.0
    for c in range(len(tree.starts) - 1):
        for e in range(tree.starts[c], tree.starts[c + 1]):
            state = links[e, 1]
            held[state] += max(levels[e], 0.0)
            if top[state] < 0 or levels[e] > levels[top[state]]:
                top[state] = e
        for e in range(tree.starts[c], tree.starts[c + 1]):
            state = links[e, 1]
            if levels[e] > 0.0 or e == top[state]:
                levels[e] = wanted[state] * (levels[e] / held[state] if levels[e] > 0.0 else 1.0)
                for k in range(2, links.shape[1]):
                    wanted[links[e, k]] += levels[e]
            else:
                levels[e] = 0.0


@kernel
def project(tree: Tree, targets: Array, multipliers: Array, newton: bool, tol: float, sweeps: int) -> int:
    made = 0
    for row in range(len(targets)):
        made += _ascend(tree, targets[row], multipliers[row], newton, tol, sweeps)
        _reconcile(tree, targets[row])
    return made


@kernel
def max_product(tree: Tree, scores: Array) -> float:
    links, total = tree.links, 0.0
    for row in range(len(scores)):
        messages = np.full(len(tree.totals), -np.inf)
        messages[0] = 0.0
        for e in range(len(links) - 1, -1, -1):
            score = scores[row, e]
            for k in range(2, links.shape[1]):
                score += messages[links[e, k]]
            messages[links[e, 1]] = max(messages[links[e, 1]], score)
        for r in range(len(messages)):
            if tree.totals[r] < 0.0:
                total += messages[r]
    return total
