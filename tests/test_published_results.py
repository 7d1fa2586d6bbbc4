"""What is committed under results/ is whole, needs no dataset, and says what its traces say."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import riskbench
from harness.analysis.record import records_of
from harness.claims.files import read_papers
from harness.claims.rule import NOT_REPRODUCED, PARTLY
from harness.claims.verdicts import evaluate_paper
from harness.cli.main import main
from harness.figures.draw import outputs
from harness.report.article import OUTDATED, article
from harness.report.ledger import cases_page, ledger, link, page_name
from harness.report.links import figures_for
from harness.report.provenance import commands
from harness.report.readme import quoting
from harness.store.results import experiments_in

pytestmark = pytest.mark.slow

RESULTS = Path(__file__).resolve().parent.parent / "results"
PACKED = sorted({file.parent for file in RESULTS.glob("*/pack-*.parquet")})
#: The figures that come from computation, and the tables, by their numbers in each paper.
PRINTED = {
    "bmrm_2007": (range(2, 14), [1]),
    "sublbfgs_2008": ([4, *range(8, 17)], [1, 2, 3]),
    "pragam_2009": ([1, 2, 3, 4, 6, 7, 8, 9], [1]),
    "agm_2010": ([1], []),
    "sbp_2012": ([2, 3], [2]),
}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The manifests and packs alone: no drawn file, and none of the runs made in this checkout."""
    folder = tmp_path_factory.mktemp("published")
    for source in PACKED:
        (folder / source.name).mkdir()
        for file in [source / "experiment.json", *source.glob("pack-*.parquet")]:
            shutil.copy(file, folder / source.name)
    return folder


@pytest.fixture(scope="module")
def experiments(clone):
    return [riskbench.load_experiment(name, clone) for name in experiments_in(clone)]


@pytest.fixture(scope="module")
def papers(experiments):
    return [evaluated for paper in read_papers() if (evaluated := evaluate_paper(paper, experiments)).sources]


@pytest.fixture(scope="module")
def records(experiments):
    return {e.name: records_of(e.runs, e.traces) for e in experiments}


@pytest.fixture(scope="module")
def published(experiments, records):
    return {
        e.name: outputs(e.specs, records[e.name], RESULTS / e.name, e.missing, e.catalog) for e in experiments
    }


@pytest.mark.parametrize("paper", PRINTED)
def test_every_computed_figure_and_table_is_there(paper):
    figures, tables = PRINTED[paper]
    wanted = {f"figure_{number:02}.png" for number in figures}
    wanted |= {f"table_{number}.{suffix}" for number in tables for suffix in ("csv", "md", "tex")}
    assert wanted - {file.name for file in (RESULTS / paper).iterdir()} == set()


def test_the_ledger_is_the_one_that_the_traces_give(papers, experiments):
    verdicts = "## Figures and tables"  # The list below it also names the experiments run in this checkout.
    committed = (RESULTS / "LEDGER.md").read_text(encoding="utf-8").split(verdicts)[0]
    assert committed == ledger(papers, experiments).split(verdicts)[0], "run riskbench report"
    for evaluated in papers:
        assert (RESULTS / page_name(evaluated)).read_text(encoding="utf-8") == cases_page(evaluated)


def test_the_article_is_current_contradicts_no_verdict_and_gives_every_main_claim(papers, records):
    text = article(papers, records)
    assert [line for line in text.splitlines() if OUTDATED in line] == []
    assert (RESULTS / "README.md").read_text(encoding="utf-8") == text, "run riskbench report"
    mains = ((f, paper) for paper in papers for f in paper.findings if f.claim.main)
    assert [f.claim.id for f, paper in mains if f"({link(f, paper)})" not in text] == []
    readme = (RESULTS.parent / "README.md").read_text(encoding="utf-8")
    assert quoting(readme, text) == readme, "run make results"
    assert "Of 7 claims: 7 untested." in quoting(
        readme, re.sub(r"Of \d+ claims: .+?\.", "Of 7 claims: 7 untested.", text)
    )


def test_the_article_notices_a_verdict_that_turns(papers, records):
    turned = [replace(p, findings=[replace(f, verdict="untested") for f in p.findings]) for p in papers]
    rows = [line for line in article(turned, records).splitlines() if "[untested]" in line]
    assert len(rows) >= 15 and all(OUTDATED in row for row in rows)
    assert article(papers[1:], records) == ""


def test_no_verdict_rests_on_stale_times_and_one_that_did_would_be_marked(papers, records):
    assert [f.claim.id for paper in papers for f in paper.own if f.stale] == []
    assert "† marks" not in article(papers, records)
    old = [replace(p, findings=[replace(f, stale=f.claim.timed) for f in p.findings]) for p in papers]
    assert "† marks" in article(old, records) and "reproduced† |" in ledger(old, [])


def test_every_claim_with_runs_leads_to_a_figure(papers, published):
    placed = {f"{name}/{output.spec.name}": output for name in published for output in published[name]}
    assert [f.claim.id for p in papers for f in p.findings if f.cases and not figures_for(f, placed)] == []


def test_the_commands_beside_the_figures_need_nothing_but_a_clone(experiments, published, tmp_path):
    lines = {
        line.partition(" --results-dir")[0]
        for e in experiments
        for output in published[e.name]
        for line in commands(e, output, []).get("Run", [])
    }
    lines = {line for line in lines if "experiment=sublbfgs_shards" not in line}  # It needs a cluster.
    form = r"riskbench run experiment=\w+_20\d\d scale=standard( stand_ins=published)? figure=\w+"
    assert len(lines) > 90 and [line for line in lines if not re.fullmatch(form, line)] == []
    (line,) = (line for line in lines if line.endswith("figure=hadamard_gap"))
    assert main([*shlex.split(line)[1:], "--dry-run", "--results-dir", str(tmp_path)]) == 0


def test_the_verdicts_rest_on_sound_runs(papers):
    findings = [finding for evaluated in papers for finding in evaluated.findings]
    careless = {"timed once", "misses not repeated", "timed beside other jobs"}
    assert [f.claim.id for f in findings if careless & f.caveats.keys()] == []

    def undecided(reason):
        return [f.claim.id for f in findings if any(reason in c.reason for c in f.cases if not c.holds.exact)]

    assert undecided("not certified tightly enough") == []
    assert len(undecided("budget was too short")) <= 6


def test_a_verdict_against_a_paper_says_why(papers):
    against = [f for evaluated in papers for f in evaluated.own if f.verdict in (PARTLY, NOT_REPRODUCED)]
    assert against and [f.claim.id for f in against if not f.explanation] == []


def test_no_figure_shows_one_stand_in_for_two_datasets(published):
    for name, shown in published.items():
        for output in shown:
            pairs = {(run["dataset"], run["requested_dataset"]) for run in output.selection.records}
            assert len(pairs) == len(dict(pairs)), f"{name}: {output.spec.name}"


def test_the_ledgers_links_lead_somewhere():
    pages = "".join(page.read_text(encoding="utf-8") for page in RESULTS.glob("*.md"))
    links = re.findall(r'(?:\]\(|src=")([^)#"]+)', pages)
    assert links and [link for link in links if not (RESULTS / link).exists()] == []


def test_no_published_run_failed_or_had_its_experiment_changed(experiments):
    for experiment in experiments:
        assert (experiment.scale, experiment.overrides) == ("standard", [])
        assert "failed" not in set(experiment.runs["status"])


def test_a_report_would_alter_no_committed_figure_or_table(published):
    for name, shown in published.items():
        stale = [path.name for output in shown for path in output.outdated() if path.suffix != ".pdf"]
        assert shown and not stale, f"run riskbench figures {name}"


def test_a_paper_is_redrawn_from_its_pack(clone):
    drawn = riskbench.figures("bmrm_2007", clone)
    tables = [file for file in drawn if file.suffix == ".md"]
    assert tables and sum(file.suffix == ".png" for file in drawn) >= 12
    for table in tables:
        assert table.read_bytes() == (RESULTS / "bmrm_2007" / table.name).read_bytes()


def test_the_published_results_stay_small():
    files = [file for folder in PACKED for file in folder.iterdir() if file.suffix != ".pdf"]
    assert 0 < sum(file.stat().st_size for file in files) < 25e6
