"""The page of a figure: panels that matplotlib's constrained layout places, above a legend and the notes."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from harness.analysis.record import TracedRecord
from harness.analysis.wording import listing
from harness.figures.captions import caption
from harness.figures.drawing.lettering import text_width, wrap
from harness.figures.drawing.ticks import set_ticks
from harness.figures.specs import GridSpec, PlotSpec
from solvers.runtime.errors import InputError

#: Widths of a panel with its labels, in ems: the default, the least that is chosen, and the least allowed.
USUAL_WIDTH, NARROW_WIDTH, LEAST_WIDTH = 30.0, 14.0, 9.0
ASPECT_RATIO = 0.765
#: The sizes of the heading and of the notes, relative to `font_size`.
HEADING_SCALE, NOTES_SCALE = 1.25, 0.8


class Canvas:
    """What a kind of plot draws on. It takes a `panel` for each plot, and adds to `legend` and `notes`."""

    def __init__(self, spec: PlotSpec, verbatim: str = "") -> None:
        self.spec, self.verbatim = spec, verbatim
        self.size, self.em = spec.font_size, spec.font_size / 72
        self.figure = Figure()
        self.legend: dict[str, Artist] = {}
        self.notes: list[str] = []
        #: How many panels the kind would like in a row. The spec's `columns` take precedence.
        self.columns: int | None = None
        #: The runs that are drawn.
        self.shown: list[TracedRecord] = []
        #: The labels of the series that could not be drawn, by the reason.
        self.left_off: dict[str, list[str]] = {}
        #: Neighbouring panels with the same entry have their y axis labelled once.
        self.shared: dict[Axes, Hashable] = {}

    def draft(self) -> "Canvas":
        """Return an empty canvas like this one, for a trial drawing."""
        return Canvas(self.spec)

    def panel(self, title: str) -> Axes:
        axes = self.figure.add_subplot()
        axes.set_title(title, size=self.size, y=1, pad=0.75 * self.size)
        axes.tick_params(labelsize=self.size)
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.set_fontsize(self.size)
        return axes

    def explain(self, axes: Axes, reason: str) -> None:
        """Say in a panel why it is empty."""
        axes.set(xscale="linear", yscale="linear", xticks=[], yticks=[], facecolor="#f4f4f4")
        text = axes.text(0.5, 0.5, f"Nothing to show: {reason}", transform=axes.transAxes, in_layout=False)
        text.set(ha="center", va="center", size=NOTES_SCALE * self.size, color="#444")

    def key(self, label: str, **keywords: Any) -> None:
        """Add an entry to the legend, unless it has one with this label."""
        self.legend.setdefault(label, Line2D([], [], **keywords))

    def finish(self) -> Figure:
        """Lay out the page. It has the width that was asked for, and the height that its contents need."""
        figure, em = self.figure, self.em
        columns, width = self._columns_and_width()
        rows = [figure.axes[start : start + columns] for start in range(0, len(figure.axes), columns)]
        panel_height = max(ASPECT_RATIO * (width / columns - 7 * em), 9 * em)
        grid = figure.add_gridspec(len(rows), columns)
        for index, axes in enumerate(figure.axes):
            axes.set_subplotspec(grid[index])
        for row in rows:
            self._label_y(row, panel_height)
        # The layout does not wrap titles, so a first pass finds the width to which they are wrapped.
        layout = ConstrainedLayoutEngine(w_pad=0.5 * em, h_pad=0.55 * em, wspace=0.02, hspace=0)
        figure.set_size_inches(width, len(rows) * (panel_height + 20 * em))
        layout.execute(figure)
        labels_height = sum(max(self._label_x(axes, panel_height) for axes in row) for row in rows)

        notes = figure.text(em / width, 0, "", size=NOTES_SCALE * self.size, va="bottom", color="#333")
        wrap(notes, width - 2 * em, 60, self.verbatim, self._notes())
        heading = figure.suptitle(self.spec.title or "", size=HEADING_SCALE * self.size)
        wrap(heading, width - em, 3, self.verbatim)
        legend = self._add_legend(width - em)
        below_legend = 0.8 * em + self._height(notes)
        footer = below_legend + (self._height(legend) if legend else 0)
        height = footer + len(rows) * (panel_height + 4.3 * em) + labels_height + self._height(heading)
        figure.set_size_inches(width, height)
        notes.set_y(0.5 * em / height)
        if legend:
            legend.set_bbox_to_anchor((0.5, below_legend / height))
        figure.align_labels()
        layout.set(rect=(0, footer / height, 1, 1 - footer / height))
        layout.execute(figure)
        return figure

    def _height(self, artist: Artist) -> float:
        return artist.get_window_extent().height / self.figure.dpi

    def _columns_and_width(self) -> tuple[int, float]:
        """Return the number of panels in a row, and the figure's width in inches."""
        count, width = len(self.figure.axes), self.spec.width
        asked = self.spec.columns if isinstance(self.spec, GridSpec) else None
        columns = min(asked or self.columns or (2 if count == 4 else 3), count)
        if width is None:
            return columns, columns * USUAL_WIDTH * self.em * (1.4 if count == 1 else 1)
        if not asked:
            columns = max(1, min(columns, int(width / (NARROW_WIDTH * self.em))))
        if width / columns < LEAST_WIDTH * self.em:
            raise InputError(
                f"{width:g} inches are too narrow for a row of {columns} in type of {self.size:g} points: "
                "raise `width`, or lower `columns` or `font_size`"
            )
        return columns, width

    def _label_y(self, row: list[Axes], height: float) -> None:
        for before, axes in zip([None, *row], row, strict=False):
            if axes.has_data():
                set_ticks(axes.yaxis, height, self.size)
                set_ticks(axes.xaxis, 0, self.size)  # These serve until the panel's width is known.
            if axes in self.shared and before and self.shared.get(before) == self.shared[axes]:
                axes.tick_params(labelleft=False)
                axes.set_ylabel("")
            wrap(axes.yaxis.label, height + 2 * self.em, 3, self.verbatim)
            for text in (axes.title, axes.xaxis.label):
                text.set_visible(False)  # `wrap` shows it again, once it is safe to measure.

    def _label_x(self, axes: Axes, height: float) -> float:
        """Fit a panel's texts to its width, and return the height that its title and x label take."""
        width = axes.bbox.width / self.figure.dpi
        if axes.has_data():
            set_ticks(axes.xaxis, width, self.size)
        wrap(axes.title, width + 0.8 * self.em, 8, self.verbatim)
        wrap(axes.xaxis.label, width + 0.8 * self.em, 4, self.verbatim)
        for text in axes.texts:
            wrap(text, width - self.em, int(height / self.em), self.verbatim)
        return self._height(axes.title) + self._height(axes.xaxis.label)

    def _notes(self) -> list[str]:
        left_off = [f"{reason}: {listing(labels)}." for reason, labels in self.left_off.items()]
        notes = [caption(self.shown), *self.notes, *left_off, self.spec.note] if self.spec.notes else []
        return list(dict.fromkeys(filter(None, notes)))

    def _add_legend(self, width: float) -> Legend | None:
        """Add the legend in as few rows as fit, evenly filled."""
        if not self.legend:
            return None
        handle, pad, gap = 3.0, 0.6, 1.4  # These are in ems.
        texts = [Text(fontsize=self.size) for _ in self.legend]
        for text, label in zip(texts, self.legend, strict=True):
            worded = self.spec.labels.get(label, label) if "=" in label else label
            wrap(text, width - (handle + 1) * self.em, 3, self.verbatim, [worded])
        widths = [text_width(text) + (handle + pad + gap) * self.em for text in texts]
        for rows in range(1, len(texts) + 1):
            columns = math.ceil(len(texts) / rows)
            if sum(max(part) for part in np.array_split(widths, columns)) - gap * self.em <= width:
                break
        looks: dict[str, Any] = {"handlelength": handle, "handletextpad": pad, "columnspacing": gap}
        looks |= {"frameon": False, "borderaxespad": 0, "borderpad": 0.2, "labelspacing": 0.35}
        # The labels are set afterwards, since matplotlib would leave out one that begins with an underscore.
        handles, blanks = list(self.legend.values()), ["-"] * len(texts)
        legend = self.figure.legend(
            handles, blanks, loc="lower center", ncols=columns, fontsize=self.size, **looks
        )
        for blank, text in zip(legend.get_texts(), texts, strict=True):
            blank.set(text=text.get_text(), fontproperties=text.get_fontproperties())
        return legend
