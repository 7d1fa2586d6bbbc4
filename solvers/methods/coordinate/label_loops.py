"""Compiled loops for the dual of the multiclass and multilabel hinge losses.

A row has a variable β ≥ 0 for each class. Those of its true labels sum to some t, and so do those of its
rivals. t is at most the row's share, which is 1 unless the rows have weights. The gain of a true label is
−score and that of a rival is Δ + score, so the row's weighted loss is the largest ⟨β, slopes⟩. Weights are
classes × features here, since a row seldom needs more than a few classes.
"""

import math
from typing import NamedTuple

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.linalg.rows import Rows, row_add, row_add_twice, row_dots, row_entry, row_prefetch, row_span
from solvers.methods.coordinate.rounds import SLOW, Round, follow, repeats
from solvers.methods.coordinate.sweeps import shuffle
from solvers.runtime.compiled import kernel, vector_kernel

FULL = 1.0 - 1e-12  # A sum that is this part of its limit counts as all of it.


class Labels(NamedTuple):
    """`truth` is rows × classes, and row i has the margins Δ = required[kinds[i]]."""

    truth: Array
    required: Array
    kinds: Array
    shares: Array


class Entries(NamedTuple):
    """Some classes of some rows. Row rows[r] has true labels from edges[2r] and rivals from edges[2r + 1]."""

    rows: Array
    edges: Array
    classes: Array
    #: Each entry's Δ, and its place in a flat array of rows × classes.
    margins: Array
    positions: Array


@vector_kernel
def to_slopes(scores: Array, labels: Labels, beta: Array) -> tuple[Array, float, float]:
    """Overwrite the scores. Return each row's worst pair, the summed loss, and ⟨β, slopes⟩."""
    (truth, margins, kinds, shares), worst, loss, attained = labels, np.empty(len(scores)), 0.0, 0.0
    for i in range(len(scores)):
        true = rival = -np.inf
        kind = kinds[i]
        for c in range(scores.shape[1]):
            gain = -scores[i, c] if truth[i, c] else margins[kind, c] + scores[i, c]
            scores[i, c] = gain
            attained += beta[i, c] * gain
            true, rival = max(true, gain if truth[i, c] else true), max(rival, rival if truth[i, c] else gain)
        worst[i] = true + rival
        loss += 0.0 if true + rival <= 0.0 else shares[i] * (true + rival)
    return worst, loss, attained


@vector_kernel
def dual_sums(rows: Rows, beta: Array, labels: Labels, image: Array, sizes: Array) -> tuple[float, int]:
    """Add ±β ⊗ x to `image` and Σβ·|x| to `sizes`. Return Σ Δ·β, and the number of rows that have a β.

    Each row is first scaled into its polytope, which rounding may have left.
    """
    (truth, margins, kinds, shares), linear_term, used = labels, 0.0, 0
    for i in range(len(beta)):
        true = rival = 0.0
        for c in range(beta.shape[1]):
            true += max(beta[i, c], 0.0) * truth[i, c]
            rival += max(beta[i, c], 0.0) * (1 - truth[i, c])
        total = min(true, rival, shares[i])
        if total > 0.0:
            used += 1
            for c in range(beta.shape[1]):
                if beta[i, c] > 0.0:
                    scaled = total * (beta[i, c] / (true if truth[i, c] else rival))
                    row_add(rows, i, scaled if truth[i, c] else -scaled, image[c])
                    linear_term += 0.0 if truth[i, c] else scaled * margins[kinds[i], c]
            start, stop = row_span(rows, i)
            for k in range(start, stop):
                j, value = row_entry(rows, i, k)
                sizes[j] += total * abs(value)
    return linear_term, used


@vector_kernel
def select(slopes: Array, worst: Array, labels: Labels, beta: Array, threshold: float, most: int) -> Entries:
    """The entries in use, and up to `most` more true labels and rivals within `threshold` of entering."""
    (n, K), truth = slopes.shape, labels.truth
    rows, edges, classes = np.empty(n, np.int64), np.zeros(2 * n + 1, np.int64), np.empty(n * K, np.int32)
    count = 0
    for i in range(n):
        total = 0.0
        for c in range(K):
            total += beta[i, c]
        if total == 0.0 and not worst[i] > -threshold:
            continue
        true = rival = -np.inf
        low_true = low_rival = np.inf
        for c in range(K):
            slope, is_true = slopes[i, c], truth[i, c] != 0
            used = slope if beta[i, c] > 0.0 else np.inf
            true = max(true, slope if is_true else -np.inf)
            low_true = min(low_true, used if is_true else np.inf)
            rival = max(rival, -np.inf if is_true else slope)
            low_rival = min(low_rival, np.inf if is_true else used)
        floor_true = (-rival if total == 0.0 else max(low_true, -rival)) - threshold
        floor_rival, wanted = (-true if total == 0.0 else max(low_rival, -true)) - threshold, 0
        for c in range(K):
            wanted += (beta[i, c] > 0.0) | (slopes[i, c] > (floor_true if truth[i, c] else floor_rival))
        if wanted == 2 and total >= 2.0 * FULL * labels.shares[i] and worst[i] >= threshold:
            continue
        at = edges[2 * count]
        for is_rival in range(2):
            floor = floor_rival if is_rival else floor_true
            at = _pick(slopes, truth, beta, i, 1 - is_rival, floor, most, classes, at)
            edges[2 * count + is_rival + 1] = at
        rows[count] = i
        count += edges[2 * count] < edges[2 * count + 1] < at
    size = edges[2 * count]
    margins, positions = np.empty(size), np.empty(size, np.int64)
    for r in range(count):
        for k in range(edges[2 * r], edges[2 * r + 2]):
            margins[k] = labels.required[labels.kinds[rows[r]], classes[k]] * (k >= edges[2 * r + 1])
            positions[k] = rows[r] * K + classes[k]
    return Entries(rows[:count], edges[: 2 * count + 1], classes[:size], margins, positions)


@kernel
def _pick(
    slopes: Array,
    truth: Array,
    beta: Array,
    i: int,
    is_true: int,
    floor: float,
    most: int,
    out: Array,
    at: int,
) -> int:
    """Append the true labels or rivals in use, then the best others above the floor. Return the new end."""
    for c in range(slopes.shape[1]):
        if beta[i, c] > 0.0 and truth[i, c] == is_true:
            out[at] = c
            at += 1
    first = at
    for turn in range(slopes.shape[1]):
        c = turn + i % slopes.shape[1]  # Rows start at different classes, so that ties are spread.
        c -= slopes.shape[1] * (c >= slopes.shape[1])
        slope = slopes[i, c]
        if slope > floor and truth[i, c] == is_true and beta[i, c] == 0.0:
            k = min(at, first + most - 1)
            at = k + 1
            while k > first and slopes[i, out[k - 1]] < slope:
                out[k] = out[k - 1]
                k -= 1
            out[k] = c
            if at == first + most:
                floor = slopes[i, out[at - 1]]
    return at


@kernel
def project_row(level: Array, start: int, middle: int, stop: int, share: float, out: Array) -> float:
    """Project one row's entries on its polytope, and return t.

    True labels and rivals get a threshold each. Supports start with the two largest levels and only grow,
    since admitting an entry raises t. Levels are measured from those two, to keep large ones exact.
    """
    if stop - start == 2:
        out[start] = out[middle] = t = min(max(0.5 * (level[start] + level[middle]), 0.0), share)
        return t
    top_true, top_rival = level[start], level[middle]
    for k in range(start, stop):
        out[k] = 0.0
        if k < middle:
            top_true = max(top_true, level[k])
        else:
            top_rival = max(top_rival, level[k])
    if top_true + top_rival <= 0.0:
        return 0.0
    sum_true = sum_rival = cut_true = cut_rival = t = 0.0
    trues = rivals = 0
    while True:
        best_true = best_rival = -1
        for k in range(start, middle):
            if out[k] == 0.0 and (best_true < 0 or level[k] > level[best_true]):
                best_true = k
        for k in range(middle, stop):
            if out[k] == 0.0 and (best_rival < 0 or level[k] > level[best_rival]):
                best_rival = k
        before = trues + rivals
        if best_true >= 0 and (before == 0 or level[best_true] - top_true > cut_true):
            out[best_true], sum_true, trues = 1.0, sum_true + (level[best_true] - top_true), trues + 1
        if best_rival >= 0 and (before == 0 or level[best_rival] - top_rival > cut_rival):
            out[best_rival], sum_rival, rivals = 1.0, sum_rival + (level[best_rival] - top_rival), rivals + 1
        if trues + rivals == before:
            break
        balance = (top_true + top_rival) * trues * rivals + sum_true * rivals + sum_rival * trues
        t = min(balance / (trues + rivals), share)
        cut_true, cut_rival = (sum_true - t) / trues, (sum_rival - t) / rivals
    for k in range(start, stop):
        above = level[k] - top_true - cut_true if k < middle else level[k] - top_rival - cut_rival
        out[k] = max(above, 0.0) * out[k]
    return t


class Weights(NamedTuple):
    """W = scale·Σ xᵢ ⊗ ±β + momenta·centre. `flat` is W's memory, and the other vectors are in its order."""

    W: Array
    scale: float
    momenta: Array
    flat: Array
    centre: Array
    mean: Array


@vector_kernel
def sweeps(
    rows: Rows, entries: Entries, shares: Array, norms: Array, beta: Array, plan: Round, weights: Weights
) -> tuple[int, int, int, float]:
    """Maximise over each row's entries in turn, again and again. The centre follows after each sweep.

    A visit is to one entry. Return the numbers of sweeps, of visits and of rows read, and the last margin.
    """
    W, scale, momenta, flat, centre, mean = weights
    edges, classes, active = entries.edges, entries.classes, len(entries.rows)
    order, slow = np.arange(active), np.empty(active + 1, np.int64)
    level, new, changed = np.empty(len(W)), np.empty(len(W)), np.empty(len(W) + 1, np.int32)
    count = visits = read = slow_count = left = means = unmeaned = 0
    margin = large = np.inf
    while True:
        batch = slow[:slow_count] if left else order[:active]
        shuffle(batch, plan.seed + visits)
        kept, moved, gap, squares, heavy, found = 0, 1, 0.0, 0.0, 0.0, 0
        for turn in range(len(batch)):
            # A row's place is fetched first, and a few turns later what lies at that place.
            r = batch[turn]
            far = batch[min(turn + 8, len(batch) - 1)]
            near = batch[min(turn + 4, len(batch) - 1)]
            prefetch(entries.rows, far)
            prefetch(edges, 2 * far)
            row_prefetch(rows, entries.rows[near])
            prefetch(norms, entries.rows[near])
            prefetch(classes, edges[2 * near])
            prefetch(entries.margins, edges[2 * near])
            prefetch(beta, edges[2 * near])
            i, start = entries.rows[r], edges[2 * r]
            middle, stop, share = edges[2 * r + 1] - start, edges[2 * r + 2] - start, shares[i]
            row_dots(rows, i, W, classes[start : start + stop], level)
            step, visits = plan.relax / max(scale * norms[i], 1e-100), visits + stop
            true = rival = -np.inf
            low_true = low_rival = np.inf
            attained = total = 0.0
            for k in range(middle):
                gain, own = -level[k], beta[start + k]
                true, low_true = max(true, gain), min(low_true, gain if own > 0.0 else np.inf)
                attained, total, level[k] = attained + own * gain, total + own, own + step * gain
            for k in range(middle, stop):
                gain, own = entries.margins[start + k] + level[k], beta[start + k]
                rival, low_rival = max(rival, gain), min(low_rival, gain if own > 0.0 else np.inf)
                attained, level[k] = attained + own * gain, own + step * gain
            # The best choice, which may be no pair at all, against the worst one that is in use.
            best = max(true + rival, 0.0)
            violation = best - min(low_true + low_rival, 0.0 if total < FULL * share else np.inf)
            if not left:
                order[kept] = slow[found] = r
                kept += (violation > 0.0) | (abs(true + rival) <= margin) | ((stop > 2) & (best > 0.0))
                found += violation > large
            if violation <= 0.0:
                continue
            moved, gap, squares = moved + 1, gap + share * best - attained, squares + violation * violation
            heavy += violation * violation * (violation > large)
            # A plain 0 would have numba compile a second copy for that literal.
            project_row(level, np.int64(0), middle, stop, share, new)  # type: ignore[arg-type]
            changes = 0
            for k in range(stop):
                change, beta[start + k] = new[k] - beta[start + k], new[k]
                changed[changes] = classes[start + k]
                level[changes] = scale * (change if k < middle else -change)
                changes += change != 0.0
            for k in range(0, changes - 1, 2):
                row_add_twice(rows, i, W, changed[k], level[k], changed[k + 1], level[k + 1])
            if changes % 2:
                row_add(rows, i, level[changes - 1], W[changed[changes - 1]])
        read += len(batch)
        if left:
            left -= 1
            continue
        count, active, slow_count, large = count + 1, kept, found, SLOW * math.sqrt(squares / moved)
        left = repeats(active, found, heavy / (squares + 1e-300))
        margin = plan.margin + plan.shrink * math.sqrt(squares / moved)
        is_last = gap <= plan.goal or count >= plan.most_sweeps or visits >= plan.most_visits
        if is_last or visits - unmeaned > len(flat) // 100:  # With many weights, only some sweeps count.
            weight, means, unmeaned = plan.memory / (means + plan.memory), means + 1, visits
            for j in range(len(flat)):
                mean[j] += weight * (flat[j] - mean[j])
        follow(flat, centre, momenta)
        if is_last:
            return count, visits, read, margin
