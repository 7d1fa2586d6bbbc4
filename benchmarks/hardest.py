"""The time to the hardest certificates, in this checkout and in any others that are named.

git worktree add ../before 01aea56
python -m benchmarks.hardest ../before
"""

import pickle
import statistics
import subprocess
import sys
from pathlib import Path

import riskbench
from benchmarks.common import heading, row

CASES = [
    ("tmc2007_500", "multilabel_hinge", 1e-5),
    ("rcv1_subset", "multilabel_hinge", 1e-5),
    ("sector", "multiclass_hinge", 1e-6),
    ("ccat_subset", "l1_hinge", 1e-4),
]
REPEATS = 3
#: The first call loads the compiled loops, and is not timed.
SCRIPT = """
import pickle, sys, time, riskbench
X, y = pickle.load(sys.stdin.buffer)
options = dict(problem={problem!r}, lam={lam}, tol=1e-4)
riskbench.solve(X, y, max_seconds=2, **options)
began = time.process_time()
assert riskbench.solve(X, y, **options).status == "converged"
print(time.process_time() - began)
"""


def timed(script: str, data: bytes, checkout: Path) -> float:
    """`python -c` imports from its working folder first."""
    return float(subprocess.check_output([sys.executable, "-c", script], input=data, cwd=checkout))


def main() -> None:
    checkouts = [Path(__file__).parents[1], *map(Path, sys.argv[1:])]
    heading("data", "problem", "λ", "seconds", *sys.argv[1:])
    for dataset, problem, lam in CASES:
        loaded = riskbench.load_dataset(dataset)
        data = pickle.dumps((loaded.X, loaded.y))
        script = SCRIPT.format(problem=problem, lam=lam)
        rounds = [[timed(script, data, checkout) for checkout in checkouts] for _ in range(REPEATS)]
        own, *others = map(statistics.median, zip(*rounds, strict=True))
        row(dataset, problem, lam, own, *(f"{t:.3g}, {t / own:.3g} times" for t in others))


if __name__ == "__main__":
    main()
