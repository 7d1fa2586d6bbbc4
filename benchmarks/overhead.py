"""What the harness itself costs: a sweep of 1,000 tiny cells, and loading 10,000 stored runs."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import riskbench
from harness.store.runs import read_run, run_file, write_trace

TINY = ["dataset=breast_cancer", "solver=dual_cd", "lam=1", "budget.iterations=3"]
CELLS, STORED = 1000, 10_000


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        riskbench.run(TINY, folder / "compile", quiet=True, draw=False)
        for state in ("new", "stored"):
            total = seconds(lambda: riskbench.run([*TINY, f"repeats={CELLS}"], folder, jobs=1, quiet=True))
            print(f"{CELLS} {state} cells, one job, with figures: {1000 * total / CELLS:.1f} ms a cell")
        found = read_run(next(folder.glob("runs/*.parquet")), trace=True)
        assert found
        for copy in range(STORED - CELLS):
            write_trace(run_file(folder, str(copy)), found[0] | {"run_id": str(copy)}, found[1])
        for load in (riskbench.load_runs, riskbench.load_traces):
            print(f"{load.__name__} of {STORED} runs: {seconds(lambda load=load: load(folder)):.1f} s")


if __name__ == "__main__":
    main()
