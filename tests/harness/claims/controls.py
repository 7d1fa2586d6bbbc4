"""For each claim of the five papers, made-up runs of which it is false."""

import numpy as np

from tests.harness.stored import run

T = np.arange(61)
#: Errors that fall linearly to 1e-6, as a power of t, and not at all.
LINEAR, POWER, FLAT = 10.0 ** (-T / 10), 1 / (T + 1.0) ** 2, np.ones(len(T))


def curve(solver, errors=LINEAR, slow=1, settings=None, **columns):
    """A run whose gaps and test error follow `errors`, and whose every point costs `slow` units of work."""
    work = slow * np.arange(len(errors))
    clocks = ("iteration", "passes", "kernel_evaluations", "inner_products", "updates")
    trace = dict.fromkeys(clocks, work) | dict.fromkeys(("epsilon", "duality_gap"), errors)
    trace |= {"lower_bound": 1.0, "test_error": 0.1 + 0.4 * errors}
    trace |= {name: columns.pop(name) for name in list(columns) if isinstance(columns[name], np.ndarray)}
    columns = {"iterations": work[-1], "wall_seconds": float(work[-1]), "budget_seconds": 60} | columns
    columns |= {f"solver.{name}": value for name, value in (settings or {}).items()}
    return run(solver, errors, slow, trace, **columns)


def race(loser, *winners, settings=None, **columns):
    """The first solver takes ten times the work of the others."""
    return [
        curve(loser, slow=10, settings=settings, **columns),
        *(curve(name, **columns) for name in winners),
    ]


def settings_race(solver, loser, winner, **columns):
    return [curve(solver, slow=10, settings=loser, **columns), curve(solver, settings=winner, **columns)]


def lambdas(solver, slow):
    """`slow` has the work of a point for each λ."""
    return [curve(solver, lam=lam, slow=work) for lam, work in slow.items()]


BOUNDED = {"gradient_norm": 1.0, "hessian_bound": 4.0, "lam": 1.0}
STUCK = [curve("bmrm", FLAT / 2, **BOUNDED)]
CRAWLING = [curve("bmrm", np.r_[1.0, FLAT / 2], slow=100, **BOUNDED)]
ONE_OVER_T = [curve("bmrm", 1 / np.arange(1.0, 400))]
BMRM = {
    "gap_never_rises": [curve("bmrm", np.array([1, 0.1, 0.2]))],
    "gap_bounds_the_error": [curve("bmrm", FLAT, epsilon=LINEAR)],
    "theorem_4_any_loss": STUCK,
    "theorem_4_smooth_loss": STUCK,
    "theorem_5_any_loss": CRAWLING,
    "theorem_5_smooth_loss": CRAWLING,
    "theorem_5_smooth_loss_repaired": CRAWLING,
    "linear_on_a_smooth_loss": ONE_OVER_T,
    "linear_on_the_hinge": ONE_OVER_T,
    "fastest_at_first": ONE_OVER_T,
    "superlinear_at_first": ONE_OVER_T,
    "small_lambda_is_slower": lambdas("bmrm", {1e-4: 1, 1e-2: 2}),
    "inverse_in_lambda": lambdas("bmrm", {1e-4: 10, 1e-2: 1}),
    "few_planes": [curve("bmrm", slow=100)],
    "qp_beats_pegasos": race("bmrm", "pegasos_n"),
    "line_search_beats_pegasos": race("bmrm_dual_ls", "pegasos_n"),
    "line_search_converges_alike": [curve("bmrm_dual_ls", slow=20), curve("bmrm")],
    "slow_to_finish": race("bmrm", "pegasos_n"),
    "any_loss_and_regularizer": STUCK,
    "risks_that_are_no_sums": STUCK,
    "svmperf_is_a_special_case": [curve("svmperf", POWER), curve("bmrm")],
}

SCALED, IDENTITY = {"scaled": True}, {"scaled": False}
PRINTED, FALLBACK = {"fallback": False}, {"fallback": True}
MNIST, LETTER = {"dataset": "mnist_binary", "nnz": 2e8, "lam": 1e-6}, {"dataset": "letter", "nnz": 2e7}
SLOW_IF_RANDOM = [curve("owlqn_star_r", slow=10, settings=PRINTED), curve("owlqn_star", settings=PRINTED)]
SUBLBFGS = {
    "toy_two_steps": [curve("subbfgs", objective=np.array([11, 0.9, 0.1, 0]), errors=FLAT[:4])],
    "toy_bfgs_oscillates": [curve("bfgs", objective=np.array([11, 0.9, 0]), errors=FLAT[:3])],
    "toy_exact_bfgs_fails": [curve("bfgs", -FLAT, settings={"line_search": "exact"})],
    "buffer_hardly_matters": settings_race("sublbfgs", {"m": 5}, {"m": 15}),
    "first_direction_descends": [curve("sublbfgs", settings=SCALED, direction_iterations=T)],
    "first_direction_from_identity": [curve("sublbfgs", settings=IDENTITY, direction_iterations=T)],
    "binary_far_ahead_of_bmrm": race("sublbfgs", "bmrm", settings=SCALED),
    "binary_ahead_of_bmrm": race("sublbfgs", "bmrm", settings=SCALED),
    "binary_ahead_from_identity": race("sublbfgs", "bmrm", settings=IDENTITY),
    "hundred_times_bmrm": [curve("sublbfgs", settings=SCALED), curve("bmrm", slow=5)],
    "mnist_after_ten_seconds": race("sublbfgs", "bmrm", settings=SCALED, **MNIST),
    "mnist_after_ten_seconds_if_faster": race("sublbfgs", "bmrm", settings=SCALED, **MNIST),
    "mnist_after_ten_of_our_seconds": race("sublbfgs", "bmrm", settings=SCALED, **MNIST),
    "binary_like_ocas": race("sublbfgs", "ocas", settings=SCALED),
    "binary_like_ocas_from_identity": race("sublbfgs", "ocas", settings=IDENTITY),
    "mnist_ahead_of_ocas": race("sublbfgs", "ocas", settings=SCALED, **MNIST),
    "large_lambda_is_faster": lambdas("bmrm", {1e-5: 1, 1e-2: 2}),
    "owlqn_star_like_owlqn": race("owlqn_star", "owlqn", settings=PRINTED),
    "owlqn_star_like_owlqn_with_fallback": race("owlqn_star", "owlqn", settings=FALLBACK),
    "owlqn_star_slower_on_astro": race("owlqn", "owlqn_star", dataset="astro_ph"),
    "owlqn_needs_its_subgradient": [curve("owlqn_r"), curve("owlqn")],
    "owlqn_breaks_down_without_a_reset": [curve("owlqn_r"), curve("owlqn")],
    "owlqn_star_takes_any_subgradient": SLOW_IF_RANDOM,
    "any_subgradient_to_high_accuracy": SLOW_IF_RANDOM,
    "any_subgradient_with_fallback": [
        curve("owlqn_star_r", slow=10, settings=FALLBACK),
        curve("owlqn_star", settings=FALLBACK),
    ],
    "random_subgradients_cost_turns": [
        curve(name, settings=PRINTED, direction_iterations=T, status="stalled")
        for name in ("owlqn_star_r", "owlqn_star")
    ],
    # Neither comes within 2%, and subLBFGS is behind at every level.
    "multiclass_ahead_of_bmrm": [
        curve("sublbfgs", LINEAR**0.1, settings=SCALED),
        curve("bmrm", LINEAR**0.2),
    ],
    "multiclass_ahead_from_identity": [
        curve("sublbfgs", slow=10, settings=IDENTITY, block="multiclass_identity"),
        curve("bmrm", block="multiclass_curves"),
    ],
    "letter_after_twenty_seconds": race("sublbfgs", "bmrm", n_classes=26, **LETTER),
    "letter_after_twenty_seconds_if_faster": race("sublbfgs", "bmrm", n_classes=26, **LETTER),
    "letter_after_twenty_of_our_seconds": race("sublbfgs", "bmrm", **LETTER),
    "early_lead_over_ocas": race("sublbfgs", "ocas", settings=SCALED),
    "mnist_in_half_the_time": [
        curve("sublbfgs", slow=2, objective=LINEAR, dataset="mnist"),
        curve("ocas", objective=LINEAR, dataset="mnist"),
    ],
    "mnist_level_at_two_percent": race("sublbfgs", "ocas", dataset="mnist"),
    "usps_behind_at_small_lambda": race("bmrm", "sublbfgs", dataset="usps"),
    "multiclass_ahead_for_most_lambdas": race("sublbfgs", "bmrm", settings=SCALED),
    "letter_far_ahead_at_small_lambda": race("sublbfgs", "bmrm", lam=1e-6, **LETTER),
    "slows_near_the_optimum": [curve("sublbfgs", settings=SCALED), curve("ocas", POWER)],
    "bmrm_is_never_best": race("sublbfgs", "bmrm"),
    "scene_like_bmrm": race("sublbfgs", "bmrm", dataset="scene"),
    "multilabel_early_lead": [
        *race("sublbfgs", "ocas", dataset="rcv1"),
        curve("bmrm", slow=20, dataset="rcv1"),
    ],
    "multilabel_ends_no_better": race("bmrm", "sublbfgs", dataset="rcv1"),
    "multilabel_gain_is_small": race("bmrm", "sublbfgs"),
    "hybrid_is_promising": race("hybrid", "sublbfgs", "ocas"),
    "direction_finding_bound": [curve("sublbfgs", direction_iterations=T, direction_bound_share=T / 30)],
    "easy_to_parallelise": [curve("sublbfgs", threads=count, config_id=count) for count in (1, 2)],
    "easy_to_parallelise_over_workers": [
        curve("sublbfgs", config_id=count, **{"dataset.shards": count}) for count in (1, 2)
    ],
}

FIXED, ADAPTIVE = {"adaptive": False}, {"adaptive": True}
SMOOTHED = {"lipschitz": 1.0, "spread": 1.0, "mu": 4 / ((T + 1.0) * (T + 2))}
OVER_THE_BOUND = [curve("pragam", 1 / (T + 1.0), settings=FIXED, **SMOOTHED)]
HADAMARD = {"problem.d": 256, "lam": 1.0}
BIAS = {"problem.intercept": True}
PLAIN = [curve("pragam", **{"problem.intercept": False}), curve("dual_cd")]
PRAGAM = {
    "lower_bound_as_printed": [curve("bmrm", LINEAR[:3], **HADAMARD)],
    "lower_bound_repaired": [curve("bmrm", **HADAMARD)],
    "theorem_7": [curve("bmrm", **HADAMARD)],
    "theorem_7_repaired": [curve("bmrm", **HADAMARD)],
    "bound_26": OVER_THE_BOUND,
    "bound_26_from_a_random_start": OVER_THE_BOUND,
    "adaptive_keeps_the_rate": [
        *OVER_THE_BOUND,
        curve("pragam", 1 / (T + 1.0), settings=ADAPTIVE, **SMOOTHED),
    ],
    "square_root_of_lambda": lambdas("pragam", {1e-4: 100, 1e-2: 1}),
    "fewer_iterations_than_line_search_bmrm": race("pragam", "bmrm_dual_ls"),
    "ahead_of_line_search_bmrm_early": race("pragam", "bmrm_dual_ls"),
    "fewer_iterations_than_batch_pegasos": race("pragam", "pegasos_n"),
    "ahead_on_unscaled_covertype": [curve("pragam", FLAT, slow=20), curve("bmrm_dual_ls")],
    "qp_bmrm_is_also_fast": race("bmrm", "pragam"),
    "liblinear_is_much_faster": race("liblinear", "pragam"),
    "liblinear_needs_fewer_iterations": race("dual_cd", "pragam"),
    "slow_at_low_accuracy": race("bmrm", "pragam"),
    "competitive_at_high_accuracy": race("pragam", "bmrm_dual_ls"),
    "pegasos_diverges_on_adult": [curve("pegasos_n", dataset="adult9")],
    "slow_to_generalize": [*race("bmrm_dual_ls", "pragam"), curve("dual_cd")],
    "same_accuracy_in_the_end": [curve("pragam", test_error=0.2 * FLAT), curve("dual_cd")],
    "bias_is_no_less_accurate": [curve("pragam", test_error=0.2 * FLAT, block="pragam_bias", **BIAS), *PLAIN],
    "bias_gets_there_sooner": [curve("pragam", slow=2, block="pragam_bias", **BIAS), *PLAIN],
    "bias_gets_there_in_less_time": [curve("pragam", slow=2, block="pragam_bias_race", **BIAS), *PLAIN],
    "pragam_bound_on_multiclass": OVER_THE_BOUND,
    "pragam_bound_on_chains": OVER_THE_BOUND,
    "pragam_bound_on_the_crf": OVER_THE_BOUND,
    "pragam_needs_fewer_iterations_on_chains": race("pragam", "bmrm"),
}

CONVEX = {"lipschitz": 1.0, "convexity": 0.5, "risk_convexity": 0.0, "distance": 1.0, "spread": 1.0}
CONVEX |= {"domain_spread": 1.0, "smoothed_bound": 1.0}


def sublinear(solver):
    """It keeps the rate 1/k², but not the linear one."""
    errors = np.r_[POWER, 0.0]
    return [curve(solver, errors, smoothed_objective=1 + errors, rho=errors + 1e-9, **CONVEX)]


def late(scheme):
    return [curve("agm_inf", slow=10, settings={"scheme": scheme, "epsilon": 1e-3}, **CONVEX)]


def larger_constant(prox):
    constants = {prox: 2.0, "euclidean": 1.0}
    return [curve("agm_inf", settings={"prox": name}, lipschitz=L) for name, L in constants.items()]


DUAL = {"scheme": "dual", "restart": False}
AGM = {
    "theorem_6": sublinear("agm_inf"),
    "theorem_14": sublinear("agm_one"),
    "theorem_10": sublinear("agm_inf"),
    "theorem_18": sublinear("agm_one"),
    "theorem_19": late("smooth_primal"),
    "theorem_19_repaired": late("smooth_primal"),
    "theorem_20": late("smooth_dual"),
    "no_smoothing": [curve("agm_inf", 0.02 / (T + 1), lipschitz=1.0)],
    "lemma_8": sublinear("agm_inf"),
    "lemma_8_repaired": sublinear("agm_inf"),
    "lemma_15": [curve("agm_one", smoothed_objective=1 + LINEAR, rho=LINEAR, mu=0.0, **CONVEX)],
    "lemma_16": sublinear("agm_one"),
    "adaptive_l_is_a_tenth": settings_race("agm_inf", FIXED, ADAPTIVE, lipschitz=1.0),
    "adaptive_is_ten_times_faster": settings_race("agm_inf", ADAPTIVE, FIXED),
    # The mean is 2.4, but one step in five takes eight.
    "few_trials": [curve("agm_inf", trials=np.where(T % 5, 1, 8))],
    "primal_smoothing_beats_the_dual": settings_race("agm_inf", {"scheme": "smooth_primal"}, DUAL),
    "annealed_primal_beats_the_dual": settings_race("agm_inf", {"scheme": "anneal"}, DUAL),
    "optimised_prox_function": larger_constant("printed"),
    "optimised_prox_function_repaired": larger_constant("spectral"),
    "few_power_iterations": [curve("agm_inf", settings={"prox": "printed"}, power_iterations=20)],
    "beats_the_state_of_the_art": [*race("agm_inf", "liblinear"), curve("bmrm", slow=20)],
    "beats_the_bundle_method": race("agm_inf", "bmrm"),
    "faster_with_the_entropy": race("agm_inf", "bmrm"),
    "f1_faster_than_rivals": race("agm_inf", "bmrm"),
    "chain_hinge_faster_than_rivals": race("agm_one", "bmrm"),
    "chain_hinge_faster_than_specialised": race("agm_inf", "sequential_dual"),
    "crf_faster_than_lbfgs": race("agm_inf", "scipy_lbfgs"),
    "smoothing_is_uniformly_tight": [curve("agm_inf", smoothed_objective=LINEAR, mu=0.5, spread=1.0)],
}

LAST, AVERAGED = {"average": False}, {"average": True}
OPTIMUM = {"reference.norm": 2.0, "reference.test_error": 0.1}


def behind(rival, settings=None, **columns):
    """The SBP's test error stays at 50%, while the rival's falls."""
    return [curve("sbp", FLAT, slow=100, **columns), curve(rival, slow=100, settings=settings, **columns)]


DENSER = [curve("sbp", support_vectors=2 * T, **OPTIMUM), curve("smo", support_vectors=T // 2)]
SBP = {
    "ahead_of_pegasos": [curve("sbp", FLAT), curve("pegasos", settings=LAST)],
    "ahead_of_pegasos_by_support_vectors": behind("pegasos", LAST),
    "ahead_of_averaged_pegasos": behind("pegasos", AVERAGED),
    "ahead_of_sdca": [curve("sbp", FLAT), curve("sdca")],
    "ahead_of_sdca_by_support_vectors": behind("sdca"),
    "ahead_of_sgd": [curve("sbp", FLAT), curve("sgd_ball")],
    "ahead_of_sgd_by_support_vectors": behind("sgd_ball"),
    "smo_starts_slowly": behind("smo"),
    "smo_then_converges": [curve("smo", FLAT, slow=10, **OPTIMUM)],
    "perceptron_like_sbp_at_first": [curve("sbp", FLAT), curve("perceptron")],
    "perceptron_like_sbp_by_support_vectors": [curve("sbp", FLAT), curve("perceptron")],
    "sbp_goes_on_improving": behind("perceptron"),
    "perceptron_overfits": [curve("perceptron", slow=1000, dataset="adult9")],
    "ahead_of_fourier_features": behind("fourier", dataset="mnist_8"),
    "quarter_of_libsvms_time": behind("libsvm"),
    "quarter_of_smos_evaluations": behind("smo"),
    "quarter_of_libsvms_time_on_forest": behind("libsvm", dataset="covertype"),
    "sparser_in_the_end": DENSER,
    "sparser_if_stopped_early": DENSER,
    "table_1_exponent": [curve("sbp", (T + 1.0) ** -0.25, slow=100, **OPTIMUM)],
    "printed_nu": [curve("auto", nu=1.37e-3, dataset="adult9", **BIAS)],
    "rescaled_solution": [curve("sbp", margin=0.6 - LINEAR, **OPTIMUM)],
    "square_root_rate": [curve("sbp", slow=1000, margin=0.5 - (T + 1.0) ** -0.25 / 2, **OPTIMUM)],
}

CONTROLS = {
    "bmrm-2007": BMRM,
    "sublbfgs-2008": SUBLBFGS,
    "pragam-2009": PRAGAM,
    "agm-2010": AGM,
    "sbp-2012": SBP,
}
