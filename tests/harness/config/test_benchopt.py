"""docs/benchopt.md, tried on a small benchmark with a solver for each sampling strategy."""

import json
import math
import pickle
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array

import riskbench
from harness.config.benchopt.target import BenchmarkTarget
from harness.running.command import Command
from riskbench import InputError, SolverError
from solvers.runtime import clock
from tests.harness.support import cli, write

benchopt = pytest.importorskip("benchopt")

OBJECTIVE = """
import numpy as np
from benchopt import BaseObjective

class Objective(BaseObjective):
    name = "small"
    {more}

    def set_data(self, X, y):
        self.X, self.y = X, y

    def get_objective(self):
        return dict(X=self.X, y=self.y, {arguments})

    def get_one_result(self):
        return dict(beta=np.zeros(self.X.shape[1]))

    def evaluate_result(self, beta):
        y, w = self.y, beta[: self.X.shape[1]]
        f = self.X @ w + beta[len(w) :].sum()
        return dict(value={value})
"""
FORMS = {
    "lasso": ("lmbd=3.0, fit_intercept=True", "((f - y) ** 2).sum() / 2 + 3 * abs(w).sum()"),
    "logistic": ("lmbd=3.0", "np.log1p(np.exp(-y * f)).sum() + 1.5 * w @ w"),
    "l1_logistic": ("lmbd=3.0", "np.log1p(np.exp(-y * f)).sum() + 3 * abs(w).sum()"),
    "hinge": ("C=1 / 3", "np.maximum(1 - y * f, 0).sum() / 3 + w @ w / 2"),
}
#: Proximal gradient descent for the lasso, which the solvers share as benchmarks do.
UTILITIES = """
import numpy as np
from benchopt import BaseSolver

class Base(BaseSolver):
    def set_objective(self, X, y, lmbd, fit_intercept):
        X *= 1  # It fails if the data is read-only.
        X = X if isinstance(X, np.ndarray) else X.T.tocsr(copy=False).toarray().T
        self.X = np.c_[X, np.ones(len(y))] if fit_intercept else X
        self.y, self.lmbd = y, np.r_[np.full(X.shape[1], lmbd), [0.0] * fit_intercept]
        self.step = 1 / np.linalg.norm(self.X, 2) ** 2

    def start(self):
        self.beta = np.zeros(self.X.shape[1])

    def advance(self):
        old, v = self.beta, self.beta - self.step * self.X.T @ (self.X @ self.beta - self.y)
        self.beta = np.sign(v) * np.maximum(abs(v) - self.step * self.lmbd, 0)
        return abs(self.beta - old).max()

    def run(self, n_iter):
        self.start()
        for _ in range(n_iter):
            self.advance()

    def get_result(self):
        return dict(beta=self.beta)
"""
SOLVERS = {
    "iteration": """
    parameters = {"rate": [1, 0.5], "lambda, name": [(0.0, "a")], "skips": [False, True], "shape": [[1]]}

    def skip(self, X, y, lmbd, fit_intercept):
        return self.skips, "it was asked to"

    def run(self, n_iter):
        assert (getattr(self, "lambda"), self.shape) == (0.0, [1])
        super().run(int(self.rate * n_iter))
""",
    "tens": """
    support_sparse = False

    def get_next(self, n_iter):
        return n_iter + 10
""",
    "tolerance": """
    stopping_strategy = "tolerance"

    def run(self, tolerance):
        self.start()
        while self.advance() > tolerance:
            pass

    def get_result(self):
        return self.beta
""",
    "callback": """
    stopping_criterion = NoCriterion(strategy="callback")

    def run(self, callback):
        self.start()
        while callback():
            self.advance()
""",
    "once": """
    sampling_strategy = "run_once"

    def run(self, _):
        super().run(500)
""",
}
HEAD = """
import numpy as np
from benchopt.stopping_criterion import NoCriterion
from benchmark_utils import Base

class Solver(Base):
    name = "small"
"""
BROKEN = {
    "solvers/guarded.py": "from benchopt import safe_import_context\n"
    "with safe_import_context() as import_ctx:\n    import an_absent_package\n" + HEAD,
    "solvers/unguarded.py": "1 / 0",
    "solvers/template_solver.py": "",
}
rng = np.random.default_rng(0)
X = rng.normal(size=(40, 4)) * (rng.random((40, 4)) < 0.7)
Y = np.sign(X @ [1, -1, 0, 0] + rng.normal(size=40) + 0.5)


def objective(problem, more=""):
    arguments, value = FORMS[problem]
    return OBJECTIVE.format(arguments=arguments, value=value, more=more)


@pytest.fixture
def benchmark(tmp_path):
    files = {f"solvers/{name}.py": HEAD + body for name, body in SOLVERS.items()}
    files |= {"objective.py": objective("lasso"), "benchmark_utils/__init__.py": UTILITIES}
    return write(tmp_path / "small", files | BROKEN)


def solve(benchmark, name, body=None, X=X, **options):
    if body:
        write(benchmark, {f"solvers/{name}.py": HEAD + body})
    solver = BenchmarkTarget.of(benchmark, f"solvers/{name}.py").load()
    return riskbench.solve(X, Y, problem="lasso", lam=0.05, solver=solver, **{"max_iterations": 90} | options)


def plan(benchmark, *words):
    return Command(["dataset=diabetes", *words], config_dirs=[benchmark]).plan()[0]


@pytest.mark.slow
def test_a_pack_carries_the_solvers_that_ran_and_no_others(benchmark, tmp_path, monkeypatch):
    monkeypatch.setattr("harness.analysis.experiments.default_specs", lambda runs: [])
    name, sent = next(iter(SOLVERS)), tmp_path / "sent" / "sweep"
    words = ["dataset=diabetes", "lam=0.1", f"solver=benchopt_{name}"]
    riskbench.run(words, tmp_path / "results", benchopt=benchmark, draw=False, quiet=True, debug=True)
    riskbench.pack("sweep", tmp_path / "results", sent.parent)
    shutil.rmtree(benchmark)
    carried = {file.relative_to(sent / "conf").as_posix() for file in sent.rglob("*.py")}
    assert carried == {"objective.py", "benchmark_utils/__init__.py", f"solvers/{name}.py"}
    assert f"benchopt=={benchopt.__version__}" in (sent / "requirements.txt").read_text()
    assert riskbench.verify("sweep", sent, tmp_path / "again", rerun=True, quiet=True)


@pytest.mark.slow
def test_a_sweep_runs_every_strategy_to_the_optimum_and_lists_the_rest(benchmark, tmp_path, capsys):
    words = ["dataset=diabetes", "lam=0.1", "tol=1e-8", "solver.rate=1,0.5", "problem.intercept=true"]
    status, text = cli(capsys, "run", "--benchopt", benchmark, "--dry-run", "--results-dir", tmp_path)
    runs = riskbench.run(words, tmp_path / "results", benchopt=benchmark, draw=False, quiet=True)
    assert status == 0 and set(runs.solver) == {f"benchopt_{name}" for name in SOLVERS} and len(runs) == 6
    assert (runs.status == "converged").all() and (runs.objective <= (1 + 1e-8) * runs.optimum_lower).all()
    iterations = runs.dropna(subset="solver.rate").set_index("solver.rate").iterations
    assert iterations[0.5] > 1.5 * iterations[1]
    assert f"numpy {np.__version__}" in json.loads(runs.versions[0])["peer"]
    assert "solvers/guarded.py raised ModuleNotFoundError: No module named 'an_absent_package'" in text
    assert "solvers/unguarded.py raised ZeroDivisionError" in text and "template" not in text


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["iteration", "tolerance", "callback", "once"])
def test_sparse_data_and_an_intercept_give_our_solution(benchmark, name):
    ours = riskbench.solve(X, Y, problem="lasso", lam=0.05, intercept=True, tol=1e-12)
    theirs = solve(benchmark, name, X=csr_array(X), intercept=True)
    assert [*theirs.w, theirs.b] == pytest.approx([*ours.w, ours.b], abs=1e-6)


def test_a_callback_and_a_rerun_agree_on_what_an_iteration_is(benchmark):
    reruns, callback = (solve(benchmark, name, max_iterations=3) for name in ("iteration", "callback"))
    assert reruns.iterations == callback.iterations == 3 and reruns.w.tolist() == callback.w.tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_solver_is_asked_only_for_the_values_of_its_schedule(benchmark):
    assert solve(benchmark, "tens", max_iterations=11).iterations == 20
    stuck = solve(benchmark, "stuck", "    def get_next(self, n_iter):\n        return 5")
    assert (stuck.status, stuck.iterations) == ("stalled", 5)


def test_the_objective_may_choose_the_strategy(benchmark):
    write(benchmark, {"objective.py": objective("lasso", 'sampling_strategy = "run_once"')})
    assert solve(benchmark, "plain", "    pass", max_iterations=1).notes == []
    with pytest.warns(Warning):
        assert solve(benchmark, "plain").notes == ["it runs only once"]


def test_a_seed_fixes_a_solver_that_draws_random_numbers(benchmark):
    body = "    def run(self, _):\n        self.beta = 1e-3 * np.random.rand(4) * [1, -1, 0, 0]"
    body += "\n        self.beta[0] += self.get_seed() / 2**42"
    first, again, other = (solve(benchmark, "draws", body, seed=s, max_iterations=1).w for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("strategy", ["iteration", "callback"])
def test_the_clock_has_the_set_up_and_the_run_but_no_warming_up(benchmark, monkeypatch, strategy):
    now = SimpleNamespace(seconds=0.0)
    fake = SimpleNamespace(perf_counter=lambda: now.seconds, process_time=lambda: now.seconds)
    monkeypatch.setattr(clock, "time", fake)
    monkeypatch.setattr(np, "now", now, raising=False)
    body = f"""
    sampling_strategy = "{strategy}"

    def set_objective(self, **arguments):
        super().set_objective(**arguments)
        np.now.seconds += 1
        self.run(lambda: False)

    def run(self, stop_value):
        super().run(1)
        np.now.seconds += 10
        while callable(stop_value) and stop_value():
            pass

    def warm_up(self):
        np.now.seconds += 100

    def pre_run_hook(self, _):
        np.now.seconds += 1000

    def get_result(self):
        np.now.seconds += 10000
        return self.beta
"""
    assert solve(benchmark, "timed", body, max_iterations=1).seconds == 11


def test_settings_and_refusals_are_known_before_anything_runs(benchmark):
    (entry,) = plan(benchmark, "solver=benchopt_iteration", "solver.name_=b").entries
    assert entry.cell.solver.keywords == {"rate": 1, "lambda_": 0.0, "name_": "b", "skips": False}
    assert entry.cell.problem_spec["name"] == "lasso"
    for words, reason in {
        "solver.skips=true": "it was asked to",
        "solver.skips=3": "must be true or false",
        "solver.rat=1": "Did you mean rate",
        "problem=least_squares": "it solves only least_squares with l1",
    }.items():
        with pytest.raises(InputError, match=reason):
            plan(benchmark, "solver=benchopt_iteration", words)
    with pytest.raises(InputError, match="it does not take sparse data"):
        solve(benchmark, "tens", X=csr_array(X))
    with pytest.raises(SolverError, match="no 'beta'"):
        solve(benchmark, "keys", "    def get_result(self):\n        return dict(w=self.beta)")


def test_an_edit_reruns_the_cells_that_use_that_file(benchmark):
    def ids():
        entries = plan(benchmark, "solver=benchopt_tens,benchopt_once").entries
        return [entry.cell.run_id("") for entry in entries]

    first = ids()
    write(benchmark, {"solvers/once.py": HEAD + SOLVERS["once"].replace("500", "400")})
    second = ids()
    write(benchmark, {"benchmark_utils/__init__.py": UTILITIES + "\nEDITED = True"})
    assert first[0] == second[0] and first[1] != second[1] and not set(second) & set(ids())


def test_the_stored_command_keeps_its_problem_where_a_pack_has_no_benchmark(benchmark):
    assert "solver=auto problem=lasso --" in Command(["solver=auto"], config_dirs=[benchmark]).line
    assert "lasso" not in Command(["problem=hinge"], config_dirs=[benchmark]).line


def test_a_solver_travels_without_its_folder(benchmark):
    sent = pickle.dumps(BenchmarkTarget.of(benchmark, "solvers/callback.py"))
    shutil.rmtree(benchmark)
    solver = pickle.loads(sent).load()
    assert riskbench.solve(X, Y, problem="lasso", solver=solver, max_iterations=2).iterations == 2


@pytest.mark.parametrize("problem", FORMS)
def test_an_objective_is_known_by_its_values(benchmark, problem):
    write(benchmark, {"objective.py": objective(problem)})
    assert BenchmarkTarget.of(benchmark).form().problem == problem
    write(benchmark, {"objective.py": objective(problem).replace("def evaluate_result", "def compute")})
    assert BenchmarkTarget.of(benchmark).form().problem == problem
    write(benchmark, {"objective.py": objective(problem).replace(".sum() ", ".mean() ")})
    with pytest.raises(InputError, match="is none of those that riskbench knows"):
        plan(benchmark)


@pytest.mark.slow
@pytest.mark.parametrize("problem", FORMS)
def test_our_file_reaches_the_optimum_in_benchopts_own_runner(tmp_path, capsys, problem):
    import cvxpy as cp
    import pandas as pd

    dataset = "import numpy as np\nfrom benchopt import BaseDataset\nclass Dataset(BaseDataset):\n"
    dataset += "    name = 'rows'\n    def get_data(self):\n"
    dataset += f"        return dict(X=np.array({X.tolist()}), y=np.array({Y.tolist()}))"
    files = {"objective.py": objective(problem), "datasets/rows.py": dataset, "solvers/README": ""}
    folder = write(tmp_path / problem, files)
    assert cli(capsys, "benchopt", folder)[0] == 0
    curve = pd.read_parquet(benchopt.run_benchmark(folder, max_runs=20, plot_result=False, no_cache=True))

    w, b = cp.Variable(4), cp.Variable()
    margins = cp.multiply(Y, X @ w)
    value = {
        "lasso": cp.sum_squares(X @ w + b - Y) / 2 + 3 * cp.norm1(w),
        "logistic": cp.sum(cp.logistic(-margins)) + 1.5 * cp.sum_squares(w),
        "l1_logistic": cp.sum(cp.logistic(-margins)) + 3 * cp.norm1(w),
        "hinge": cp.sum(cp.pos(1 - margins)) / 3 + cp.sum_squares(w) / 2,
    }[problem]
    optimum = cp.Problem(cp.Minimize(value)).solve(cp.CLARABEL)
    assert math.isclose(curve.objective_value.iloc[-1], optimum, rel_tol=1e-7)


def test_a_file_of_yours_is_replaced_only_by_force(benchmark, capsys):
    file = write(benchmark, {"solvers/riskbench.py": "# Mine"}) / "solvers/riskbench.py"
    status, text = cli(capsys, "benchopt", benchmark)
    assert status == 2 and "--force" in text and file.read_text() == "# Mine"
    assert cli(capsys, "benchopt", benchmark, "--force")[0] == cli(capsys, "benchopt", benchmark)[0] == 0
    assert "class Solver" in file.read_text()


@pytest.mark.parametrize("command", [["benchopt"], ["run", "--benchopt"]])
def test_a_wrong_folder_or_an_absent_benchopt_is_named(benchmark, capsys, monkeypatch, command):
    status, text = cli(capsys, *command, benchmark / "solvers")
    assert status == 2 and "objective.py and solvers/" in text
    monkeypatch.setattr("solvers.api.installed.find_spec", lambda name: None)
    status, text = cli(capsys, *command, benchmark)
    assert status == 2 and "benchopt is not installed (pip install benchopt)" in text
