"""One fit on a Dask cluster over loopback: its round trips, its speed-up, and a race against dask-glm.

    python -m benchmarks.cluster FOLDER [--gigabytes 4] [--claim RESULTS_DIR]

It writes synthetic rows to FOLDER/gaussian_parts, unless they are there. It needs two idle cores, and
`pip install dask-glm` for the race. `--claim` also runs the experiment `sublbfgs_shards`.
"""

import argparse
import gc
import logging
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import riskbench
from benchmarks.common import heading, row
from solvers.api.binding import bind_problem, bind_solver, load_problem
from solvers.api.catalog import OURS
from solvers.api.weights import weighted_data
from solvers.driver.method import Run
from solvers.driver.trial import Trial
from solvers.linalg.data import Array, Data

FEATURES, PARTS, LAM, TARGET, REPEATS = 100, 32, 1e-6, 1e-4, 3
#: Each run's solver, problem and number of iterations.
RUNS = [("auto", "logistic", 5), ("auto", "hinge", 8), ("bmrm", "hinge", 10), ("sublbfgs", "hinge", 6)]


def write_parts(folder: Path, gigabytes: float) -> list[Path]:
    """Independent Gaussian features, with labels that are drawn from a logistic model."""
    folder.mkdir(parents=True, exist_ok=True)
    w, rows = (
        np.random.default_rng(0).normal(size=FEATURES) * 0.3,
        int(gigabytes * 1e9 / 8 / FEATURES / PARTS),
    )
    paths = [folder / f"part-{k:02}.npz" for k in range(PARTS)]
    for k, path in enumerate(paths):
        if not path.exists() or len(np.load(path)["y"]) != rows:
            rng = np.random.default_rng(k + 1)
            X = rng.standard_normal((rows, FEATURES))
            np.savez(path, X=X, y=(X @ w + rng.logistic(size=rows) > 0).astype(np.float64))
    return paths


def read(path: Path, name: str, correlation: float) -> Array:
    """Features j and k are mixed so that their correlation is `correlation` to the power |j − k|."""
    values, j = np.load(path)[name], np.arange(FEATURES)
    if name == "y" or not correlation:
        return values
    return values @ np.linalg.cholesky(correlation ** np.abs(j[:, None] - j)).T


@contextmanager
def cluster(workers: int, memory: float) -> Iterator[Client]:
    """A worker that passes 95% of its memory is killed. None may hide its rows on disk."""
    limits = {f"distributed.worker.memory.{key}": False for key in ("target", "spill", "pause")}
    with (
        dask.config.set(limits),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=int(memory),
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as local,
        Client(local) as client,
    ):
        yield client


def loaded(client: Client, paths: list[Path], correlation: float = 0.0) -> list[da.Array]:
    """X and y, of which each worker holds an equal share."""
    gc.collect()  # Dask then frees the rows that were loaded before.
    rows, workers, arrays = len(np.load(paths[0])["y"]), list(client.nthreads()), []
    for name, shape in (("X", (rows, FEATURES)), ("y", (rows,))):
        parts = [
            client.submit(read, path, name, correlation, workers=workers[k % len(workers)], pure=False)
            for k, path in enumerate(paths)
        ]
        arrays.append(da.concatenate([da.from_delayed(part, shape, float) for part in parts]).persist())
    wait(arrays)
    return arrays


def timed(call: Callable[[], Any], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def last_point(data: Data, solver: str, name: str, iterations: int) -> dict[str, float]:
    """The counters of a run, which leave out loading and measuring."""
    spec = load_problem(name)[0]
    evaluator, problem = (bind_problem(spec, {}).problem(data, LAM) for _ in range(2))
    trial = Trial(evaluator, Run(evaluator.start(), max_iterations=iterations), traced=False)
    trial.complete(problem, bind_solver(OURS, solver, {}, problem, spec).solver())
    return trial.points[-1]


def scaling(X: da.Array, y: da.Array) -> tuple[list[dict[str, float]], list[float]]:
    """Each run's counters at its median time, and the times of round trips that carry w and do no work."""
    data, points = weighted_data(X, y, "binary"), []
    for run in RUNS:
        repeats = sorted((last_point(data, *run) for _ in range(REPEATS)), key=lambda p: p["wall_seconds"])
        points.append(repeats[REPEATS // 2])
    echo = partial(data.X.shards.gather, np.copy, (np.zeros(FEATURES),))
    return points, sorted(timed(echo, 1) for _ in range(300))


def race(X: da.Array, y: da.Array, case: str) -> None:
    """Our time is that of the whole call, with its checks and its certificate."""
    best = riskbench.solve(X, y, problem="logistic", lam=LAM, tol=1e-8).lower_bound
    problem = bind_problem(load_problem("logistic")[0], {}).problem(weighted_data(X, y, "binary"), LAM)
    fit = partial(riskbench.solve, X, y, problem="logistic", lam=LAM, tol=TARGET)
    row(case, "riskbench", fit().iterations, ours := timed(fit), 1.0)
    for method in ("lbfgs", "newton"):
        times = dask_glm_steps(method, X, y, lambda w: problem.objective(w) <= best * (1 + TARGET))
        row(case, f"dask-glm, {method}", len(times), sum(times), sum(times) / ours)


def dask_glm_steps(
    method: str, X: da.Array, y: da.Array, has_arrived: Callable[[Array], bool]
) -> list[float]:
    """The seconds of each step up to the target, at which it is stopped with no need to know that itself.

    It does not rescale the features, which would cost it time. Its Newton method ignores the regularizer, but
    at this λ it reaches the target all the same.
    """
    from dask_glm import algorithms
    from scipy.optimize import fmin_l_bfgs_b

    times, began, dot = [], time.perf_counter(), algorithms.dot

    class Arrived(Exception):
        pass

    def after_step(w: Array) -> None:
        nonlocal began
        times.append(time.perf_counter() - began)
        if has_arrived(w):
            raise Arrived
        began = time.perf_counter()

    def lbfgs(*given: Any, iprint: int, **options: Any) -> Any:
        return fmin_l_bfgs_b(*given, callback=after_step, factr=0, **options)

    def scores(X: da.Array, w: Array) -> Any:
        if w.any():
            after_step(w)
        return dot(X, w)

    with patch.multiple(algorithms, fmin_l_bfgs_b=lbfgs, dot=scores), suppress(Arrived):
        getattr(algorithms, method)(X, y, normalize=False, tol=0, regularizer="l2", lamduh=LAM * len(y))
        return [*times, np.inf]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gigabytes", type=float, default=4.0)
    parser.add_argument("--claim", type=Path)
    given = parser.parse_args()
    paths, size = write_parts(given.folder / "gaussian_parts", given.gigabytes), max(given.gigabytes, 2) * 1e9
    with cluster(1, 2 * size) as client:
        alone = scaling(*loaded(client, paths))[0]
    with cluster(2, 0.95 * size) as client:
        together, trips = scaling(*loaded(client, paths))
        print(
            f"A round trip takes {1e3 * trips[150]:.1f} ms, and the slowest of 300 {1e3 * trips[-1]:.1f} ms\n"
        )
        heading("run", "iterations", "1 worker, s", "2 workers, s", "speed-up", "CPU, s", "round trips", "kB")
        for (solver, name, _), one, two in zip(RUNS, alone, together, strict=True):
            times = one["wall_seconds"], two["wall_seconds"], one["wall_seconds"] / two["wall_seconds"]
            traffic = f"{two['round_trips']}", f"{two['bytes'] / 1e3:.0f}"
            row(f"{solver}, {name}", two["iteration"], *times, two["cpu_seconds"], *traffic)
        print()
        heading("correlation", "solver", "iterations", "seconds", "times ours")
        for correlation in (0.0, 0.9):
            race(*loaded(client, paths, correlation), f"{correlation:g}")
    if given.claim:
        with cluster(2, 3 * size) as client:
            options = {"data_dir": given.folder, "scheduler": client.scheduler.address}
            riskbench.run(["experiment=sublbfgs_shards", "scale=standard"], given.claim, **options)


if __name__ == "__main__":
    main()
