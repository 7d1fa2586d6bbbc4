import shutil

import numpy as np
import pytest

import riskbench
from harness.running.rerun import invocations
from harness.running.run import pack
from tests.harness.made import announce, store
from tests.harness.support import ROOT, SMALL, cli, write


def falling(iterations, alike=0):
    """Errors from 1 to 1e-7, the first of which are those of a run of 100 iterations."""
    start = np.geomspace(1, 1e-7, 101)[: alike + 1]
    return [*start[:-1], *np.geomspace(start[-1], 1e-7, iterations + 1 - alike)]


@pytest.fixture
def published(tmp_path, monkeypatch):
    # In this order, verify is imported first, and so does not keep the substitute for later tests.
    for module in ("report.deciding.verify", "running.run"):
        monkeypatch.setattr(f"harness.{module}.draw_experiment", lambda *_: [])
    return tmp_path / "published"


def holding(folder, *runs):
    announce(folder, "paper", [store(folder, **{"errors": falling(100)} | run) for run in runs])


@pytest.mark.parametrize(
    ("rerun", "difference"),
    [
        ({"step": 7.0, "machine": "slower", "code_hash": "b"}, None),
        ({"errors": falling(108)}, None),
        ({"errors": falling(130)}, "130 iterations (converged), against 100"),
        ({"errors": falling(70)}, "70 iterations (converged), against 100"),
        ({"errors": falling(130, alike=20)}, None),
        ({"errors": falling(200, alike=20)}, "200 iterations"),
        ({"errors": falling(400)[:60], "budget_seconds": 59}, "the rerun is at"),
        ({"errors": falling(100)[:40], "status": "stalled"}, "the rerun is at"),
        ({"errors": (), "status": "failed", "error": "no memory"}, "the rerun failed: no memory"),
        ({"optimum_lower": 0.9, "optimum_upper": 0.9}, "the optimum of toy"),
        ({"objective": 1.01}, "it converged at 1.01"),
        ({"data_hash": "other"}, "the data differ"),
        ({"lam": 0.2}, "no run has a published one"),
    ],
)
@pytest.mark.slow
def test_a_rerun(results, published, capsys, rerun, difference):
    holding(published, {})
    holding(results, rerun)
    status, text = cli(capsys, "verify", "paper", "--against", published, "--results-dir", results)
    assert (status, "DIFFERS" in text) == (int(bool(difference)), bool(difference))
    assert (difference or "paper agrees") in text


def cut_at(iterations, **columns):
    return {"errors": falling(100)[: iterations + 1], "step": 1e4 / iterations} | columns


@pytest.mark.parametrize(
    ("original", "rerun", "matched"),
    [
        ({}, cut_at(39, step=1.0, budget_seconds=39), 0),
        ({}, cut_at(40), 0),
        (cut_at(50), cut_at(20), 1),
        (cut_at(50), cut_at(1), 0),
    ],
)
def test_a_rerun_that_its_budget_ended_much_sooner_verifies_nothing(
    results, published, original, rerun, matched
):
    holding(published, original)
    holding(results, rerun)
    found = riskbench.verify("paper", published, results)
    assert (found.agrees, found.differences, found.matched) == (bool(matched), [], matched)


def test_a_renamed_folder_is_not_taken_for_its_neighbour(results, published):
    holding(published, {})
    holding(results, {})
    shutil.copytree(published / "paper", published / "paper (1)")
    with pytest.raises(riskbench.InputError, match="rename the folder to paper"):
        riskbench.verify("paper", published / "paper (1)", results)


def test_a_low_point_that_only_one_trace_kept_is_no_difference(results, published):
    errors, kept = [1.0] * 10 + [0.01] + [0.5] * 89, [*range(10), 40, 99]
    holding(published, {"errors": [errors[t] for t in kept], "trace": {"iteration": kept}})
    holding(results, {"errors": errors})
    assert riskbench.verify("paper", published, results)


@pytest.mark.parametrize(("before", "agrees"), [(90, True), (140, False)])
def test_a_peer_is_known_to_need_only_what_its_last_rerun_but_one_took(results, published, before, agrees):
    peer = {"errors": (1.0, 1e-6 + 1e-7, 1e-7), "versions": '{"peer": "1"}'}
    holding(published, peer | {"trace": {"iteration": [0, 60, 100]}})
    holding(results, peer | {"trace": {"iteration": [0, before, 180]}})
    assert riskbench.verify("paper", published, results).agrees == agrees


@pytest.mark.slow
def test_a_part_is_no_agreement_and_differs_if_the_whole_is_demanded_or_was_planned(
    results, published, capsys
):
    holding(published, {}, {"solver": "old"})
    holding(results, {})
    found = riskbench.verify("paper", published, results)
    assert not found and not found.differences and (found.matched, found.published) == (1, 2)
    status, text = cli(capsys, "verify", "paper", "--against", published, "--results-dir", results)
    assert status == 3 and "NOT verified in full (1 of its 2 runs" in text.splitlines()[-1]
    assert "not rerun: old on toy" in text and "agrees" not in text
    assert riskbench.verify("paper", published, results, complete=True).differences
    announce(results, "paper", riskbench.load_experiment("paper", published).records)
    assert "unfinished: old on toy" in str(riskbench.verify("paper", published, results))


@pytest.mark.slow
def test_in_a_clone_the_pack_is_the_published_side(results, published, capsys):
    holding(published, {})
    pack("paper", published, results)
    status, text = cli(capsys, "verify", "paper", "--against", results, "--results-dir", results)
    assert status == 2 and "no rerun of paper" in text
    copied = riskbench.verify("paper", published, results)
    assert not copied and "prove nothing" in str(copied)
    for iterations, agrees in ((100, True), (150, False)):
        holding(results, {"errors": falling(iterations)})
        assert riskbench.verify("paper", results / "paper", results).agrees == agrees


@pytest.mark.parametrize(("value", "agrees"), [("iterations", False), ("cpu_seconds", True)])
def test_a_verdict_must_hold_unless_it_is_about_times(results, published, tmp_path, value, agrees):
    claim = f"{{id: quick, section: '1', claim: Quick, blocks: [sweep], value: {value}, holds: value < 106}}"
    write(tmp_path / "conf", {"claims/mine.yaml": f"paper: mine\nexperiment: paper\nclaims: [{claim}]"})
    holding(published, {})
    holding(results, {"errors": falling(108)})
    found = riskbench.verify("paper", published, results, config_dir=tmp_path / "conf")
    assert found.agrees == agrees and f"quick of mine is {'partly' if agrees else 'not reproduced'}" in str(
        found
    )


@pytest.mark.slow
def test_a_real_rerun_agrees(results, published):
    for folder in (results, published):
        riskbench.run([*SMALL, "solver=bmrm,ocas"], folder, draw=False, quiet=True, debug=True)
    found = riskbench.verify("sweep", published, results, complete=True)
    assert found and "2 took exactly the published iterations" in str(found)


@pytest.mark.slow
def test_a_published_paper_is_rerun_by_one_command_that_needs_only_a_clone():
    (one,) = set(invocations(riskbench.load_experiment("sublbfgs_2008", ROOT / "results")).values())
    assert one.overrides[0] == "experiment=sublbfgs_2008" and not one.config_dirs
