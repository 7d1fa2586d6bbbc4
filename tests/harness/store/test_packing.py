"""A pack carries what a rerun needs, and nothing else of its author's."""

import json
import platform
import shutil
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest

import riskbench
from harness.store.privacy import shareable_runs
from tests.harness.support import cli, write

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*edge of the grid")]

DESCENT = """
import os, pathlib
import tabulate
from helper import STEPS
from riskbench import Step

pathlib.Path(os.environ["IMPORTED"]).touch()


def descent(problem, run, *, step: float = 1.0):
    w = run.w0
    for t in range(STEPS):
        yield Step(t, w)
        slowed = 0.01 if str(step) == os.environ.get("SLOW_STEP") else 1
        w = w - slowed * step * (problem.risk(w)[1] + problem.lam * w)
"""
FILES = {
    "conf/descent.py": DESCENT,
    "conf/helper.py": "STEPS = 6",
    "conf/diary.py": "SECRET = 1",
    "conf/solver/base.yaml": "target: descent.py:descent",
    "conf/solver/mine.yaml": "defaults: [base, _self_]\nlabel: Mine",
    "conf/solver/unpublished.yaml": "target: diary.py:SECRET",
    "conf/experiment/other.yaml": "overrides: [solver=unpublished]",
    "conf/experiment/trial.yaml": """
overrides: [problem=logistic, lam=0.1, solver=mine, "solver.step=0.25,0.5",
            tune=solver.step, tune_by=iteration]
labels: {mine: Ours}
figures: [{name: times, kind: times, blocks: [trial], where: solver.step > 0}]
""",
    "private/train.svm": "1 1:1.2345\n-1 1:-1\n1 1:-0.5\n",
}
QUIET = {"draw": False, "quiet": True}


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = write(tmp_path / "home" / "someone", FILES)
    monkeypatch.setattr(Path, "home", lambda: home)
    monkeypatch.setattr("harness.analysis.experiments.default_specs", lambda runs: [])
    for module in ("claims.verdicts", "report.deciding.verify"):  # Reading the papers' claims is slow.
        monkeypatch.setattr(f"harness.{module}.read_papers", list)
    monkeypatch.setenv("IMPORTED", str(tmp_path / "imported"))
    return home


def run(home, overrides="experiment=trial", **flags):
    flags = {"config_dir": home / "conf", "data": home / "private/train.svm"} | flags
    return riskbench.run(overrides, home / "results", **flags, **QUIET)


def pack(home, name="trial", **flags):
    riskbench.pack(name, home / "results", home.parents[1] / "sent", **flags)
    return home.parents[1] / "sent" / name


def enclosed(folder):
    return {file.relative_to(folder).as_posix() for file in folder.glob("*/**/*") if file.is_file()}


def all_text(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    runs = [pd.read_parquet(file)["record"].dropna().sum() for file in files if file.suffix == ".parquet"]
    return "".join([*runs, *(file.read_text(errors="replace") for file in files)])


def test_a_pack_reruns_by_its_readme_at_its_tuned_values_once_its_author_is_gone(home, monkeypatch, capsys):
    assert run(home).tuned.item() == "step=0.5"
    sent = pack(home, with_data=True)
    configs = {"conf/solver/base.yaml", "conf/solver/mine.yaml", "conf/experiment/trial.yaml"}
    assert enclosed(sent) == configs | {"conf/descent.py", "conf/helper.py", "data/train.svm"}
    assert {"numpy", "tabulate"} < {line.split("==")[0] for line in (sent / "requirements.txt").open()}
    text = all_text(sent)
    assert [word for word in ("someone", "private", "SECRET", f'"{platform.node()}"') if word in text] == []
    shutil.rmtree(home)
    monkeypatch.chdir(sent)
    readme = Path("README.md").read_text()
    (line,) = (line for line in readme.splitlines() if line.startswith("riskbench verify"))
    status, text = cli(capsys, *line.split()[1:])
    assert status == 0 and text.count("1 of its 1 runs") and "step=0.5" in readme
    assert riskbench.load_runs("results")["solver.step"].tolist() == [0.5]
    assert "Ours (step=0.5)" in Path("results/trial/times.md").read_text()


def test_a_rerun_that_tunes_to_another_value_is_no_agreement_until_it_is_pinned(home, tmp_path, monkeypatch):
    run(home)
    sent, again = pack(home, with_data=True), tmp_path / "again"
    with monkeypatch.context() as patch:
        patch.setenv("SLOW_STEP", "0.5")
        riskbench.run(
            "experiment=trial", again, config_dir=sent / "conf", data=sent / "data/train.svm", **QUIET
        )
    found = riskbench.verify("trial", sent, again)
    assert not found and "tuned to step=0.25, against step=0.5" in str(found)
    assert riskbench.verify("trial", sent, again, rerun=True, quiet=True)


def test_reading_a_pack_runs_none_of_its_code(home, tmp_path, capsys):
    run(home)
    sent = pack(home)
    (tmp_path / "imported").unlink()
    flags = ["--results-dir", sent.parent, "--config-dir", sent / "conf"]
    for words in (["figures"], ["runs"], ["verify", "trial", "--against", home / "results"]):
        assert cli(capsys, *words, *flags)[0] in (0, 3)
    write(
        sent, {".enclosed.json": (sent / ".enclosed.json").read_text().replace("README.md", "../../imp.txt")}
    )
    write(tmp_path, {"imp.txt": "SECRET"})
    for into in (sent.parent, tmp_path / "passed" / "on"):
        riskbench.pack("trial", sent.parent, into)
        assert "conf/helper.py" in enclosed(into / "trial")
    assert not (tmp_path / "passed" / "imp.txt").exists()
    assert not (tmp_path / "imported").exists()


def test_a_folder_of_parts_is_sent_as_a_file_is(home):
    write(home, {"private/parts/a": FILES["private/train.svm"], "private/parts/b": "-1 1:-2\n"})
    run(home, data=home / "private/parts")
    assert {"data/parts/a", "data/parts/b"} < enclosed(pack(home, with_data=True))


def test_data_is_sent_only_when_asked_for(home, tmp_path):
    run(home)
    with pytest.raises(riskbench.InputError, match="give --with-data to pass it on"):
        riskbench.pack("trial", pack(home, with_data=True).parent, tmp_path / "passed_on")
    sent = pack(home)
    assert "1.2345" not in all_text(sent) and not (sent / "data").exists()
    assert "save it here as `data/train.svm`" in (sent / "README.md").read_text()
    with pytest.raises(riskbench.InputError, match=r"train\.svm did not come"):
        riskbench.verify("trial", sent, tmp_path / "again", rerun=True)


def test_a_file_name_stays_code_in_the_readme(home):
    run(home, "solver=bmrm lam=1", data=(home / "private/train.svm").rename(home / "a`*b*`.svm"))
    assert "as `` data/a`*b*`.svm ``" in (pack(home, "sweep") / "README.md").read_text()


def test_a_value_is_pinned_only_at_the_tolerance_for_which_it_was_tuned(home):
    runs = run(home, "experiment=trial tol=1e-6,10")
    assert set(runs.tuned) == {"step=0.5", "step=0.25"}
    assert riskbench.verify("trial", pack(home, with_data=True), home / "again", rerun=True, quiet=True)


def test_a_peer_that_was_installed_from_a_folder_is_not_asked_of_the_index(home, monkeypatch):
    """A stranger's package may have its name there."""
    write(home, {"conf/solver/base.yaml": "target: descent.py:descent\nrequires: {package: tabulate}"})
    run(home)
    assert "tabulate==" in (pack(home) / "requirements.txt").read_text()
    kind = type(metadata.distribution("tabulate"))  # Importing Dask can bring another class for it.
    read = kind.read_text
    monkeypatch.setattr(
        kind,
        "read_text",
        lambda it, name: "{}" if "direct_url" in name else read(it, name),
    )
    sent = pack(home)
    assert "tabulate" not in (sent / "requirements.txt").read_text()
    assert "also imports `tabulate`" in (sent / "README.md").read_text()


def test_data_that_changed_since_the_run_is_refused(home):
    run(home, "solver=bmrm lam=1", config_dir=())
    write(home, {"private/train.svm": "1 1:2\n-1 1:-1\n"})
    with pytest.raises(riskbench.InputError, match="no longer give the stored runs"):
        pack(home, "sweep", with_data=True)


def test_files_outside_the_config_folder_move_into_the_pack_without_their_neighbours(home, tmp_path):
    computed = "import importlib, sys\nsys.path\n" + DESCENT + "\nimportlib.import_module('ex' 'tra'[:])"
    write(
        home, {"src/far.py": computed, "src/helper.py": "STEPS = 3", "src/extra.py": "", "src/diary.py": "#"}
    )
    files = {"solver/far.yaml": f"target: {home}/src/far.py:descent"}
    write(home / "conf", files | {"dataset/own.yaml": f"train: {home}/private/train.svm\nproblem: logistic"})
    for lam in (0.1, 1):
        run(home, f"dataset=own solver=far lam={lam}", data=None)
    with pytest.warns(UserWarning, match="left out as it does not name them: diary.py"):
        sent = pack(home, "all_sweeps", with_data=True)
    assert {Path(name).name for name in enclosed(sent) if ".yaml" not in name} == {
        *("far.py", "helper.py", "extra.py", "train.svm")
    }
    assert "someone" not in all_text(sent)
    shutil.rmtree(home)
    assert riskbench.verify("all_sweeps", sent, tmp_path / "again", rerun=True, quiet=True).matched == 2


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("conf/helper.py", "6", "7", "has been edited"),
        ("conf/experiment/trial.yaml", "lam=0.1", "lam=0.2", "λ=0.2 is not among them"),
        ("conf/solver/mine.yaml", "Mine", "Mine  # See HOME/notes.", "name your home folder"),
        ("../../sent/trial/conf/helper.py", "6", "7", "has its own conf/helper.py"),
    ],
)
def test_a_pack_that_would_mislead_or_lose_an_edit_is_refused(home, file, old, new, message):
    run(home)
    before = all_text(sent := pack(home))
    (home / file).write_text((home / file).read_text().replace(old, new.replace("HOME", str(home))))
    with pytest.raises(riskbench.InputError, match=message):
        pack(home)
    assert all_text(sent) == before or "sent" in file
    pack(home, force=True)


def test_a_pack_takes_labels_that_changed_since_the_run(home):
    run(home)
    write(home, {"conf/experiment/trial.yaml": FILES["conf/experiment/trial.yaml"].replace("Ours", "New")})
    (table,) = (file for file in riskbench.figures("trial", pack(home).parent) if file.suffix == ".md")
    assert "New (step=0.5)" in table.read_text()


def test_a_record_keeps_no_folder(home):
    error = f"cannot read {home}/data/x.csv (/srv/lab/me.py, line 3) or C:\\Users\\me\\y.npy: see http://a.org/b/c"
    record = {"error": error, "traceback": "File", "host": "laptop"}
    record |= {"data_file": f"{home}/x.csv", "config": json.dumps({"cache": f"{home}/cache"})}
    assert shareable_runs([record]) == [
        {"error": "cannot read x.csv (me.py, line 3) or y.npy: see http://a.org/b/c", "traceback": ""}
        | {"host": "", "data_file": "x.csv", "config": '{"cache": "~/cache"}'}
    ]
