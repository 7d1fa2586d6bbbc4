"""Dual decomposition with large working sets: the fastest method here for the kernel SVM.

SMO sweeps over all the responses at each step. This solves the dual over a few hundred coefficients at a
time, where a step costs little, and then updates the other responses once, with rows computed in blocks.
"""

from collections.abc import Iterator

import numpy as np

from solvers.data import Array
from solvers.kernel.dual import FINEST, Dual, report
from solvers.method import Run, Step, needs
from solvers.problems.kernel_hinge import HasKernel, KernelHinge

BLOCK_GAIN = 0.1  # A working set is solved until its violation has fallen by this factor,
ACTIVE_GAIN = 0.02  # and a shrunken problem by this.
STEPS_PER_COEFFICIENT = 50


@needs(
    HasKernel,
    check=lambda _, settings: "working_set must be at least 4" if settings["working_set"] < 4 else None,
)
def decomposition(problem: KernelHinge, run: Run, *, working_set: int = 512) -> Iterator[Step]:
    """An iteration solves one working set."""
    yield Step(0, run.w0, counters=problem.costs())
    whole, iteration = Dual.of(problem, run.w0), 0
    while (violation := whole.violation()) > FINEST:
        kept = whole.unsettled()
        shrunken = working_set < len(kept) < len(whole) / 2
        active = whole.part(kept) if shrunken else whole
        recent = np.zeros(0, dtype=np.int64)
        while True:
            recent = _solve_working_set(active, working_set, recent)
            iteration += 1
            if active.violation() <= max(violation * (ACTIVE_GAIN if shrunken else 0.5), FINEST):
                break
            yield report(problem, iteration, whole, active) if shrunken else report(problem, iteration, whole)
        if shrunken:
            whole.absorb(active)
        yield report(problem, iteration, whole)
    yield report(problem, iteration, whole)


def _solve_working_set(dual: Dual, size: int, recent: Array) -> Array:
    """Returns the coefficients to carry into the next working set."""
    block = dual.part(_choose(dual, size, recent))
    block.gram.fill()
    block.improve(max(BLOCK_GAIN * block.violation(), FINEST / 2), STEPS_PER_COEFFICIENT * len(block))
    dual.absorb(block)
    free = block.which[block.free]
    new = np.isin(free, recent)
    return free[np.argsort(new, kind="stable")][: size // 2]


def _choose(dual: Dual, size: int, recent: Array) -> Array:
    """The recent coefficients, and those that pull hardest in each direction."""
    if len(dual) <= size:
        return np.arange(len(dual))
    chosen = np.zeros(len(dual), dtype=np.bool_)
    chosen[recent] = True
    share = (size - len(recent)) // 2
    for rates in dual.pulls():
        rates[chosen] = -np.inf
        chosen[np.argpartition(-rates, share)[:share]] = True
    return np.flatnonzero(chosen)
