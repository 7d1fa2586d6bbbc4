"""Mathematics in labels: `$…$`, as in TeX. Every other dollar sign is text."""

import re
from functools import cache

#: Pandoc's rule, by which `$5 or $6` and `$5-$6` are prices.
_FORMULA = re.compile(r"(?<![\\$])(\$[^\s$](?:[^$]*[^\s$\\])?\$)(?![\d$])")
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
SYMBOLS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)),
    **{"×": "times", "≤": "leq", "≥": "geq", "∞": "infty", "·": "cdot", "≈": "approx", "√": "surd", "‖": "|"},
    **{"⟨": "langle", "⟩": "rangle", "…": "ldots", "±": "pm", "≠": "neq", "→": "to"},
    **{"ℓ": "ell", "∇": "nabla"},
}
#: LaTeX's own commands, which need no package and read no file, by their part in a formula: an atom,
#: an operator, a font, a command of one argument, and a fraction.
_PARTS = {
    "a": " ".join(SYMBOLS.values())
    + " varepsilon vartheta varphi varrho partial star ast top prime circ in sim propto ll gg le ge"
    + " rightarrow { } %",
    "o": "sum prod int log ln exp min max ldots cdots dots neq ne surd quad , ; ! _",
    "t": "mathrm mathbf mathit mathsf mathtt mathcal",
    "u": "sqrt hat bar tilde vec dot overline widehat widetilde",
    "f": "frac",
}
COMMANDS = {f"\\{name}": part for part, names in _PARTS.items() for name in names.split()} | {"\\ ": "o"}
_TOKEN = re.compile(r"\\(?:left|right) *(?:[()\[\]|.]|\\[{}|])|\\sqrt *\[(?:\w+\])?|\\[A-Za-z]+|\\.|'+|\S")
#: Over those letters, with g for a group in braces.
_SCRIPTS = r"(?:(?:\^[ag]|')(?:_[ag])?|_[ag](?:\^[ag]|')?)?"
_SEQUENCE = rf"{_SCRIPTS}(?:[ago]{_SCRIPTS})*"
_RULES = {rf"\{{{_SEQUENCE}\}}|(?<=[_^])t[ag]": "g", rf"(?<![_^])[tu][ag]|f[ag][ag]|L{_SEQUENCE}R": "o"}


def pieces(text: str, verbatim: str = "") -> list[tuple[str, bool]]:
    """The text in parts, each with whether it is a formula. What occurs in `verbatim` is never one."""
    parts = enumerate(_FORMULA.split(text))
    return [
        (part, bool(index % 2) and part not in verbatim and _parses(part)) for index, part in parts if part
    ]


def is_plain_latex(formula: str) -> bool:
    """Whether LaTeX is sure to compile it. Mathtext takes more, such as `x^'` and `\\mathbb`."""
    parts, before = "".join(map(_part, _TOKEN.findall(formula[1:-1]))), None
    while parts != before:
        before = parts
        for pattern, whole in _RULES.items():
            parts = re.sub(pattern, whole, parts)
    return formula.isascii() and bool(re.fullmatch(_SEQUENCE, parts))


def _part(token: str) -> str:
    if found := re.match(r"\\(left|right)\W", token):
        return found[1][0].upper()
    if token.startswith("\\"):
        return COMMANDS.get(re.sub(r" *\[\w+\]", "", token), "?")
    return token[0] if token[0] in "{}^_'" else "?" if token in '%#&~"' else "a"


@cache
def _parses(formula: str) -> bool:
    from matplotlib.mathtext import MathTextParser

    try:
        MathTextParser("path").parse(formula)
    except (ValueError, RecursionError):
        return False
    return True
