"""Wall time of 40 iterations of sublbfgs on ten-class MNIST, with one thread and with two."""

import time
from functools import partial
from typing import Any

import numpy as np

import riskbench
from benchmarks.common import datasets, heading, row, seconds


def main() -> None:
    for name, data in datasets(["mnist"], "multiclass"):
        options: dict[str, Any] = {
            "problem": "multiclass_hinge",
            "solver": "sublbfgs",
            "lam": 1e-3,
            "max_iterations": 40,
        }
        one, two = (partial(riskbench.solve, data.X, data.y, threads=count, **options) for count in (1, 2))
        times = seconds(one, two, repeats=3, clock=time.perf_counter)
        heading("data", "1 thread, s", "2 threads, s", "speed-up", "two runs with 2 threads agree")
        row(name, *times, times[0] / times[1], "bit for bit" if np.array_equal(two().w, two().w) else "NO")


if __name__ == "__main__":
    main()
