from pathlib import Path

import pytest

from harness.analysis.experiments import StoredExperiment
from harness.claims.files import Claim, Paper, read_paper
from harness.claims.verdicts import (
    NO_DATA,
    OTHER_DATA,
    OWN_DATA,
    PaperFindings,
    evaluate_claim,
    evaluate_paper,
)
from solvers.runtime.errors import InputError
from tests.harness.stored import frames, run, select

SPEED = "of(solver == 'old', time_to(0.02)) / time_to(0.02)"


def finding(*stored, datasets=(), **keys):
    claim = Claim("id", "1", "New is fast.", **{"value": SPEED, "holds": "value >= 10"} | keys)
    return evaluate_claim(claim, select(*stored, where="solver == 'new'"), datasets)


def race(*ratios):
    """A dataset for each ratio. A negative one stands for a rival whose budget ended at that ratio."""
    for index, ratio in enumerate(ratios):
        yield run("new", [1, 0], dataset=f"d{index}")
        yield run("old", [1, 0 if ratio > 0 else 1], step=abs(ratio), dataset=f"d{index}")


@pytest.mark.parametrize(
    ("ratios", "keys", "verdict"),
    [
        ([20, 30], {}, "reproduced"),
        ([20, -30], {}, "reproduced"),
        ([20, 2], {}, "partly"),
        ([20, 2, 2], {}, "not reproduced"),
        ([20, 3, 3], {"partly": "value >= 2"}, "partly"),
        ([20, 2, 2], {"over": "any"}, "reproduced"),
        ([20, 20, 2], {"over": "most"}, "reproduced"),
        ([20, 20, 2, 2], {"over": "most"}, "partly"),
        ([20, 20, 2], {"strict": True}, "not reproduced"),
        ([-2, -2, 20], {}, "untested"),
        ([-2, 20, 20], {}, "reproduced"),
        ([-2, -2, -2, 2], {}, "not reproduced"),
        ([-2, -2, 2, 2, 2], {"over": "most"}, "not reproduced"),
        ([-2, -2, -2, 2, 2], {"over": "most"}, "untested"),
        ([-2, -2, 20, 20, 2], {"over": "most"}, "reproduced"),
        ([20, 20, *[2] * 6], {"over": "most"}, "not reproduced"),
        ([-2, -2, 20, 2], {"strict": True}, "not reproduced"),
        ([10.2, 20, 20], {}, "reproduced"),
        ([9.8, 20, 20], {}, "partly"),
        ([20, 1], {"partly": "value >= 2"}, "not reproduced"),
        ([20, 20, 1], {"partly": "value >= 2"}, "partly"),
        ([10.2, 10.2, 20], {}, "partly"),
        ([10.2, 10.2, 2], {"over": "most"}, "not reproduced"),
        ([10.2], {}, "partly"),
        ([-2, 2, 2], {"over": "any"}, "untested"),
        ([-2, 2, 2], {}, "not reproduced"),
        ([2, 200], {"over": "geomean"}, "reproduced"),
        ([2, 3, 200], {"over": "median"}, "not reproduced"),
        ([-2, 3], {"over": "geomean"}, "untested"),
        ([20], {"needs": "last(iteration) >= 5"}, "untested"),
        ([20], {"value": "unrecorded", "holds": "not value > 1"}, "untested"),
        ([20], {"untested": "no data"}, "untested"),
    ],
)
def test_verdicts(ratios, keys, verdict):
    assert finding(*race(*ratios), **keys).verdict == verdict


def test_an_undecided_claim_gives_the_cause():
    assert "budget was too short" in finding(*race(-2)).basis
    assert "old failed" in finding(run("new"), run("old", [], status="failed")).basis
    vague = [run(name, [1, 0.01], optimum_lower=0.5) for name in ("new", "old")]
    assert "not certified tightly enough" in finding(*vague).basis
    stalled = [run(name, [1, 0.5], status="stalled") for name in ("new", "old")]
    assert "gave up" in finding(*stalled).basis


def test_timing_shows_its_spread_and_what_it_rests_on():
    common = {"dataset": "small", "stands_in_for": "big"}
    repeated = [run("new", seed=seed, **common) for seed in range(3)]
    repeated += [run("old", seed=seed, step=step, **common) for seed, step in enumerate([11, 20, 50])]
    found = finding(*repeated)
    assert (found.ours, list(found.caveats)) == ("20 (repeats: 11 to 50)", ["rests on stand-ins"])
    careless = finding(run("new", timing_version=1), run("old", jobs=2, timing_version=1))
    assert list(careless.caveats) == ["timed once", "timed beside other jobs", "stale times"]
    assert careless.stale and not found.stale
    assert not finding(run("new", timing_version=1), value="iteration").stale


def test_stale_times_on_a_stand_in_mark_its_result_and_not_the_verdict():
    stand_in = {"dataset": "small", "stands_in_for": "big", "timing_version": 1, "machine": "other"}
    stored = [run("new"), run("old", step=20), run("new", **stand_in), run("old", **stand_in)]
    found = finding(*stored, datasets=["toy", "big"])
    assert (found.sign, found.beside.sign, list(found.caveats)) == ("", "†", ["timed once"])


def test_a_bound_is_refuted_by_a_single_seed():
    runs = seeds("new", 1, 1, 3)
    keys = {"value": "highest(suboptimality)", "holds": "value <= 2", "explanation": "why"}
    assert finding(*runs, **keys).verdict == "partly"
    assert finding(*runs, strict=True, **keys).verdict == "not reproduced"
    assert (finding(*runs, **keys).explanation, finding(*runs[:2], **keys).explanation) == ("why", "")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("verdict: reproduced", "unknown key 'verdict'"),
        ("value: lam", "needs `blocks`"),
        ("untested: x, over: al", "all"),
        ("untested: x, reading_of: b", "no claim b"),
        ("untested: x, repair: r", "`repair` needs `reading_of`"),
        ("untested: x, earlier: partly", "`earlier` needs `changed`"),
        ("untested: x, main: true, question: true", "cannot be a main claim"),
    ],
)
def test_a_bad_claim_is_refused(tmp_path, keys, message):
    file = tmp_path / "paper.yaml"
    file.write_text(f"{{paper: p, experiment: e, claims: [{{id: a, section: 1, claim: c, {keys}}}]}}")
    with pytest.raises(InputError, match=f"claim a: .*{message}"):
        read_paper(file)


def test_a_stand_in_that_serves_twice_counts_once():
    won, lost = list(race(20, 2))[:2], list(race(20, 2))[2:]
    twice = [(row | {"requested_dataset": name}, trace) for name in ("a", "b") for row, trace in won]
    found = finding(*twice, *lost, over="most")
    assert (found.verdict, found.basis) == ("partly", "holds in 1 of 2 cases")


@pytest.mark.parametrize(
    ("option", "value", "warns"),
    [
        ("sample", SPEED, True),
        ("rows", SPEED, True),
        ("test_rows", "last(test_error)", True),
        ("test_rows", SPEED, False),
        ("split_seed", SPEED, False),
    ],
)
def test_a_verdict_on_data_that_was_cut_says_so(option, value, warns):
    cut = {f"dataset.{option}": 50, "dataset_label": f"Big ({option}=50)", "trace": {"test_error": 0.1}}
    caveats = finding(run("new", **cut), run("old", **cut), *race(20), value=value).caveats
    assert caveats.get("data cut to size") == (f"Big ({option}=50)" if warns else None)


def test_repeats_on_both_sides_of_the_criterion_are_a_tie():
    stored = [run("new", seed=seed) for seed in range(3)]
    stored += [run("old", seed=seed, step=step) for seed, step in enumerate([9, 20, 50])]
    assert finding(*stored).basis == "holds in 0 of 1 case; 1 tied"
    assert (
        finding(*stored, value="of(solver == 'old', cpu_seconds) * 0 + 20", holds="value > 1").verdict
        == "reproduced"
    )


def test_a_timing_comes_with_the_same_comparison_in_counts():
    stored = [run("new", [1, 0.5, 0]), run("old", [1, 0], step=40)]
    assert (
        finding(*stored, counted="iteration").in_counts
        == "in iterations: not reproduced, median 0.5, holds in 0 of 1 case"
    )
    assert finding(*stored, counted="none").in_counts == finding(*stored, value="iterations").in_counts == ""


def test_questions_and_other_readings_are_not_counted():
    own = finding(*race(20))
    others = [finding(*race(2), question=True), finding(*race(2), reading_of="id")]
    evaluated = PaperFindings(Paper("p", "e", []), [own, *others], [])
    assert evaluated.counts() == [1, 0, 0, 0, 0] and evaluated.readings(own) == others[1:]
    assert evaluated.resting_on() == {OTHER_DATA: 1}


def test_the_papers_own_data_decides_and_other_data_is_shown_beside_it():
    found = finding(*race(20, 2, 2), datasets=["d0"])
    assert (found.verdict, found.basis, found.rests_on) == ("reproduced", "holds in 1 of 1 case", OWN_DATA)
    assert (found.beside.verdict, [case.decides for case in found.cases]) == (
        "not reproduced",
        [True, False, False],
    )
    assert finding(*race(20, 2, 2), datasets=["d0"], strict=True).verdict == "not reproduced"
    assert finding(*race(20), datasets=["absent"]).rests_on == OTHER_DATA
    assert finding(run("new", dataset="none"), value="iteration", datasets=["d0"]).rests_on == NO_DATA


@pytest.mark.parametrize("altered", [{"requested_dataset": "big"}, {"dataset.rows": 50}])
def test_a_stand_in_or_a_sample_decides_nothing(altered):
    found = finding(*((row | altered, trace) for row, trace in race(20)), datasets=["big", "d0"])
    assert (found.verdict, found.beside.verdict) == ("untested", "reproduced")


@pytest.mark.parametrize(
    ("printed", "mended", "repair", "verdict"),
    [
        (9, 3, "r", "holds once repaired"),
        (9, 3, "", "not reproduced"),
        (9, 8, "r", "not reproduced"),
        (3, 3, "r", "reproduced"),
    ],
)
def test_a_false_statement_holds_once_repaired_if_its_repair_does(printed, mended, repair, verdict):
    common = {"blocks": ["sweep"], "value": "iteration"}
    claims = [
        Claim("a", "1", "A.", holds=f"value == {printed}", **common),
        Claim("b", "1", "B.", holds=f"value == {mended}", reading_of="a", repair=repair, **common),
    ]
    stored = StoredExperiment("e", "", Path(), *frames(run()), [], [], "standard")
    assert evaluate_paper(Paper("p", "e", claims), [stored]).own[0].verdict == verdict


def seeds(solver, *errors):
    return [run(solver, [error], seed=seed) for seed, error in enumerate(errors)]


LEAD = {"value": "of(solver == 'old', objective) - objective", "holds": "value > 0"}


@pytest.mark.parametrize(
    ("new", "old", "average", "ours"),
    [
        ([0, 0, 0], [1, 1, 7], "mean", "3 (repeats: 1 to 7)"),
        ([0, 0], [1, 1, 7], "mean", "1"),
        ([0, 0, 0, 0], [1, 1, 7], "mean", "3 (repeats: 1 to 7)"),
        ([0], [9, 1, 2], "median", "2 (repeats: 1 to 9)"),
        ([1, 2, 3], [9, 3, 4], "median", "1 (repeats: 1 to 8)"),
    ],
)
def test_a_value_is_the_average_of_its_paired_repeats(new, old, average, ours):
    assert finding(*seeds("new", *new), *seeds("old", *old), average=average, **LEAD).ours == ours


@pytest.mark.parametrize(("old", "ties"), [([0, 1, 3, 4, 4], 1), ([1, *[5] * 9], 0), ([3, 3, 9], 0)])
def test_a_lead_within_the_noise_of_the_seeds_is_a_tie(old, ties):
    cases = finding(*seeds("new", *[2] * len(old)), *seeds("old", *old), **LEAD).deciding
    assert sum(case.tie for case in cases) == ties


def test_a_changed_criterion_gives_its_earlier_verdict():
    caveats = finding(*race(20), changed="It was stricter.", earlier="partly").caveats
    assert caveats["criterion changed"] == "It was stricter. The verdict before was: partly."


def test_a_case_is_named_by_its_solver_only_if_there_are_several():
    claim = Claim("id", "1", "Both end.", value="iteration", holds="value > 0")
    one, two = (evaluate_claim(claim, select(*map(run, names))) for names in (["old"], ["old", "new"]))
    assert "old" not in one.cases[0].name and "old" in two.cases[0].name
