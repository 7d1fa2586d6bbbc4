"""The commands as Python functions."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from harness.analysis.experiments import StoredExperiment, load_experiment
from harness.config.catalog import Catalog
from harness.containers import listed
from harness.data.sources import DataFolder
from harness.running.command import Command, PathLike
from harness.store.files import writing_to
from harness.store.results import DEFAULT_RESULTS, experiments_in
from solvers.runtime.errors import InputError


def draw_experiment(stored: StoredExperiment, quiet: bool = True) -> list[Path]:
    from harness.figures.draw import draw, remove_former

    with writing_to(stored.folder):
        remove_former(stored)
        return draw(
            stored.specs, stored.runs, stored.traces, stored.folder, stored.missing, stored.catalog, quiet
        )


def figures(
    experiments: str | Iterable[str] = (),
    results_dir: PathLike = DEFAULT_RESULTS,
    *,
    config_dir: PathLike | Iterable[PathLike] = (),
    quiet: bool = True,
) -> list[Path]:
    """Redraw the figures and tables of stored experiments, as `riskbench figures` does.

    No solver runs, and no dataset is read.

    Parameters
    ----------
    experiments : str or list of str, optional
        The names of the experiments or sweeps. By default, all that are stored are drawn.
    results_dir : str or Path, default="results"
        The folder that holds the runs. Each experiment's files go into a subfolder of its name.
    config_dir : str, Path or a list of them, optional
        Folders with your own configs and plug-ins.
    quiet : bool, default=True
        Whether to hide the progress bar.

    Returns
    -------
    list of Path
        The files of the figures and tables.

    Raises
    ------
    InputError
        If the folder holds no runs of an experiment.
    """
    catalog = Catalog(listed(config_dir))
    stored = (
        load_experiment(name, results_dir, catalog)
        for name in stored_names(experiments, results_dir, catalog)
    )
    return [file for experiment in stored for file in draw_experiment(experiment, quiet)]


def pack(
    experiments: str | Iterable[str],
    results_dir: PathLike,
    into: PathLike,
    *,
    config_dir: PathLike | Iterable[PathLike] = (),
    force: bool = False,
    with_data: bool = False,
    data_dir: PathLike | None = None,
) -> list[Path]:
    """Copy experiments into a folder that someone else can draw and run again, as `riskbench pack` does.

    Each gets a subfolder with its thinned traces and its figures, the configs and plug-ins of yours that it
    needs, its tuned values, the versions of the packages, and a README with the command that verifies it.

    Parameters
    ----------
    experiments : str or list of str
        The names of the experiments or sweeps. With none, all that are stored are packed.
    results_dir : str or Path
        The folder that holds the runs.
    into : str or Path
        The results folder to write.
    config_dir : str, Path or a list of them, optional
        Folders with your own configs and plug-ins. By default, they are those with which it was run.
    force : bool, default=False
        Whether to write a pack that would otherwise be refused.
    with_data : bool, default=False
        Whether to include your own data files.
    data_dir : str or Path, optional
        The folder that holds the datasets, as for `run`.

    Returns
    -------
    list of Path
        The files of the figures and tables, and then the others that go with the runs.

    Raises
    ------
    InputError
        If `into` would lose a run or an edited file, if your files have changed since the runs, or if one of
        them names your home folder. Nothing is written then.
    """
    from harness.running.packing.draft import Draft

    folders, data_folder = listed(config_dir), DataFolder.default(data_dir)
    names = stored_names(experiments, results_dir, Catalog(folders))
    drafts = [Draft(name, Path(results_dir), folders, data_folder, with_data) for name in names]
    for draft in () if force else drafts:
        for objection in draft.objections(Path(into)):
            raise InputError(objection)
    files = []
    for draft in drafts:
        draft.write(Path(into))
        written = load_experiment(draft.stored.name, into, draft.catalog)
        files += [*draw_experiment(written), *(written.folder / name for name in draft.files)]
    return files


def stored_names(experiments: str | Iterable[str], results_dir: PathLike, catalog: Catalog) -> list[str]:
    """List the stored experiments that these names stand for, or all of them if no name is given."""
    stored = experiments_in(results_dir)
    names: list[str] = []
    for name in listed(experiments):
        known = name in catalog.names("experiment")
        parts = (known and catalog.get("experiment", name).get("parts")) or [name]
        if known and not set(parts) & set(stored):
            raise InputError(f"{results_dir} holds no runs of {name}: first, riskbench run experiment={name}")
        names += [part for part in parts if part in stored or not known]
    if not (names or stored):
        raise InputError(f"{results_dir} holds no experiment or sweep to draw")
    return names or stored


def run(
    overrides: str | Iterable[str] = (),
    results_dir: PathLike = DEFAULT_RESULTS,
    *,
    jobs: int | None = None,
    data_dir: PathLike | None = None,
    offline: bool | None = None,
    mirror: PathLike | None = None,
    config_dir: PathLike | Iterable[PathLike] = (),
    data: PathLike | None = None,
    test_data: PathLike | None = None,
    label: str | None = None,
    force: bool = False,
    scheduler: str | None = None,
    draw: bool = True,
    quiet: bool = False,
    debug: bool = False,
    benchopt: PathLike | None = None,
) -> pd.DataFrame:
    """Run a cell, a sweep or a named experiment, as `riskbench run` does.

    A cell is one solver on one dataset, problem, λ and seed. Cells that are already stored are not run again.

    Parameters
    ----------
    overrides : str or list of str, optional
        The keys of the run in Hydra's grammar, such as `"solver=bmrm,ocas lam=1e-4"`. One string is split
        as a shell would split it.
    results_dir : str or Path, default="results"
        The folder in which runs and figures are stored.
    jobs : int, optional
        The number of cells that run at once. By default they run one at a time, so that times are comparable.
    data_dir : str or Path, optional
        The folder that holds the datasets. The default is `RISKBENCH_DATA`, or else the usual data folder.
    offline : bool, optional
        Whether to forbid downloads. The default follows `RISKBENCH_OFFLINE`.
    mirror : str or Path, optional
        A URL or folder from which alone datasets are fetched. The default is `RISKBENCH_MIRROR`.
    config_dir : str, Path or a list of them, optional
        Folders with your own configs and plug-ins.
    data, test_data : str or Path, optional
        Your own training and test files, in place of a named dataset.
    label : str, optional
        The column that holds the labels, if `data` is a table.
    force : bool, default=False
        Whether to run stored cells again, and to certify their optima anew.
    scheduler : str, optional
        The address of a Dask scheduler on whose workers the cells are to run.
    draw : bool, default=True
        Whether to write the figures and tables.
    quiet : bool, default=False
        Whether to hide the progress bar and the messages, including those about cells that failed.
    debug : bool, default=False
        Whether to run the cells in this process, where `breakpoint()` works and a solver's error is raised.
    benchopt : str or Path, optional
        A benchopt benchmark. Its solvers are then `solver=benchopt_NAME`, and by default all of them run.

    Returns
    -------
    pandas.DataFrame
        A row for each cell, with the columns of `load_runs`. Without `debug`, a cell that fails raises
        nothing: its `status` is "failed", and its `error` says why.

    Raises
    ------
    InputError
        If an override, a config or a data file is invalid, or if a sweep pairs a solver with a problem that
        it cannot solve.

    Examples
    --------
    >>> import tempfile, riskbench
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     overrides = "dataset=breast_cancer solver=bmrm,ocas lam=0.1"
    ...     runs = riskbench.run(overrides, folder, draw=False, quiet=True)
    >>> runs["solver"].tolist(), runs["status"].tolist()
    (['bmrm', 'ocas'], ['converged', 'converged'])
    """
    texts = shlex.split(overrides) if isinstance(overrides, str) else list(overrides)
    texts = [text for text in texts if text not in ("-m", "--multirun")]
    folders = listed(config_dir) + listed(benchopt)
    flags = (results_dir, jobs, data_dir, offline, folders, data, test_data, label, force, scheduler, quiet)
    command = Command(texts, *flags, mirror=mirror, debug=debug)
    stored, failures = command.execute()
    for failure in failures:
        command.say(f"failed: {failure}")
    for experiment in stored if draw else ():
        draw_experiment(experiment)
    runs = pd.concat([experiment.runs for experiment in stored])
    return runs.drop_duplicates("run_id").reset_index(drop=True)
