"""How a call of `solve` ends with no budget, what it says meanwhile, and the threshold of a ranking."""

import io
import itertools
import threading
import warnings

import numba
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from riskbench import Iterate, Step, solve, solve_path
from solvers.api import notice
from solvers.api.labels import as_data
from solvers.problems.linear.precision_at_k import PrecisionAtK
from solvers.problems.linear.roc_area import RocArea
from solvers.problems.linear.threshold import best_threshold

X = np.random.default_rng(0).normal(size=(60, 3)) + 5
Y = X.sum(axis=1) > 16


def gives_up(problem, run):
    run.notes.append("it had no idea")
    yield Step(0, run.w0)


def endless(problem, run, *, bound=-np.inf):
    for iteration in itertools.count(step=1000):
        yield Step(iteration, run.w0, bound if iteration < 10**6 else 1.0)


def test_a_stalled_run_warns_once_with_its_notes():
    for call, lam in ((solve, {"lam": 1}), (solve_path, {"lams": [1, 2]})):
        with pytest.warns(ConvergenceWarning, match=r"stopped \(stalled\).*it had no idea") as caught:
            call(X, Y, solver=gives_up, max_iterations=5, **lam)
        assert [warning.filename for warning in caught] == [__file__]


def test_only_a_run_with_no_bound_and_no_budget_gets_the_default_budget():
    with pytest.warns(ConvergenceWarning, match="default budget"):
        result = solve(X, Y, solver=endless)
    assert (result.status, result.iterations) == ("budget", 101_000)
    with warnings.catch_warnings(action="error"):
        assert solve(X, Y, solver=endless, max_iterations=200_000).iterations == 200_000
        assert solve(0 * X, Y, solver=endless, solver_options={"bound": 0.5}).status == "converged"


@pytest.mark.parametrize(("problem", "solver"), [("l1_logistic", "owlqn"), ("hinge", "auto")])
def test_a_solver_that_certifies_late_is_left_to_finish(monkeypatch, problem, solver):
    monkeypatch.setattr("solvers.api.budget.DEFAULT_PASSES", 0)
    assert solve(X, Y, problem=problem, solver=solver, lam=0.01).status == "converged"


@pytest.mark.parametrize("seed", range(20))
def test_no_threshold_makes_fewer_mistakes(seed):
    rng = np.random.default_rng(seed)
    scores, y = rng.integers(seed % 5 + 1, size=12).astype(float), rng.choice([-1.0, 1.0], 12)
    cuts = [best_threshold(scores, y), *np.arange(-0.5, 6)]
    mistakes = [np.sum((scores > cut) != (y > 0)) for cut in cuts]
    assert mistakes[0] == min(mistakes)


@pytest.mark.parametrize("problem", [RocArea, PrecisionAtK])
def test_a_ranking_predicts_labels_in_solve_and_in_a_trace(problem):
    result, data = solve(X, Y, problem=problem), as_data(X, Y, "binary")
    error = np.mean(result.predict(X) != Y)
    assert error < 0.05
    assert problem(data, 1e-4).measure(Iterate(result.w), data)["test_error"] == error


class Screen(io.StringIO):
    def __init__(self, terminal, awaited):
        super().__init__()
        self.isatty, self.awaited, self.seen = lambda: terminal, awaited, threading.Event()

    def write(self, text):
        if self.awaited in text:
            self.seen.set()
        return super().write(text)


@pytest.mark.parametrize("awaited", ["fitting for", "compiling"])
@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_fit_says_so_on_a_terminal_only(monkeypatch, terminal, awaited):
    screen = Screen(terminal, awaited)
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(notice, "DELAY", 60.0 if awaited == "compiling" else 0.0)
    monkeypatch.setattr(notice, "INTERVAL", 0.01)

    def slow(problem, run):
        if awaited == "compiling":
            numba.njit(lambda: 1)()
        screen.seen.wait(30 if terminal else 0.1)
        yield Step(0, run.w0)

    solve(X, Y, solver=slow, max_iterations=0)
    assert screen.seen.is_set() == terminal
    assert screen.getvalue().endswith(" \r") if terminal else not screen.getvalue()
