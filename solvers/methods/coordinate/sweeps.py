"""The compiled sweep of dual coordinate descent for the binary hinge."""

from solvers.linalg.data import Array
from solvers.linalg.machine import prefetch
from solvers.linalg.rows import Rows, row_add, row_dot, row_prefetch
from solvers.runtime.compiled import kernel, vector_kernel

PREFETCH_STEPS = 3  # Rows are prefetched this far ahead.


@kernel
def shuffle(order: Array, seed: int) -> None:
    """Fisher-Yates with a linear congruential generator, several times as fast as NumPy's."""
    state = seed
    for k in range(len(order) - 1, 0, -1):
        state = (state * 25214903917 + 11) & 0xFFFFFFFFFFFF
        other = (state >> 17) * (k + 1) >> 31
        order[k], order[other] = order[other], order[k]


@vector_kernel
def sweep(
    rows: Rows, order: Array, table: Array, w: Array, C: float, threshold: float
) -> tuple[int, float, float, float]:
    """Maximise over each αᵢ in turn. Row i of `table` is (αᵢ, yᵢ, ‖xᵢ‖²), so one cache line holds all three.

    A row at a bound whose gradient pushes outwards by more than `threshold` is dropped, and the others move
    to the front of `order`. Return their number, the dual's increase, the sum of the rows' duality gaps,
    and the largest projected gradient.
    """
    kept, increase, gap, worst, last = 0, 0.0, 0.0, 0.0, len(order) - 1
    for k in range(len(order)):
        i = order[k]
        prefetch(table, 3 * order[min(k + PREFETCH_STEPS, last)])
        row_prefetch(rows, order[min(k + PREFETCH_STEPS, last)])
        alpha, y, curvature = table[i, 0], table[i, 1], table[i, 2]
        slack = 1.0 - y * row_dot(rows, i, w)
        outwards = -slack if alpha == 0.0 else slack if alpha == C else -1.0
        order[kept] = i
        kept += outwards <= threshold
        if outwards >= 0.0 or slack == 0.0:
            continue
        gap += C * max(slack, 0.0) - alpha * slack
        worst = max(worst, abs(slack))
        table[i, 0] = min(max(alpha + slack / curvature, 0.0), C)
        change = table[i, 0] - alpha
        increase += change * (slack - 0.5 * change * curvature)
        row_add(rows, i, change * y, w)
    return kept, increase, gap, worst
