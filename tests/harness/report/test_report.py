"""`riskbench report` as a command: what it says, writes and leaves alone."""

import html
import re
import shlex
import shutil
from types import SimpleNamespace

import pytest

from harness.analysis.stale import has_stale_times
from harness.claims.files import Claim
from harness.claims.verdicts import Finding
from harness.cli.main import main
from harness.figures.draw import Output
from harness.figures.kinds import read_spec
from harness.report.explorer import explorer_data
from harness.report.links import figures_for
from harness.report.page import write_report
from harness.report.provenance import commands
from harness.running.command import Command
from harness.store.choice import TIMING_VERSION
from solvers.runtime.errors import InputError
from tests.harness.made import announce, store
from tests.harness.stored import run, select


@pytest.fixture
def copy(reported, configs, tmp_path):
    return shutil.copytree(reported, tmp_path / "results"), shutil.copytree(configs, tmp_path / "configs")


def drawn(folder):
    files = [file for file in folder.glob("*/*") if file.suffix in (".png", ".pdf", ".tex", ".md", ".csv")]
    return {f"{file.parent.name}/{file.name}": file.stat().st_ino for file in files}


@pytest.mark.slow
def test_the_ledger_holds_a_users_claim_and_links_that_work(reported):
    ledger = (reported / "README.md").read_text(encoding="utf-8")
    assert "## mine, 2026" in ledger and "(cases-mine-2026.md)" in ledger
    rows = re.findall(r"\(cases-mine-2026.md#(\w+)\) \| ([^|]+) \|", ledger)
    reading = "*Another reading, not counted: no*"
    assert rows == [("fewer", "reproduced"), ("literally", reading), ("quick", "not reproduced")]
    assert "holds in 2 of 2 cases" in ledger and "Timed once" in ledger and "†" not in ledger
    cases = (reported / "cases-mine-2026.md").read_text(encoding="utf-8")
    assert "- Basis: holds in 2 of 2 cases" in cases
    assert "[objective](sweep/objective.png)" in ledger
    assert (reported / "sweep" / "objective.png").is_file()


@pytest.mark.slow
def test_a_readme_of_the_users_own_is_left_alone(copy):
    (copy[0] / "README.md").write_text("mine")
    write_report(copy[0], [copy[1]])
    assert (copy[0] / "README.md").read_text() == "mine"
    assert (copy[0] / "LEDGER.md").is_file()


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"holds no experiment.*results/README\.md"):
        write_report(tmp_path)


@pytest.mark.slow
def test_a_changed_label_redraws_its_figures_and_no_other_and_draws_no_bar_into_a_log(copy, capsys):
    reported, configs = copy
    command, before = (
        ["report", "--results-dir", str(reported), "--config-dir", str(configs)],
        drawn(reported),
    )
    assert main(command) == 0
    said = capsys.readouterr().err
    assert drawn(reported) == before and "reading mine" in said and "drawing" not in said
    config = configs / "solver" / "odd.yaml"
    config.write_text(re.sub("label: .*", "label: Renamed", config.read_text()))
    assert main(command) == 0
    changed = {name.partition(".")[0] for name, _ in drawn(reported).items() - before.items()}
    assert changed == {"mine/figure_01", "mine/times"} and "\r" not in capsys.readouterr().err
    assert "Renamed" in (reported / "mine" / "times.tex").read_text()


@pytest.mark.slow
def test_the_commands_beside_a_figure_make_it_again(copy):
    reported, configs = copy
    page = write_report(reported, [configs]).read_text(encoding="utf-8")
    article = page.split('id="figure/mine/short"')[1].split("</article>")[0]
    rerun, redraw = map(html.unescape, re.findall(r'class="command">([^<]*)', article))
    figure, before = reported / "mine" / "short.png", len(list(reported.glob("runs/*.parquet")))
    for line in (redraw, rerun):
        figure.unlink()
        assert main(shlex.split(line)[1:]) == 0 and figure.is_file()
    assert "figure=short" in rerun and len(list(reported.glob("runs/*.parquet"))) == before + 1


def test_runs_of_release_0_1_get_a_command_that_keeps_their_stand_ins(tmp_path):
    experiment = SimpleNamespace(name="bmrm_2007", scale="standard", overrides=["tol=0.1"], catalog=None)
    selection = select(run(dataset="covertype_100k", requested_dataset="covertype"))
    (line,) = commands(
        experiment, Output(SimpleNamespace(name="f", blocks=["b"]), selection, tmp_path / "x"), []
    )["Run"]
    assert "run experiment=bmrm_2007 scale=standard tol=0.1 stand_ins=published figure=f --results" in line


@pytest.mark.slow
def test_a_misspelt_figure_of_a_claim_is_refused(copy):
    file = copy[1] / "claims" / "mine.yaml"
    file.write_text(file.read_text() + "    figures: [timez]\n")
    with pytest.raises(InputError, match=r"claim quick .* did you mean times"):
        write_report(copy[0], [copy[1]])


@pytest.mark.parametrize(
    ("keys", "linked"),
    [
        ({"section": "5"}, ["figure_01", "figure_03", "figure_04_times", "table_1"]),
        ({"section": "5, Figures 2 to 4"}, ["figure_03", "figure_04_times"]),
        ({"section": "Table 1, Figures 1 and 9"}, ["figure_01", "table_1", "figure_09"]),
        ({"section": "Figure 1", "figures": ["figure_09"]}, ["figure_09"]),
    ],
)
def test_a_claim_is_linked_with_the_figures_of_its_runs(keys, linked, tmp_path):
    blocks = dict.fromkeys(["figure_01", "figure_03", "figure_04_times", "table_1"], "b") | {"figure_09": "c"}
    specs = [{"name": name, "kind": "curves", "blocks": [block]} for name, block in blocks.items()]
    outputs = {spec["name"]: Output(read_spec(spec), select(run()), tmp_path) for spec in specs}
    assert figures_for(Finding(Claim("id", claim="", blocks=["b"], **keys), "untested"), outputs) == linked


def test_the_explorer_opens_on_a_few_plainly_named_curves():
    crowd = [run(solver=f"s{i}", label=f"S (m={i})", lam=0.1) for i in range(9)]
    few = [run(solver=name, label=name, lam=1.0) for name in ("a", "b")]
    data = explorer_data({"one": select(*crowd, *few)})
    assert [entry["label"] for entry in data["cases"][data["opening"]]["runs"]] == ["a", "b"]


def test_only_what_reads_a_clock_is_marked_and_only_until_it_is_run_again():
    old, new = (select(run(timing_version=version)).records for version in (1, TIMING_VERSION))
    assert has_stale_times(["time_to(0.02)"], old) and not has_stale_times(["time_to(0.02)"], new)
    assert not has_stale_times(["time_to(0.02, passes)", "iterations"], old)


def test_no_axis_is_offered_twice():
    counters = dict.fromkeys(["duality_gap", "iterations", "my_count", "my count"], 1.0)
    quantities = explorer_data({"one": select(run(trace=counters | {"lower_bound": 0.0}))})["quantities"]
    assert {"gap", *counters} <= quantities.keys() and len(set(quantities.values())) == len(quantities)


def test_an_experiment_that_failed_or_never_ran_is_reported(tmp_path):
    broken, lost = store(tmp_path, errors=[], status="failed", error="<boom>"), store(tmp_path, "lost")
    (tmp_path / "runs" / f"{lost['run_id']}.parquet").unlink()
    announce(tmp_path, "broken", [broken], figures=[])
    announce(tmp_path, "stopped", [lost], figures=[])
    page = write_report(tmp_path).read_text(encoding="utf-8")
    assert "(failed, not run yet) in broken, stopped" in page and "&lt;boom&gt;" in page


def test_asking_for_the_published_data_does_not_change_an_experiment(tmp_path):
    for more, stored in (([], []), (["tol=0.1"], ["tol=0.1"])):
        words = ["experiment=sublbfgs_toy", "stand_ins=published", *more]
        (experiment,), _ = Command(words, tmp_path, quiet=True, debug=True).execute()
        assert experiment.overrides == stored
