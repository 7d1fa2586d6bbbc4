"""One point for each configuration, such as the time to a target against λ. Misses stay in view."""

import statistics
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from harness.analysis.interval import combine, extent
from harness.analysis.record import TracedRecord
from harness.analysis.selection import Selection, doubts, repeats, uncounted
from harness.analysis.syntax import ColumnName, Expression
from harness.analysis.wording import quantity
from harness.figures.drawing.panels import Panel, PanelSpec, ReferenceLine, Series, draw_panels
from harness.figures.drawing.style import line_style
from harness.figures.specs import CASE, kind
from solvers.linalg.data import Array

if TYPE_CHECKING:
    from harness.figures.drawing.canvas import Canvas


class Points(NamedTuple):
    x: Array
    #: The range in which the average lies, and the range of the repeats.
    low: Array
    high: Array
    least: Array
    most: Array
    failed: Array
    #: Whether a run may have arrived, for all that the bracket around J* can tell.
    unsure: Array


@kind("summary")
class Summary(PanelSpec):
    x: Expression = Expression("lam")
    y: Expression = Expression("time_to(0.02)")
    panels: tuple[ColumnName, ...] = CASE[:2]
    lines: tuple[ReferenceLine, ...] = ()
    average: Literal["median", "mean"] = "median"

    def draw(self, canvas: "Canvas", selection: Selection) -> None:
        views = self.each_view()

        def position(record: TracedRecord) -> object:
            return str([selection.scope(record).interval(view.x) for view in views])

        draw_panels(self, canvas, selection, _paint, position, on_axis=self.x.columns)


def _points(panel: Panel[Summary], records: list[TracedRecord], y: object) -> Points:
    average = statistics.fmean if panel.spec.average == "mean" else statistics.median
    rows = []
    for group in repeats(records):
        scopes = [panel.selection.scope(record) for record in group]
        values = [scope.interval(y) for scope in scopes]
        x = combine(scope.interval(panel.spec.x) for scope in scopes).high
        middle = combine(values, average)
        failed = middle.blank and any(record["status"] == "failed" for record in group)
        if panel.usable(np.array(x), "x") and (failed or not middle.blank):
            spread = extent(value.high for value in values)
            rows.append((x, *middle, *spread, failed, bool(doubts(group, [y]))))
    return Points(*np.array(sorted(rows), dtype=float).reshape(-1, 7).T)


def _paint(panel: Panel[Summary]) -> bool:
    found = [(series, _points(panel, series.records, panel.spec.y)) for series in panel.series]
    if all(points.failed.all() for _, points in found):
        return False
    for series, points in found:
        if not len(points.x) and uncounted(series.records, panel.spec.y, panel.spec.x):
            panel.leave_off(series)
    found = [(series, points) for series, points in found if len(points.x)]

    def line(records: list[TracedRecord], y: str) -> tuple[Array, Array]:
        points = _points(panel, records, y)
        return points.x, points.high

    heights = panel.draw_lines(panel.spec.lines, line) + [part for _, points in found for part in points[1:5]]
    panel.limit("x", [points.x for _, points in found], margin=0.07)
    if "seconds" in quantity(panel.spec.y):  # A narrow axis would pass timing noise off as a difference.
        times = np.concatenate([points.low for _, points in found])
        heights.append(np.sort(times)[np.isfinite(times).sum() // 2] * np.array([0.5, 2]))
    floor, ceiling = panel.limit("y", heights, margin=0.1)
    for index, (series, points) in enumerate(found):
        _draw(panel, series, points, floor, ceiling)
        _mark_misses(panel, series, points, shift=index - (len(found) - 1) / 2)
    panel.canvas.notes += doubts(panel.selection.records, [panel.spec.y])
    return True


def _draw(panel: Panel[Summary], series: Series, points: Points, floor: float, ceiling: float) -> None:
    axes, color = panel.axes, series.style.color
    reached = np.isfinite(points.high)
    y = np.where(reached, np.maximum(points.high, floor), np.nan)
    axes.plot(points.x, y, markersize=4.5, **line_style(series.style))
    if (spread := reached & (points.least < points.most)).any():
        axes.vlines(points.x[spread], points.least[spread], np.minimum(points.most[spread], ceiling), color)
        panel.canvas.notes.append(f"Points are the {panel.spec.average} of repeats; bars span them.")
    if (unsure := reached & (points.low < points.high)).any():
        axes.vlines(points.x[unsure], points.low[unsure], y[unsure], color, linewidth=4, alpha=0.3)
        panel.canvas.key(
            "range of the true value", marker="|", markersize=9, mew=4, color="#bbb", linestyle=""
        )
    panel.key(series)


def _mark_misses(panel: Panel[Summary], series: Series, points: Points, shift: float) -> None:
    """Mark misses and failures on the top edge, with the series side by side so that none is hidden."""
    low, high = panel.axes.get_xlim()
    scale = np.log if panel.spec.xscale == "log" else np.asarray
    across = (scale(points.x) - scale(low)) / (scale(high) - scale(low)) + 0.028 * shift
    missed = np.isposinf(points.high)
    for marker, where, label in (
        (series.style.marker, missed & (points.unsure == 0), "not reached"),
        ("+", missed & (points.unsure > 0), "perhaps reached"),
        ("x", points.failed > 0, "failed"),
    ):
        if where.any():
            looks: dict[str, Any] = {"linestyle": "", "mfc": "white", "markersize": 5, "mew": 1}
            edge: dict[str, Any] = {"transform": panel.axes.transAxes, "color": series.style.color}
            panel.axes.plot(
                across[where], np.ones(where.sum()), marker=marker, zorder=5, clip_on=False, **edge, **looks
            )
            panel.canvas.key(
                f"{label} (top edge)", marker=marker if marker in "x+" else "o", color="#333", **looks
            )
