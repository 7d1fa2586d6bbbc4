"""Iterates in the plane, over the level sets of a function."""

import numpy as np
from matplotlib.figure import Figure

from harness.figures.canvas import line_style
from harness.figures.expressions import Scope
from harness.figures.panels import Panel, draw_panels
from harness.figures.selection import Selection
from harness.figures.specs import Spec


def paths(spec: Spec, selection: Selection) -> Figure:
    return draw_panels(spec, selection, _paint)


def _paint(panel: Panel) -> bool:
    drawn = []
    for series in panel.series:
        for record in series.records:
            x, y = (panel.selection.scope(record).along(panel.spec[axis]) for axis in "xy")
            if np.isfinite(x + y).any():
                panel.axes.plot(x, y, markersize=3, **line_style(series.style))
                panel.axes.plot(x[0], y[0], "o", color="black", markerfacecolor="none", markersize=8)
                panel.key(series)
                drawn.append((x, y))
    if not drawn:
        return False
    panel.canvas.key("start", marker="o", color="black", markerfacecolor="none", markersize=8, linestyle="")
    across = panel.limit("x", [x for x, _ in drawn], margin=0.15)
    up = panel.limit("y", [y for _, y in drawn], margin=0.15)
    if panel.spec["contour"] is not None:
        x, y = np.meshgrid(np.linspace(*across, 201), np.linspace(*up, 201))
        height = Scope(panel.records[0], given={"x": x, "y": y}).value(panel.spec["contour"])
        panel.axes.contour(x, y, height + 0 * x, levels=12, colors="#bbbbbb", linewidths=0.5, zorder=1)
        panel.axes.grid(False)
    return True
