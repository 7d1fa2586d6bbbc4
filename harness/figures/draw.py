"""Write an experiment's figures and tables, leaving alone those that have not changed."""

import hashlib
import json
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.figures.specs import KINDS, Spec, check_specs, complete, default_specs
from harness.figures.syntax import about
from harness.store.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd

    from harness.config.catalog import Catalog
    from harness.figures.selection import Selection

__all__ = ["build", "check_specs", "default_specs", "draw"]

#: Beside the figures: a digest of what each was drawn from.
DIGESTS = ".drawn.json"


def draw(
    specs: Sequence[Spec],
    runs: "pd.DataFrame",
    traces: "pd.DataFrame",
    folder: Path,
    missing: Iterable[Mapping[str, Any]] = (),
    catalog: "Catalog | None" = None,
) -> list[Path]:
    """Bring the files of each spec up to date, and return all their paths."""
    from harness.figures.record import records_of
    from harness.figures.selection import Selection
    from harness.figures.vocabulary import Vocabulary

    check_specs(specs)
    records, missing, folder = records_of(runs, traces), list(missing), Path(folder)
    vocabulary = Vocabulary(records, missing, catalog)
    for spec in specs:
        with about(f"figure {spec['name']}"):
            vocabulary.check_spec(spec)
    digests = _read_digests(folder)
    written = []
    for spec in {spec["name"]: complete(spec) for spec in specs}.values():
        suffixes = ("csv", "md", "tex") if KINDS[spec["kind"]].table else ("png", "pdf")
        paths = [folder / f"{spec['name']}.{suffix}" for suffix in suffixes]
        selection = Selection.of(records, spec["blocks"], missing).where(spec["where"])
        digest = _digest(spec, selection)
        if digests.get(spec["name"]) != digest or not all(path.is_file() for path in paths):
            for path, content in zip(paths, _render(spec, selection), strict=True):
                write_atomically(path, content)
            digests[spec["name"]] = digest
            write_atomically(folder / DIGESTS, json.dumps(digests, indent=1).encode())
        written += paths
    return written


def build(spec: Spec, selection: "Selection") -> Any:
    """The Figure or Table of a complete spec."""
    with about(f"figure {spec['name']}"):
        return pkgutil.resolve_name(KINDS[spec["kind"]].target)(spec, selection)


def _render(spec: Spec, selection: "Selection") -> list[bytes]:
    if KINDS[spec["kind"]].table:
        table = build(spec, selection)
        return [text.encode() for text in (table.csv(), table.markdown(), table.latex())]
    from harness.figures.images import png_and_pdf

    return png_and_pdf(lambda: build(spec, selection))


def _digest(spec: Spec, selection: "Selection") -> str:
    digest = hashlib.sha256(_source_digest() + repr((spec, selection.missing)).encode())
    for record in selection.others:
        digest.update(repr(sorted(record.run.items())).encode())
        digest.update(record.along("objective").tobytes() + record.along("cpu_seconds").tobytes())
    return digest.hexdigest()


@cache
def _source_digest() -> bytes:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


def _read_digests(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / DIGESTS).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}
