"""The general table, whose columns the spec gives. Other kinds of table are built on it."""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from harness.analysis.interval import NEVER, Interval, combine, extent, scatter
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, doubts, grouped, repeats, uncounted
from harness.analysis.syntax import ColumnName, Expression, Text, converted, dotted, parse
from harness.analysis.vocabulary import Vocabulary
from harness.analysis.wording import (
    cell,
    column_name,
    column_of,
    describe,
    is_in_seconds,
    listing,
    quantity,
    with_tuned_values,
)
from harness.config.schema import Flag
from harness.containers import group_by
from harness.figures.captions import caption
from harness.figures.specs import TableSpec, kind
from harness.figures.tables.export import Table
from harness.figures.tables.formats import Format, TimeUnit

_BOLD = "The best of each case is in bold, with any whose repeats overlap with its own."


class TableColumn(Struct, forbid_unknown_fields=True):
    """One entry of a table's `columns`. docs/figures.md describes the keys."""

    name: Text | None = None
    value: Expression | None = None
    where: Expression | None = None
    across: ColumnName | None = None
    printed: dict[Any, Any] | None = None
    format: str | None = None
    spread: Flag = False
    best: Literal["lowest", "highest", "none"] | None = None

    def __post_init__(self) -> None:
        if (self.value is None) == (self.printed is None):
            raise ValueError("each of `columns` needs either `value` or `printed`")
        try:
            Interval.of(1).text(self.format)
        except ValueError:
            raise ValueError(f"{self.format!r} is not a format for numbers, such as '.3g'") from None

    @property
    def is_arrival(self) -> bool:
        """Whether the value is the cost of reaching something."""
        node = parse(str(self.value))
        return isinstance(node, ast.Call) and dotted(node.func) in ("time_to", "iterations_to", "until")

    @property
    def is_time(self) -> bool:
        """Whether the value is in seconds, and may be shown in another unit, as it has no `format`."""
        return not self.format and is_in_seconds(self.value)


def column(name: str, value: str, **keys: Any) -> TableColumn:
    return converted({"name": name, "value": value, **keys}, TableColumn)


class ColumnsSpec(TableSpec):
    """A kind of table that takes `columns`."""

    columns: tuple[TableColumn, ...] = ()

    def check_names(self, vocabulary: Vocabulary) -> None:
        super().check_names(vocabulary)
        if getattr(self, "rows", ("dataset",))[:1] == ("dataset",):
            for name in (name for column in self.columns for name in column.printed or ()):
                vocabulary.check_value("dataset", name, "`printed`")


@kind("table")
class GeneralTable(ColumnsSpec):
    rows: tuple[ColumnName, ...] = (ColumnName("dataset"),)

    def table(self, selection: Selection) -> Table:
        return tabulated(self.rows, self.columns, selection)


@dataclass
class _Shown:
    """A column of the finished table. A `TableColumn` with `across` gives several."""

    column: TableColumn
    #: The value of `across`, in words.
    part: str
    #: For each row, each configuration's text, or else the values of its repeats.
    cells: list[list[str | list[Interval]]]
    runs: set[TracedRecord]

    @property
    def medians(self) -> list[Interval]:
        return [combine(entry) for cell in self.cells for entry in cell if not isinstance(entry, str)]

    def span(self, unit: TimeUnit | None = None) -> str:
        """The heading, less the value of `across`."""
        name, value = self.column.name, self.column.value or ""
        if unit and self.column.is_time:
            return unit.heading(name or quantity(value))
        return (name or "") if self.part or name is not None else value

    def heading(self, unit: TimeUnit | None = None) -> str:
        return ", ".join(filter(None, [self.span(unit), self.part]))

    def texts(self, form: Format) -> list[str]:
        cells = ((_text(entry, form, self.column.spread) for entry in cell) for cell in self.cells)
        return [" / ".join(dict.fromkeys(text for text in cell if text != "–")) or "–" for cell in cells]


def tabulated(row_keys: Sequence[str], asked: Sequence[TableColumn], selection: Selection) -> Table:
    """Build a table with a row for each combination of `row_keys`."""
    keys, values = list(row_keys), [column.value for column in asked if column.value]
    if len(selection.machines()) > 1 and any("time_to" in value or "seconds" in value for value in values):
        keys.append("machine")
    groups = grouped(selection.records, keys)
    place = {record: index for index, group in enumerate(groups) for record in group}
    labels = selection.labels(["label"], place.get)
    if "label" in keys:
        groups = [group for whole in groups for group in group_by(whole, labels.get).values()]
    columns = [part for column in asked for part in _spread_across(column, groups, keys, selection)]
    names = [
        [labels[group[0]] if key == "label" else cell(group[0], key) for key in keys] for group in groups
    ]
    case_columns = [at for at, key in enumerate(keys) if not _names_solver(key)]
    cases = [str([row[at] for at in case_columns]) for row in names]
    times = [value for part in columns if part.column.is_time for value in part.medians]
    # Beside a paper's own figures, which cannot be converted, times stay in seconds.
    unit = TimeUnit.suiting([] if any(column.printed for column in asked) else times)
    formats = [_format(part.column, columns, unit) for part in columns]
    best = {(row, len(keys) + column) for row, column in _best(columns, formats, cases)}
    rows = _transposed(
        *(_key_column(key, groups, labels) for key in keys),
        *(part.texts(form) for part, form in zip(columns, formats, strict=True)),
    )
    plain = _transposed(*_transposed(*names), *(part.texts(Format(part.column.format)) for part in columns))
    for dataset in selection.absent() if keys[:1] in (["dataset"], ["requested_dataset"]) else ():
        printed = [_printed(part.column, dataset) for part in columns]
        rows.append([f"{dataset} (missing)", *["–"] * (len(keys) - 1), *printed])
        plain.append(rows[-1])
    shown = [run for run in selection.records if any(c.column.value and run in c.runs for c in columns)]
    notes = [caption(shown), _BOLD if best else "", *selection.notes(), *doubts(selection.records, values)]
    if unknown := [labels[runs[0]] for runs in repeats(shown) if uncounted(runs, *values)]:
        notes.append(f"Passes over the data are unknown for {listing(unknown)}.")
    notes += selection.absence_notes()
    if not rows:
        notes.append(f"Nothing to show: {selection.why_blank([])}.")
    return Table(
        [*map(column_name, keys), *(part.heading(unit) for part in columns)],
        rows,
        notes + selection.stand_in_note(keys),
        best=best,
        case_columns=case_columns if len(set(cases)) < len(cases) else [],
        spans={at: part.span(unit) for at, part in enumerate(columns, len(keys)) if part.part},
        plain=[[*map(column_name, keys), *(part.heading() for part in columns)], *plain],
    )


def _transposed(*lines: list[str]) -> list[list[str]]:
    return [list(line) for line in zip(*lines, strict=True)]


def _key_column(key: str, groups: list[list[TracedRecord]], labels: dict[TracedRecord, str]) -> list[str]:
    if key == "label":
        return [with_tuned_values(labels[group[0]], group) for group in groups]
    return column_of([group[0] for group in groups], key)


def _format(column: TableColumn, columns: list[_Shown], unit: TimeUnit) -> Format:
    """The columns that one is spread `across` share a format."""
    values = (value for part in columns if part.column is column for value in part.medians)
    factor = unit.per_second if column.is_time else 1.0
    return Format(column.format) if column.format else Format.common_to(values, factor)


def _names_solver(key: str) -> bool:
    return key in ("label", "solver") or key.startswith("solver.")


class _Entrant(NamedTuple):
    """One configuration in a contest. Lower is better."""

    median: Interval
    scatter: Interval
    text: str
    place: tuple[int, int]


def _best(columns: list[_Shown], formats: list[Format], cases: list[str]) -> Iterator[tuple[int, int]]:
    """The cells that win their contest: the columns that one is spread `across`, or the solvers of a case.

    A cell ties with the best if they print alike, or if their repeats overlap. None wins where a run that was
    cut short might yet have beaten it.
    """
    contests: dict[Any, list[_Entrant]] = {}
    for index, (part, form) in enumerate(zip(columns, formats, strict=True)):
        column = part.column
        by_default = column.is_arrival and _names_solver(column.across or "label")
        best = column.best or ("lowest" if by_default else "none")
        for row, entries in enumerate(part.cells if best != "none" else ()):
            for entry in entries:
                values = [NEVER] if entry == "never" else [] if isinstance(entry, str) else entry
                costs = values if best == "lowest" else [Interval(-high, -low) for low, high in values]
                if not (median := combine(costs)).blank:
                    entrant = _Entrant(median, scatter(costs), form.text(combine(values)), (row, index))
                    contest = (id(column), row) if column.across else (index, cases[row])
                    contests.setdefault(contest, []).append(entrant)
    for entrants in contests.values():
        first = min(entrants, key=lambda one: one.median.high)
        others = [one for one in entrants if one.text != first.text]
        if first.median.high < math.inf and all(one.median.low >= first.median.high for one in others):
            beaten = [
                one
                for one in others
                if one.scatter.low > first.scatter.high or one.scatter == (first.scatter.high, math.inf)
            ]
            places = [one.place for one in entrants]
            winners = [one for one in entrants if one not in beaten and places.count(one.place) == 1]
            yield from (one.place for one in winners if beaten and one.median.high < math.inf)


def _spread_across(
    column: TableColumn, rows: list[list[TracedRecord]], keys: list[str], selection: Selection
) -> Iterator[_Shown]:
    records = selection.where(column.where).records
    for group in grouped(records, [column.across]) if column.across else [records]:
        runs = set(group)
        cells = [_cell(column, row, runs, keys, selection) for row in rows]
        yield _Shown(column, describe(group[0], [column.across]) if column.across else "", cells, runs)


def _printed(column: TableColumn, key: object) -> str:
    value = next((value for name, value in (column.printed or {}).items() if _same(name, key)), None)
    if isinstance(value, int | float) and column.format:
        return Interval.of(value).text(column.format)
    return "–" if value is None else str(value)


def _same(name: object, key: object) -> bool:
    """YAML may have kept a number as text."""
    try:
        return name == key or float(str(name)) == key
    except ValueError:
        return False


def _cell(
    column: TableColumn,
    row: list[TracedRecord],
    runs: set[TracedRecord],
    keys: list[str],
    selection: Selection,
) -> list[str | list[Interval]]:
    if column.printed is not None:
        key = keys[0] if keys else ""
        return [_printed(column, row[0]["requested_dataset" if key == "dataset" else key])]
    return [_entry(column, records, selection) for records in repeats(run for run in row if run in runs)]


def _entry(column: TableColumn, records: list[TracedRecord], selection: Selection) -> str | list[Interval]:
    """The values of the repeats of one configuration, or the words that take their place."""
    values = [selection.scope(record).value(column.value) for record in records]
    if any(isinstance(value, str) for value in values):
        return ", ".join(dict.fromkeys(value for value in values if isinstance(value, str)))
    middle = combine(values)
    if middle.blank and all(record["status"] == "failed" for record in records):
        return "failed"
    if middle == NEVER and column.is_arrival:
        return "never"
    if column.value == "lam" and column.format is None:
        return cell(records[0], "lam")
    return [Interval.of(value) for value in values]


def _text(entry: str | list[Interval], form: Format, with_spread: bool) -> str:
    if isinstance(entry, str):
        return entry
    middle, spread = combine(entry), form.text(extent(entry))
    show_spread = with_spread and spread != form.text(middle) and middle.high < NEVER.high
    return form.text(middle) + (f" ({spread})" if show_spread else "")
