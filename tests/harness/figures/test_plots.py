import json

import numpy as np
import pytest

from harness.config.catalog import Catalog
from harness.data.sources import DataFolder, missing_message
from harness.figures.drawing.style import SOLVERS, styles
from tests.harness.stored import built, run, select


def legend(figure):
    return [text.get_text().replace("\xa0", " ") for text in figure.legends[0].get_texts()]


def words(figure):
    texts = [*figure.texts, *(text for axes in figure.axes for text in (axes.title, *axes.texts))]
    return " ".join(" ".join(text.get_text() for text in texts).split())


def test_seeds_are_one_curve_with_a_band():
    seeds = [run(errors=[9, error, 0.01], seed=seed) for seed, error in enumerate([1, 2, 6])]
    for average, middle in (("median", 2), ("mean", 3)):
        figure = built(*seeds, kind="curves", x="iteration", average=average)
        (axes,) = figure.axes
        np.testing.assert_allclose(axes.lines[0].get_xydata(), [[1, middle], [2, 0.01]])
        corners = axes.collections[0].get_paths()[0].vertices
        assert set(corners[corners[:, 0] == 1, 1]) == {1, 6}
        assert legend(figure) == ["bmrm"]


def test_a_call_with_one_answer_is_not_drawn_as_a_descent_from_time_zero():
    calls = [run(errors=[9, 0.01], seed=seed, trace={"cpu_seconds": [1e-5, 2 + seed]}) for seed in range(3)]
    for stored in (calls, calls[:1]):
        (axes,) = built(*stored, kind="curves").axes
        np.testing.assert_allclose(axes.lines[0].get_ydata(), 0.01)
        assert axes.get_xlim()[0] > 0.1 and not axes.collections


def test_a_lone_answer_far_below_the_other_curves_is_in_the_frame():
    call = run("ocas", [9, 1e-9], trace={"cpu_seconds": [1e-5, 2]})
    assert built(run(errors=[9, 3, 1]), call, kind="curves").axes[0].get_ylim()[0] < 1e-9


def test_the_least_so_far_follows_the_axis_when_reruns_end_out_of_order():
    peer = run(errors=[8, 4, 2, 1], trace={"cpu_seconds": [1, 3, 2, 4]})
    line = built(peer, kind="curves", y="least(suboptimality)").axes[0].lines[0]
    assert list(line.get_ydata()) == [8, 2, 2, 1]


def test_the_extent_is_read_from_the_runs():
    stored = [run(), run(seed=1), run("ocas", [1, 0.1])]
    figure = built(
        *stored, kind="curves", panels=["dataset"], extent={"value": "2 * iteration", "unit": "epochs"}
    )
    assert "toy: bmrm, 2 runs of 6 epochs; ocas, 1 run of 2 epochs." in words(figure)


def test_settings_and_machines_are_never_averaged():
    figure = built(run(**{"solver.m": 1}), run(**{"solver.m": 2}), kind="curves")
    assert legend(figure) == ["bmrm, m = 1", "bmrm, m = 2"]
    figure = built(run(), run(machine="other", seed=1), kind="curves")
    assert legend(figure) == ["bmrm [machine 1]", "bmrm [machine 2]"]
    assert "1 is one; 2 is other" in words(figure)


def test_a_dataset_with_stale_times_is_marked_only_where_a_clock_is_read():
    stored = [run(), run(dataset="old", machine="other", timing_version=1)]
    figure = built(*stored, kind="curves", panels=["dataset"])
    assert legend(figure) == ["bmrm"] and "old†" in words(figure) and "toy†" not in words(figure)
    assert "† Part of this rests on" in words(figure) and "only within a dataset" in words(figure)
    counted = words(built(*stored, kind="curves", panels=["dataset"], views=[{"x": "iteration"}]))
    assert "†" not in counted and "machine" not in counted


def test_a_setting_on_the_x_axis_does_not_split_the_curve():
    stored = [run(label=f"AGM (prox=l2, m={m})", **{"solver.m": m}) for m in (1, 2)]
    assert legend(built(*stored, kind="summary", x="solver.m")) == ["AGM (prox=l2)"]


def test_a_huge_sweep_is_sampled_and_says_so():
    figure = built(*(run(lam=float(lam)) for lam in range(1, 10)), kind="curves", max_panels=2)
    assert [axes.get_title()[-1] for axes in figure.axes] == ["1", "9"]
    assert "Only 2 of the 9 panels" in words(figure)


def test_a_miss_is_on_the_top_edge():
    figure = built(run(lam=1e-2), run(lam=1e-4, errors=[1, 0.5]), kind="summary")
    (axes,) = figure.axes
    reached, missed = axes.lines
    np.testing.assert_array_equal(reached.get_xydata(), [[1e-4, np.nan], [1e-2, 2]])
    across, up = missed.get_transform().transform(missed.get_xydata())[0]
    assert across == pytest.approx(axes.transData.transform((1e-4, 1))[0])
    assert up == pytest.approx(axes.bbox.y1)
    assert "not reached (top edge)" in legend(figure)


def test_what_weakens_a_figure_is_on_it():
    figure = built(
        run(dataset="small", stands_in_for="big", optimum_lower=0.9, trace={"dropped_planes": [0, 0, 1, 2]}),
        run("ocas", [], dataset="small", optimum_lower=0.9, status="failed", error="out of memory"),
        missing=[
            {"dataset": "kdd99", "solver": "", "reason": "put kdd99.gz in data/"},
            {"dataset": "small", "solver": "liblinear", "reason": "not installed"},
        ],
        kind="curves",
    )
    assert legend(figure) == ["bmrm", "first dropped plane", "uncertainty of J*"]
    for phrase in (
        "small (stand-in for big)",
        "out of memory",
        "put kdd99.gz",
        "liblinear on small (not inst",
    ):
        assert phrase in words(figure)


@pytest.mark.parametrize("kind", ["curves", "summary", "paths"])
def test_an_empty_panel_says_why(kind):
    assert "no run records planes" in words(built(run(), kind=kind, x="lam", y="planes"))
    assert "every run failed: boom" in words(built(run(errors=[], status="failed", error="boom"), kind=kind))
    assert "no stored run" in words(built(run(), kind=kind, where="lam > 1"))


def test_a_line_that_differs_between_curves_is_drawn_for_each():
    lines = [{"y": "lam / iteration", "label": "bound"}, {"y": "1 / iteration", "label": "shared"}]
    figure = built(run(lam=1.0), run(lam=2.0), kind="curves", x="iteration", series=["lam"], lines=lines)
    starts = [line.get_ydata()[0] for line in figure.axes[0].lines if line.get_linewidth() == 0.9]
    assert starts == [1, 2, 1]


def test_a_profile_counts_misses_against_a_solver():
    stored = [run("a", dataset="x"), run("b", step=4, dataset="x"), run("a", [1, 1]), run("b")]
    a, b = built(*stored, kind="profile").axes[0].lines
    assert a.get_xydata().tolist() == [[1, 0.5], [10, 0.5]]
    assert b.get_xydata().tolist() == [[1, 0.5], [4, 1], [10, 1]]


def test_styles_are_fixed_and_differ_in_grey():
    assert len({style[1:] for style in SOLVERS.values()}) == len(SOLVERS)
    stored = [run(name) for name in ("bmrm", "ocas", *(f"user{index}" for index in range(12)))]
    stored += [run("bmrm", label="bmrm (m=1)", **{"solver.m": 1})]
    stored += [run("own", style=json.dumps({"color": "#123456", "line": "nonsense"}))]
    found = styles({record["label"]: record for record in select(*stored).records})
    assert len({style[1:] for style in found.values()}) == len(stored)
    assert (found["bmrm"], found["ocas"], found["own"].color) == (SOLVERS["bmrm"], SOLVERS["ocas"], "#123456")


def test_no_two_solvers_of_a_figure_share_a_colour():
    names = ("bmrm", "owlqn", "pegasos", "liblinear", "libsvm", "scipy_lbfgs", "sklearn", "celer", "highs")
    found = styles({record["label"]: record for record in select(*map(run, names)).records})
    assert len({style.color for style in found.values()}) == len(names)
    assert all(found[peer] == SOLVERS[peer] for peer in names[3:7])


def test_an_absent_dataset_has_one_short_note_and_no_panel(tmp_path):
    advice = missing_message(Catalog().get("dataset", "protein"), DataFolder.default(tmp_path, True, None))
    assert advice.count("\n") > 1
    figure = built(run(), kind="curves", missing=[{"dataset": "protein", "solver": "", "reason": advice}])
    assert len(figure.axes) == 1 and "protein is left out: the data was not at hand." in words(figure)


def test_a_curve_whose_passes_are_unknown_is_left_off_with_a_note():
    stored = [run(trace={"passes": [1, 2, 3, 4]}), run("peer", trace={"passes": np.nan})]
    for spec in ({"kind": "curves", "x": "passes"}, {"kind": "summary", "y": "time_to(0.02, passes)"}):
        figure = built(*stored, **spec)
        assert legend(figure) == ["bmrm"]
        assert "passes over the data are unknown: peer." in words(figure)
    assert "Passes over the data are unknown for peer." in built(*stored, kind="times", clock="passes").notes
    assert "unknown" not in str(built(*stored, kind="times").notes)


def test_a_tuned_curve_states_the_rule_and_a_value_at_the_edge():
    tuned = {"tuned": "step=2", "tuning_rule": "the fewest passes", "tuned_at_edge": False}
    text = words(built(run("a", **tuned), run("b", **tuned | {"tuned_at_edge": True}), kind="curves"))
    assert "Tuning: the fewest passes. a is tuned to step=2." in text
    assert "The best value is at the edge of its grid: b on toy" in text


def test_the_smoothed_hinge_is_hubers():
    figure = built(run(), kind="smoothed_hinge", mus=[0.5])
    (margins, hinge), (_, smoothed) = (line.get_data() for line in figure.axes[0].lines)
    assert hinge == pytest.approx(slack := np.maximum(1 - margins, 0))
    assert smoothed == pytest.approx(np.where(slack < 0.5, slack**2, slack - 0.25))
