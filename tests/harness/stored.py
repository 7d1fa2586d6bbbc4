"""Made-up stored runs, whose right answers can be worked out by hand."""

from pathlib import Path

import numpy as np
import pandas as pd

from harness.analysis.record import records_of
from harness.analysis.selection import Selection
from harness.figures.draw import Output
from harness.figures.drawing.images import figure_of
from harness.figures.kinds import read_spec
from harness.store.choice import TIMING_VERSION


def run(solver="bmrm", errors=(1.0, 0.1, 0.01, 1e-5), step=1.0, trace=None, **columns):
    """A run whose objective is 1 + errors, at `step` seconds an iteration, and whose optimum is 1."""
    count = len(errors)
    row = {"block": "sweep", "dataset": "toy", "problem": "hinge", "solver": solver, "label": solver}
    row |= {"lam": 1e-4, "seed": 0, "status": "budget", "machine": "one", "absolute_gap": False}
    row |= {"optimum_lower": 1.0, "optimum_upper": 1.0, "n_samples": 100, "n_features": 10, "nnz": 250}
    row |= {"timing_version": TIMING_VERSION}
    row |= {"objective": 1 + min(errors, default=np.nan), "cpu_seconds": step * (count - 1)} | columns
    settings = {key: value for key, value in columns.items() if "." in key}
    row.setdefault("optimum_id", f"{row['dataset']} {row['problem']} {row['lam']}")
    row.setdefault("config_id", f"{row['optimum_id']} {solver} {settings}")
    row.setdefault("run_id", f"{row['config_id']} {row['seed']} {row['machine']}")
    points = {"run_id": row["run_id"], "iteration": np.arange(count), "objective": 1 + np.array(errors)}
    points |= {"cpu_seconds": step * np.arange(count), "lower_bound": -np.inf} | (trace or {})
    return row, pd.DataFrame(points)


def frames(*stored):
    traces = {id(trace): trace for _, trace in stored}
    return pd.DataFrame([row for row, _ in stored]), pd.concat(traces.values())


def select(*stored, where=None, missing=()):
    missing = [{"block": "sweep", **entry} for entry in missing]
    return Selection.of(records_of(*frames(*stored)), ["sweep"], missing).where(where)


def built(*stored, missing=(), **spec):
    """The Figure or Table of a spec."""
    spec = read_spec({"name": "test", "blocks": ["sweep"], **spec})
    selection = select(*stored, where=spec.where, missing=missing)
    return Output(spec, selection, Path()).table or figure_of(spec, selection)
