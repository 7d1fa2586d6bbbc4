"""From a claim's cases to its verdict, with what qualifies it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.analysis.experiments import StoredExperiment
from harness.analysis.interval import combine
from harness.analysis.record import TracedRecord, records_of
from harness.analysis.selection import Missing, Selection, repeats
from harness.analysis.stale import SIGN
from harness.analysis.syntax import names, parse
from harness.analysis.vocabulary import Vocabulary, blocks_of
from harness.analysis.wording import dataset_name, listing
from harness.claims.cases import Case, cases_of, summarised
from harness.claims.files import SUMMARIES, Claim, Paper, own_papers, read_papers
from harness.claims.rule import (
    NOT_REPRODUCED,
    PARTLY,
    REPAIRED,
    REPRODUCED,
    UNTESTED,
    VERDICTS,
    Tally,
    verdict,
)
from harness.config.catalog import Catalog
from harness.config.experiments import SWEEP
from harness.store.choice import stale_set_apart
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import nearest
from solvers.runtime.subjects import about

_OVER = {
    "all": "in every case",
    "most": "in most cases",
    "any": "in at least one case",
    "median": "for the median of the cases",
    "geomean": "for the geometric mean of the cases",
}

#: What the cases that decide a verdict were run on.
OWN_DATA, NO_DATA, OTHER_DATA = "the paper's own data", "no data", "other data"


@dataclass(eq=False)
class Finding:
    claim: Claim
    verdict: str
    #: Our number, in words.
    ours: str = "–"
    #: Why it is untested, or how many cases agree.
    basis: str = ""
    #: A few words for each thing that weakens the verdict, with the detail.
    caveats: dict[str, str] = field(default_factory=dict)
    #: All the cases. `verdict`, `ours` and `basis` come from those that decide.
    cases: list[Case] = field(default_factory=list)
    #: One of the three kinds of data above, or nothing if no case decides.
    rests_on: str = ""
    #: The same criterion on the cases that do not decide, which are stand-ins and other data.
    beside: "Finding | None" = None
    #: For a claim on times, the same comparison in counted work.
    counted: "Finding | None" = None
    #: Whether `verdict` and `ours` rest on times from an earlier way of timing.
    stale: bool = False

    @property
    def deciding(self) -> list[Case]:
        return [case for case in self.cases if case.decides]

    @property
    def sign(self) -> str:
        return SIGN * self.stale

    @property
    def in_counts(self) -> str:
        """The verdict on a timing in counted work, which another machine can check."""
        if not self.counted:
            return ""
        work = self.claim.counted.replace("iteration", "iterations").replace("_", " ")
        median = combine(case.value for case in self.counted.deciding).text()
        return f"in {work}: {self.counted.verdict}, median {median}, {self.counted.basis}"

    @property
    def criterion(self) -> str:
        weaker = f"; partly if {self.claim.partly}" if self.claim.partly else ""
        return f"{self.claim.holds} {_OVER[self.claim.over]}{weaker}"

    @property
    def explanation(self) -> str:
        return self.claim.explanation if self.verdict in (REPAIRED, PARTLY, NOT_REPRODUCED) else ""


@dataclass
class PaperFindings:
    paper: Paper
    findings: list[Finding]
    #: The experiments that the runs came from.
    sources: list[StoredExperiment]

    def counts(self) -> list[int]:
        return [sum(finding.verdict == name for finding in self.own) for name in VERDICTS]

    @property
    def own(self) -> list[Finding]:
        """The findings on the paper's own claims."""
        return [finding for finding in self.findings if finding.claim.counts]

    def readings(self, finding: Finding) -> list[Finding]:
        return [other for other in self.findings if other.claim.reading_of == finding.claim.id]

    def resting_on(self) -> Counter[str]:
        """How many of the tested claims rest on each kind of data."""
        return Counter(finding.rests_on for finding in self.own if finding.verdict != UNTESTED)


def evaluate_paper(
    paper: Paper, experiments: Sequence[StoredExperiment], catalog: Catalog | None = None
) -> PaperFindings:
    """Give each of a paper's claims its verdict. A misspelt column, solver or dataset is an error."""
    sources: dict[str, StoredExperiment] = {}
    records: list[TracedRecord] = []
    missing: list[Missing] = []
    for block in dict.fromkeys(block for claim in paper.claims for block in claim.blocks):
        if source := _source(block, paper, experiments):
            sources[source.name] = source
            runs = source.runs[source.runs["block"] == block]
            records += records_of(runs, source.traces[source.traces["run_id"].isin(runs["run_id"])])
            missing += [entry for entry in source.missing if entry["block"] == block]
        else:
            missing.append({"block": block, "reason": f"not run yet (experiment={paper.experiment})"})
    for record, run in zip(records, stale_set_apart([record.run for record in records]), strict=True):
        record.run = run  # One experiment may have been run again, and another not.
    findings = []
    vocabulary = Vocabulary(records, missing, catalog)
    for claim in paper.claims:
        with about(f"claim {claim.id} of {paper.paper}"):
            for expression in (claim.where, claim.value):
                vocabulary.check(expression)
            for condition in (claim.holds, claim.partly, claim.needs):
                vocabulary.check(condition, given=["value"])
            selection = Selection.of(records, claim.blocks, missing).where(claim.where)
            findings.append(evaluate_claim(claim, selection, paper.datasets))
        changed = (e for e in sources.values() if e.overrides and e.runs["block"].isin(claim.blocks).any())
        if words := "; ".join(f"{e.name} ran with {' '.join(e.overrides)}" for e in changed):
            findings[-1].caveats["experiment changed"] = words
    mended = {f.claim.reading_of for f in findings if f.claim.repair and f.verdict == REPRODUCED}
    for finding in findings:
        if finding.claim.id in mended and finding.verdict in (PARTLY, NOT_REPRODUCED):
            finding.verdict = REPAIRED
    return PaperFindings(paper, findings, list(sources.values()))


def check_blocks(paper: Paper, experiments: Sequence[StoredExperiment], catalog: Catalog) -> None:
    """Refuse a misspelt experiment or block, which would leave its claims untested for ever."""
    stored = {e.name: {*e.runs["block"], *(entry["block"] for entry in e.missing)} for e in experiments}
    known = {SWEEP}.union(*stored.values())
    wanted = {block: claim for claim in paper.claims for block in claim.blocks if block not in known}
    if not wanted:
        return
    if paper.experiment not in (valid := {*catalog.names("experiment"), *stored, SWEEP}):
        hint = nearest(paper.experiment, valid)
        raise InputError(f"the claims of {paper.paper} name an unknown experiment {paper.experiment}: {hint}")
    # A block that needs a cluster is an experiment of its own, with the same name.
    for name in {paper.experiment, *wanted}.intersection(catalog.names("experiment")):
        known |= blocks_of(name, catalog)
    for block, claim in wanted.items():
        if block not in known:
            raise InputError(
                f"claim {claim.id} of {paper.paper}: unknown block {block}: {nearest(block, known)}"
            )


def outcomes(experiment: StoredExperiment, catalog: Catalog) -> list[tuple[str, dict[str, str]]]:
    """Each claim's verdict on this experiment alone, and the outcome of each of its cases."""
    papers = [*read_papers(), *own_papers(catalog)]
    findings = (
        finding for paper in papers for finding in evaluate_paper(paper, [experiment], catalog).findings
    )
    return [(finding.verdict, {case.name: case.outcome for case in finding.cases}) for finding in findings]


def _source(block: str, paper: Paper, experiments: Sequence[StoredExperiment]) -> StoredExperiment | None:
    def count(experiment: StoredExperiment) -> int:
        return int((experiment.runs["block"] == block).sum())

    holders = [e for e in experiments if count(e) or any(entry["block"] == block for entry in e.missing)]
    return max(holders, key=lambda e: (count(e) > 0, e.name == paper.experiment, count(e)), default=None)


def evaluate_claim(claim: Claim, selection: Selection, datasets: Sequence[str] = ()) -> Finding:
    """Judge a claim of a paper whose own experiments used these datasets."""
    if claim.untested:
        return Finding(claim, UNTESTED, basis=claim.untested)
    if not selection.records:
        return Finding(claim, UNTESTED, basis=selection.why_blank([]))
    cases = cases_of(claim, selection)
    deciding = _deciding(claim, cases, datasets)
    for case in cases:
        case.decides = any(case is other for other in deciding)
    if deciding:
        finding = _judged(claim, deciding, selection)
        finding.rests_on = _kind_of_data(claim, deciding, datasets)
    else:
        finding = Finding(claim, UNTESTED, basis="it ran only on stand-ins for the paper's data")
    finding.cases, finding.caveats = cases, _caveats(claim, deciding or cases, selection)
    if others := [case for case in cases if not case.decides]:
        finding.beside = _judged(claim, others, selection)
    if claim.timed and claim.counted != "none":
        counted = evaluate_claim(claim.without_clock(), selection, datasets)
        finding.counted = counted if counted.ours != "–" else None
    return finding


def _deciding(claim: Claim, cases: list[Case], datasets: Sequence[str]) -> list[Case]:
    """The paper's own data decides, or else any that is no stand-in. A proven bound must hold on all data."""
    if claim.strict or claim.question or not datasets:
        return cases
    own = [case for case in cases if _kind_of_data(claim, [case], datasets) != OTHER_DATA]
    return own or [case for case in cases if not any(_is_altered(run, claim) for run in case.used)]


def _kind_of_data(claim: Claim, cases: list[Case], datasets: Sequence[str]) -> str:
    runs = [run for case in cases for run in case.used if run["dataset"] != "none"]
    if not runs:
        return NO_DATA
    own = all(run["dataset"] in datasets and not _is_altered(run, claim) for run in runs)
    return OWN_DATA if own else OTHER_DATA


def _is_altered(run: TracedRecord, claim: Claim) -> bool:
    return bool(run.stands_in_for) or any(run[key] for key in _cuts(claim))


def _judged(claim: Claim, cases: list[Case], selection: Selection) -> Finding:
    counted = [summarised(claim, cases, selection)] if claim.over in SUMMARIES else cases
    told = verdict(claim, counted), _ours(claim, counted), _basis(claim, cases, counted)
    return Finding(claim, *told, cases=cases, stale=any(case.stale for case in cases))


def _ours(claim: Claim, cases: list[Case]) -> str:
    values = [case.value for case in cases if not case.value.blank]
    if not values:
        return "–"
    unit = f" {claim.unit}" if claim.unit else ""
    if len(values) == 1:
        case = next(case for case in cases if not case.value.blank)
        over = "cases" if claim.over in SUMMARIES else "repeats"
        return case.value.text() + unit + (f" ({over}: {case.range_text})" if case.range_text != "–" else "")
    least, middle, most = combine(values, min).text(), combine(values).text(), combine(values, max).text()
    if least != most and not all(value.exact for value in values):
        return f"{claim.unit or 'value'}: least {least}; median {middle}; greatest {most}"
    return most + unit if least == most else f"from {least} to {most}{unit} (median {middle})"


def _basis(claim: Claim, cases: list[Case], deciding: list[Case]) -> str:
    reasons = Counter(case.reason for case in deciding if not case.holds.exact)
    why = listing((reason for reason, _ in reasons.most_common()), 2)
    if claim.over in SUMMARIES:
        return f"over {len(cases)} cases" + (f"; {why}" if why else "")
    tally = Tally.of(cases)
    counted = f"holds in {tally.held} of {len(cases)} {'case' if len(cases) == 1 else 'cases'}"
    counted += f"; {tally.tied} tied" if tally.tied else ""
    return counted + (f"; {reasons.total()} undecided: {why}" if why else "")


def _cuts(claim: Claim) -> list[str]:
    """List the options that drop rows of the data. Test rows matter only to a claim that reads them."""
    texts = (claim.value, claim.holds, claim.partly, claim.needs)
    tested = any("test_" in name for text in texts for name in names(parse(str(text))))
    return ["dataset.sample", "dataset.rows", *["dataset.test_rows"] * tested]


def _caveats(claim: Claim, cases: list[Case], selection: Selection) -> dict[str, str]:
    used = list({(r["run_id"], r["requested_dataset"]): r for case in cases for r in case.used}.values())
    caveats = {}
    if stand_ins := [dataset_name(run) for run in used if run.stands_in_for]:
        caveats["rests on stand-ins"] = listing(stand_ins, 12)
    if cut := [dataset_name(run) for run in used if any(run[key] for key in _cuts(claim))]:
        caveats["data cut to size"] = listing(cut, 12)
    if selection.missing:
        places = (
            " on ".join(filter(None, [e.get("solver"), e.get("dataset")])) or f"all of {e['block']}"
            for e in selection.missing
        )
        caveats["some runs missing"] = listing(places)
    single = [runs[0] for runs in repeats(used) if claim.timed and len(runs) == 1]
    misses = [run for run in single if run["status"] == "budget" and not run.run.get("repeat_misses", True)]
    if once := [run["label"] for run in single if run not in misses]:
        caveats["timed once"] = f"{listing(once)} (use repeats=3)"
    if misses:
        caveats["misses not repeated"] = (
            f"{len(misses)} of the runs used up their budget, and were timed once"
        )
    if claim.timed and (jobs := max(run["jobs"] or 1 for run in used)) > 1:
        caveats["timed beside other jobs"] = f"up to {jobs:.0f} ran at once (use alone=true)"
    if any(case.stale for case in cases):
        caveats["stale times"] = "they were taken in an earlier way, in which the order of the cells mattered"
    if claim.changed:
        before = f" The verdict before was: {claim.earlier}." if claim.earlier else ""
        caveats["criterion changed"] = claim.changed + before
    if len(machines := sorted({str(run["machine"]) for run in used})) > 1:
        caveats["several machines"] = f"{listing(machines)}; no case mixes them"
    if dropped := [run["label"] for run in used if (run.along("dropped_planes") > 0).any()]:
        caveats["planes dropped"] = f"the memory cap made {listing(dropped)} drop planes"
    return caveats
