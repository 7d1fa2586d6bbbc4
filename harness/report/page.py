"""`riskbench report`: one HTML page that works offline, and the ledger beside it."""

import base64
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.claims.files import Paper, own_papers, read_papers
from harness.claims.verdicts import Judged, check_blocks, judge_paper
from harness.config.catalog import Catalog
from harness.figures.draw import build, draw
from harness.figures.export import Table
from harness.figures.record import Record, records_of
from harness.figures.selection import Selection, grouped
from harness.figures.specs import KINDS, complete
from harness.figures.wording import listing
from harness.report import ledger
from harness.report.explorer import explorer_data
from harness.results import StoredExperiment, experiments_in, load_experiment
from harness.store.files import write_atomically
from solvers.errors import InputError


def write_report(results_dir: str | Path, config_dirs: Iterable[str | Path] = ()) -> Path:
    """Write report.html and the ledger, after bringing the figures up to date. Return the page's path."""
    folder, catalog = Path(results_dir), Catalog(config_dirs := list(config_dirs))
    stored = [load_experiment(name, folder, catalog) for name in experiments_in(folder)]
    if not stored:
        raise InputError(f"{folder} holds no experiment or sweep: first, riskbench run experiment=quickstart")
    papers = _judged(stored, own_papers(config_dirs), catalog)
    experiments = _distinct(stored)
    try:
        for experiment in experiments:
            draw(
                experiment.specs,
                experiment.runs,
                experiment.traces,
                experiment.folder,
                experiment.missing,
                catalog,
            )
        write_atomically(folder / "report.html", render(papers, experiments).encode())
        write_atomically(_ledger_path(folder), ledger.ledger(papers, experiments).encode())
    except OSError as error:
        raise InputError(f"cannot write to the results folder {folder}: {error.strerror}") from error
    return folder / "report.html"


def render(papers: Sequence[Judged], experiments: Sequence[StoredExperiment]) -> str:
    records = {experiment.name: records_of(experiment.runs, experiment.traces) for experiment in experiments}
    selections = {name: Selection(found, found).where(None) for name, found in records.items()}
    environment = Environment(
        loader=PackageLoader("harness.report", "assets"), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("report.html").render(
        papers=papers,
        ledger=ledger,
        experiments=[
            (experiment, _exhibits(experiment, records[experiment.name])) for experiment in experiments
        ],
        provenance=_provenance(selections),
        data=explorer_data(selections),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )


def _judged(stored: list[StoredExperiment], own: list[Paper], catalog: Catalog) -> list[Judged]:
    """All of the user's claims, and ours on each paper that has stored runs."""
    ours = [judged for paper in read_papers() if (judged := judge_paper(paper, stored, catalog)).sources]
    papers = [*(judge_paper(paper, stored, catalog) for paper in own), *ours]
    for name, count in Counter(judged.paper.paper for judged in papers).items():
        if count > 1:
            raise InputError(f"two files of claims have `paper: {name}`: rename one")
    for judged in papers:
        check_blocks(judged.paper, stored, catalog)
    return papers


def _distinct(experiments: list[StoredExperiment]) -> list[StoredExperiment]:
    """Without those whose runs and figures are all in a larger one."""
    content = {e.name: {*e.runs["run_id"], *(spec["name"] for spec in e.specs)} for e in experiments}
    return [e for e in experiments if not any(content[e.name] < other for other in content.values())]


def _ledger_path(folder: Path) -> Path:
    readme = folder / "README.md"
    foreign = readme.is_file() and not readme.read_bytes().startswith(ledger.MARK.encode())
    return folder / "LEDGER.md" if foreign else readme


def _exhibits(experiment: StoredExperiment, records: list[Record]) -> list[dict[str, Any]]:
    exhibits = []
    for name, spec in {spec["name"]: complete(spec) for spec in experiment.specs}.items():
        if KINDS[spec["kind"]].table:
            selection = Selection.of(records, spec["blocks"], experiment.missing).where(spec["where"])
            exhibits.append({"name": name, "table": build(spec, selection)})
        else:
            image = base64.b64encode((experiment.folder / f"{name}.png").read_bytes()).decode()
            exhibits.append({"name": name, "image": image, "title": spec["title"] or name})
    return exhibits


def _provenance(selections: dict[str, Selection]) -> Table:
    rows = []
    for name, selection in selections.items():
        for runs in grouped(selection.records, ["machine"]):
            days = sorted({str(run["created"])[:10] for run in runs})
            versions = (pair for run in runs for pair in json.loads(run["versions"] or "{}").items())
            rows.append(
                [
                    name,
                    str(len(runs)),
                    str(sum(run["status"] == "failed" for run in runs)),
                    str(runs[0]["machine"]),
                    *(_values(runs, key) for key in ("threads", "jobs", "commit")),
                    " to ".join(dict.fromkeys([days[0], days[-1]])),
                    listing((f"{package} {version}" for package, version in versions), 20),
                ]
            )
    header = [
        "experiment",
        "runs",
        "failed",
        "machine",
        "threads",
        "jobs at once",
        "commit",
        "date",
        "versions",
    ]
    return Table(header, rows)


def _values(runs: list[Record], key: str) -> str:
    return listing(sorted(str(run[key]) for run in runs if run[key]), 4) or "–"
