"""The ledger of claims, as Markdown."""

from collections.abc import Sequence
from urllib.parse import quote

from harness.claims.verdicts import VERDICTS, Finding, Judged
from harness.figures.export import Table, markdown
from harness.figures.specs import KINDS
from harness.results import StoredExperiment

#: The first line. A README that lacks it is somebody's own, and is not replaced.
MARK = "<!-- Written by `riskbench report` from the stored traces. Do not edit. -->"


def ledger(papers: Sequence[Judged], experiments: Sequence[StoredExperiment]) -> str:
    parts = [MARK, "# Results"]
    if papers:
        parts.append(
            "Each verdict is computed from the stored traces, by a criterion in `conf/claims/`. "
            "`docs/claims.md` gives the rules."
        )
        parts.append(overview(papers).markdown(padded=False))
    for judged in papers:
        parts += _paper(judged)
    parts += ["## Figures and tables", "\n".join(map(_files, experiments))]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def overview(papers: Sequence[Judged]) -> Table:
    rows = [[judged.paper.paper, *map(str, judged.counts())] for judged in papers]
    return Table(["paper", *VERDICTS], rows)


def case_table(finding: Finding) -> Table:
    rows = [[case.name, case.value.text(), case.range_text, case.outcome] for case in finding.cases]
    header = ["case", finding.claim.unit or "value", "over repeats", "criterion"]
    if all(case.range_text == "–" for case in finding.cases):
        header, *rows = (row[:2] + row[3:] for row in [header, *rows])
    return Table(header, rows)


def sources(judged: Judged) -> str:
    return "; ".join(f"{source.name} at scale={source.scale}" for source in judged.sources)


def _paper(judged: Judged) -> list[str]:
    paper = judged.paper
    rows = [
        [
            f"{number}. {finding.claim.claim} ({finding.claim.section})",
            finding.claim.printed or "–",
            finding.ours,
            finding.verdict,
            "; ".join([finding.basis, *finding.caveats]),
        ]
        for number, finding in enumerate(judged.findings, start=1)
    ]
    table = Table(["claim", "paper", "ours", "verdict", "basis"], rows, bold=3)
    heading = f"## {markdown(': '.join(filter(None, [paper.paper, paper.title])))}"
    details = (_details(number, f) for number, f in enumerate(judged.findings, start=1) if f.cases)
    return [heading, markdown(f"From {sources(judged)}."), table.markdown(padded=False), *details]


def _details(number: int, finding: Finding) -> str:
    claim = finding.claim
    facts = [
        f"- Value: `{' '.join(str(claim.value).split())}`",
        f"- Criterion: {markdown(finding.criterion)}",
    ]
    facts += [f"- Runs: `{' '.join(claim.where.split())}`"] if claim.where else []
    facts += [f"- {brief.capitalize()}: {markdown(detail)}" for brief, detail in finding.caveats.items()]
    differs = [f"**Claim {number}.** {markdown(finding.explanation)}"] if finding.explanation else []
    opening = f"<details><summary>Claim {number}: criterion and cases</summary>"
    return "\n\n".join(
        [*differs, opening, "\n".join(facts), case_table(finding).markdown(padded=False), "</details>"]
    )


def _files(experiment: StoredExperiment) -> str:
    links = []
    for name, kind in {spec["name"]: spec["kind"] for spec in experiment.specs}.items():
        path = f"{experiment.folder.name}/{name}.{'md' if KINDS[kind].table else 'png'}"
        links.append(f"[{markdown(name)}]({quote(path)})")
    return f"- **{markdown(experiment.name)}**: {', '.join(links) or 'none'}"
