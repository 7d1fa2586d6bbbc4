"""The article on the five papers: the prose of assets/article.md, filled in from the stored runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.analysis import stale
from harness.analysis.expressions import Scope
from harness.analysis.interval import Interval, combine, extent
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, repeats
from harness.analysis.wording import listing, short
from harness.claims.files import read_papers
from harness.claims.rule import VERDICTS, Tally
from harness.claims.verdicts import Finding, PaperFindings
from harness.report import ledger

#: This follows a sentence that the stored runs contradict, as they may after a rerun.
OUTDATED = " **(The stored runs no longer support this sentence.)**"


@dataclass
class Number:
    """One of our numbers, or their range over several cases."""

    value: Interval
    is_stale: bool
    decimals: int | None
    suffix: str = ""

    @property
    def most(self) -> "Number":
        return replace(self, value=Interval.of(self.value.high))

    @property
    def percent(self) -> "Number":
        return replace(self, suffix="%")

    def __str__(self) -> str:
        low, high = map(self._written, self.value)
        text = low if low == high else f"over {low}" if high == "inf" else f"{low} to {high}"
        return ("–" if self.value.blank else text + self.suffix) + stale.SIGN * self.is_stale

    def _written(self, value: float) -> str:
        if self.decimals is not None:
            return f"{value:,.{self.decimals}f}"
        rounded = float(f"{value:.2g}")
        return f"{rounded:,.0f}" if 10 <= rounded < 1e6 else short(rounded)


@dataclass
class Evidence:
    """What the template can ask about one paper."""

    evaluated: PaperFindings
    records: Sequence[TracedRecord]
    link: Callable[[Finding, PaperFindings], str]

    def verdict(self, claim: str, *assumed: str) -> str:
        """The verdict as a link. `assumed` are the verdicts with which the prose around it is true."""
        finding = self._finding(claim)
        link = f"[{finding.verdict}]({self.link(finding, self.evaluated)})"
        return link + finding.sign + self.assuming(claim, *assumed)

    def assuming(self, claim: str, *verdicts: str) -> str:
        return given(self._finding(claim).verdict in verdicts)

    def tally(self, claim: str, noun: str) -> str:
        """In how many of the deciding cases the claim holds."""
        finding = self._finding(claim)
        held, _, tied, undecided = Tally.of(finding.deciding)
        rest = ", ".join(f"{n} {word}" for n, word in ((tied, "tied"), (undecided, "undecided")) if n)
        return f"{held} of {len(finding.deciding)} {noun}{finding.sign}" + f" ({rest})" * bool(rest)

    def cases(self, claim: str) -> Number:
        """The range of a claim's value over its deciding cases."""
        finding = self._finding(claim)
        return Number(extent(case.value for case in finding.deciding), finding.stale, None)

    def number(self, blocks: str, where: str, value: str, decimals: int | None = None) -> Number:
        """The range of an expression over some configurations, with each one's repeats averaged."""
        selection = Selection.of(self.records, blocks.split(), []).where(where)
        values = [
            combine(Scope(run, selection.others).interval(value) for run in runs)
            for runs in repeats(selection.records)
        ]
        return Number(extent(values), stale.has_stale_times([value], selection.records), decimals)

    def counts(self) -> str:
        return _counts([self.evaluated])

    def datasets(self) -> str:
        """How many of the paper's own datasets were used."""
        own = set(self.evaluated.paper.datasets)
        used = own & {run["dataset"] for run in self.records if not run.stands_in_for}
        return f"{len(used)} of the paper's {len(own)} datasets"

    def hours(self) -> Number:
        seconds = sum({run["run_id"]: run["wall_seconds"] or 0 for run in self.records}.values())
        return Number(Interval.of(seconds / 3600), False, 1)

    def _finding(self, claim: str) -> Finding:
        return {str(finding.claim.id): finding for finding in self.evaluated.findings}[claim]


def given(condition: bool) -> str:
    return "" if condition else OUTDATED


def article(
    papers: Sequence[PaperFindings],
    records: Mapping[str, Sequence[TracedRecord]],
    link: Callable[[Finding, PaperFindings], str] = ledger.link,
) -> str:
    """Return the article as Markdown, or nothing unless every paper's experiment is stored at full size.

    `records` holds the runs of each experiment, and `link` gives the address of a finding.
    """
    experiments = {paper.paper: paper.experiment for paper in read_papers()}
    ours = [
        evaluated
        for evaluated in papers
        for source in evaluated.sources
        if source.name == experiments.get(evaluated.paper.paper)
        if source.scale != "quick" and not source.overrides
    ]
    if len(ours) < len(experiments):
        return ""
    evidence = {e.paper.paper.partition("-")[0]: Evidence(e, records[e.paper.experiment], link) for e in ours}
    runs = [run for one in evidence.values() for run in one.records]
    claims = [finding for evaluated in ours for finding in evaluated.own]
    environment = Environment(
        loader=PackageLoader("harness.report", "assets"), undefined=StrictUndefined, trim_blocks=True
    )
    text = environment.get_template("article.md").render(
        evidence,
        given=given,
        counts=_counts(ours),
        machines=listing(sorted({run["machine"].partition(" (stale")[0] for run in runs})),
        stale_note=ledger.stale_note(ours),
        stale_verdicts=sum(finding.stale for finding in claims),
        ledger=ledger.FILE,
    )
    return f"{ledger.MARK}\n\n{text.strip()}\n"


def _counts(papers: Sequence[PaperFindings]) -> str:
    counts = [sum(column) for column in zip(*(evaluated.counts() for evaluated in papers), strict=True)]
    verdicts = ", ".join(f"{n} {verdict}" for n, verdict in zip(counts, VERDICTS, strict=True) if n)
    return f"Of {sum(counts)} claims: {verdicts.replace(' holds', ' true')}."
