"""A figure as the bytes of a PNG and of a PDF, whatever the user's own matplotlib settings are."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from harness.analysis.selection import Selection
from harness.figures.drawing.canvas import Canvas
from harness.figures.drawing.lettering import FONT
from harness.figures.specs import PlotSpec

SETTINGS: dict[Any, Any] = {
    "font.family": FONT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.8,
    "pdf.fonttype": 42,  # This embeds TrueType. Publishers refuse matplotlib's default, Type 3.
    "figure.dpi": 150,
}


def figure_of(spec: PlotSpec, selection: Selection) -> Figure:
    canvas = Canvas(spec, selection.verbatim())
    spec.draw(canvas, selection.shown_as(spec.labels, spec.references()))
    return canvas.finish()


def images(spec: PlotSpec, selection: Selection, suffixes: Sequence[str], stamp: str) -> list[bytes]:
    """Return a file for each suffix, with `stamp` in its metadata as plain text."""
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # No installed font has it, so it is a box.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = figure_of(spec, selection)
        return [(_png if suffix == ".png" else _pdf)(figure, stamp) for suffix in suffixes]


def _pdf(figure: Figure, stamp: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="pdf", metadata={"CreationDate": None, "Keywords": stamp})
    return file.getvalue()


def _png(figure: Figure, stamp: str) -> bytes:
    """Encode a PNG with a palette of 256 colours, which looks the same at a fraction of the size."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= 252] = 255  # The paper must stay white.
    image.putpalette(palette.ravel().tolist())
    file, info = io.BytesIO(), PngInfo()
    info.add_text("Source", stamp)
    image.save(file, "png", dpi=(figure.dpi, figure.dpi), pnginfo=info)
    return file.getvalue()
