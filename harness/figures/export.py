"""A table as CSV, Markdown and LaTeX, in each of which a user's names stay text."""

import csv
import io
import re
from dataclasses import dataclass, field

from harness.figures.wording import printable

_SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUBSCRIPTS = "₋₀₁₂₃₄₅₆₇₈₉"
_LOWERED = str.maketrans(_SUPERSCRIPTS + _SUBSCRIPTS, 2 * "-0123456789")
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_MATH = {
    **{chr(ord("α") + index): name for index, name in enumerate(_GREEK.split())},
    **{"π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "Δ": "Delta", "Ω": "Omega", "‖": "|"},
    **{"×": "times", "≤": "leq", "≥": "geq", "∞": "infty", "·": "cdot", "≈": "approx", "√": "surd"},
    **{"⟨": "langle", "⟩": "rangle", "…": "ldots"},
}
_LATEX = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{letter: f"${letter}$" for letter in "<>|"},
    **{letter: f"$\\{name}$" for letter, name in _MATH.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"–": "--", "−": "$-$", "[": "{[}", "]": "{]}", "*": "{*}"},
}
_NUMERIC = re.compile(r"[-<> ]*\d(?!\d*\. )|∞|never|failed$")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?")


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    title: str = ""
    #: A column to stress in Markdown.
    bold: int | None = None

    def numeric(self) -> list[bool]:
        """For each column, whether it is to be aligned on the right."""
        cells = [[row[index] for row in self.rows if row[index] != "–"] for index in range(len(self.header))]
        return [
            2 * sum(len(c) < 28 and bool(_NUMERIC.match(c)) for c in column) > len(column) for column in cells
        ]

    def csv(self) -> str:
        out = io.StringIO()
        rows = [self.header, *self.rows]
        csv.writer(out, lineterminator="\n").writerows([map(_csv_cell, row) for row in rows])
        return out.getvalue()

    def markdown(self) -> str:
        rule = ["---:" if right else "---" for right in self.numeric()]
        stress = ["**" * (index == self.bold) for index in range(len(self.header))]
        body = (
            [mark + markdown(text) + mark for text, mark in zip(row, stress, strict=True)]
            for row in self.rows
        )
        rows = [[*map(markdown, self.header)], rule, *body]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        title = [f"**{markdown(self.title)}**"] if self.title else []
        return "\n\n".join([*title, grid, *map(markdown, self.notes)]) + "\n"

    def latex(self) -> str:
        header, *rows = (" & ".join(map(latex, row)) + r" \\" for row in [self.header, *self.rows])
        align = "".join("r" if right else "l" for right in self.numeric())
        lines = [f"% {printable(self.title)}"] if self.title else []
        lines += [rf"\begin{{tabular}}{{{align}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
        lines += [r"\end{tabular}", *(rf"\par{{\footnotesize {latex(note)}}}" for note in self.notes)]
        return "\n".join(lines) + "\n"


def _csv_cell(text: str) -> str:
    """Numbers as programs read them, and an apostrophe before what a spreadsheet would take for a formula."""
    if found := re.fullmatch(rf"(?:([\d.]+)×)?10([{_SUPERSCRIPTS}]+)", text):
        return f"{found[1] or 1}e{found[2].translate(_LOWERED)}"
    if found := re.fullmatch(f"2(⁻[{_SUPERSCRIPTS[1:]}]{{1,4}})", text):
        return repr(2.0 ** int(found[1].translate(_LOWERED)))
    text = "" if text == "–" else printable(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(text) else text


def markdown(text: str) -> str:
    """Underscores within a word, and comparisons, mean nothing to Markdown and are left alone."""
    special = r"[\\`*\[\]|$~&]|<(?![ =])|(?<![^\W_])_|_(?![^\W_])|^[#+]|^[->](?! ?\d)"
    return re.sub(special, lambda found: "\\" + found[0], printable(text))


def latex(text: str) -> str:
    escaped = "".join(_LATEX.get(letter, letter) for letter in printable(text))
    return re.sub(f"[{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+", _script, escaped)


def _script(found: re.Match[str]) -> str:
    return f"${'^' if found[0][0] in _SUPERSCRIPTS else '_'}{{{found[0].translate(_LOWERED)}}}$"
