"""The benchmark's checks and bookkeeping. Nothing here asserts a time."""

import sys

import pytest

if sys.platform == "win32":
    pytest.skip("the benchmark's search forks", allow_module_level=True)

from benchmarks.speed import cases, datasets, report, search
from benchmarks.speed.certified import Certified, Kernel, Linear, Programme
from benchmarks.speed.contests import against_choice
from benchmarks.speed.cross_validation import CrossValidation
from benchmarks.speed.poisson import Poisson
from benchmarks.speed.report import Row
from benchmarks.speed.timing import Contender, WrongAnswer, in_turns, timed
from riskbench import InputError
from solvers.peers.reruns import Attempt, Call, Effort

CASE = Linear("cancer_200", "logistic", "l2", 1, intercept=True)


@pytest.mark.parametrize(
    "case",
    [
        *(Linear("cancer_200", loss, "l2", 1, intercept=True) for loss in ("hinge", "squared_hinge")),
        *(Linear("diabetes", loss, "l2", 1) for loss in ("huber", "quantile", "epsilon_insensitive")),
        *(Linear("digits", loss, "l2", 1e-3) for loss in ("softmax", "multiclass_hinge")),
        Linear("diabetes", "least_squares", "elastic_net", 0.1, intercept=True),
        Linear("cancer_200", "logistic", "l1", 0.1),
        Poisson("small_counts", "poisson", "l1", 0.1, intercept=True),
        Kernel("cancer_200", 1),
    ],
    ids=str,
)
def test_the_plain_objective_is_the_solvers(case):
    (result,) = results = case.ours(tol=1e-2)()
    assert case.objectives(case.answer(results)) == pytest.approx([result.objective], rel=1e-6)


@pytest.mark.parametrize(("data", "loss"), [("diabetes", "least_squares"), ("cancer_200", "logistic")])
def test_the_largest_lam_is_where_the_first_weight_enters(data, loss):
    above, below = (
        Linear(data, loss, "l1", size, intercept=True).ours(tol=1e-9)()[0] for size in (1.02, 0.98)
    )
    assert not above.w.any() and below.w.any()


def test_the_search_passes_over_rivals_that_hang_fail_or_fall_short():
    bounds, best = search.lower_bounds(CASE), CASE.answer(CASE.ours(tol=1e-8)())

    def hangs(_):
        while True:
            pass

    def arrives(effort):
        return best if effort.tolerance < 1e-3 else Attempt(0 * best.w)

    fits = {
        "arrives": arrives,
        "hangs": hangs,
        "fails": lambda _: 1 / 0,
        "short": lambda _: Attempt(best.w / 2),
    }
    rivals = {name: lambda fit=fit: Call(lambda: fit, Effort(None, 1.0)) for name, fit in fits.items()}
    chosen = search.fastest(CASE, rivals, bounds)
    assert chosen["name"] == "arrives" and 1e-4 < chosen["tolerance"] < 1e-3


def test_a_later_search_keeps_the_rival_that_is_faster_side_by_side(monkeypatch):
    def choice(limit):
        rivals = {"logistic": {"name": "sklearn", "limit": limit, "tolerance": 1e-8}}
        return {"lam": CASE.lams[-1], "bounds": bounds, "rivals": rivals}

    bounds = search.lower_bounds(CASE)
    assert search.faster_of(CASE, choice(100), choice(1)) == choice(100)
    monkeypatch.setattr(search, "in_turns", lambda both: [each.call.args[0].limit for each in both])
    assert search.faster_of(CASE, choice(90), choice(80)) == choice(80)
    assert search.faster_of(CASE, choice(70), choice(80)) == choice(70)


def test_an_answer_that_misses_the_optimum_has_no_time():
    choice = {"lam": CASE.lams[-1], "bounds": search.lower_bounds(CASE)}

    def times(**changes):
        choice["rivals"] = {"logistic": {"name": "sklearn", "limit": 100, "tolerance": 1e-8} | changes}
        ours, rivals = against_choice(CASE, choice)
        return in_turns([ours, rivals["logistic"]()])

    assert all(isinstance(seconds, float) for seconds in times())
    assert "from the optimum" in times(limit=1)[1]
    choice["bounds"] = [1.01 * choice["bounds"][0]]
    assert "below the certified bound" in times()[0]
    with pytest.raises(InputError, match="--search"):
        against_choice(CASE, choice | {"lam": 1.0})


@pytest.mark.parametrize("rival", ["highs, dual simplex", "highs, primal ipm, presolve"])
def test_highs_gives_its_own_intercept(rival):
    case = Programme("diabetes", "quantile", "l1", 0.01, intercept=True)
    call = case.rivals()["programmes"][rival]()
    assert case.excess(call.prepare()(call.least), search.lower_bounds(case)) < 1e-5


def test_a_constant_column_stands_for_the_intercept():
    call = CASE.rivals()["logistic"]["sklearn_dual, constant 10"]()
    assert CASE.excess(call.prepare()(Effort(10_000, 1e-6)), search.lower_bounds(CASE)) < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "rival"),
    [
        (("diabetes", "least_squares", "l1"), "LassoCV"),
        (("diabetes", "least_squares", "elastic_net"), "glmnet"),
        (("cancer_200", "logistic", "l2"), "LogisticRegressionCV, lbfgs"),
    ],
)
def test_a_rival_in_cross_validation_solves_our_problem(arguments, rival):
    case = CrossValidation(*arguments)
    vars(case)["lams"] = case.lams[::33]
    try:
        call = case.rivals()["cross_validation"][rival]()
    except InputError as error:
        pytest.skip(str(error))
    answer, _ = timed(lambda: call.prepare()(Effort(None, 1e-9)))
    assert timed(lambda: case.excess(answer, search.lower_bounds(case)))[0] < 1e-5


def test_every_answer_is_checked():
    answers = iter([1, 2])

    def check(answer):
        if answer == 2:
            raise WrongAnswer("the second is wrong")

    assert in_turns([Contender("a", lambda: next(answers), check)]) == ["the second is wrong"]


def test_a_failure_of_ours_comes_first_and_misses_the_target():
    rows = [Row("paths: a", "paths", "p", 8.0, 1.0), Row("paths: b", "paths", "p", 2.0, 1.0)]
    rows.append(Row("paths: c", "paths", "none", "over 20", 1.0))
    summary = report.groups_table(rows, "tsv").splitlines()[1].split("\t")
    assert [cell.strip() for cell in summary[1:5] + summary[6:]] == [
        "3, 1 with no rival",
        "4",
        "2",
        "b",
        "yes",
    ]
    rows.append(Row("paths: d", "paths", "p", 1.0, "it stalled"))
    assert report.groups_table(rows, "plain").endswith("no")
    assert [
        line.partition("paths: ")[2][0] for line in report.cases_table(rows, "plain").splitlines()[1:]
    ] == list("dbac")


def test_set_aside_data_stays_aside():
    for sections, sources in [(cases.TUNING, datasets.SOURCES), (cases.SET_ASIDE, datasets.SET_ASIDE)]:
        assert {case.data for case in cases.by_name(sections).values()} <= sources.keys()


def test_every_case_that_needs_a_choice_has_one():
    every = cases.by_name(cases.TUNING)
    needed = {
        name for name, case in every.items() if isinstance(case, Certified) and not hasattr(case, "contest")
    }
    assert needed <= search.read_choices().keys()
