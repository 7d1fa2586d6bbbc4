"""Figures and tables as a paper takes them: measured on the page, and compiled by a real TeX."""

import json
import random
import re
import shutil
import string
import subprocess
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from harness.figures.captions import caption
from harness.figures.draw import draw
from harness.figures.formulas import COMMANDS, is_plain_latex, pieces
from harness.figures.tables.export import Table
from harness.figures.tables.latex import _TEXT, latex
from solvers.runtime.errors import InputError
from tests.harness.stored import built, frames, run, select

LONG = "A solver with a name that is much too long for one line of a legend in a column"
RUNS = [
    run(solver, errors=[scale, scale / 10, scale / 1e3], dataset=name, label=label)
    for name, scale in [("small", 1e-2), ("large, and with a long name that has to be wrapped", 1e3)]
    for solver, label in [("bmrm", "BMRM"), ("ocas", LONG)]
]
COLUMN = {"name": "column", "kind": "curves", "blocks": ["sweep"], "width": 3.25, "font_size": 7}


def program(name, *words, cwd):
    if not shutil.which(name):
        pytest.skip(f"needs {name} on the PATH")
    done = subprocess.run([name, *words], cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout


def compiled(table, folder):
    preamble = r"\documentclass{article}\usepackage{booktabs}\pdfpagewidth=100in\pagestyle{empty}"
    (folder / "table.tex").write_text(table.latex(), encoding="utf-8")
    (folder / "paper.tex").write_text(preamble + r"\begin{document}\input{table}\end{document}")
    program("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper", cwd=folder)
    return "paper.pdf"


def fonts(file, folder):
    """The type of each font, and whether it is embedded."""
    lines = program("pdffonts", file, cwd=folder).splitlines()[2:]
    return {(" ".join(words[1:-6]), words[-5]) for words in map(str.split, lines)}


@pytest.mark.parametrize(("width", "size"), [(3.25, 7), (3.25, 10), (6.75, 9)])
@pytest.mark.parametrize("kind", ["curves", "summary", "profile"])
def test_all_text_is_on_the_page_at_its_size_and_none_overlaps(kind, width, size):
    figure = built(*RUNS, kind=kind, width=width, font_size=size, sharey=True, title=LONG, note=LONG)
    FigureCanvasAgg(figure).draw()
    texts = figure.legends[0].get_texts()
    for axes in figure.axes:
        texts += [axes.title, axes.xaxis.label, axes.yaxis.label]
        texts += axes.get_xticklabels() + axes.get_yticklabels()
    assert figure.get_figwidth() == width
    assert {text.get_size() for text in texts} == {size}
    boxes = [(text, text.get_window_extent()) for text in [*texts, *figure.texts] if text.get_text()]
    assert [text for text, box in boxes if figure.bbox.padded(1).count_contains(box.corners()) < 4] == []
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.padded(-1).overlaps(other)] == []


def test_a_page_too_narrow_for_its_type_is_refused():
    with pytest.raises(InputError, match="too narrow for a row of 2"):
        built(*RUNS, kind="curves", width=2, columns=2, font_size=12)


def test_sharey_gives_one_range_to_the_panels_of_one_quantity():
    own = [axes.get_ylim() for axes in built(*RUNS, kind="curves").axes]
    views = [{}, {"y": "iteration"}]
    left, right, other, _ = built(*RUNS, kind="curves", sharey=True, views=views).axes
    assert left.get_ylim() == right.get_ylim() == (own[0][0], own[1][1]) != other.get_ylim()
    assert left.get_ylabel() and not right.get_ylabel()


def test_labels_reword_solvers_and_datasets_and_keep_settings():
    stored = [run(label=f"BMRM (m={m})", **{"solver.m": m}) for m in (1, 2)]
    figure = built(*stored, kind="curves", labels={"bmrm": "_Bundle", "toy": "Toy", "BMRM (m=2)": "two"})
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["_Bundle (m=1)", "two"]
    assert figure.axes[0].get_title().startswith("Toy")


def test_a_misspelt_name_in_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"did you mean .*bmrm"):
        draw([COLUMN | {"labels": {"bmrn": "Bundle"}}], *frames(run()), tmp_path)


@pytest.mark.parametrize("text", ["$5 or $6", "$5-$6", r"$\frac{$", "$x", r"$\nosuch$"])
def test_a_dollar_sign_that_opens_no_formula_is_text(text):
    assert not any(is_formula for _, is_formula in pieces(text))


def test_a_pdf_has_its_width_its_mathematics_and_only_embedded_truetype(tmp_path):
    spec = COLUMN | {"labels": {"bmrm": r"$\alpha^2$ for $5"}}
    draw([spec], *frames(run(dataset="a$b$.csv")), tmp_path)
    assert re.search(r"Page size: +234 x", program("pdfinfo", "column.pdf", cwd=tmp_path))
    assert fonts("column.pdf", tmp_path) == {("CID TrueType", "yes")}
    text = "".join(program("pdftotext", "-raw", "column.pdf", "-", cwd=tmp_path).split())
    assert "α" in text and "alpha" not in text and "for$5" in text and "a$b$.csv" in text


def test_a_caption_counts_the_runs_that_are_shown():
    stored = [run(seed=seed, budget_seconds=5.0) for seed in range(3)]
    stored.append(run(errors=[], seed=3, status="failed", budget_seconds=5.0))
    stored.append(run("ocas", budget_seconds=60.0, config=json.dumps({"budget": {"iterations": 1000}})))
    assert caption(select(*stored).records) == (
        "bmrm: 3 runs of each configuration, with a budget of 5 s. "
        "ocas: 1 run of each configuration, with a budget of 60 s or 1,000 iterations."
    )
    only = {"where": "solver == 'bmrm'"}
    expected = "3 runs of each configuration, with a budget of 5 s."
    assert built(*stored, kind="times", **only).notes[0] == expected
    assert built(*stored, kind="curves", **only).texts[0].get_text().startswith(expected)
    assert built(*stored, kind="curves", notes=False).texts[0].get_text() == ""


def test_a_table_compiles_whatever_its_text_and_without_bitmap_fonts(tmp_path):
    odd = [string.punctuation, "".join(_TEXT), r"\input{absent}", r"$\mathbb{R}$", "[1em]", "*", "é ą 数 🙂"]
    odd += [r"$x^{a}^{b}$", r"$a_1_2$", r"$x^\frac{1}{2}$", "$x^'$"]
    table = Table(["name", "%"], [[text, "1"] for text in odd], notes=["50% & #1"], title="two\nlines}")
    file = compiled(table, tmp_path)
    assert fonts(file, tmp_path) == {("Type 1", "yes")}
    text = program("pdftotext", file, "-", cwd=tmp_path)
    assert r"\input{absent}" in text and "50% & #1" in text
    assert latex(r"$\lambda_1$ for_all") == r"$\lambda_1$ for\_all"


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        {"kind": "times"},
        {"kind": "table", "rows": ["dataset", "lam"]}
        | {"columns": [{"value": "time_to(1e-4)", "across": "label", "spread": True}]},
    ],
)
def test_five_solvers_with_spreads_fit_a_page(tmp_path, spec):
    names = ["Momentum (step=0.01)", "SAGA (step=0.1)", "BMRM, dual line search", "LIBLINEAR", "scikit-learn"]
    stored = [
        run(name, step=0.0011 * 5**rank * (1 + seed / 7), seed=seed, dataset=dataset, status="converged")
        for dataset in ("Adult9", "CCAT subset (stand-in for CCAT)")
        for rank, name in enumerate(names)
        for seed in range(3)
    ]
    compiled(built(*stored, **spec), tmp_path)
    assert "Overfull" not in (tmp_path / "paper.log").read_text(errors="replace")


def test_latex_compiles_every_formula_that_is_passed_on(tmp_path):
    usual = [r"$\sqrt[3]{x}$", r"$\left\|w_t'\right\|_2^2$", r"$\lambda_\mathrm{max}$", r"$O(\frac{1}{t^2})$"]
    assert [latex(formula) for formula in usual] == usual
    rng, marks = random.Random(0), [*"{}{}^_^_'x1[]-", "{x}", r"\left(", r"\right)", r"\frac", r"\sqrt"]
    tokens = [*COMMANDS, *string.punctuation.replace("$", ""), *marks * 12]
    made = [f"${' '.join(rng.choices(tokens, k=rng.randint(1, 7)))} $" for _ in range(20_000)]
    made += [f"$x{mark}{name}{{a}}{{b}}$" for name in COMMANDS for mark in ("", "^", r"\hat", r"\mathrm")]
    passed = list(filter(is_plain_latex, made))
    assert 2000 < len(passed) < 18_000
    body = "\n\n".join([*usual, *passed])
    (tmp_path / "all.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    program("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "all", cwd=tmp_path)


def test_decimal_points_stand_under_each_other_on_the_page(tmp_path):
    cells = ["1234.5", "1.25 (1 to 2)", "> 12.125", "88.875", "7.5"]
    file = compiled(Table(["time"], [[cell] for cell in cells], best={(3, 0)}), tmp_path)
    page = program("pdftotext", "-bbox", file, "-", cwd=tmp_path)
    found = re.findall(r'xMin="([\d.]+)"[^>]*>(\d+)\.\d+<', page)
    points = [float(left) + 4.98 * len(whole) for left, whole in found]  # A digit is half an em wide.
    assert len(points) == len(cells) and max(points) - min(points) < 0.1
    assert "CMB10" in program("pdffonts", file, cwd=tmp_path)
