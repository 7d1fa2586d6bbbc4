"""A figure as the bytes of a PNG and of a PDF, whatever the user's own matplotlib settings are."""

import io
import warnings
from collections.abc import Callable

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from harness.figures.canvas import SETTINGS


def png_and_pdf(make: Callable[[], Figure]) -> list[bytes]:
    pdf = io.BytesIO()
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # It is drawn as a box.
        figure = make()
        png = _png(figure)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return [png, pdf.getvalue()]


def _png(figure: Figure) -> bytes:
    """With a palette of 256 colours, which looks the same at a fraction of the size."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= 252] = 255  # The paper must stay white.
    image.putpalette(palette.ravel().tolist())
    file = io.BytesIO()
    image.save(file, "png", dpi=(figure.dpi, figure.dpi))
    return file.getvalue()
