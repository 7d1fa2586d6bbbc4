"""What the kinds with panels and series share: the layout, reference lines and limits."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeVar

import numpy as np
from msgspec import Meta, Struct

from harness.analysis import stale
from harness.analysis.interval import combine
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, grouped, why_left_off
from harness.analysis.syntax import ColumnName, Expression, Text
from harness.analysis.wording import describe, quantity
from harness.config.schema import Count
from harness.figures.drawing.style import DASHES, Style, line_style, styles
from harness.figures.specs import CASE, GridSpec
from solvers.linalg.data import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from harness.figures.drawing.canvas import Canvas

MOST_SERIES = 30
T = TypeVar("T")
Curve = tuple[Array, Array]
_REFERENCE_DASHES = [DASHES[name] for name in ("dashed", "dotted", "dashdot", "longdash")]


Scale = Literal["log", "linear"]
Limits = Annotated[
    tuple[Expression | None, Expression | None],
    Meta(description="a list of two numbers, expressions or nulls"),
]


class PanelSpec(GridSpec):
    """A plot of `y` against `x`, with a panel for each combination of the columns in `panels`."""

    x: Expression = Expression("x")
    y: Expression = Expression("y")
    xscale: Scale = "log"
    yscale: Scale = "log"
    xlabel: Text | None = None
    ylabel: Text | None = None
    xlim: Limits = (None, None)
    ylim: Limits = (None, None)
    panels: tuple[ColumnName, ...] = CASE
    max_panels: Count = 60

    def panel_keys(self) -> list[str]:
        return [key for key in self.panels if key not in self.series]


class ReferenceLine(Struct, forbid_unknown_fields=True):
    """A vertical line at `x`, or else the curve `y`."""

    x: Expression | None = None
    y: Expression | None = None
    label: Text | None = None
    where: Expression | None = None

    def __post_init__(self) -> None:
        if (self.x is None) == (self.y is None):
            raise ValueError("each of `lines` needs either `x` or `y`")


S = TypeVar("S", bound=PanelSpec)


@dataclass
class Series:
    label: str
    style: Style
    records: list[TracedRecord]


@dataclass
class Panel(Generic[S]):
    canvas: "Canvas"
    axes: "Axes"
    #: The spec with this panel's view applied.
    spec: S
    selection: Selection
    series: list[Series]
    #: The limits of a y axis that is shared.
    ylim: tuple[float, float] | None = None

    @property
    def records(self) -> list[TracedRecord]:
        return [record for series in self.series for record in series.records]

    def key(self, series: Series) -> None:
        self.canvas.key(series.label, **line_style(series.style))
        self.canvas.shown += series.records

    def leave_off(self, series: Series) -> None:
        """Note a series that these axes cannot show. One whose runs all failed has its note already."""
        if any(record.size for record in series.records):
            reason = why_left_off(series.records, self.spec.y, self.spec.x)
            self.canvas.left_off.setdefault(reason, []).append(series.label)

    def usable(self, values: Array, axis: str) -> Array:
        """Which values the axis can show."""
        return np.isfinite(values) & ((values > 0) | (getattr(self.spec, f"{axis}scale") != "log"))

    def limit(self, axis: str, values: Iterable[Array], margin: float = 0.05) -> tuple[float, float]:
        """Fit an axis to some values, where the spec does not say otherwise."""
        if axis == "y" and self.ylim:
            return self.axes.set_ylim(self.ylim)
        shown = np.concatenate([np.zeros(0), *(part[self.usable(part, axis)] for part in values)])
        ends = [shown.min(), shown.max()] if len(shown) else [1.0, 10.0]
        asked = [self._number(limit) for limit in getattr(self.spec, f"{axis}lim")]
        fixed = self.usable(np.array(asked), axis)
        log = getattr(self.spec, f"{axis}scale") == "log"
        low, high = np.log(np.where(fixed, asked, ends)) if log else np.where(fixed, asked, ends)
        padding = (
            margin * (high - low) if high - low > 1e-12 * abs(high) else 0.5 if log else abs(low) / 10 or 1
        )
        low = low if fixed[0] else min(low, high) - padding
        high = high if fixed[1] and high > low else max(low + padding, high) + padding
        limits = (math.exp(max(low, -600)), math.exp(min(high, 600))) if log else (float(low), float(high))
        self.axes.set(**{f"{axis}lim": limits})
        return limits

    def _number(self, expression: object) -> float:
        if expression is None:
            return math.nan
        return combine(self.selection.scope(record).interval(expression) for record in self.records).high

    def draw_lines(
        self, lines: Sequence[ReferenceLine], curve: Callable[[list[TracedRecord], str], Curve]
    ) -> list[Array]:
        """Draw the spec's `lines`, given how to trace one along some runs. Returns their heights."""
        heights = []
        for index, line in enumerate(lines):
            found, expression = [], str(line.y or line.x)
            for series in self.series:
                kept = [r for r in series.records if self.selection.scope(r).holds(line.where)]
                x, y = curve(kept, expression) if kept else (np.zeros(0), np.zeros(0))
                if np.isfinite(y).any():
                    found.append((series.style.color, x[np.isfinite(y)], y[np.isfinite(y)]))
            looks = {"linestyle": (0, _REFERENCE_DASHES[index % 4]), "linewidth": 0.9, "zorder": 2.5}
            if found and _coincide([entry[1:] for entry in found]):
                found = [("#333333", *max(found, key=lambda entry: np.ptp(entry[1]))[1:])]
            for color, x, y in found:
                self._draw_line(line.x is not None, x, y, color=color, **looks)
                heights += [y] if line.y else []
                self.canvas.key(line.label or expression, color="#333", **looks)
        return heights

    def _draw_line(self, vertical: bool, x: Array, y: Array, **looks: Any) -> None:
        if vertical:
            self.axes.axvline(y[-1], **looks)
        elif np.ptp(y) == 0:
            self.axes.axhline(y[0], **looks)
        else:
            self.axes.plot(x, y, **looks)


def _coincide(curves: Sequence[Curve]) -> bool:
    """Whether curves, each ascending in x, agree with the longest wherever they share an x."""
    long_x, long_y = max(curves, key=lambda curve: np.ptp(curve[0]))
    if all(np.ptp(y) == 0 for _, y in curves):
        return all(math.isclose(y[0], long_y[0]) for _, y in curves)
    shared = [np.intersect1d(x, long_x, return_indices=True)[1:] for x, _ in curves]
    return all(
        len(own) and np.allclose(y[own], long_y[other], atol=0)
        for (_, y), (own, other) in zip(curves, shared, strict=True)
    )


def draw_panels(
    spec: S,
    canvas: "Canvas",
    selection: Selection,
    paint: Callable[[Panel[S]], bool],
    position: Callable[[TracedRecord], Any] = lambda record: None,
    on_axis: Iterable[str] = (),
) -> None:
    """Lay out the panels and views, and have each painted. `paint` says whether it had anything to show.

    Configurations with a different `position` within a panel may belong to the same series. The settings
    in `on_axis` can be read from an axis, and so are left out of the labels.
    """
    keys, absent = spec.panel_keys(), selection.absent()
    canvas.notes += selection.notes()
    groups = _even_sample(grouped(selection.records, keys), spec.max_panels, "panels", canvas)
    place = {record: index for index, group in enumerate(groups) for record in group}
    selection = replace(selection, records=[record for record in selection.records if record in place])
    labels = selection.labels(spec.series, lambda r: (place[r], position(r)), omit=[*keys, *on_axis])
    ordered = [record for group in grouped(selection.records, spec.series) for record in group]
    examples = list({labels[record]: record for record in ordered}.items())
    looks = styles(dict(_even_sample(examples, MOST_SERIES, "curves", canvas)))
    pairs, canvas.columns = _layout(groups, spec.each_view())
    panels = []
    for group, view in pairs:
        members: dict[str, list[TracedRecord]] = {label: [] for label, _ in examples if label in looks}
        for record in group:
            if labels[record] in looks and selection.scope(record).holds(view.where):
                members[labels[record]].append(record)
        series = [Series(label, looks[label], records) for label, records in members.items() if records]
        title = ", ".join(filter(None, [_title(group, selection.varying(keys)), view.title]))
        title += stale.SIGN * stale.has_stale_times([view.x, view.y], group)
        panels.append(Panel(canvas, canvas.panel(title), view, selection, series))
    if spec.sharey:
        _share_y(panels, paint)
    for panel in panels:
        _paint(panel, paint)
    if canvas.figure.axes:
        canvas.notes += [f"{dataset} is left out: {reason}." for dataset, reason in absent.items()]
    else:
        canvas.explain(canvas.panel(""), selection.why_blank([]))
    canvas.notes += selection.stand_in_note([*keys, *spec.series])
    # The series come first in the legend, then the reference lines and marks.
    of_series = {label: canvas.legend[label] for label, _ in examples if label in canvas.legend}
    canvas.legend = of_series | canvas.legend


def _share_y(panels: list[Panel[S]], paint: Callable[[Panel[S]], bool]) -> None:
    """Give the panels that show one quantity the limits that cover them all, found by painting a draft.

    Limits cannot be widened afterwards, since zeros and misses are drawn on the edges.
    """
    alike: dict[Any, list[tuple[Panel[S], tuple[float, float]]]] = {}
    for panel in panels:
        scratch = panel.canvas.draft()
        draft = replace(panel, canvas=scratch, axes=scratch.panel(""))
        if _paint(draft, paint):
            axis = panel.spec.y, draft.axes.get_yscale(), draft.axes.get_ylabel()
            alike.setdefault(axis, []).append((panel, draft.axes.get_ylim()))
    for axis, members in alike.items():
        for panel, _ in members:
            panel.ylim = min(ends[0] for _, ends in members), max(ends[1] for _, ends in members)
            panel.canvas.shared[panel.axes] = axis


def _layout(groups: list[T], views: Sequence[S]) -> tuple[list[tuple[T, S]], int | None]:
    """Order the panels, and choose how many make a row.

    Each view is a row if there are few cases, and a column if there are many.
    """
    if len(views) > 1 and 1 < len(groups) <= 3:
        return [(group, view) for view in views for group in groups], len(groups)
    return [(group, view) for group in groups for view in views], len(views) if len(views) > 1 else None


def _even_sample(items: list[T], most: int, what: str, canvas: "Canvas") -> list[T]:
    """Take an even sample of the items if there are too many for one figure, and say so."""
    if len(items) <= most:
        return items
    canvas.notes.append(f"Only {most} of the {len(items)} {what} fit here; `riskbench report` has them all.")
    return [items[round(index)] for index in np.linspace(0, len(items) - 1, most)]


def _title(group: list[TracedRecord], keys: list[str]) -> str:
    """Write a panel's title. A problem that has no data is named in place of the dataset."""
    if group[0]["dataset"] == "none":
        keys = ["problem" if key == "dataset" else key for key in keys]
    if len({record["problem_label"] for record in group}) > 1:  # The label of one would misname the others.
        return describe(replace(group[0], run=group[0].run | {"problem_label": None}), keys)
    return describe(group[0], keys)


def _paint(panel: Panel[S], paint: Callable[[Panel[S]], bool]) -> bool:
    spec = panel.spec
    for axis, shown, label in (("x", spec.x, spec.xlabel), ("y", spec.y, spec.ylabel)):
        is_absolute = shown == "relative_suboptimality" and all(r["absolute_gap"] for r in panel.records)
        panel.axes.set(**{f"{axis}label": label or quantity("suboptimality" if is_absolute else shown)})
    panel.axes.set(xscale=spec.xscale, yscale=spec.yscale)
    if not (painted := paint(panel)):
        panel.canvas.explain(panel.axes, panel.selection.why_blank(panel.records, spec.y, spec.x))
    return painted
