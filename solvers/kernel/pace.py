"""How many cheap steps a kernel method takes between two reports."""

from solvers.method import Run

GROWTH = 0.005  # Far below the 5% between a trace's points, so that those fall where they should.
MOST_VALUES = 2**25  # Kernel values between reports: a few tenths of a second, so that a budget is kept.


def stride(run: Run, done: int, n: int, cost: int | None = None) -> int:
    """Steps that use up to `cost` (by default n) kernel values each. No stride passes the end of an epoch."""
    steps = min(max(min(int(GROWTH * done), MOST_VALUES // (cost or n)), 1), n - done % n)
    return steps if run.max_iterations is None else max(min(steps, run.max_iterations - done), 1)
