"""Tabulate a race in benchopt's own runner: `python -m benchmarks.benchopt_times RESULTS.parquet ...`.

A solver's time is that of its quickest run to come within `TARGET` of the least objective that any solver
reached, as the median over the repetitions. The rival is the fastest other solver in that case.
"""

import math
import sys

import pandas as pd
from tabulate import tabulate

TARGET = 1e-6


def times(case: pd.DataFrame) -> pd.Series:
    """Each solver's seconds, which are infinite if it missed the target in most repetitions."""
    reached = case["objective_value"] <= (1 + TARGET) * case["objective_value"].min()
    seconds = case["time"].where(reached, math.inf)
    return seconds.groupby([case["solver_name"], case["idx_rep"]]).min().groupby("solver_name").median()


def table(runs: pd.DataFrame) -> str:
    rows = []
    for (objective, dataset), case in runs.groupby(["objective_name", "dataset_name"]):
        seconds = times(case)
        is_ours = seconds.index.str.startswith("riskbench")
        ours, rivals = seconds[is_ours].min(), seconds[~is_ours]
        rows.append(
            [objective, dataset, 1e3 * ours, rivals.idxmin(), 1e3 * rivals.min(), rivals.min() / ours]
        )
    header = ["objective", "dataset", "ours, ms", "fastest rival", "its ms", "ratio"]
    return tabulate(rows, header, tablefmt="github", floatfmt=".3g")


if __name__ == "__main__":
    print(table(pd.concat(map(pd.read_parquet, sys.argv[1:]), ignore_index=True)))
