"""What `solve` owes its caller: the budget, untouched arrays, matched columns, and the threads' limits."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from threading import Event
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.sparse import csr_array
from threadpoolctl import threadpool_info, threadpool_limits

import riskbench
import solvers.api.fit
import solvers.runtime.clock
from riskbench import Step
from solvers.methods.auto.linear import auto_linear
from tests.support import binary_data

DATA = binary_data()
X, y = DATA.X, DATA.y
FRAME = pd.DataFrame(X, columns=list("abcdefgh"))


@pytest.fixture
def now(monkeypatch):
    """A clock that moves only when a test moves it."""
    now = SimpleNamespace(seconds=0.0)
    now.perf_counter = now.process_time = lambda: now.seconds
    monkeypatch.setattr(solvers.runtime.clock, "time", now)
    return now


def with_reference(monkeypatch, now, step_seconds, progress):
    """Make each step of the reference run take this long, and never certify."""
    best = riskbench.solve(X, y, problem="kernel_hinge", lam=0.01).dual_coef
    bind = solvers.api.fit.Fit._bind

    def slow(problem, run):
        for k in range(1000):
            yield Step(k, progress * min(k, 1) * best)
            now.seconds += step_seconds

    monkeypatch.setattr(
        solvers.api.fit.Fit,
        "_bind",
        lambda path, name, *rest: slow if name == "auto" else bind(path, name, *rest),
    )


def test_the_reference_run_takes_half_of_the_budget_and_the_solver_the_rest(monkeypatch, now):
    def asking(problem, run):
        assert run.reference()["nu"] > 0
        for k in count():
            yield Step(k, run.w0)
            now.seconds += 1

    with_reference(monkeypatch, now, 1, progress=1)
    result = riskbench.solve(X, y, problem="kernel_hinge", lam=0.01, solver=asking, max_seconds=10)
    assert (result.status, result.iterations, result.seconds, now.seconds) == ("budget", 5, 10, 10)
    assert "approximate" in result.notes[0]


def test_sbp_with_no_time_for_its_reference_returns_the_start(monkeypatch, now):
    with_reference(monkeypatch, now, 3, progress=0)
    result = riskbench.solve(X, y, problem="kernel_hinge", lam=0.01, solver="sbp", max_seconds=10)
    assert (result.status, result.objective, now.seconds) == ("budget", 1, 6)
    assert "no progress" in result.notes[0]


@pytest.mark.parametrize("timing", [{"rerun": True}, {"seconds": 1.0}])
def test_all_the_reruns_of_a_peer_count_against_the_budget(now, timing):
    def peer(problem, run):
        for k in range(100):
            yield Step(k, run.w0, **timing)
            now.seconds += 1

    assert riskbench.solve(X, y, solver=peer, max_seconds=5).seconds == 5


@pytest.mark.parametrize(
    ("form", "target"),
    [
        (np.array, lambda problem: problem.data.X),
        (np.array, lambda problem: problem.X.source),
        (np.array, lambda problem: problem.data.y),
        (csr_array, lambda problem: problem.data.X.data),
        (csr_array, lambda problem: problem.data.X.indices),
        (csr_array, lambda problem: problem.X.source.indptr),
    ],
)
def test_a_plug_in_shares_the_callers_arrays_and_cannot_write_to_them(form, target):
    features, labels = form(X), y.copy()
    own = [features] if form is np.array else [features.data, features.indices, features.indptr]

    def careless(problem, run):
        assert any(np.shares_memory(target(problem), array) for array in (*own, labels))
        target(problem)[...] = 0
        yield Step(0, run.w0)

    with pytest.raises(ValueError, match="read-only"):
        riskbench.solve(features, labels, problem="least_squares", solver=careless)
    assert (csr_array(features).toarray() == X).all() and (labels == y).all()
    assert all(array.flags.writeable for array in (*own, labels))


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        lambda frame: frame.rename(columns=lambda name: ord(name) - ord("a")),
        lambda frame: frame.astype(pd.SparseDtype(float, 0.0)),
        pa.table,
    ],
)
def test_reordered_columns_are_matched_by_name(form):
    result = riskbench.solve(form(FRAME), y, lam=0.01)
    shuffled = form(FRAME[list("cahbgfde")])
    np.testing.assert_allclose(result.decision_function(shuffled), X @ result.w)
    assert (result.predict(shuffled) == result.predict(X)).all()


def test_other_columns_are_refused_and_unnamed_ones_go_by_position():
    result = riskbench.solve(FRAME, y, lam=0.01)
    with pytest.raises(riskbench.InputError, match="missing: c; not seen in training: z"):
        result.predict(FRAME.rename(columns={"c": "z"}))
    assert (result.predict(pd.DataFrame(X)) == result.predict(FRAME)).all()
    repeated = riskbench.solve(FRAME.set_axis(list("aabcdefg"), axis=1), y, lam=0.01)
    with pytest.raises(riskbench.InputError, match="repeated"):
        repeated.predict(FRAME.set_axis(list("abacdefg"), axis=1))


def blas_limits():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_overlapping_calls_keep_their_limit_and_leave_none_behind():
    first_began, second_began, seen = Event(), Event(), []

    def first(problem, run):
        first_began.set()
        assert second_began.wait(60)
        yield Step(0, run.w0)

    def second(problem, run):
        second_began.set()
        earlier.result(60)
        seen.append(blas_limits())
        yield Step(0, run.w0)

    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        if 2 not in (before := blas_limits()):
            pytest.skip("this BLAS has no threads to limit")
        earlier = pool.submit(riskbench.solve, X, y, solver=first)
        assert first_began.wait(60)
        riskbench.solve(X, y, solver=second)
        assert (seen, blas_limits()) == ([{1}], before)


def test_a_bound_may_exceed_the_objective_only_by_the_rounding_of_its_scores():
    def slightly_above(problem, run):
        w = np.array([1.0, -1.0])
        yield riskbench.Step(0, w, problem.objective(w) * (1 + 1e-8))

    X, y = np.array([[1.0, 0.0], [2.0, 0.0], [0.0, 1.0]]), [0.0, 3.0, 1.0]
    far = partial(
        riskbench.solve, X + 1e9, y, problem="least_squares", solver=slightly_above, max_iterations=0
    )
    assert (far(tol=1e-4).status, far(tol=1e-7).status) == ("converged", "stalled")
    with pytest.raises(riskbench.SolverError, match="claims the lower bound"):
        riskbench.solve(X, y, problem="least_squares", solver=slightly_above)


@pytest.mark.parametrize(("w", "objective", "bound"), [(np.nan, 1.0, 1.0), (0.0, 0.0, 1.0), (0.0, 2.0, 1.0)])
def test_a_wrong_point_for_a_later_lam_does_not_spare_it_a_run(w, objective, bound):
    def offering(problem, run):
        run.solved.append((np.full((1, 1), w), [None], [objective], [bound]))
        return auto_linear(problem, run) if not run.next_lams else iter([riskbench.Step(0, run.w0, 4.5)])

    last = riskbench.solve_path([[1.0]], [3.0], [10.0, 1.0], problem="lasso", solver=offering)[-1]
    assert last.w == pytest.approx([2.0]) and last.objective == pytest.approx(2.5)
