import subprocess
import sys

import pytest

from harness.analysis.experiments import default_specs
from harness.analysis.syntax import Expression
from harness.figures.draw import draw
from harness.figures.drawing.images import SETTINGS
from harness.figures.kinds import read_specs
from harness.figures.specs import KINDS, PlotSpec
from solvers.runtime.errors import InputError
from tests.harness.stored import frames, run

SPEC = {"name": "curve", "kind": "curves", "blocks": ["sweep"]}


def test_only_what_changed_is_drawn_again(tmp_path):
    def stamps(*stored):
        return [
            (path.stat().st_mtime_ns, path.read_bytes())
            for path in draw([SPEC], *frames(*stored), tmp_path, [])
        ]

    first = stamps(run())
    assert stamps(run()) == first
    assert set(stamps(run(optimum_lower=0.5))).isdisjoint(first[:1])
    (tmp_path / "curve.pdf").unlink()
    stamps(run(optimum_lower=0.5))
    assert (tmp_path / "curve.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_a_committed_png_is_kept_where_matplotlib_would_draw_other_pixels(tmp_path, monkeypatch):
    png, pdf = draw([SPEC], *frames(run()), tmp_path)
    committed = png.read_bytes()
    pdf.unlink()
    monkeypatch.setitem(SETTINGS, "lines.linewidth", 3)
    draw([SPEC], *frames(run()), tmp_path)
    assert png.read_bytes() == committed and pdf.is_file()
    for spec, stored in [(SPEC | {"labels": {"bmrm": "Bundle"}}, run()), (SPEC, run(label="Bundle"))]:
        png.write_bytes(committed)
        draw([spec], *frames(stored), tmp_path)
        assert png.read_bytes() != committed


@pytest.mark.slow
def test_a_sweep_with_odd_names_is_drawn_inside_its_folder(tmp_path):
    names = {"dataset": "../$\\frac{$ 数据\n", "label": "_$x^{$ " + "long " * 80}
    runs, traces = frames(run(**names), run(lam=1.0, errors=[0.0], **names))
    paths = draw(default_specs(runs), runs, traces, tmp_path / "out", [])
    assert {path.suffix for path in paths} == {".png", ".pdf", ".csv", ".md", ".tex"}
    assert {path for path in tmp_path.rglob("[!.]*") if path.is_file()} == set(paths)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "../up"}, "made of letters"),
        ({"kind": "curve"}, "did you mean curves"),
        ({"xscal": "log"}, "Did you mean xscale"),
        ({"yscale": "logarithmic"}, "cannot be logarithmic"),
        ({"blocks": "sweep"}, "must be a list"),
        ({"y": "last(gap"}, "quote it"),
        ({"views": [{"y": "leest(gap)"}]}, "did you mean least"),
        ({"lines": [{"label": "bound"}]}, "either `x` or `y`"),
        ({"width": "3in"}, "number of inches"),
        ({"font_size": 0}, "number of points"),
        ({"sharey": "row"}, "true or false"),
        ({"labels": ["Bundle"]}, "mapping from names"),
        ({"ylim": [1]}, "list of two"),
        ({"views": [{"width": 3}]}, "only be set for the whole figure"),
        ({"kind": "times", "targets": [0]}, "> 0"),
        ({"kind": "table", "columns": [{"value": "lam", "format": "%d"}]}, "not a format"),
    ],
)
def test_a_bad_spec_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=message):
        read_specs([SPEC | change])


@pytest.mark.slow
def test_checking_specs_and_timing_need_no_plotting_library():
    code = (
        "import sys, harness.figures.draw;"
        "import harness.analysis.costs; assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_new_kind_needs_only_its_own_class(tmp_path, monkeypatch):
    class Histogram(PlotSpec):
        value: Expression = Expression("time_to(0.02)")

        def draw(self, canvas, selection):
            values = [selection.scope(run).interval(self.value).high for run in selection.records]
            canvas.panel("").hist(values)

    monkeypatch.setitem(KINDS, "histogram", Histogram)
    spec, stored = SPEC | {"kind": "histogram"}, frames(run(), run("ocas", step=3))
    assert draw([spec], *stored, tmp_path)[0].read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="did you mean iteration"):
        draw([spec | {"value": "last(iteraton)"}], *stored, tmp_path)
