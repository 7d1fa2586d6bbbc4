import csv
import io
from pathlib import Path

import pytest

from harness.analysis.interval import Interval
from harness.figures.tables.export import Table
from harness.figures.tables.formats import Format
from harness.figures.tables.latex import latex
from tests.harness.stored import built, run


def test_times_show_spread_misses_and_wide_brackets():
    table = built(
        *(run("fast", step=step, seed=seed) for seed, step in enumerate([1, 2, 4])),
        run("slow", [1, 0.5]),
        run("stuck", [1, 0.5], status="stalled"),
        run("broken", [], status="failed", error="boom"),
        run("vague", [1, 0.015, 0.001], lam=1.0, optimum_lower=0.99),
        kind="times",
        targets=[0.02],
    )
    times = {row[2]: row[table.header.index("CPU seconds to 2%")] for row in table.rows}
    assert times == {
        "fast": "4 (2 to 8)",
        "slow": "> 1",
        "stuck": "never",
        "broken": "failed",
        "vague": "1 to 2",
    }
    assert "J* is not certified tightly enough for 2% on toy (λ = 1)." in table.notes


def test_seeds_whose_range_touches_the_rival_do_not_take_the_bold_alone():
    ours = [run("ours", step=step, seed=seed) for seed, step in enumerate([1, 2])]
    table = built(*ours, run("rival", step=2), run("slow", step=3), kind="times", targets=[0.02])
    assert sorted(table.rows[row][2] for row, _ in table.best) == ["ours", "rival"]


def test_printed_values_stand_beside_ours_even_for_a_stand_in_or_an_absent_dataset():
    table = built(
        run(dataset="small", requested_dataset="big", stands_in_for="big", trace={"k": [0, 1, 2, 7]}),
        missing=[{"dataset": "gone", "solver": "", "reason": "no file\n  fetch it"}],
        kind="table",
        columns=[{"name": "k", "value": "k"}, {"name": "paper", "printed": {"big": 284, "gone": 3}}],
    )
    assert table.rows == [["small (stand-in for big)", "7", "284"], ["gone (missing)", "–", "3"]]
    assert "Missing: gone (no file)." in table.notes


def test_a_table_of_datasets_speaks_of_runs_only_if_a_column_does():
    printed, measured = {"name": "n", "printed": {"toy": 3}}, {"name": "k", "value": "iterations"}
    assert not built(run(), kind="datasets", columns=[printed]).notes
    assert "1 run" in built(run(), kind="datasets", columns=[measured]).notes[0]


def test_a_ratio_to_a_peer_that_never_arrives_is_a_lower_limit():
    ratio = {"value": "of(solver == 'peer', time_to(0.02)) / time_to(0.02)", "where": "solver == 'auto'"}
    columns = [{"value": "time_to(0.02)", "across": "label"}, ratio]
    table = built(run("auto"), run("peer", [1, 1], step=120), kind="table", columns=columns)
    assert table.header[1:3] == ["CPU seconds to 2%, auto", "CPU seconds to 2%, peer"]
    assert table.rows == [["toy", "2", "> 120", "> 60"]]


def test_a_power_of_two_is_printed_as_one_and_exported_exactly():
    table = built(run(lam=2**-17), kind="table", rows=["lam"])
    assert (table.rows, float(table.csv().split()[1])) == ([["2⁻¹⁷"]], 2**-17)


def test_names_stay_text_in_every_format():
    table = Table(["name", "λ"], [["=1+1", "10⁻⁴"], ["a|b <i> $x$", "-1.5"], ["\\input{x} 5%\n_y", "–"]])
    assert list(csv.reader(io.StringIO(table.csv())))[1:] == [
        ["'=1+1", "1e-4"],
        ["a|b <i> $x$", "-1.5"],
        ["\\input{x} 5% _y", ""],
    ]
    assert r"| a\|b \<i> \$x\$ | -1.5 |" in table.markdown(padded=False)
    assert len(set(map(len, table.markdown().splitlines()))) == 1
    assert Table(["a", "b"], []).markdown().count("|") == 6
    assert r"\textbackslash{}input\{x\} 5\% \_y & -- \\" in table.latex()
    assert table.latex().isascii()


def test_every_symbol_of_our_experiments_has_a_latex_form():
    experiments = Path(__file__).resolve().parents[3] / "conf" / "experiment"
    text = "".join(file.read_text(encoding="utf-8") for file in experiments.glob("*.yaml"))
    assert [symbol for symbol in set(text) if not latex(symbol).isascii()] == []
    assert latex("log₂ 10⁻¹²") == "log$_{2}$ 10$^{-12}$"


def best(*stored, **spec):
    table = built(*stored, **{"kind": "times", "targets": [0.02]} | spec)
    return {(table.rows[row][table.header.index("solver")], table.rows[row][at]) for row, at in table.best}


def test_the_best_of_each_case_is_marked_and_ties_share_the_mark():
    first = [run("a"), run("b", step=2), run("c", step=1.0001)]
    second = [run("a", step=9, lam=1.0), run("b", step=3, lam=1.0), run("alone", lam=2.0)]
    assert best(*first, *second) == {("a", "2.00"), ("c", "2.00"), ("b", "6.00")}


def test_nothing_is_best_while_a_run_that_was_cut_short_might_beat_it():
    assert best(run("a", step=5), run("short", [1, 1])) == set()
    assert best(run("a", step=5), run("long", [1, 1], step=60)) == {("a", "10")}


def test_a_column_says_which_way_is_best():
    def marked(**column):
        columns = [{"value": "last(cpu_seconds)", "across": "label"} | column]
        return built(run("a"), run("b", step=2), kind="table", columns=columns).best

    assert (marked(), marked(best="lowest"), marked(best="highest")) == (set(), {(0, 1)}, {(0, 2)})


def test_a_lead_that_the_repeats_do_not_bear_out_is_shared():
    uneven = [run("a", step=step, seed=seed) for seed, step in enumerate([1, 4])]
    assert best(*uneven, run("b", step=3)) == set()
    assert best(*uneven, run("b", step=3), run("c", step=5)) == {("a", "5 (2 to 8)"), ("b", "6")}


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([3, 1200], ["3", "1200"]),
        ([0.5, 16], ["0.50", "16.00"]),
        ([1.234, 9], ["1.23", "9.00"]),
        ([2e-5, 3e-4], ["2.00e-05", "3.00e-04"]),
        ([0.5, 1e8], ["5.00e-01", "1.00e+08"]),
    ],
)
def test_a_column_has_one_format(values, texts):
    intervals = list(map(Interval.of, values))
    assert list(map(Format.common_to(intervals).text, intervals)) == texts


def test_short_times_are_printed_in_milliseconds_and_exported_in_seconds():
    table = built(run("a", step=4e-4), run("b", step=0.06, lam=0.01), kind="times", targets=[0.02])
    at = table.header.index("CPU ms to 2%")
    assert [(row[1], row[at]) for row in table.rows] == [("10⁻⁴", "0.80"), ("10⁻²", "120.00")]
    assert [row["CPU seconds to 2%"] for row in csv.DictReader(io.StringIO(table.csv()))] == [
        "0.0008",
        "0.12",
    ]
    columns = [{"name": name, "value": "time_to(0.02)"} for name in ("time", "time (s)")]
    columns.append({"name": "seconds", "value": "time_to(0.02)", "format": ".4f"})
    table = built(run(step=4e-4), kind="table", columns=columns)
    assert (table.header[1:], table.rows[0][1:]) == (
        ["time (ms)"] * 2 + ["seconds"],
        ["0.800"] * 2 + ["0.0008"],
    )


def test_tuned_values_are_shown_and_solvers_that_were_not_tuned_are_named():
    stored = [
        run("sgd", label="SGD (step=tuned)", tuned=f"step={step}", tuning_rule="by rule", lam=lam)
        for lam, step in ((0.1, 1), (1.0, 10))
    ]
    table = built(*stored, run("bmrm", lam=0.1), kind="times")
    assert [row[2] for row in table.rows] == ["SGD (step=1)", "bmrm", "SGD (step=10)"]
    assert "SGD is tuned to step=1 on toy (λ = 0.1); to step=10 on toy (λ = 1)." in table.notes
    assert "Not tuned: bmrm." in table.notes and "tuned" not in str(built(run(), kind="times").notes)
