"""A table for LaTeX with booktabs. It compiles with pdfLaTeX whatever its text holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby
from operator import or_
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from harness.analysis.wording import RAISED, printable
from harness.figures.formulas import SYMBOLS, is_plain_latex, pieces

if TYPE_CHECKING:
    from harness.figures.tables.export import Table

SUPERSCRIPTS, SUBSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "₋₀₁₂₃₄₅₆₇₈₉"
LOWERED = str.maketrans(SUPERSCRIPTS + SUBSCRIPTS, 2 * "-0123456789")
_TEXT = {
    **{letter: f"\\{letter}" for letter in "&%#_{}"},
    "$": r"$\$$",  # The dollar of text mode is a bitmap, which publishers refuse, in a small TeX.
    **{letter: f"${letter}$" for letter in "<>|"},
    **{letter: f"$\\{name}$" for letter, name in SYMBOLS.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"–": "--", "—": "---", "−": "$-$", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}"},
    **{'"': r"\texttt{\char34}", "“": "``", "”": "''", "‘": "`", "’": "'"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "œ": r"\oe{}", "ł": r"\l{}", "Ł": r"\L{}"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
#: A cell's first number, with what stands before it, and the rest.
_NUMBER = re.compile(
    rf"(?P<sign>[<>] )?(?P<whole>[-−]?\d[\d,]*)(?P<fraction>\.\d+)?"
    rf"(?:e(?P<exponent>[-+]?\d+)|(?P<raised>(?:×10)?[{SUPERSCRIPTS}]+))?(?P<rest>(?:[ %].*)?)"
)
#: A cell, and the range of its repeats.
_SPREAD = re.compile(r"([^(]*) (\([^()]*\d[^()]*\))")
#: In a table with more letters to a row than this, a range goes below its number, and not beside it.
ROW_LETTERS = 85
#: A heading is broken into lines that are as long as its column's cells, or at least this long.
HEADING_LETTERS = 9
#: In a table that does not fit otherwise, a name is broken into lines of this length.
NAME_LETTERS = 16


@dataclass
class _Column:
    """A column in LaTeX. Numbers with something after them take two of the tabular's columns."""

    kinds: str
    heading: str
    cells: list[str]

    @property
    def width(self) -> int:
        return 1 + ("@" in self.kinds)


def latex(text: str, verbatim: str = "") -> str:
    """Text as text, and its formulas as they are."""
    parts = pieces(printable(text), verbatim)
    return "".join(
        part if is_formula and is_plain_latex(part) else _escaped(part) for part, is_formula in parts
    )


def tabular(table: "Table") -> str:
    """Lay a table out narrowly: with headings on several lines, and with nothing repeated in each row."""
    write, numeric = partial(latex, verbatim=table.verbatim), table.numeric()
    shown = [index for index in range(len(table.header)) if index not in table.case_columns]
    stacked = sum(_letters(table, index, numeric[index]) for index in shown) > ROW_LETTERS
    columns = {index: _column(table, index, numeric[index], stacked, write) for index in shown}
    environment = Environment(
        "((*", "*))", "(((", ")))", "((#", "#))",
        loader=PackageLoader("harness.figures.tables", "."), undefined=StrictUndefined,
        trim_blocks=True, keep_trailing_newline=True,
    )  # fmt: skip
    return environment.get_template("table.tex.jinja").render(
        title=printable(table.title),
        kinds="".join(column.kinds for column in columns.values()),
        header=[*_spanning(table, columns, write), _line(c.heading for c in columns.values())],
        body=_body(table, list(columns.values()), write),
        notes=map(write, table.notes),
    )


def _letters(table: "Table", index: int, numeric: bool) -> int:
    """About how narrow a column can be with its ranges beside their numbers."""
    longest = max([HEADING_LETTERS, *(len(row[index]) for row in table.rows)])
    return longest if numeric else min(longest, NAME_LETTERS)


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _spanning(table: "Table", columns: dict[int, _Column], write: Callable[[str], str]) -> list[str]:
    """The line of the headings that several columns share, and the rules under them."""
    cells, rules, first = [], "", 1
    for heading, indices in groupby(columns, table.spans.get):
        width = sum(columns[index].width for index in indices)
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{write(heading or '')}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + width - 1}}}" if heading else ""
        first += width
    return [_line(cells), rules] if rules else []


def _body(table: "Table", columns: list[_Column], write: Callable[[str], str]) -> Iterator[str]:
    numeric, width, last_case = table.numeric(), sum(column.width for column in columns), ""
    for index, row in enumerate(table.rows):
        named = [at for at in table.case_columns if row[at] != "–"]
        case = ", ".join(f"{table.header[at]} = {row[at]}" if numeric[at] else row[at] for at in named)
        if case != last_case:
            yield from [r"\addlinespace"] * bool(index)
            yield _line([rf"\multicolumn{{{width}}}{{l}}{{\itshape {write(last_case := case)}}}"])
        yield _line(column.cells[index] for column in columns)


def _column(table: "Table", index: int, numeric: bool, stacked: bool, write: Callable[[str], str]) -> _Column:
    """A column of numbers is aligned on the decimal point."""
    texts = [row[index] for row in table.rows]
    found = [numeric and _SPREAD.fullmatch(text) for text in texts]
    spreads = [rf"{{\scriptsize {write(_brief(cell[2]))}}}" if cell else "" for cell in found]
    values = [cell[1] if cell else text for cell, text in zip(found, texts, strict=True)]
    parts = [_split(text, write) if numeric else (_breakable(text, write), None, "") for text in values]
    tails, rests = [tail for _, tail, _ in parts], [rest for _, _, rest in parts]
    if any(re.fullmatch(f"(10|2)[{SUPERSCRIPTS}]+", text) for text in texts):
        tails = [None] * len(tails)  # A power such as 10⁻⁴ has no decimal point.
    cells = [_bold(head) if (row, index) in table.best else head for row, (head, *_) in enumerate(parts)]
    cells = [cell + _padding(tail, tails) for cell, tail in zip(cells, tails, strict=True)]
    for row, spread in enumerate(spreads):
        if spread and stacked:
            cells[row] = rf"\lines{{t}}{{r}}{{{cells[row]}\\[-0.5ex]{spread}}}"
        elif spread:
            rests[row] += f"~{spread}"
    name = table.header[index].removeprefix(f"{table.spans.get(index)}, ")
    lines = _wrapped(name, max([HEADING_LETTERS, *map(len, values if stacked else texts)]))
    heading, side = r"\\".join(map(write, lines)), "c" if any(rests) else "r" if numeric else "l"
    heading = rf"\lines{{b}}{{{side}}}{{{heading}}}" if len(lines) > 1 else heading
    if not any(rests):
        return _Column(side, heading, cells)
    cells = [f"{cell} & {rest}" for cell, rest in zip(cells, rests, strict=True)]
    return _Column("r@{}l", rf"\multicolumn{{2}}{{c}}{{{heading}}}", cells)


def _breakable(name: str, write: Callable[[str], str]) -> str:
    lines = _wrapped(name, NAME_LETTERS)
    return r"\lines{t}{l}{" + r"\br ".join(map(write, lines)) + "}" if len(lines) > 1 else write(name)


def _brief(spread: str) -> str:
    """Write a range with a dash, unless that could be taken for a minus sign."""
    return _raised(spread if "-" in spread.replace("e-", "") else spread.replace(" to ", "–"))


def _wrapped(text: str, letters: int) -> list[str]:
    """Break a text into lines at its spaces, but not within a formula."""
    lines: list[str] = []
    for word in re.findall(r"(?:\$[^$]*\$|\S)+", text):
        if lines and len(lines[-1]) + len(word) < letters:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _raised(text: str) -> str:
    return re.sub(r"(?<=\d)e([-+]\d+)", lambda e: f"×10{str(int(e[1])).translate(RAISED)}", text)


def _bold(text: str) -> str:
    """The digits of \\textbf are wider than the others, and would leave their column."""
    return r"{\fontseries{b}\selectfont" + r"\boldmath" * ("$" in text) + f" {text}}}"


def _split(text: str, write: Callable[[str], str]) -> tuple[str, str | None, str]:
    """A cell's number, the shape of its part from the decimal point on (None for a word), and the rest."""
    if not (found := _NUMBER.fullmatch(text)):
        return write(text), None, ""
    power = (
        f"×10{str(int(found['exponent'])).translate(RAISED)}" if found["exponent"] else found["raised"] or ""
    )
    fraction = found["fraction"] or ""
    head = f"{found['sign'] or ''}{found['whole'].replace('-', '−')}{fraction}{power}"
    shape = re.sub(f"[{SUPERSCRIPTS[1:]}]", "⁰", re.sub(r"\d", "0", fraction + power))
    return write(head), shape, re.sub("^ ", "~", write(_raised(found["rest"])))


def _padding(shape: str | None, shapes: list[str | None]) -> str:
    """Return the space that aligns a number's decimal point with the others', in a right-aligned column."""
    if shape is None:
        return ""
    widest = reduce(or_, (Counter(other) for other in shapes if other), Counter[str]())
    lacking = widest - Counter(shape)
    padding = "".join(letter * lacking[letter] for letter in ".0×⁻⁰")
    return rf"\phantom{{{_escaped(padding)}}}" if padding else ""


def _escaped(text: str) -> str:
    letters = re.findall(f"[{SUPERSCRIPTS}]+|[{SUBSCRIPTS}]+|--+|.", unicodedata.normalize("NFC", text))
    return "".join(map(_letter, letters))


def _letter(letter: str) -> str:
    if letter[0] in SUPERSCRIPTS + SUBSCRIPTS:
        return f"${'^' if letter[0] in SUPERSCRIPTS else '_'}{{{letter.translate(LOWERED)}}}$"
    if letter.startswith("--"):
        return "{}".join(letter)  # Hyphens, and no dash.
    if letter in _TEXT or letter.isascii():
        return _TEXT.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    # pdfLaTeX would stop at it. XeLaTeX and LuaLaTeX, which define \Umathchar, take it as it is.
    return rf"{{\ifdefined\Umathchar {letter}\else[U+{ord(letter):04X}]\fi}}"
