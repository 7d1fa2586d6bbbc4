"""Wall time from starting Python to the first answer on a small problem, once the compile cache is warm."""

import subprocess
import sys
import time
from functools import partial

from benchmarks.common import heading, row, seconds

SCRIPT = """
import numpy as np, riskbench
X = np.random.default_rng(0).normal(size=(500, 10))
y = X[:, :{classes}].argmax(axis=1)
assert riskbench.solve(X, y, problem="{problem}", lam=1e-3).status == "converged"
"""


def main() -> None:
    heading("problem", "seconds")
    for problem, classes in [("hinge", 2), ("multiclass_hinge", 4), ("logistic", 2), ("l1_logistic", 2)]:
        command = [sys.executable, "-c", SCRIPT.format(problem=problem, classes=classes)]
        row(
            problem,
            *seconds(partial(subprocess.run, command, check=True), repeats=3, clock=time.perf_counter),
        )


if __name__ == "__main__":
    main()
