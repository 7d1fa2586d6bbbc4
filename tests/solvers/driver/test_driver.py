"""The rules of measurement, on a clock that the tests advance."""

from itertools import count, pairwise
from types import SimpleNamespace

import numba
import numpy as np
import pytest

from solvers.driver import trial as driver
from solvers.driver.gaps import gap
from solvers.driver.method import Run, Step
from solvers.driver.trial import Trial
from solvers.linalg.data import placeholder
from solvers.problems.base import Problem
from solvers.runtime import clock
from solvers.runtime.errors import SolverError


class Time:
    now = 0.0

    def read(self):
        return self.now


@pytest.fixture(autouse=True)
def time(monkeypatch):
    fake = Time()
    for module in (clock, driver):
        monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=fake.read, process_time=fake.read))
    return fake


@pytest.fixture
def follow(time):
    class Bowl(Problem):
        """J = 1 + |w₀|, and a second to evaluate."""

        def objective(self, w, b=None):
            time.now += 1
            return 1 + abs(w[0])

    def complete(solver, run=None, **options):
        judge, problem = (Bowl(placeholder("binary"), 1.0) for _ in range(2))
        trial = Trial(judge, Run(judge.start(), **run or {}), **options)
        trial.complete(problem, solver)
        return trial

    return complete


def at(x):
    return np.array([x, 0.0, 0.0])


def column(trial, name):
    return [point[name] for point in trial.points]


def test_measuring_is_off_the_clock_and_points_thin_out(follow, time):
    def solver(problem, run):
        for t in count():
            time.now += 1 / 128
            yield Step(t, at(1 / (1 + t)))

    trial = follow(solver, {"max_seconds": 100})
    seconds = column(trial, "wall_seconds")
    assert trial.status == "budget" and seconds[-1] == 100 and column(trial, "iteration")[:3] == [0, 1, 2]
    assert len(seconds) < 250 and all(b <= max(1.05 * a, a + 1 / 128) for a, b in pairwise(seconds))


def test_compiling_is_off_the_clock(follow, time):
    def marker():
        raise NotImplementedError

    @numba.extending.overload(marker)
    def slow_to_compile():
        time.now += 50
        return lambda: 0

    def solver(problem, run):
        yield Step(numba.njit(lambda: marker())(), at(1))

    trial = follow(solver)
    assert time.now >= 50 and column(trial, "cpu_seconds") == [0] and trial.clock.met_compiler


@pytest.mark.parametrize("traced", [True, False])
def test_thinning_keeps_the_best_iterate_though_its_array_is_reused(follow, time, traced):
    def solver(problem, run):
        w = at(0)
        for t in range(2000):
            time.now += 0.001
            w[0] = 0.25 if t == 1501 else 1 + t
            yield Step(t, w, objective=1 + w[0])

    trial = follow(solver, traced=traced)
    assert (trial.status, trial.objective, trial.best.w[0]) == ("stalled", 1.25, 0.25)
    assert 1501 in column(trial, "iteration") and column(trial, "iteration")[-1] == 1999


def test_the_least_objective_so_far_is_right_at_every_regular_point(follow, time):
    values = np.random.default_rng(0).random(3000) + 1 / np.arange(1, 3001) ** 0.3

    def solver(problem, run):
        for t, value in enumerate(values):
            time.now += 0.001
            yield Step(t, at(value), objective=1 + value)

    trial = follow(solver)
    least = np.minimum.accumulate(column(trial, "objective"))
    assert len(least) < 300 and (least == 1 + np.minimum.accumulate(values)[column(trial, "iteration")]).all()


def test_convergence_rests_on_the_measurement_and_not_on_the_solvers_word(follow):
    def solver(x):
        return lambda problem, run: (Step(t, at(x), lower_bound=1.0, objective=1.0) for t in count())

    assert follow(solver(0.5), {"max_iterations": 9}).status == "budget"
    assert follow(solver(1e-7), {"max_iterations": 9}).status == "converged"


@pytest.mark.parametrize("seeks", [False, True])
def test_a_solver_that_seeks_its_own_bound_is_not_told_of_a_known_one(follow, seeks):
    def solver(problem, run):
        assert run.bound_known != seeks
        return (Step(t, at(2.0**-t)) for t in count())

    trial = follow(solver, {"tol": 0.3}, known_bound=1.0, stop_at_known=True, seeks_own_bound=seeks)
    assert (trial.status, column(trial, "iteration")[-1]) == ("converged", 2)


def test_a_known_optimum_ends_a_run_only_when_asked(follow):
    def solver(problem, run):
        return (Step(t, at(2.0**-t)) for t in count())

    run = {"tol": 0.3, "max_iterations": 5}
    assert column(follow(solver, run, known_bound=1.0, stop_at_known=True), "iteration")[-1] == 2
    assert column(follow(solver, run, known_bound=1.0), "iteration")[-1] == 5


def test_a_rerun_is_charged_the_set_up_and_itself(follow, time):
    def peer(problem, run):
        for t, seconds in enumerate([1, 2, 4]):
            time.now += seconds
            yield Step(t, at(1), rerun=t > 0)

    assert column(follow(peer), "wall_seconds") == [1, 3, 5]


def test_an_answer_replaces_a_better_iterate(follow):
    assert follow(lambda problem, run: iter([Step(0, at(0)), Step(1, at(3), answer=True)])).objective == 4


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "without yielding"),
        ([at(0)], "not a Step"),
        ([Step(0, at(0), lower_bound=np.nan)], "NaN"),
        ([Step(None, at(0))], "'iteration': None"),
        ([Step(0, at(0), counters={"phase": "late"})], "'phase'"),
    ],
)
def test_impossible_reports_are_errors(follow, steps, message):
    with pytest.raises(SolverError, match=message):
        follow(lambda problem, run: iter(steps))


def test_a_relative_gap_holds_for_every_optimum_in_the_bracket():
    assert gap(3, 2) == gap(-2, -3) == 0.5
    assert gap(1, -1) == gap(1, -np.inf) == np.inf and gap(1, -1, absolute=True) == 2
