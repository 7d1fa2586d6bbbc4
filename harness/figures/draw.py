"""Write an experiment's figures and tables, leaving alone those that have not changed.

A figure's files carry a digest of what it was drawn from. The digest is the same on every machine and with
every version of matplotlib, which the pixels are not, so a figure that is committed is never drawn again.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from tqdm import tqdm

from harness.analysis.experiments import StoredExperiment
from harness.analysis.record import TracedRecord, records_of
from harness.analysis.selection import Missing, Selection
from harness.analysis.vocabulary import Vocabulary
from harness.config.catalog import Catalog
from harness.figures.kinds import read_specs
from harness.figures.specs import PlotSpec, Spec, TableSpec
from harness.figures.tables.export import Table
from harness.store.drawn import remove_stale, write_drawn
from solvers.runtime.subjects import about

#: Raise this with any change to the code that alters a figure, and then run `riskbench report`.
REVISION = 6
#: The columns of a run that a figure may show without naming them. The others follow from these.
_IMPLIED_COLUMNS = (
    *("run_id", "created", "block", "status", "machine", "optimum_lower", "optimum_upper", "budget_seconds"),
    *("label", "dataset_label", "problem_label", "requested_dataset", "stands_in_for", "style"),
    *("tuned", "tuning_rule", "tuned_at_edge", "objective", "cpu_seconds"),
)


@dataclass
class Output:
    """A figure or a table, with the runs that it shows and the folder that it is written to."""

    spec: Spec
    selection: Selection
    folder: Path

    @property
    def paths(self) -> list[Path]:
        return [self.folder / name for name in file_names(self.spec)]

    @cached_property
    def table(self) -> Table | None:
        """The table, or None if this is a figure."""
        if not isinstance(self.spec, TableSpec):
            return None
        with about(f"figure {self.spec.name}"):
            table = self.spec.table(self.selection.shown_as(self.spec.labels, self.spec.references()))
        table.title, table.verbatim = self.spec.title or "", self.selection.verbatim()
        table.notes = [note for note in [*table.notes, self.spec.note] if note and self.spec.notes]
        return table

    @cached_property
    def digest(self) -> str:
        read = sorted(set(_IMPLIED_COLUMNS).union(*(part.columns for part in self.spec.references())))
        absent = [
            [entry.get(key) for key in ("dataset", "solver", "reason")] for entry in self.selection.missing
        ]
        spec = msgspec.to_builtins(self.spec, enc_hook=str)
        digest = hashlib.sha256(json.dumps([REVISION, spec, absent]).encode())
        for record in self.selection.others:
            values = [float(v) if isinstance(v := record[name], int | float) else v for name in read]
            digest.update(json.dumps(values, default=str).encode())
            for name in filter(record.traces, (name for name in read if name in record.table)):
                digest.update(
                    np.nan_to_num(record.table[name][record.rows], nan=-1.0).astype("<f8").tobytes()
                )
        return f"riskbench {digest.hexdigest()[:32]}"

    def outdated(self) -> list[Path]:
        """Return the files that are absent, or that show something other than today's spec and runs."""
        if self.table:
            return [
                path for path, text in self._texts.items() if _content(path).replace(b"\r\n", b"\n") != text
            ]
        return [path for path in self.paths if self.digest.encode() not in _content(path)]

    def write(self, paths: Sequence[Path]) -> None:
        if isinstance(self.spec, PlotSpec):
            from harness.figures.drawing.images import images  # Only drawing pays for importing matplotlib.

            with about(f"figure {self.spec.name}"):
                contents = images(self.spec, self.selection, [path.suffix for path in paths], self.digest)
        else:
            contents = [self._texts[path] for path in paths]
        for path, content in zip(paths, contents, strict=True):
            write_drawn(path, content)

    @cached_property
    def _texts(self) -> dict[Path, bytes]:
        assert self.table
        texts = self.table.texts()
        return {path: texts[path.suffix[1:]].encode() for path in self.paths}


def file_names(spec: Spec) -> list[str]:
    suffixes = ("csv", "md", "tex") if isinstance(spec, TableSpec) else ("png", "pdf")
    return [f"{spec.name}.{suffix}" for suffix in suffixes]


def remove_former(stored: StoredExperiment) -> None:
    """Remove the figures and tables that the experiment had earlier and has no longer."""
    if stored.has_all_specs:
        current = {name for spec in read_specs(stored.specs) for name in file_names(spec)}
        remove_stale(stored.folder, current, stored.possible_figures)


def draw(
    specs: Sequence[Mapping[str, Any]],
    runs: pd.DataFrame,
    traces: pd.DataFrame,
    folder: Path,
    missing: Iterable[Missing] = (),
    catalog: Catalog | None = None,
    quiet: bool = True,
) -> list[Path]:
    """Bring the files of each spec up to date, and return all their paths."""
    found = outputs(specs, records_of(runs, traces), Path(folder), list(missing), catalog)
    update(found, quiet)
    return [path for output in found for path in output.paths]


def update(found: Sequence[Output], quiet: bool = True) -> None:
    """Write the outputs that have changed, with a progress bar on a terminal."""
    changed = [(output, paths) for output in found if (paths := output.outdated())]
    with tqdm(changed, "drawing", unit="figure", disable=quiet or not changed or None) as bar:
        for output, paths in bar:
            bar.set_postfix_str(f"{output.folder.name}/{output.spec.name}", refresh=False)
            output.write(paths)


def outputs(
    specs: Sequence[Mapping[str, Any]],
    records: Sequence[TracedRecord],
    folder: Path,
    missing: Sequence[Missing],
    catalog: Catalog | None = None,
) -> list[Output]:
    """Check the specs, including the names in them, and select the runs of each."""
    vocabulary, found = Vocabulary(records, missing, catalog), []
    for spec in read_specs(specs):
        with about(f"figure {spec.name}"):
            spec.check_names(vocabulary)
            found.append(Output(spec, Selection.of(records, spec.blocks, missing).where(spec.where), folder))
    return found


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
