"""Stored runs must find their brackets and match their configurations, whatever becomes of the code."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.config.catalog import CONF, Catalog, read_yaml
from harness.config.targets import Target
from harness.running import identity
from harness.running.command import Command
from harness.store.packs import read_pack
from solvers.api.binding import Bound, bind_problem, candidates
from solvers.api.typed import complete, keywords
from tests.harness.support import SMALL

CATALOG = Catalog()
ROOT = Path(__file__).parents[3]
#: A run of each problem and solver from the packs of release 0.1. Never regenerate it.
RELEASED = [json.loads(line) for line in (ROOT / "tests/released/runs.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def published():
    return RELEASED + [record for folder in ROOT.glob("results/*_20??") for record in read_pack(folder)[0]]


def bound(record):
    """A stored run's problem, as today's code binds it."""
    options = json.loads(record["config"])["problem"]
    spec = CATALOG.get("problem", options.pop("name"))
    return spec, bind_problem(spec, options, CATALOG)


@pytest.mark.slow
def test_every_published_run_finds_its_bracket(published):
    assert {record["problem"] for record in RELEASED} == set(read_yaml(CONF / "reserved.yaml")["problem"])
    for record in published:
        assert identity.optimum_id(record["data_hash"], *bound(record), record["lam"]) == record["optimum_id"]


@pytest.mark.slow
def test_every_published_run_matches_its_configuration(published):
    for record in published:
        config, problem = json.loads(record["config"]), bound(record)
        settings = {key: value for key, value in config["solver"].items() if key != "name"}
        spec = CATALOG.get("solver", record["solver"])
        data = [record["data_hash"], record["test_hash"] if config["test"] else None]
        solvers = [
            Bound(target, complete(target.load(), settings, "setting"))
            for target, _ in candidates(CATALOG, record["solver"], problem[0])
            if settings.keys() <= keywords(target.load()).keys()
        ]
        ids = [identity.config_id(config, data, problem, (spec, solver)) for solver in solvers]
        assert record["config_id"] in ids, config


def test_the_papers_experiments_do_not_depend_on_the_default_of_stop():
    experiments = Command(["experiment=all"]).experiments()
    assert all("stop" in block.axes for experiment in experiments for block in experiment.blocks)


def test_a_cell_has_the_ids_of_the_first_release():
    (entry,) = Command([*SMALL, "solver=ocas", "stop=gap"]).plan(dry=True)[0].entries
    stored = json.loads((Path(__file__).parent / "version_1/sweep/experiment.json").read_text())
    assert entry.cell.config_id == stored["cells"][0]["config_id"]
    assert entry.cell.optimum_id == "40f349b63a64d12e5f75"


def test_a_problem_keeps_its_ids_when_it_is_moved_renamed_and_given_options(monkeypatch):
    class Folded:
        def __init__(self, data, lam, *, loss: str = "other", intercept: bool = False, new: int = 1): ...

    def ids(**options):
        spec, problem = cell.problem_spec, bind_problem(cell.problem_spec, options, CATALOG)
        moved_spec = spec | {"options": {"loss": "hinge"}}
        given = complete(Folded, moved_spec["options"] | options, "option")
        moved = Bound(Target("solvers.elsewhere", "Folded"), given)
        cells = (replace(cell, problem=problem), replace(cell, problem=moved, problem_spec=moved_spec))
        return {(each.config_id, each.optimum_id) for each in cells}

    cell = Command([*SMALL, "solver=bmrm"]).plan(dry=True)[0].entries[0].cell
    monkeypatch.setitem(sys.modules, "solvers.elsewhere", SimpleNamespace(Folded=Folded))
    assert len(ids()) == len(ids(intercept=True)) == 1 and ids() != ids(intercept=True)
