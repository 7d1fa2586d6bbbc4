"""Time the projection onto a box and a hyperplane from a cold start: python -m benchmarks.projection"""

import time

import numpy as np

from solvers.regularizers.sets.bounded import BalancedBox


def nanoseconds_per_variable(n: int, tied: bool) -> float:
    rng, seconds = np.random.default_rng(0), []
    y = rng.choice([-1.0, 1.0], n, p=[0.75, 0.25])
    for _ in range(9):
        box = BalancedBox(1.0, np.ones(n), y)
        v = 100.0 * (rng.integers(1, 4, n) if tied else rng.normal(size=n))
        began = time.process_time()
        box.nearest(v)
        seconds.append(time.process_time() - began)
    return 1e9 * float(np.median(seconds)) / n


if __name__ == "__main__":
    print("| variables | distinct kinks, ns each | 3 distinct values, ns each |\n| ---: | ---: | ---: |")
    for size in (100_000, 300_000, 1_000_000):
        distinct, ties = (nanoseconds_per_variable(size, tied) for tied in (False, True))
        print(f"| {size:,} | {distinct:.1f} | {ties:.1f} |")
