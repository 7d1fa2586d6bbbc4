"""The report of a real sweep, read in a real browser."""

import shutil

import pytest

import riskbench
from harness.claims.files import Claim, Paper
from harness.report import page as report
from solvers.errors import InputError

ODD = "</script><b id=odd>$x$ %{y} &amp;</b>"
CLAIM = Claim(
    "fewer",
    "1",
    "OCAS needs <i>fewer</i> iterations.",
    blocks=["sweep"],
    where="solver == 'ocas'",
    value="of(solver == 'bmrm', iterations_to(0.02)) / iterations_to(0.02)",
    holds="value > 1",
)
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, configs = tmp_path_factory.mktemp("results"), tmp_path_factory.mktemp("configs")
    (configs / "solver").mkdir()
    (configs / "solver" / "odd.yaml").write_text(f"target: solvers.bundle.bmrm:bmrm\nlabel: '{ODD}'\n")
    sweep = "dataset=breast_cancer solver=bmrm,ocas,odd lam=1e-3,1e-2"
    riskbench.run(sweep, folder, config_dir=configs, jobs=1, quiet=True, draw=False)
    papers = [Paper("ocas-2008", "", "sweep", [CLAIM]), Paper("unrun-2000", "", "unrun", [])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "read_papers", lambda: papers)
        report.write_report(folder)
    return folder


@pytest.fixture(scope="module")
def page(results):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS, timeout=120_000)
        page, trouble = browser.new_page(offline=True), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
        page.goto((results / "report.html").as_uri())
        yield page
        browser.close()
    assert not trouble


def test_the_ledger_holds_the_computed_verdict_and_links_that_work(results):
    ledger = (results / "README.md").read_text(encoding="utf-8")
    assert "| **reproduced** | holds in 2 of 2 cases |" in ledger
    assert "[objective](sweep/objective.png)" in ledger
    assert (results / "sweep" / "objective.png").is_file()


def test_a_readme_of_the_users_own_is_left_alone(results, tmp_path):
    copy = shutil.copytree(results, tmp_path / "copy")
    (copy / "README.md").write_text("mine")
    report.write_report(copy)
    assert (copy / "README.md").read_text() == "mine"
    assert (copy / "LEDGER.md").is_file()


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no experiment"):
        report.write_report(tmp_path)


def test_verdicts_come_first_and_names_stay_text(page):
    sections = page.locator("section").evaluate_all("all => all.map(section => section.id)")
    assert sections == ["verdicts", "explore", "figures", "provenance"]
    assert CLAIM.claim in page.inner_text(".claim summary")
    assert page.locator(".legendtext").all_text_contents() == ["BMRM", "OCAS", ODD]
    assert ODD in page.inner_text("#figures table")
    assert page.locator("#odd").count() == 0
    assert page.locator("img").evaluate_all("all => all.filter(image => image.naturalWidth).length") == 4


def test_curves_can_be_explored(page, results):
    page.locator(".legendtoggle").first.click()
    page.locator(".scatterlayer .trace").nth(2).wait_for(state="detached")
    page.select_option("#lam", "0.01")
    page.select_option("#x", "iteration")
    page.select_option("#y", "objective")
    page.uncheck("#xlog")
    state = page.evaluate("({data: plot.data, x: plot.layout.xaxis.type, y: plot.layout.yaxis.type})")
    assert (state["x"], state["y"]) == ("linear", "log")
    assert [line["visible"] for line in state["data"]] == ["legendonly", True, True]
    stored = riskbench.load_traces(results).query("solver == 'ocas' and lam == 0.01")
    assert state["data"][1]["y"] == pytest.approx(list(stored["objective"]), rel=1e-9)
    page.locator(".scatterlayer .trace").last.locator(".point").last.hover(force=True)
    assert page.text_content(".hovertext").startswith(f"{ODD}, seed 0, converged")
