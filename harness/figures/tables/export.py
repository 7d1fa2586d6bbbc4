"""A table as CSV, Markdown and LaTeX, in each of which a user's names stay text."""

import csv
import io
import re
from dataclasses import dataclass, field

from tabulate import tabulate

from harness.analysis.wording import printable
from harness.data.spelling import inert
from harness.figures.tables.latex import LOWERED, SUPERSCRIPTS, tabular

_NUMERIC = re.compile(r"[-−<> ]*\d(?!\d*\. )|∞|never|failed$")


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    title: str = ""
    #: A column to stress in Markdown.
    bold: int | None = None
    #: The row and column of each best cell.
    best: set[tuple[int, int]] = field(default_factory=set)
    #: The columns that name a case, if a case has several rows. LaTeX gives them once, above those rows.
    case_columns: list[int] = field(default_factory=list)
    #: By column, the start of a heading that it shares with its neighbours. LaTeX gives that once too.
    spans: dict[int, str] = field(default_factory=dict)
    #: The header and rows for CSV, if they differ. A program needs units that do not change with the data.
    plain: list[list[str]] | None = None
    #: Text in which dollar signs make no formula.
    verbatim: str = ""

    def numeric(self) -> list[bool]:
        """For each column, whether it is to be aligned on the right."""
        rows = [[text.partition(" (")[0] for text in row] for row in self.rows]
        cells = [[row[index] for row in rows if row[index] != "–"] for index in range(len(self.header))]
        return [
            2 * sum(len(c) < 28 and bool(_NUMERIC.match(c)) for c in column) > len(column) for column in cells
        ]

    def csv(self) -> str:
        out = io.StringIO()
        rows = self.plain or [self.header, *self.rows]
        csv.writer(out, lineterminator="\n").writerows([map(_csv_cell, row) for row in rows])
        return out.getvalue()

    def markdown(self, padded: bool = True) -> str:
        """Padding lines the columns up, but makes every row as long as the longest."""
        body = [
            [
                f"**{markdown(text)}**"
                if column == self.bold or (index, column) in self.best
                else markdown(text)
                for column, text in enumerate(row)
            ]
            for index, row in enumerate(self.rows)
        ]
        sides = ["right" if right else "left" for right in self.numeric()]
        header = [*map(markdown, self.header)]
        grid = tabulate(body, header, "pipe", disable_numparse=True, colalign=sides if body else None)
        if not padded:
            grid = re.sub(r"(?<= ) +|(?<=---)-+(?=:?\|)", "", grid)
        title = [f"**{markdown(self.title)}**"] if self.title else []
        return "\n\n".join([*title, grid, *map(markdown, self.notes)]) + "\n"

    def latex(self) -> str:
        return tabular(self)

    def texts(self) -> dict[str, str]:
        """The table in each format, by the suffix of its file."""
        return {"csv": self.csv(), "md": self.markdown(), "tex": self.latex()}


def _csv_cell(text: str) -> str:
    """Numbers as programs read them, and an apostrophe before what a spreadsheet would take for a formula."""
    if found := re.fullmatch(rf"(?:([\d.]+)×)?10([{SUPERSCRIPTS}]+)", text):
        return f"{found[1] or 1}e{found[2].translate(LOWERED)}"
    if found := re.fullmatch(f"2(⁻[{SUPERSCRIPTS[1:]}]{{1,4}})", text):
        return repr(2.0 ** int(found[1].translate(LOWERED)))
    return "" if text == "–" else inert(printable(text))


def markdown(text: str) -> str:
    """Underscores within a word, and comparisons, mean nothing to Markdown and are left alone."""
    special = r"[\\`*\[\]|$~&]|<(?![ =])|(?<![^\W_])_|_(?![^\W_])|^[#+]|^[->](?! ?\d)"
    return re.sub(special, lambda found: "\\" + found[0], printable(text))
