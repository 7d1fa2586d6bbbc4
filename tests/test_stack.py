"""The short run that CI makes on each Python and set of versions: every peer, listing and plan."""

import re
import tomllib
import warnings
from importlib import metadata

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.version import Version

import riskbench
from harness.cli.listing import KINDS, pairs
from harness.config.catalog import Catalog
from harness.running.command import Command
from solvers.api.binding import problem_target
from solvers.api.installed import absence
from tests.harness.support import ROOT, cli

CATALOG = Catalog()
PEERS = [name for name in CATALOG.names("solver") if "requires" in CATALOG.get("solver", name)]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def examples(problem):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 5))
    scores = X @ rng.normal(size=(5, 3)) + rng.normal(size=(60, 3))
    task = problem_target(CATALOG.get("problem", problem)).load().task
    labels = {"binary": np.sign(scores[:, 0]), "multiclass": scores.argmax(1), "regression": scores[:, 0]}
    if problem == "poisson":
        return X, np.round(np.exp(scores[:, 0] / 4))
    return (X, labels[task]) if task in labels else None


@pytest.fixture(scope="module")
def fits():
    return pairs(CATALOG)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*KINDS, "pairs"])
def test_every_listing_prints_and_finds_no_peer_broken(kind, capsys):
    status, text = cli(capsys, "list", kind)
    assert status == 0 and len(text.splitlines()) > 3
    assert "unavailable" not in text


@pytest.mark.slow
@pytest.mark.parametrize("peer", PEERS)
def test_every_peer_solves_the_classifications_and_regressions_that_it_accepts(peer, fits):
    """The measure is the optimum that `auto` certifies."""
    spec = CATALOG.get("solver", peer)
    if (reason := absence(spec)) and not list(
        metadata.distributions(name=spec["requires"]["install"].split()[-1])
    ):
        pytest.skip(reason)
    if peer == "sklearn":
        warnings.simplefilter("error", FutureWarning)
    titles = [title for title, solvers in fits.items() if peer in solvers and examples(title.split()[0])]
    assert titles, reason
    limit = 60 if peer == "sklearn" else None  # Its reruns to the least tolerance are very long.
    for title in titles:
        problem, *option = title.split()
        options = {"intercept": option == ["intercept=true"]} if option else {}
        X, y = examples(problem)
        ours = riskbench.solve(X, y, problem=problem, lam=0.05, tol=1e-6, **options)
        theirs = riskbench.solve(
            X, y, problem=problem, lam=0.05, solver=peer, max_iterations=limit, **options
        )
        assert theirs.objective == pytest.approx(ours.objective, rel=1e-3), title


@pytest.mark.slow
@pytest.mark.parametrize("name", CATALOG.names("experiment"))
def test_every_experiment_is_planned(name, tmp_path):
    plans = Command([f"experiment={name}", "scale=quick"], data_dir=tmp_path, quiet=True).plan(dry=True)
    assert plans and all(plan.entries or plan.missing for plan in plans)
    assert not [item for plan in plans for item in plan.missing if "unavailable" in item["reason"]]


@pytest.mark.slow
def test_a_run_is_stored_drawn_and_reported(tmp_path, capsys):
    narrowed = ["dataset=breast_cancer", "solver=bmrm", "+solver=sklearn", "lam=0.1", "--jobs=1"]
    assert cli(capsys, "run", "experiment=quickstart", *narrowed, "--results-dir", tmp_path)[0] == 0
    assert list(tmp_path.rglob("*.png"))
    assert cli(capsys, "report", "--results-dir", tmp_path)[0] == 0
    assert list(tmp_path.rglob("*.html"))


def test_ci_runs_each_declared_lower_bound():
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / ".ci/requirements-oldest.txt").read_text(), re.M))
    extras = PROJECT["optional-dependencies"]
    optional = (line for extra in extras.keys() - {"test", "lint", "docs"} for line in extras[extra])
    for needed in map(Requirement, [*PROJECT["dependencies"], *optional]):
        if needed.name != "riskbench":
            (lowest,) = (Version(bound.version) for bound in needed.specifier if bound.operator == ">=")
            assert Version(pins.get(needed.name.lower(), "0")) == lowest, f"{needed}: run make requirements"


def test_ci_runs_the_oldest_and_the_newest_declared_python():
    declared = [line.split()[-1] for line in PROJECT["classifiers"] if "Python :: 3." in line]
    tried = re.findall(r"^short_run \S+ (3\.\d+)", (ROOT / ".ci/run").read_text(), re.M)
    assert PROJECT["requires-python"] == f">={declared[0]}" and {declared[0], declared[-1]} <= set(tried)
