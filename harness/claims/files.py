"""Reading and checking `conf/claims/<paper>.yaml`."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from harness.analysis.stale import reads_clock
from harness.analysis.syntax import Expression, Text, converted, on_clock
from harness.config.catalog import CONF, Catalog, read_yaml
from harness.config.schema import Flag, Mappings, Names, checked
from solvers.runtime.errors import InputError
from solvers.runtime.spelling import nearest
from solvers.runtime.subjects import about

#: The values of `over` that reduce the cases to one number. The others count the cases.
SUMMARIES = ("median", "geomean")
Verdict = Literal["reproduced", "holds once repaired", "partly", "not reproduced", "untested"]


class Claim(Struct, forbid_unknown_fields=True):
    """One claim with its criterion. docs/claims.md describes the keys."""

    id: Text
    section: Text
    claim: Text
    printed: Text = Text()
    blocks: Names = []
    where: Expression | None = None
    value: Expression | None = None
    unit: Text = Text()
    average: Literal["median", "mean"] = "median"
    holds: Expression | None = None
    partly: Expression | None = None
    over: Literal["all", "most", "any", "median", "geomean"] = "all"
    strict: Flag = False
    needs: Expression | None = None
    explanation: Text = Text()
    untested: Text = Text()
    figures: Names = []
    brief: Text = Text()
    counted: Literal["passes", "iteration", "kernel_evaluations", "none"] = "passes"
    main: Flag = False
    question: Flag = False
    reading_of: Text = Text()
    repair: Text = Text()
    changed: Text = Text()
    earlier: Verdict | None = None

    @property
    def counts(self) -> bool:
        """Whether it is one of the paper's own claims, and not a question or a second reading."""
        return not (self.question or self.reading_of)

    @property
    def timed(self) -> bool:
        """Whether the value depends on a clock."""
        return reads_clock([self.value])

    def without_clock(self) -> "Claim":
        """Return the same claim, with the work that `counted` names in place of seconds."""
        value, needs = (text and on_clock(text, self.counted) for text in (self.value, self.needs))
        return structs.replace(self, value=value, needs=needs)


class Paper(Struct, forbid_unknown_fields=True):
    """One file of claims."""

    paper: Text
    experiment: Text
    claims: list[Claim]
    title: Text = Text()
    #: The datasets of the paper's own experiments.
    datasets: Names = []
    #: The figure that the ledger shows.
    figure: Text = Text()

    def __post_init__(self) -> None:
        ids, own = [claim.id for claim in self.claims], [claim.id for claim in self.claims if claim.counts]
        for claim in self.claims:
            if ids.count(claim.id) > 1:
                raise InputError(f"two claims have the id {claim.id}")
            if (other := claim.reading_of) and other not in own:
                raise InputError(f"claim {claim.id}: no claim {other}: {nearest(other, own)}")


def read_papers(folder: Path = CONF / "claims") -> list[Paper]:
    """Read a folder's files of claims, in order of the year that ends each file's name."""
    files = sorted(folder.glob("*.y*ml"), key=lambda file: (file.stem[-4:], file.stem))
    return [read_paper(file) for file in files]


def own_papers(catalog: Catalog) -> list[Paper]:
    """The claims in a user's config folders."""
    return [paper for folder in catalog.own_folders for paper in read_papers(folder / "claims")]


def read_paper(file: Path) -> Paper:
    content = read_yaml(Path(file))
    with about(file):
        # Each claim is converted by itself, so that an error names it by its id.
        entries = checked("claims", content.get("claims"), Mappings)
        return converted(content | {"claims": list(map(_claim, entries))}, Paper)


def _claim(entry: dict[str, Any]) -> Claim:
    with about(f"claim {entry.get('id', '')}"):
        claim = converted({key: value for key, value in entry.items() if value not in (None, "")}, Claim)
        absent = [key for key in ("blocks", "value", "holds") if not getattr(claim, key)]
        if absent and not claim.untested:
            raise InputError(f"it needs `{absent[0]}`")
        for key, needed in (("repair", "reading_of"), ("earlier", "changed")):
            if getattr(claim, key) and not getattr(claim, needed):
                raise InputError(f"`{key}` needs `{needed}`")
        if claim.main and not claim.counts:
            raise InputError("a question or a reading cannot be a main claim")
    return claim
