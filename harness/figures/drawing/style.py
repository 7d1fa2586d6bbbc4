"""One colour, dash pattern and marker for each solver.

Most colours are Okabe and Ito's or Paul Tol's, which the colour-blind can tell apart. No two solvers share
both dashes and marker, so that they differ in grey too.
"""

import json
import re
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from harness.analysis.record import TracedRecord
from harness.containers import group_by

BLUE, RED, GREEN, PINK, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
BLACK, WINE, INDIGO, OLIVE = "#000000", "#882255", "#332288", "#999933"
#: Only peers have these as their own, so that a peer keeps its colour beside any of our solvers.
BROWN, PURPLE, VIOLET, ROSE, FOREST = "#663300", "#AA3399", "#8866EE", "#EE6677", "#225522"
COLORS = (
    BLUE,
    RED,
    GREEN,
    PINK,
    ORANGE,
    SKY,
    WINE,
    INDIGO,
    OLIVE,
    BROWN,
    PURPLE,
    VIOLET,
    ROSE,
    FOREST,
    BLACK,
)
#: From dark to light, for the ordered values of one setting.
RAMP = ("#440154", "#414487", "#2A788E", "#22A884", "#7AD151", "#E69F00", "#D55E00")
#: Lengths of dashes and gaps, in line widths.
DASHES = {
    "solid": (),
    "dashed": (4, 1.6),
    "dashdot": (5, 1.4, 1, 1.4),
    "dotted": (1, 1.3),
    "longdash": (8, 2),
}
MARKERS = ("o", "s", "^", "D", "v", "P", "<", ">", "p", "*", "h", "d")


class Style(NamedTuple):
    color: str
    line: str
    marker: str


SOLVERS = {
    "auto": Style(BLACK, "solid", "*"),
    "sublbfgs": Style(BLUE, "solid", "o"),
    "subbfgs": Style(SKY, "solid", "p"),
    "bfgs": Style(RED, "solid", "d"),
    "hybrid": Style(INDIGO, "longdash", "h"),
    "owlqn": Style(RED, "dashed", "^"),
    "owlqn_star": Style(BLUE, "solid", "s"),
    "owlqn_r": Style(ORANGE, "dotted", "d"),
    "owlqn_star_r": Style(GREEN, "dashdot", "o"),
    "bmrm": Style(RED, "dashed", "s"),
    "bmrm_dual_ls": Style(ORANGE, "dotted", "v"),
    "svmperf": Style(BLUE, "dotted", "*"),
    "ocas": Style(GREEN, "dashdot", "^"),
    "pegasos": Style(OLIVE, "longdash", "<"),
    "pegasos_1": Style(OLIVE, "dashdot", "<"),
    "pegasos_n": Style(SKY, "longdash", ">"),
    "dual_cd": Style(PINK, "longdash", "D"),
    "pragam": Style(INDIGO, "solid", "D"),
    "pragam_b": Style(PINK, "dashed", "d"),
    "agm_inf": Style(WINE, "solid", "P"),
    "agm_one": Style(ORANGE, "longdash", "p"),
    "sbp": Style(BLUE, "solid", "^"),
    "sdca": Style(RED, "dashdot", "s"),
    "smo": Style(GREEN, "dotted", "D"),
    "perceptron": Style(PINK, "solid", "v"),
    "sgd_ball": Style(ORANGE, "dashdot", "p"),
    "fourier": Style(ORANGE, "dashed", "o"),
    "decomposition": Style(INDIGO, "dashdot", "*"),
    "sequential_dual": Style(PINK, "longdash", "s"),
    "whitened_lbfgs": Style(GREEN, "longdash", "*"),
    "scipy_lbfgs": Style(VIOLET, "dotted", "^"),
    "libocas": Style(SKY, "dotted", "<"),
    "libocas_bmrm": Style(RED, "dotted", ">"),
    "skglm": Style(FOREST, "dotted", "h"),
    "intelex": Style(SKY, "dotted", "p"),
    "liblinear": Style(BROWN, "dotted", "o"),
    "libsvm": Style(PURPLE, "dotted", "s"),
    "sklearn": Style(ROSE, "dotted", "P"),
}
_SPARE = [
    Style(COLORS[(i * len(MARKERS) + j) % len(COLORS)], line, marker)
    for i, line in enumerate(DASHES)
    for j, marker in enumerate(MARKERS)
    if (line, marker) not in {style[1:] for style in SOLVERS.values()}
]


def styles(series: Mapping[str, TracedRecord]) -> dict[str, Style]:
    """A style for each label of one figure, given one of its runs."""
    solvers = group_by(series, lambda label: series[label]["solver"])
    if len(solvers) == 1 and len(series) > 2:
        return {label: _ordered(index, len(series)) for index, label in enumerate(series)}
    chosen: dict[str, Style] = {}
    for labels in solvers.values():
        plainest = min(labels, key=len)
        own = _own(series[plainest])
        if own and own[1:] not in {style[1:] for style in chosen.values()}:
            chosen[plainest] = own
    _recolor(chosen, series)
    for solver, labels in sorted(solvers.items()):
        for label in labels:
            if label not in chosen:
                chosen[label] = _spare(label if len(labels) > 1 else solver, list(chosen.values()))
    return chosen


def _recolor(chosen: dict[str, Style], series: Mapping[str, TracedRecord]) -> None:
    """Give a free colour to each solver whose own is taken, unless its config asks for that one."""
    taken = {style.color for label, style in chosen.items() if style.color in (series[label]["style"] or "")}
    for label, style in chosen.items():
        if style.color in taken and style.color not in (series[label]["style"] or ""):
            free = (color for color in COLORS if all(color != other.color for other in chosen.values()))
            chosen[label] = style._replace(color=next(free, style.color))
        taken.add(chosen[label].color)


def _ordered(index: int, count: int) -> Style:
    shade = round(index * (len(RAMP) - 2) / (count - 1)) if count < len(RAMP) else index % len(RAMP)
    return Style(RAMP[shade], list(DASHES)[index % len(DASHES)], MARKERS[index % len(MARKERS)])


def _own(record: TracedRecord) -> Style | None:
    """The solver's style, with whatever its config validly changes."""
    wanted = json.loads(record["style"] or "null")
    if not isinstance(wanted, dict) or not wanted:
        return SOLVERS.get(record["solver"])
    usual = SOLVERS.get(record["solver"]) or _spare(record["solver"], [])
    color, line, marker = (str(wanted.get(key)) for key in Style._fields)
    return Style(
        color if re.fullmatch("#[0-9a-fA-F]{6}", color) else usual.color,
        line if line in DASHES else usual.line,
        marker if marker in MARKERS else usual.marker,
    )


def _spare(name: str, used: list[Style]) -> Style:
    """The style that a name hashes to, or the next that has less in common with those in use."""
    start = zlib.crc32(name.encode()) % len(_SPARE)

    def clashes(style: Style) -> tuple[int, ...]:
        in_grey = sum(style[1:] == other[1:] for other in used)
        return in_grey, *(sum(style[part] == other[part] for other in used) for part in (0, 2))

    return min(_SPARE[start:] + _SPARE[:start], key=clashes)


def line_style(style: Style) -> dict[str, Any]:
    """Return a style as matplotlib's keywords."""
    dashes = DASHES[style.line]
    return {"color": style.color, "linestyle": (0, dashes) if dashes else "-", "marker": style.marker}
