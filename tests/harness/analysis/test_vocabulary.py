"""A misspelt name is an error, and a name that merely did not run here is blank."""

from pathlib import Path

import pytest

from harness.analysis.experiments import StoredExperiment
from harness.claims.files import Claim, Paper
from harness.claims.verdicts import check_blocks, evaluate_paper
from harness.config.catalog import Catalog
from harness.figures.draw import draw
from solvers.runtime.errors import InputError
from tests.harness.stored import frames, run
from tests.harness.support import write

RUNS = [run("bmrm", trace={"own_counter": [1, 2, 3, 4]}), run("agm_inf", **{"solver.prox": "euclidean"})]
TABLE = {"name": "t", "kind": "table", "blocks": ["sweep"]}
CURVES = {"name": "t", "kind": "curves", "blocks": ["sweep"]}


def experiment():
    return StoredExperiment("sweep", "", Path(), *frames(*RUNS), [], [], "standard")


def finding(catalog=None, **keys):
    keys = {"blocks": ["sweep"], "value": "last(iteration)", "holds": "value == 3"} | keys
    paper = Paper("p", "sweep", [Claim("c", "1", "It is so.", **keys)])
    return evaluate_paper(paper, [experiment()], catalog).findings[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"value": "last(iteraton)"}, "did you mean iteration"),
        ({"value": "of(solver == 'bmrm', own_countr)"}, "did you mean own_counter"),
        ({"value": "value"}, "unknown column value"),
        ({"holds": "not value > n_sample"}, "did you mean n_samples"),
        ({"partly": "valeu > 1"}, "did you mean value"),
        ({"needs": "qqq > 1"}, "qqq in 'qqq > 1': no stored run has it"),
        ({"needs": "status != 'buget'"}, "did you mean budget"),
        ({"where": "solver != 'bmrn'"}, "unknown solver 'bmrn'.*did you mean bmrm"),
        ({"where": "'BMRN' == label"}, "did you mean BMRM"),
        ({"where": "requested_dataset not in ['toy', 'adult8']"}, "did you mean adult9"),
        ({"where": "problem == 'hing'"}, "did you mean hinge"),
        ({"where": "block == 'swep'"}, "did you mean sweep"),
        ({"where": "solver.max_plane > 1"}, "did you mean solver.max_planes"),
        ({"where": "solver.prox != 'spectrl'"}, "did you mean spectral"),
        ({"value": "reference.test_eror"}, "did you mean reference.test_error"),
    ],
)
def test_a_misspelling_in_a_claim_is_an_error(keys, message):
    with pytest.raises(InputError, match=f"claim c of p: .*{message}"):
        finding(**keys)


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({"where": "solver != 'ocas' and solver.prox != 'spectral' and dataset != 'web8'"}, "reproduced"),
        ({"where": "solver.m == 5"}, "untested"),
        ({"holds": "value < reference.nu"}, "untested"),
        ({"holds": "not value < reference.nu"}, "untested"),
        ({"holds": "value == 3 or value < reference.nu"}, "reproduced"),
        ({"holds": "value == 4 and value < reference.nu"}, "not reproduced"),
        ({"value": "total(objective > hessian_bound)", "holds": "value == 0"}, "untested"),
        ({"value": "of(solver == 'bmrm', total(passes > 1))", "holds": "value == 0"}, "untested"),
    ],
)
def test_what_was_not_recorded_decides_nothing(keys, verdict):
    assert finding(**keys).verdict == verdict


def test_a_plugin_that_did_not_run_keeps_its_name_and_counters(tmp_path):
    (tmp_path / "solver").mkdir()
    (tmp_path / "solver" / "mine.yaml").write_text("target: mine.py:mine")
    (tmp_path / "mine.py").write_text("def mine(problem, run):\n    yield {'restarts': 0}")
    keys = {"where": "solver == 'mine'", "value": "last(restarts)"}
    assert finding(Catalog([tmp_path]), **keys).verdict == "untested"
    with pytest.raises(InputError, match="unknown column restart "):
        finding(Catalog([tmp_path]), value="last(restart)")


def test_a_plugins_settings_are_known_without_running_it(tmp_path):
    code = "raise SystemExit\ndef mine(problem, run, *, variant='a'): ..."
    catalog = Catalog([write(tmp_path, {"solver/mine.yaml": "target: mine.py:mine", "mine.py": code})])
    assert finding(catalog, where="solver.variant == 'b'").verdict == "untested"
    with pytest.raises(InputError, match=r"unknown column solver\.varient"):
        finding(catalog, where="solver.varient == 'b'")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("speed_papers", "unknown block same_binry: did you mean same_binary"),
        ("speeed", "unknown experiment"),
    ],
)
def test_a_misspelt_block_or_experiment_is_an_error(name, message):
    with pytest.raises(InputError, match=message):
        check_blocks(
            Paper("p", name, [Claim("c", "1", "", blocks=["same_binry"])]), [experiment()], Catalog()
        )


@pytest.mark.parametrize(
    "spec",
    [
        CURVES | {"y": "least(suboptimalty)"},
        CURVES | {"views": [{"x": "pases"}]},
        CURVES | {"ylim": [None, "optimum_uper"]},
        CURVES | {"lines": [{"y": "1", "where": "solver == 'bmr'"}]},
        CURVES | {"extent": {"value": "n_sample"}},
        CURVES | {"series": ["lambda"]},
        TABLE | {"rows": ["datset"]},
        TABLE | {"columns": [{"value": "lam", "across": "lable"}]},
        TABLE | {"columns": [{"printed": {"adult": 1}}]},
    ],
)
def test_a_misspelling_in_a_figure_is_an_error(spec, tmp_path):
    with pytest.raises(InputError, match=r"figure t: unknown .*did you mean"):
        draw([spec], *frames(*RUNS), tmp_path)
    assert not list(tmp_path.iterdir())
