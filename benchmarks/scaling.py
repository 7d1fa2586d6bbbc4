"""Time and peak memory of `solve` on generated rows, up to five million. Each size has its own process."""

import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import riskbench
from benchmarks.common import heading, row
from harness.data.builtin import generated

SHAPES = {"dense, 50 features": (50, 1.0), "sparse, 30 of 10,000 features": (10_000, 0.003)}
SIZES = (50_000, 500_000, 5_000_000)


def measure(n: int, d: int, density: float) -> tuple[float, float, float]:
    """The median seconds to certify 1e-4 at λ = 1e-5, and the bytes of the data and of the whole process."""
    X, y = generated(n=n, d=d, density=density, classes=2, noise=0.3, seed=0)
    riskbench.solve(X[:20_000], y[:20_000], lam=1e-5, tol=1e-9)  # Loads the compiled code.
    times = []
    for seed in range(3):
        began = time.process_time()
        assert riskbench.solve(X, y, lam=1e-5, tol=1e-4, seed=seed).status == "converged"
        times.append(time.process_time() - began)
    size = X.nbytes if isinstance(X, np.ndarray) else X.data.nbytes + X.indices.nbytes + X.indptr.nbytes
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return statistics.median(times), size + y.nbytes, peak


def main() -> None:
    heading(
        "data", "rows", "seconds", "against a tenth of the rows", "data, MB", "peak of the process / data"
    )
    for name, shape in SHAPES.items():
        before = None
        for n in SIZES:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                spent, size, peak = pool.submit(measure, n, *shape).result()
            row(name, f"{n:,}", spent, spent / before if before else "", f"{size / 1e6:,.0f}", peak / size)
            before = spent


if __name__ == "__main__":
    main()
