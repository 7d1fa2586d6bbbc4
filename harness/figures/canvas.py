"""The page of a figure: a grid of panels, one legend and the notes.

Sizes are worked out in inches, and text is plain Unicode: matplotlib's layout engines and its mathtext would
take most of the drawing time, and mathtext would also interpret users' names.
"""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from harness.figures.specs import Spec
from harness.figures.style import DASHES, Style
from harness.figures.wording import power, printable, short

SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titley": 1.02,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.8,
    "pdf.fonttype": 42,
    "figure.dpi": 150,
}
# In inches: a panel's axes, the room around them, and the height of a line of text.
WIDTH, HEIGHT, LEFT, RIGHT, ABOVE, BELOW, LINE = 2.55, 1.95, 0.72, 0.14, 0.3, 0.46, 0.135
LETTERS_PER_INCH = 15.5


def line_style(style: Style) -> dict[str, Any]:
    """A style as matplotlib's keywords."""
    dashes = DASHES[style.line]
    return {"color": style.color, "linestyle": (0, dashes) if dashes else "-", "marker": style.marker}


def wrapped(text: str, letters: float, most: int) -> list[str]:
    unbroken = (
        " ".join(printable(text).split())
        .replace(" = ", "\xa0=\xa0")
        .replace("stand-in for ", "stand-in\xa0for\xa0")
    )
    return textwrap.wrap(unbroken, int(letters), max_lines=most, placeholder=" …", break_on_hyphens=False)


class Canvas:
    """Take a `panel` for each plot, add to `legend` and `notes`, then `finish`."""

    def __init__(self, spec: Spec, notes: Iterable[str] = ()) -> None:
        self.spec = spec
        self.figure = Figure()
        self.legend: dict[str, Artist] = {}
        self.notes = list(notes)

    def panel(self, title: str) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1), label=str(len(self.figure.axes)))
        axes.set_title("\n".join(wrapped(title, 14.5 * WIDTH + 4, 4)))
        return axes

    def explain(self, axes: Axes, reason: str) -> None:
        """Say in a panel why it is empty."""
        axes.set(xscale="linear", yscale="linear", xticks=[], yticks=[], facecolor="#f4f4f4")
        text = "\n".join(wrapped(f"Nothing to show: {reason}", 17.5 * WIDTH, 16))
        axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", size=6.5, color="#444")

    def key(self, label: str, **keywords: Any) -> None:
        self.legend.setdefault(label, Line2D([], [], **keywords))

    def finish(self, columns: int | None = None) -> Figure:
        panels = self.figure.axes
        columns = self.spec.get("columns") or columns or (2 if len(panels) == 4 else 3)
        columns = min(columns, len(panels))
        rows = math.ceil(len(panels) / columns)
        zoom = 1.5 if len(panels) == 1 else 1.0
        wide, tall = zoom * WIDTH, zoom * HEIGHT
        width = columns * (LEFT + wide + RIGHT)
        labels = ["\n".join(wrapped(label, LETTERS_PER_INCH * width - 12, 1)) for label in self.legend]
        across = _legend_columns(labels, width)
        notes = dict.fromkeys(filter(None, [*self.notes, self.spec.get("note")]))
        small = [line for note in notes for line in wrapped(str(note), 17.5 * (width - 0.3), 8)]
        heading = wrapped(str(self.spec.get("title") or ""), 12 * width, 3)
        above = ABOVE + LINE * max(axes.get_title().count("\n") for axes in panels)
        notes_top = 0.08 + 0.115 * len(small)
        foot = notes_top + (0.1 + 0.17 * math.ceil(len(labels) / across) if labels else 0)
        height = foot + rows * (BELOW + tall + above) + (0.06 + 0.18 * len(heading) if heading else 0)
        self.figure.set_size_inches(width, height)
        for index, axes in enumerate(panels):
            row, column = divmod(index, columns)
            left = column * (LEFT + wide + RIGHT) + LEFT
            bottom = foot + (rows - 1 - row) * (BELOW + tall + above) + BELOW
            axes.set_position((left / width, bottom / height, wide / width, tall / height))
            _finish_axes(axes, wide, tall)
        if labels:
            place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, foot / height)}
            looks: dict[str, Any] = {"frameon": False, "handlelength": 3.4, "borderaxespad": 0}
            self.figure.legend(list(self.legend.values()), labels, ncols=across, **place, **looks)
        self.figure.text(0.15 / width, notes_top / height, "\n".join(small), size=6.5, va="top", color="#333")
        self.figure.text(0.5, 1 - 0.08 / height, "\n".join(heading), size=10, ha="center", va="top")
        return self.figure


def _legend_columns(labels: Sequence[str], width: float) -> int:
    """As many as fit, spread evenly over the rows."""
    most = max(1, int(width / (0.72 + max(map(len, labels), default=0) / LETTERS_PER_INCH)))
    return max(1, math.ceil(len(labels) / max(1, math.ceil(len(labels) / most))))


def _finish_axes(axes: Axes, wide: float, tall: float) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        if axes.lines:
            _set_ticks(axis)
        room = LETTERS_PER_INCH * (wide if axis is axes.xaxis else tall) + 8
        axis.label.set_text("\n".join(wrapped(axis.label.get_text(), room, 2 if axis is axes.yaxis else 1)))
    letters = max((len(label.get_text()) for label in axes.get_yticklabels()), default=0)
    second_line = LINE * axes.get_ylabel().count("\n")
    axes.yaxis.set_label_coords(-min(0.14 + 0.064 * letters, LEFT - 0.15 - second_line) / wide, 0.5)
    axes.xaxis.set_label_coords(0.5, -0.25 / tall)


def _set_ticks(axis: Axis) -> None:
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low) if axis.get_scale() == "log" else 0.0
    first, last = (
        (math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9)) if decades else (0, 0)
    )
    if last - first >= 2:
        stride = math.ceil((last - first + 1) / 7)
        exponents = [exponent for exponent in range(first, last + 1) if exponent % stride == 0]
        ticks, labels = [10.0**exponent for exponent in exponents], list(map(power, exponents))
    else:
        if decades >= 0.6:
            exponents = list(range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1))
            steps = (1, 1.5, 2, 3, 5, 7) if decades < 0.9 else (1, 2, 5) if decades < 1.7 else (1, 3)
            candidates = [step * 10.0**exponent for exponent in exponents for step in steps]
        else:
            candidates = list(np.asarray(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)))
        slack = 1e-9 * (high - low)
        ticks = [tick for tick in candidates if low - slack <= tick <= high + slack]
        plain = all(tick == 0 or 1e-4 <= abs(tick) < 1e5 for tick in ticks)
        labels = [f"{tick:.10g}".replace("-", "−") if plain else short(tick) for tick in ticks]
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(ticks, labels)
