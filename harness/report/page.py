"""`riskbench report`: one HTML page that works offline, and the ledger beside it."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token

from harness.analysis import stale
from harness.analysis.experiments import StoredExperiment, load_experiment
from harness.analysis.record import records_of
from harness.analysis.selection import Selection
from harness.claims.files import Paper, own_papers, read_papers
from harness.claims.rule import VERDICTS
from harness.claims.verdicts import Finding, PaperFindings, check_blocks, evaluate_paper
from harness.config.catalog import Catalog
from harness.config.experiments import figures_of
from harness.figures.draw import Output, outputs, remove_former, update
from harness.report import ledger, provenance
from harness.report.article import article
from harness.report.embedding import compressed, picture
from harness.report.explorer import explorer_data
from harness.report.links import address, check_figures, figures_for
from harness.report.unfinished import states, unfinished
from harness.store.files import write_atomically, writing_to
from harness.store.results import experiments_in
from solvers.runtime.errors import InputError
from solvers.runtime.subjects import about

_TEMPLATES = Environment(
    loader=PackageLoader("harness.report", "assets"), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.globals |= {"address": address, "ledger": ledger, "stale": stale, "verdicts": VERDICTS}


def write_report(results_dir: str | Path, config_dirs: Iterable[str | Path] = (), quiet: bool = True) -> Path:
    """Write report.html, the article and the ledger, after bringing the figures up to date."""

    def say(text: str) -> None:
        if not quiet:
            print(text, file=sys.stderr)

    folder, catalog = Path(results_dir), Catalog(config_dirs := list(config_dirs))
    if not (names := experiments_in(folder)):
        raise InputError(
            f"{folder} holds no experiment or sweep: first, riskbench run experiment=quickstart. "
            + ledger.ELSEWHERE
        )
    stored = []
    for name in names:
        say(f"reading {name}")
        stored.append(load_experiment(name, folder, catalog))
    say("evaluating the claims")
    papers = _evaluated(stored, catalog)
    experiments = _distinct(stored)
    records = {e.name: records_of(e.runs, e.traces) for e in stored}
    selections, shown = {}, {}
    for e in experiments:
        selections[e.name] = Selection(records[e.name], records[e.name], [*e.missing]).where(None)
        shown[e.name] = outputs(e.specs, records[e.name], e.folder, e.missing, catalog)
    with writing_to(folder):
        for experiment in stored:
            remove_former(experiment)
        # A clone has no PDFs, and the page needs none.
        every = (output for some in shown.values() for output in some)
        update([output for output in every if any(p.suffix != ".pdf" for p in output.outdated())], quiet)
        say("writing the page")
        opening = article(papers, records, lambda *found: f"#{_place(*found)}")
        page = render(papers, experiments, selections, shown, config_dirs, _as_html(opening, folder))
        write_atomically(folder / "report.html", page.encode())
        _write_front_pages(folder, article(papers, records), ledger.ledger(papers, experiments))
        for evaluated in papers:
            write_atomically(folder / ledger.page_name(evaluated), ledger.cases_page(evaluated).encode())
    return folder / "report.html"


def render(
    papers: Sequence[PaperFindings],
    experiments: Sequence[StoredExperiment],
    selections: Mapping[str, Selection],
    shown: Mapping[str, list[Output]],
    config_dirs: Sequence[str | Path],
    opening: str,
) -> str:
    placed = {address("figure", name, output.spec.name): output for name in shown for output in shown[name]}
    findings = {_place(finding, evaluated): finding for evaluated in papers for finding in evaluated.findings}
    data = json.dumps(explorer_data(selections), separators=(",", ":"), allow_nan=False)
    return _TEMPLATES.get_template("report.html").render(
        article=opening,
        papers=papers,
        findings=findings,
        outputs=placed,
        links={place: figures_for(finding, placed) for place, finding in findings.items()},
        experiments=[(e, [_figure(e, one, config_dirs) for one in shown[e.name]]) for e in experiments],
        unfinished=unfinished(experiments, selections),
        provenance=provenance.overview(selections),
        data=compressed(data),
        plotly=compressed((files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")),
    )


def _place(finding: Finding, evaluated: PaperFindings) -> str:
    return address("claim", evaluated.paper.paper, finding.claim.id)


def _as_html(text: str, folder: Path) -> str:
    """Convert the article, with its figures embedded and its links to the ledger kept within the page."""

    def image(_: object, tokens: Sequence[Token], index: int, *rest: object) -> str:
        found = picture(folder / str(tokens[index].attrs["src"]))
        return _TEMPLATES.get_template("picture.html").render(picture=found, alt=tokens[index].content)

    converter = MarkdownIt().enable("table")
    converter.add_render_rule("image", image)
    return str(converter.render(text.replace(f"]({ledger.FILE})", "](#verdicts)")))


def _evaluated(stored: list[StoredExperiment], catalog: Catalog) -> list[PaperFindings]:
    """Evaluate all of the user's claims, and ours on each paper that has stored runs."""
    ours = [
        evaluated for paper in read_papers() if (evaluated := evaluate_paper(paper, stored, catalog)).sources
    ]
    papers = [*(evaluate_paper(paper, stored, catalog) for paper in own_papers(catalog)), *ours]
    for name, count in Counter(map(ledger.page_name, papers)).items():
        if count > 1:
            alike = next(evaluated.paper.paper for evaluated in papers if ledger.page_name(evaluated) == name)
            raise InputError(f"two files of claims have `paper: {alike}`: rename one")
    for evaluated in papers:
        check_blocks(evaluated.paper, stored, catalog)
        _check_figures(evaluated.paper, stored, catalog)
    return papers


def _check_figures(paper: Paper, stored: list[StoredExperiment], catalog: Catalog) -> None:
    """A claim may name a figure of an experiment that has not run yet."""
    specs = [spec for experiment in stored for spec in experiment.specs]
    if paper.experiment in catalog.names("experiment"):
        specs += figures_of(paper.experiment, catalog)
    with about(f"the claims of {paper.paper}"):
        check_figures([paper.figure] if paper.figure else [], {spec["name"] for spec in specs})
    for claim in paper.claims:
        with about(f"claim {claim.id} of {paper.paper}"):
            check_figures(claim.figures, {spec["name"] for spec in specs})


def _distinct(experiments: list[StoredExperiment]) -> list[StoredExperiment]:
    """Leave out each experiment whose runs, figures and missing cells are all in a larger one."""
    content = {
        e.name: {*e.runs["run_id"], *(spec["name"] for spec in e.specs), *map(repr, e.missing)}
        for e in experiments
    }
    return [e for e in experiments if not any(content[e.name] < other for other in content.values())]


def _write_front_pages(folder: Path, opening: str, claims: str) -> None:
    """README.md gets the article, or else the ledger, unless it is somebody's own."""
    readme = folder / "README.md"
    is_foreign = readme.is_file() and not readme.read_bytes().startswith(ledger.MARK.encode())
    if not is_foreign:
        write_atomically(readme, (opening or claims).encode())
    if is_foreign or opening:
        write_atomically(folder / ledger.FILE, claims.encode())


def _figure(experiment: StoredExperiment, output: Output, folders: Sequence[str | Path]) -> dict[str, Any]:
    facts = {
        "name": output.spec.name,
        "title": output.spec.title,
        "states": states(output.selection),
        "origin": provenance.origin(output.selection.records, output.folder),
        "commands": provenance.commands(experiment, output, folders),
    }
    return facts | ({"table": output.table} if output.table else {"picture": picture(output.paths[0])})
