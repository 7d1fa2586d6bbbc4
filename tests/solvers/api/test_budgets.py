"""A seed and an iteration budget fix every solver's result, and a budget in seconds cuts long steps short."""

import time
from functools import cache
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

import riskbench
from harness.config.catalog import Catalog
from solvers.api.binding import bind_problem, bind_solver, solvers_that_fit
from solvers.api.installed import absence
from solvers.api.labels import as_data
from solvers.driver import trial as driver
from solvers.driver.method import Run, Step
from solvers.driver.trial import Trial
from solvers.runtime import clock

CATALOG = Catalog()
RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 5))
Y = np.where(X[:, 0] + RNG.normal(size=60) > 0, 1, -1)
#: Each solver runs on the first of these that it fits.
PROBLEMS = [
    ("hinge", {}),
    ("l1_logistic", {}),
    ("l1_hinge", {}),
    ("logistic", {}),
    ("multiclass_hinge", {}),
    ("kernel_hinge", {}),
    ("kernel_hinge", {"intercept": True}),
    ("chain_hinge", {}),
    ("chain_crf", {}),
    ("lasso", {}),
]


def build(name, options):
    bound = bind_problem(CATALOG.get("problem", name), options)
    task = bound.target.load().task
    return bound.problem(as_data(X, Y, task, np.arange(60) // 3 if task == "sequence" else None), 0.01)


@cache
def fitting(index):
    name, options = PROBLEMS[index]
    return solvers_that_fit(CATALOG, build(name, options), CATALOG.get("problem", name))


def run_under(monkeypatch, tick, solver, traced, iterations):
    """On a clock that advances by about `tick` whenever it is read."""
    name, options = next(PROBLEMS[k] for k in range(len(PROBLEMS)) if solver in fitting(k))
    judge, problem, readings = build(name, options), build(name, options), count()
    bound = bind_solver(CATALOG, solver, {}, problem, CATALOG.get("problem", name))
    run = Run(
        judge.start(), 1e-4, seed=3, max_iterations=iterations, reference=lambda: {"nu": 0.1, "norm": 2.0}
    )
    trial = Trial(judge, run, traced=traced)
    with monkeypatch.context() as patch:
        patch.setattr(time, "perf_counter", lambda: tick * next(readings) ** 1.5)
        trial.complete(problem, bound.solver())
    return trial.status, trial.points[-1]["iteration"], trial.lower_bound, trial.best.w.tolist()


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("solver", CATALOG.names("solver"))
@pytest.mark.slow
def test_the_clock_does_not_change_the_result(monkeypatch, solver, traced):
    if reason := absence(CATALOG.get("solver", solver)):
        pytest.skip(reason)
    iterations = 1000 if solver == "dual_cd" or solver.startswith("pegasos") else 12
    fast, slow = (run_under(monkeypatch, tick, solver, traced, iterations) for tick in (1e-9, 3.0))
    assert fast == slow


@pytest.fixture
def seconds(monkeypatch):
    """A clock that the test advances."""
    fake = SimpleNamespace(now=0.0)
    fake.perf_counter = fake.process_time = lambda: fake.now
    for module in (clock, driver):
        monkeypatch.setattr(module, "time", fake)
    return fake


def test_a_step_that_never_ends_is_cut_short_and_the_best_point_is_kept(seconds):
    good = riskbench.solve(X, Y, lam=0.01)

    def solver(problem, run):
        yield Step(0, run.w0)
        yield Step(1, w := good.w.copy(), objective=good.objective)
        w[:] = np.nan
        while True:
            seconds.now += 0.1
            problem.X.dot(run.w0)

    result = riskbench.solve(X, Y, lam=0.01, solver=solver, max_seconds=10)
    assert (result.status, result.objective) == ("budget", pytest.approx(good.objective, rel=1e-12))
    assert 10 < seconds.now < 15 and "middle of a step" in result.notes[0]


def test_slow_measuring_does_not_multiply_the_budget(seconds):
    class Slow(riskbench.Problem):
        def objective(self, w, b=None):
            seconds.now += 1
            return 1.0

    def solver(problem, run):
        for t in count():
            seconds.now += 0.001
            yield Step(t, run.w0, lower_bound=0.5)

    assert riskbench.solve(X, Y, problem=Slow, solver=solver, max_seconds=10).status == "budget"
    assert seconds.now < 20


@pytest.mark.parametrize("solver", ["auto", "agm_inf"])
@pytest.mark.parametrize("scale", [1.0, 1e-6])
def test_an_optimum_of_zero_is_certified(solver, scale):
    rng = np.random.default_rng(0)
    wide, targets = rng.normal(size=(10, 30)), scale * rng.normal(size=10)
    result = riskbench.solve(wide, targets, problem="elastic_net", radius=100, solver=solver)
    assert result.status == "converged" and result.lower_bound == 0 and result.gap <= 1e-6
    np.testing.assert_allclose(result.predict(wide), targets, atol=1e-4 * scale)
