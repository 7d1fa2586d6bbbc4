"""`riskbench fit`: from a data file to a model, with a report of what was done and how well it predicts."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from harness.data.examples import Examples
from harness.data.formats.table.decimals import MOST_CODES, WITH_UNIT
from harness.data.parts import parts_of, read_parts
from harness.data.preprocessing.align import index_bases
from harness.data.preprocessing.labels import (
    Undecided,
    as_targets,
    describe_labels,
    suitable_task,
    training_data,
)
from harness.data.preprocessing.recipe import Recipe
from harness.data.preprocessing.scaling import scale
from harness.data.preprocessing.splits import chosen_rows
from harness.models.model import SavedModel
from harness.models.score import Score
from harness.models.settings import Settings
from harness.models.training import Training
from solvers.api.arrays import listing
from solvers.api.binding import load_problem
from solvers.api.scaling import standardizing
from solvers.linalg.data import Task
from solvers.runtime.errors import InputError

SHOWN_COEFFICIENTS = 10
#: Whole numbers are counts if they begin at 0 or 1, and their distribution is at least this skewed.
COUNT_SKEWNESS = 0.5


def fit(data: Path, settings: Settings, recipe: Recipe) -> tuple[SavedModel, list[str]]:
    """Return the model and the lines of its report."""
    whole = replace(read_parts(parts_of(data), recipe.read_options), origin=str(data))
    notes = [f"warning: {note}" for note in whole.warnings + ["qid is not used"] * (whole.qid is not None)]
    whole = replace(whole, qid=None)
    candidates = _candidates(whole, settings)
    task = _task(str(candidates[0].problem))
    train, *test = chosen_rows([whole], recipe, task)
    if not train.columns:
        train = replace(train, X=scale([train.X], recipe)[0])
    report = [f"{data.name}: {train.form}; {_describe(train, task)}", *notes]
    if task == "multiclass" and train.y.dtype.kind == "f":  # scikit-learn takes no fractions for classes.
        train = replace(train, y=train.y.astype(str))
    if task == "multilabel" and train.classes is None:
        raise InputError(f"{data}: each row has one label, so choose a problem such as multiclass_hinge")
    model, lines = _best([Training(train, candidate) for candidate in candidates])
    if whole.indexed:
        model = replace(model, first_index=1 if index_bases([whole], recipe.index_bases)[0] else 0)
    if model.classes.tolist() == ["False", "True"]:  # pandas reads these as booleans.
        model = replace(model, classes=np.array([False, True]))
    report += lines
    for rows in test:
        (score := Score()).add(model, rows, model.scores(rows))
        report.append(f"score on the {len(rows):,} test rows: {score}")
    if model.kernel:
        report.append(f"{model.coef.shape[1]:,} support vectors, {model.kernel['name']} kernel")
    else:
        report += _largest_coefficients(model, train)
    return model, report


def _candidates(examples: Examples, settings: Settings) -> list[Settings]:
    """Where all is left to it, cross-validation also chooses between the ridge and the lasso for a table."""
    if settings.problem:
        return [settings]
    settings = structs.replace(settings, problem=_suitable_problem(examples))
    is_open = not (settings.regularizer or settings.lam or settings.C or settings.problem_options)
    if is_open and examples.columns and examples.y.ndim == 1 and settings.solver == "auto":
        return [structs.replace(settings, regularizer=name) for name in ("l2", "l1")]
    return [settings]


def _suitable_problem(examples: Examples) -> str:
    """Whole numbers that could be classes or quantities are taken for quantities if they are a table's."""
    try:
        task = suitable_task(examples)
    except Undecided:
        if not examples.columns or examples.columns.has_text_labels:
            raise
        task = "regression"
    if task == "multiclass" and examples.y.dtype.kind == "U":
        _check_classes(examples)
    if task != "regression":
        return "multilabel_hinge" if task == "multilabel" else "logistic"
    y = as_targets(examples).y
    is_skewed = np.mean((y - y.mean()) ** 3) >= COUNT_SKEWNESS * y.std() ** 3
    return "poisson" if y.dtype.kind == "i" and y.min() in (0, 1) and is_skewed else "least_squares"


def _check_classes(examples: Examples) -> None:
    """Prices, percentages and names are text too, and a class for each would be a slow and useless model."""
    labels = np.unique(examples.y).tolist()
    are_amounts = 2 * sum(bool(WITH_UNIT.fullmatch(label)) for label in labels) > len(labels)
    if len(labels) > MOST_CODES and (are_amounts or 2 * len(labels) > len(examples)):
        raise InputError(
            f"{examples.origin}: its {len(labels):,} different labels ({listing(labels)}) do not look like "
            "classes. If they are amounts, save them as plain numbers, and if they are classes, set "
            "problem=logistic"
        )


def _task(problem: str) -> Task:
    """Return how the labels are read. The estimators take any number of classes with a binary problem."""
    task = load_problem(problem)[1].task
    if task in ("sequence", "none"):
        raise InputError(f"{problem} does not predict from one row alone: use riskbench run or solve")
    return "multiclass" if task == "binary" else task


def _describe(train: Examples, task: Task) -> str:
    """Labels that do not suit the problem are refused here, as `riskbench run` refuses them."""
    data = training_data(replace(train, X=np.zeros((len(train), 1))), task)
    size = f"{len(train):,} rows × {train.X.shape[1]:,} {'columns' if train.columns else 'features'}"
    return f"{size}; {describe_labels(data)}"


def _best(trainings: list[Training]) -> tuple[SavedModel, list[str]]:
    training, settings = trainings[0], trainings[0].settings
    if settings.C or isinstance(settings.lam, float):
        model, lines = training.fitted(None if isinstance(settings.lam, list) else settings.lam), []
    else:
        choice, training = max(((each.chosen(), each) for each in trainings), key=lambda pair: pair[0].merit)
        model, lams = choice.model, choice.lams
        measure = choice.scoring.removeprefix("neg_").replace("_", " ")
        rule = "has" if settings.rule == "best" else "is the largest within one standard error of"
        both = ", under both l2 and l1" * (len(trainings) > 1)
        lines = [
            f"λ {rule} the best {measure} in {len(training.folds)}-fold cross-validation, "
            f"of {len(lams)} values from {lams[0]:.3g} to {lams[-1]:.3g}{both}",
            f"held-out score at that λ: {training.held_out(model.about['lam'])}",
            *_rare_classes(training),
        ]
    about = model.about
    how = [about["problem"], about.get("regularizer"), "standardised" * settings.standardize]
    how += ["with an intercept" * settings.intercept, f"λ = {about['lam']:.4g}"]
    encoding = model.encoding.describe(training.examples) if model.encoding else []
    return model, [*encoding, f"{', '.join(filter(None, how))}; certified gap {about['gap']:.2g}", *lines]


def _rare_classes(training: Training) -> list[str]:
    if training.is_regression or training.examples.y.ndim > 1:
        return []
    labels, counts = np.unique(training.examples.y, return_counts=True)
    rare = labels[counts < len(training.folds)]
    return [f"warning: these classes have fewer rows than there are folds: {listing(rare)}"] * bool(len(rare))


def _largest_coefficients(model: SavedModel, train: Examples) -> list[str]:
    """They are ranked by their effect over one standard deviation, which does not depend on the units."""
    coef, intercept = model.coef, model.intercept
    if model.scaling:
        coef, intercept = model.scaling.restored(coef, intercept)
    if not coef.any():
        return ["No feature is in use, so every row gets the same prediction"]
    X = model.encoding.apply(train) if model.encoding else train.X
    effects = coef / standardizing(X, train.weights, False)[0]
    shown = min(SHOWN_COEFFICIENTS, int(np.count_nonzero(coef)))
    order = np.argsort(-np.abs(effects), axis=None, kind="stable")[:shown]
    towards = f", positive for {model.classes[1]}" if len(coef) == 1 < len(model.classes) else ""
    lines = [
        f"{np.count_nonzero(coef.any(axis=0)):,} of {coef.shape[1]:,} features are in use. "
        f"The largest coefficients{towards}:",
        f"  {'per unit':>11}  {'per s.d.':>11}",
    ]
    names = model.feature_names if train.columns else None
    for k, j in zip(*np.unravel_index(order, coef.shape), strict=True):
        label = f" (for {model.classes[k]})" if len(coef) > 1 else ""
        name = names[j] if names else f"feature {j + (model.first_index != 0)}"
        lines.append(f"  {coef[k, j]:>+11.4g}  {effects[k, j]:>+11.4g}  {name}{label}")
    return lines + [f"  {intercept[0]:>+11.4g}  {'':>11}  (intercept)"] * (len(coef) == 1)
