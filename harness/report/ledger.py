"""The ledger of claims, as Markdown: every claim of all papers, and a page of cases for each paper."""

import re
from collections.abc import Sequence
from importlib.resources import files
from urllib.parse import quote

import yaml

from harness.analysis import stale
from harness.analysis.experiments import StoredExperiment
from harness.claims.rule import NOT_REPRODUCED, REPRODUCED, VERDICTS
from harness.claims.verdicts import OWN_DATA, Finding, PaperFindings
from harness.figures.kinds import read_specs
from harness.figures.specs import TableSpec
from harness.figures.tables.export import Table, markdown

#: The first line. A README that lacks it is somebody's own, and is not replaced.
MARK = "<!-- Written by `riskbench report` from the stored traces. Do not edit. -->"
#: The ledger's file, where README.md holds the article or something of the user's.
FILE = "LEDGER.md"
#: For a reader whose results folder lacks the papers' experiments.
ELSEWHERE = (
    "The published replication of the five papers is not installed with riskbench. It is the folder results/ "
    "of riskbench's repository: read results/README.md there, or run `riskbench report` in a clone."
)


def ledger(papers: Sequence[PaperFindings], experiments: Sequence[StoredExperiment]) -> str:
    parts = ["# The ledger of claims" if papers else "# Results"]
    if papers:
        parts.append(
            "Each verdict is computed from the stored traces, by a criterion in `conf/claims/` and the rules "
            "in `docs/claims.md`. A paper's own data decides, and results on stand-ins are shown beside it. "
            "Main claims are in bold, and the [glossary](#glossary) explains the names."
        )
        parts.append(stale_note(papers))
        parts.append(overview(papers).markdown(padded=False))
    for evaluated in papers:
        parts += _summary(evaluated)
    if papers:
        terms = (f"- **{markdown(term)}**: {markdown(meaning)}" for term, meaning in glossary().items())
        parts += ["## Glossary", "\n".join(terms)]
    shown = {source.name for evaluated in papers for source in evaluated.sources}
    parts += ["## Figures and tables", "Those of a paper are listed on its page of cases." * bool(shown)]
    return _page([*parts, "\n".join(_files(e) for e in experiments if e.name not in shown)])


def glossary() -> dict[str, str]:
    return dict(yaml.safe_load((files("harness.report") / "assets" / "glossary.yaml").read_bytes()))


def stale_note(papers: Sequence[PaperFindings]) -> str:
    """Explain the mark of stale times, if any case has it."""
    cases = (case for evaluated in papers for finding in evaluated.findings for case in finding.cases)
    return f"{stale.SIGN} marks a result that {stale.MEANING}" * any(case.stale for case in cases)


def page_name(evaluated: PaperFindings) -> str:
    return "cases-" + re.sub(r"\W+", "-", evaluated.paper.paper).strip("-") + ".md"


def link(finding: Finding, evaluated: PaperFindings) -> str:
    """Return the address of the finding on its page of cases, with the anchor that GitHub gives it."""
    anchor = re.sub(r"[^\w\- ]", "", finding.claim.id.lower()).replace(" ", "-")
    return f"{quote(page_name(evaluated))}#{quote(anchor)}"


def cases_page(evaluated: PaperFindings) -> str:
    parts = [f"# {_title(evaluated)}", markdown(f"From {sources(evaluated)}.")]
    parts += [stale_note([evaluated]), "\n".join(map(_files, evaluated.sources))]
    figure = evaluated.paper.figure
    holders = [e for e in evaluated.sources if any(spec["name"] == figure for spec in e.specs)]
    parts += [f"![{markdown(figure)}]({quote(f'{e.folder.name}/{figure}.png')})" for e in holders[:1]]
    for finding in in_order(evaluated):
        parts += _details(finding)
    return _page(parts)


def in_order(evaluated: PaperFindings) -> list[Finding]:
    """Each claim with its other readings, and then our questions."""
    claims = [one for finding in evaluated.own for one in (finding, *evaluated.readings(finding))]
    return claims + [finding for finding in evaluated.findings if finding not in claims]


def role(finding: Finding) -> str:
    """What sets a finding apart from the paper's own claims."""
    if finding.claim.reading_of:
        brief = f" ({finding.claim.brief})" if finding.claim.brief else ""
        return f"Another reading{brief}, not counted"
    return "A question of ours, not counted" if finding.claim.question else ""


def answer(finding: Finding) -> str:
    """The verdict on a claim. A reading or a question gets other words, since it is not counted."""
    words = {REPRODUCED: "yes", NOT_REPRODUCED: "no"}
    return finding.verdict if finding.claim.counts else words.get(finding.verdict, finding.verdict)


def filed_under(finding: Finding, evaluated: PaperFindings) -> str:
    """The verdict with which the page's filter shows a finding. A reading stays with its claim."""
    claims = (
        other for other in evaluated.own if other is finding or other.claim.id == finding.claim.reading_of
    )
    return next((claim.verdict for claim in claims), "")


def beside(finding: Finding) -> str:
    """What the same criterion gives on the data that does not decide."""
    other = finding.beside
    return f"{other.ours}{other.sign}; {other.basis}" if other else ""


def overview(papers: Sequence[PaperFindings]) -> Table:
    rows = [[j.paper.paper, *map(str, [*j.counts(), j.resting_on()[OWN_DATA]])] for j in papers]
    return Table(["paper", *VERDICTS, "decided on its own data"], rows)


def case_table(finding: Finding) -> Table:
    cases, counted = finding.cases, finding.counted.cases if finding.counted else []
    columns = [("case", [case.name for case in cases])]
    columns.append(
        (finding.claim.unit or "value", [case.value.text() + stale.SIGN * case.stale for case in cases])
    )
    if any(case.range_text != "–" for case in cases):
        columns.append(("over repeats", [case.range_text for case in cases]))
    if counted:
        columns.append((finding.in_counts.split(":")[0], [case.value.text() for case in counted]))
    outcomes = [case.outcome + ("" if case.decides else " (does not decide)") for case in cases]
    header, cells = zip(*columns, ("criterion", outcomes), strict=True)
    return Table(list(header), [list(row) for row in zip(*cells, strict=True)])


def sources(evaluated: PaperFindings) -> str:
    return "; ".join(f"{source.name} at scale={source.scale}" for source in evaluated.sources)


def _page(parts: Sequence[str]) -> str:
    return "\n\n".join(part.strip() for part in [MARK, *parts] if part) + "\n"


def _title(evaluated: PaperFindings) -> str:
    return markdown(": ".join(filter(None, [evaluated.paper.paper, evaluated.paper.title])))


def _summary(evaluated: PaperFindings) -> list[str]:
    """A row for each finding, in the order in which the claims were written."""
    rows = ["| claim | verdict | our result |", "|:---|:---|:---|"]
    for finding in in_order(evaluated):
        claim = finding.claim
        sentence = f"[{markdown(claim.claim)}]({link(finding, evaluated)})"
        said = [f"**{sentence}**" if claim.main else sentence]
        said += [f"Paper: {markdown(claim.printed)}."] if claim.printed else []
        verdict = answer(finding) + finding.sign
        found = [f"{finding.ours}; {finding.basis}." if finding.deciding else finding.basis.rstrip(".") + "."]
        found += [f"On stand-ins and other data: {beside(finding)}."] if finding.beside else []
        marks = [f"*{markdown('; '.join(finding.caveats)).capitalize()}.*"] if finding.caveats else []
        told = [*map(markdown, filter(None, [*found, finding.explanation])), *marks]
        cells = [
            "<br>".join(said),
            verdict if claim.counts else f"*{markdown(role(finding))}: {verdict}*",
            "<br>".join(told),
        ]
        rows.append(f"| {' | '.join(cells)} |")
    cases = f"[All criteria, cases and figures]({quote(page_name(evaluated))})"
    return [f"## {_title(evaluated)}", "\n".join(rows), cases]


def _details(finding: Finding) -> list[str]:
    claim = finding.claim
    told = {
        "Standing": role(finding),
        "Paper": claim.printed,
        "Repair": claim.repair,
        "Ours": finding.ours if finding.deciding else "",
    }
    told |= {"Basis": finding.basis, "On stand-ins and other data": beside(finding)}
    told |= {"Without the clock": finding.in_counts, "Why": finding.explanation}
    told |= {"Criterion": finding.criterion if finding.cases else ""}
    told |= {brief.capitalize(): detail for brief, detail in finding.caveats.items()}
    facts = [f"- {name}: {markdown(text)}" for name, text in told.items() if text]
    code = {"Value": claim.value, "Runs": claim.where, "Needs": claim.needs}
    facts += [f"- {name}: `{' '.join(text.split())}`" for name, text in code.items() if text]
    parts = [
        f"## {markdown(claim.id)}",
        f"**{answer(finding)}**: {markdown(f'{claim.claim} ({claim.section})')}",
        "\n".join(facts),
    ]
    if finding.cases:
        parts += [
            "<details><summary>Cases</summary>",
            case_table(finding).markdown(padded=False),
            "</details>",
        ]
    return parts


def _files(experiment: StoredExperiment) -> str:
    links = []
    for spec in read_specs(experiment.specs):
        path = f"{experiment.folder.name}/{spec.name}.{'md' if isinstance(spec, TableSpec) else 'png'}"
        links.append(f"[{markdown(spec.name)}]({quote(path)})")
    return f"- **{markdown(experiment.name)}**: {', '.join(links) or 'none'}"
