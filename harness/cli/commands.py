"""The commands. To add one, write a function here under `@command`, which gives it its name and its help.

Each function imports what it needs in its body, so that `--help` answers at once. It returns False to make
the process exit with status 1, or else a number for that status.
"""

import gc
import sys
from argparse import Namespace
from pathlib import Path

from harness.cli.registry import argument, command

EXAMPLES = """examples:
  riskbench run experiment=quickstart
  riskbench run dataset=adult9 solver=sublbfgs lam=1e-4
  riskbench run -m dataset=adult9 solver=bmrm,ocas lam=1e-6,1e-5,1e-4
  riskbench run --data train.svm --test-data test.svm solver=auto lam=1e-4
"""
_FIT_KEYS = """keys:
  problem, problem.<option>, regularizer, class_weight, standardize, intercept
  lam (one value, or several to choose from) or C, lams, cv, scoring, rule (best, 1se)
  solver, solver.<setting>, tol, threads, seed, budget.seconds, budget.iterations
  dataset.<key>: ignore, keep, categorical, weight, header, decimal, sheet, first_index,
    test_fraction, split_seed, sample, rows

examples:
  riskbench fit --data loans.csv --label status --model loans.model
  riskbench fit --data train.svm --model svm.model problem=kernel_hinge C=10
"""
_PREDICT_KEYS = """keys:
  dataset.keep (columns to copy to the output), dataset.header, dataset.decimal, dataset.sheet,
  dataset.first_index
"""
_FORMATS = "LIBSVM, CSV, TSV, Parquet, Excel, ARFF or .npz"
_KEYS = """keys:
  experiment, scale (quick, standard, paper), figure, name
  dataset, dataset.<key>, problem, problem.<option>, solver, solver.<setting>
  lam, C or lam_ratio, seed, repeats, tol, stop (either, gap, optimum), threads, alone, test, label
  budget.seconds, budget.iterations, reference.seconds, reference.tol, tune, tune_by

"""
_FILTERS = """filters, on any column of a run:
  solver=bmrm,ocas  'dataset=mnist*'  lam=1e-4  solver.step=0.1  experiment=NAME  'status!=converged'
"""
_EXPERIMENTS = argument("words", "all that are stored, if none is named", nargs="*", metavar="EXPERIMENT")


@command(
    argument("words", "overrides, in Hydra's grammar", nargs="*", metavar="key=value"),
    argument("-m --multirun", "sweep over lists such as lam=1e-5,1e-4 (a list implies it)"),
    argument("-j --jobs", "cells at a time (1, since cells slow each other down)", type=int, metavar="N"),
    argument("--data", f"your training file: {_FORMATS}", metavar="FILE"),
    argument("--test-data", "your test file", metavar="FILE"),
    argument("--label", "the label column of a table", metavar="COLUMN"),
    argument("--cfg", "print each cell's resolved config, and run nothing", choices=["job"]),
    argument("--dry-run", "show what is stored, what would run and for how long"),
    argument("--table", "end with a row for each cell, in place of a ranking of many"),
    argument("--force", "run stored cells again, and certify their optima anew"),
    argument("--debug", "run cells in this process, and stop at a full traceback"),
    argument("--scheduler", "run on the Dask cluster at this address", metavar="ADDRESS"),
    epilog=_KEYS + EXAMPLES,
    if_stopped="Finished cells are stored, and the same command resumes",
)
def run(arguments: Namespace) -> bool:
    """Run a cell, a sweep or a named experiment, and draw it."""
    from harness.cli import summary
    from harness.cli.closing import closing_table
    from harness.running.command import Command
    from harness.running.run import draw_experiment

    flags = ("results_dir", "jobs", "data_dir", "offline", "data", "test_data", "label", "force", "scheduler")
    given = {flag: getattr(arguments, flag) for flag in (*flags, "mirror", "debug")}
    asked = Command(arguments.words, config_dirs=arguments.config_dir, **given)
    if arguments.cfg or arguments.dry_run:
        print(summary.configs(asked) if arguments.cfg else summary.dry_run(asked))
        return True
    experiments, failures = asked.execute()
    for stored in experiments:
        try:
            _show(draw_experiment(stored, quiet=False))
        finally:  # A figure that cannot be drawn must not hide the results.
            print(closing_table(stored, arguments.table), flush=True)
    if failures:
        print(f"\n{len(failures)} failed:", *(f"  {failure}" for failure in failures), sep="\n")
    return not failures


@command(
    argument("words", "settings, in Hydra's grammar", nargs="*", metavar="key=value"),
    argument("--data", f"the training file: {_FORMATS}", required=True, type=Path, metavar="FILE"),
    argument("--model", "the model file to write", required=True, type=Path, metavar="FILE"),
    argument("--label", "the label column of a table", metavar="COLUMN"),
    epilog=_FIT_KEYS,
    if_stopped="No file has changed",
    common=False,
)
def fit(arguments: Namespace) -> None:
    """Fit a model to a file, choosing λ by cross-validation, and save it."""
    gc.disable()  # These imports leave no garbage, and looking for it makes them much slower.
    from harness.models.file import check_output, save_model
    from harness.models.fit import fit
    from harness.models.settings import fit_settings

    gc.enable()
    settings, recipe = fit_settings(arguments.words, arguments.label)
    check_output(arguments.model, "--model", {"--data": arguments.data})
    model, report = fit(arguments.data, settings, recipe)
    save_model(model, arguments.model)
    print(*report, f"The model is in {arguments.model}", sep="\n")


@command(
    argument("words", "settings, in Hydra's grammar", nargs="*", metavar="key=value"),
    argument("--model", "a file from fit or save_model", required=True, type=Path, metavar="FILE"),
    argument(
        "--data", "the rows to predict on, with or without labels", required=True, type=Path, metavar="FILE"
    ),
    argument("--output", "the CSV file to write, or - for standard output", required=True, metavar="FILE"),
    argument("--probability", "add a column with each class's probability"),
    argument("--label", "the column to score against, if it is not the training label", metavar="COLUMN"),
    epilog=_PREDICT_KEYS,
    if_stopped="No file has changed",
    common=False,
)
def predict(arguments: Namespace) -> None:
    """Predict each row of a file with a saved model."""
    from harness.models.file import check_output, load_model, output_file
    from harness.models.predict import predict
    from harness.models.settings import predict_recipe

    recipe, model = predict_recipe(arguments.words, arguments.label), load_model(arguments.model)
    if arguments.output == "-":
        summary = predict(model, arguments.data, recipe, sys.stdout.buffer, arguments.probability)
        print(*summary, sep="\n", file=sys.stderr)
        return
    output = Path(arguments.output)
    check_output(output, "--output", {"--data": arguments.data, "--model": arguments.model})
    with output_file(output) as stream:
        summary = predict(model, arguments.data, recipe, stream, arguments.probability)
    print(*summary, f"The predictions are in {output}", sep="\n")


@command(
    argument("words", "datasets, or experiment=NAME with the overrides of run", nargs="*", metavar="NAME"),
    argument("--dry-run", "print each address, its size and the terms, and get nothing"),
)
def fetch(arguments: Namespace) -> bool:
    """Download or build datasets, by name or for an experiment."""
    from harness.cli.fetch import fetch
    from harness.config.catalog import Catalog
    from harness.data.sources import DataFolder

    data_folder = DataFolder.default(arguments.data_dir, arguments.offline, arguments.mirror)
    return fetch(arguments.words, Catalog(arguments.config_dir), data_folder, arguments.dry_run)


@command(_EXPERIMENTS)
def figures(arguments: Namespace) -> None:
    """Redraw figures and tables from stored traces."""
    from harness.running.run import figures

    _show(figures(arguments.words, arguments.results_dir, config_dir=arguments.config_dir, quiet=False))


@command(
    _EXPERIMENTS,
    argument("--into", "the results folder to write", required=True, metavar="DIR"),
    argument("--with-data", "include your own data files"),
    argument("--force", "write it even if it replaces other runs, or if your files have changed"),
)
def pack(arguments: Namespace) -> None:
    """Copy experiments with their plug-ins, small enough to commit or send and ready to rerun."""
    from harness.running.run import pack

    how = {flag: getattr(arguments, flag) for flag in ("config_dir", "force", "with_data", "data_dir")}
    files = pack(arguments.words, arguments.results_dir, arguments.into, **how)
    print(f"Beside the runs, {Path(arguments.into).resolve()} now holds:")
    print(*(f"  {file.relative_to(arguments.into)}" for file in files), sep="\n")


@command(
    argument("words", "filters, which must all hold", nargs="*", metavar="column=value"),
    argument("--csv", "print every column, as CSV"),
    epilog=_FILTERS,
)
def runs(arguments: Namespace) -> None:
    """List the stored runs."""
    from harness.cli.stored import runs_csv, runs_table
    from harness.store.inventory import list_runs

    print((runs_csv if arguments.csv else runs_table)(list_runs(arguments.words, arguments.results_dir)))


@command(
    argument("solver", "its name, or its label in the legend", metavar="SOLVER"),
    argument(
        "words",
        "the baselines (all other solvers), and filters on the runs to use",
        nargs="*",
        metavar="BASELINE|column=value",
    ),
    argument(
        "--measure",
        "the cost to compare (time: CPU seconds)",
        choices=["time", "wall", "passes", "iterations"],
        default="time",
    ),
    argument("--target", "the relative gap to reach (0.02)", type=float, default=0.02, metavar="GAP"),
    argument("--tie", "costs this close are a tie (0.05)", type=float, default=0.05, metavar="FRACTION"),
    argument("--output", "write the tables as PATH and PATH_cases, in .tex, .csv and .md", metavar="PATH"),
    epilog=_FILTERS,
)
def compare(arguments: Namespace) -> None:
    """Tell whether a solver reaches a target sooner than others."""
    from harness.report.deciding.compare import compare

    how = {
        flag: getattr(arguments, flag) for flag in ("measure", "target", "tie", "results_dir", "config_dir")
    }
    print(found := compare(arguments.solver, arguments.words, **how))
    _show(found.write(arguments.output) if arguments.output else [])


@command(
    argument("experiment", "the name of the published experiment", metavar="EXPERIMENT"),
    argument("--against", "the pack or results folder with the published runs", required=True, metavar="DIR"),
    argument("--rerun", "first run it at the published tuned values, which executes the pack's code"),
    argument("--tolerance", "for iteration counts (0.1)", type=float, default=0.1, metavar="FRACTION"),
    argument("--complete", "count a published run that was not compared as a difference"),
    if_stopped="Finished cells are stored, and the same command resumes",
)
def verify(arguments: Namespace) -> int:
    """Tell whether a rerun gave the published result: exit 0 if so, 1 if not, and 3 if only in part."""
    from harness.report.deciding.verify import verify

    flags = ("tolerance", "complete", "config_dir", "rerun", "data_dir", "offline", "mirror")
    how = {flag: getattr(arguments, flag) for flag in flags}
    print(found := verify(arguments.experiment, arguments.against, arguments.results_dir, **how))
    return 1 if found.differences else 0 if found.agrees else 3


@command(
    argument("source", "the other folder, which is only read", metavar="DIR"),
    if_stopped="Nothing is lost, and the same command resumes",
)
def merge(arguments: Namespace) -> None:
    """Take in the runs and experiments of another results folder."""
    from harness.store.merge import merge

    print(merge(arguments.source, arguments.results_dir))


@command(
    argument("--dry-run", "list them, and remove nothing"),
    if_stopped="Nothing is lost, and the same command resumes",
)
def prune(arguments: Namespace) -> None:
    """Remove the runs that others supersede and that no experiment shows."""
    from harness.cli.stored import pruned_table
    from harness.store.prune import prune

    print(pruned_table(prune(arguments.results_dir, dry_run=arguments.dry_run), arguments.dry_run))


@command(
    argument("benchmark", "the folder with objective.py and solvers/", metavar="DIR"),
    argument("--force", "replace solvers/riskbench.py even if it has other content"),
)
def benchopt(arguments: Namespace) -> None:
    """Write riskbench's solver into a benchopt benchmark."""
    from harness.config.benchopt.export import write_solver

    file = write_solver(Path(arguments.benchmark), arguments.force)
    print(f"Wrote {file}. In benchopt, the solver's name is riskbench.")


@command()
def report(arguments: Namespace) -> None:
    """Write the article, the ledger of claims and one HTML page."""
    from harness.report.page import write_report

    print(f"Report: {write_report(Path(arguments.results_dir), arguments.config_dir, quiet=False)}")


@command(
    argument("words", "datasets, problems, solvers, experiments, figures or pairs", nargs="*", metavar="KIND")
)
def list_(arguments: Namespace) -> None:
    """List what can be run."""
    from harness.cli.listing import listing
    from harness.config.catalog import Catalog
    from harness.data.sources import DataFolder

    data_folder = DataFolder.default(arguments.data_dir, arguments.offline, arguments.mirror)
    print(listing(arguments.words, Catalog(arguments.config_dir), data_folder, Path(arguments.results_dir)))


def _show(files: list[Path]) -> None:
    for folder in dict.fromkeys(file.parent for file in files):
        print(f"\nFigures and tables are in {folder.resolve()}:")
        for stem in dict.fromkeys(file.stem for file in files if file.parent == folder):
            endings = [file.suffix for file in files if (file.parent, file.stem) == (folder, stem)]
            print(f"  {stem}{', '.join(endings)}")
