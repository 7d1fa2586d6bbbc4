"""The cases. They are chosen for being what people run, and cut to rows that keep the whole to minutes."""

from typing import Any

from benchmarks.speed import datasets
from benchmarks.speed.certified import AgainstNamed, Kernel, Linear, Path, Programme
from benchmarks.speed.contests import Estimator, FirstFit, Threads
from benchmarks.speed.cross_validation import CrossValidation
from benchmarks.speed.poisson import Poisson

TUNING = {
    "single": [
        Linear("cancer", "logistic", "l2", 1, intercept=True),
        Linear("cancer_raw", "logistic", "l2", 1, intercept=True),
        Linear("adult", "logistic", "l1", 0.01, intercept=True),
        Linear("ccat", "logistic", "l2", 10),
        Linear("ccat", "logistic", "l1", 0.01),
        Linear("usps", "logistic", "l1", 0.01),
        Linear("mnist_10k", "logistic", "l2", 0.1),
        Linear("covertype", "logistic", "l2", 1),
        Linear("wide", "logistic", "l1", 0.05, intercept=True),
        Linear("tall", "logistic", "l2", 1, intercept=True),
        Linear("diabetes", "least_squares", "l1", 0.01, intercept=True),
        Linear("adult", "least_squares", "l2", 1),
        Linear("ccat", "least_squares", "l1", 0.01, intercept=True),
        Linear("ccat", "least_squares", "l2", 1),
        Linear("usps", "least_squares", "l1", 0.01),
        Linear("mnist_10k", "least_squares", "l2", 1),
        Linear("elevation", "least_squares", "l2", 1, intercept=True),
        Linear("wide_targets", "least_squares", "l1", 0.05, intercept=True),
        Linear("wide_targets", "least_squares", "l2", 0.001, intercept=True),
        Linear("tall_targets", "least_squares", "l1", 0.01),
        Linear("digits", "softmax", "l2", 1, intercept=True),
        Linear("digits", "softmax", "l1", 0.02),
        Linear("letter_classes_5k", "softmax", "l2", 1, intercept=True),
        Linear("usps_classes_2k", "softmax", "l2", 0.1),
        Linear("news20_3k", "softmax", "l2", 1),
        Linear("mnist_classes_100", "softmax", "l2", 1, intercept=True),
        Linear("cancer", "squared_hinge", "l2", 1, intercept=True),
        Linear("adult", "squared_hinge", "l2", 1),
        Linear("ccat", "squared_hinge", "l2", 1, intercept=True),
        Linear("ccat", "squared_hinge", "l1", 0.01),
        Linear("usps", "squared_hinge", "l1", 0.01),
        Linear("covertype_raw_20k", "squared_hinge", "l2", 1, intercept=True),
        Linear("cancer", "hinge", "l2", 1, intercept=True),
        Linear("adult", "hinge", "l2", 1),
        Linear("web", "hinge", "l2", 1, intercept=True),
        Linear("ccat", "hinge", "l2", 1, intercept=True),
        Linear("usps", "hinge", "l2", 0.1, intercept=True),
        Linear("covertype", "hinge", "l2", 0.01),
        Linear("wide", "hinge", "l2", 1, intercept=True),
        Linear("digits", "multiclass_hinge", "l2", 1),
        Linear("news20_3k", "multiclass_hinge", "l2", 1),
        Linear("mnist_classes_100", "multiclass_hinge", "l2", 1),
        Linear("diabetes", "huber", "l2", 1, intercept=True),
        Linear("elevation", "huber", "l1", 0.01, intercept=True),
        Linear("ccat", "huber", "l2", 1),
        Linear("wide_targets", "huber", "l1", 0.05),
        Linear("diabetes", "epsilon_insensitive", "l2", 1, intercept=True),
        Linear("ccat", "epsilon_insensitive", "l2", 1),
        Linear("elevation", "quantile", "l2", 0.01),
        Linear("usps", "quantile", "l2", 0.01, intercept=True),
    ],
    "paths": [
        Path("diabetes", "least_squares", "l1"),
        Path("usps", "least_squares", "l1"),
        Path("adult", "least_squares", "l1"),
        Path("ccat", "least_squares", "l1"),
        Path("wide_targets", "least_squares", "l1"),
        Path("elevation", "least_squares", "elastic_net"),
        Path("wide_targets", "least_squares", "elastic_net"),
        Path("cancer", "logistic", "l1"),
        Path("usps", "logistic", "l1"),
        Path("adult", "logistic", "l1"),
        Path("ccat", "logistic", "l1"),
        Path("wide", "logistic", "l1"),
        Path("covertype_10k", "logistic", "elastic_net"),
        Path("digits", "softmax", "l1"),
        Path("mnist_classes_200", "softmax", "l1"),
    ],
    "cross_validation": [
        CrossValidation("diabetes", "least_squares", "l1"),
        CrossValidation("adult", "least_squares", "l1"),
        CrossValidation("usps", "least_squares", "l1"),
        CrossValidation("elevation", "least_squares", "elastic_net"),
        CrossValidation("cancer", "logistic", "l1"),
        CrossValidation("cancer", "logistic", "l2"),
        CrossValidation("adult_10k", "logistic", "l1"),
        CrossValidation("ccat_2k", "logistic", "l1"),
        CrossValidation("digits", "softmax", "l1"),
    ],
    "poisson": [
        Poisson("small_counts", "poisson", "l2", 1, intercept=True),
        Poisson("tall_counts", "poisson", "l2", 1, intercept=True),
        Poisson("tall_counts", "poisson", "l1", 0.01, intercept=True),
        Poisson("wide_counts", "poisson", "l1", 0.05, intercept=True),
        Poisson("adult_counts", "poisson", "l2", 1, intercept=True),
        Poisson("adult_counts", "poisson", "elastic_net", 0.01, intercept=True),
    ],
    "estimators": [
        *(
            Estimator(data, "svm")
            for data in ("cancer", "digits_raw", "adult", "ccat", "usps", "mnist_classes_200", "overlapping")
        ),
        Estimator("raw_table", "svm"),
        *(
            Estimator(data, "logistic")
            for data in ("cancer_200", "digits", "adult", "ccat", "mnist_10k", "tall", "overlapping")
        ),
        *(
            Estimator(data, "ridge")
            for data in ("diabetes", "elevation", "ccat", "mnist_10k", "wide_targets")
        ),
        *(Estimator(data, "logistic") for data in ("frame", "ccat_unsorted", "float32")),
        *(Estimator(data, "logistic", "predict") for data in ("frame", "float32")),
        *(Estimator(data, "kernel svm") for data in ("cancer_200", "digits", "adult_3k")),
        *(Estimator(data, "logistic", "predict") for data in ("cancer", "digits", "ccat", "tall")),
        *(Estimator(data, "ridge", "predict") for data in ("diabetes", "elevation")),
        *(Estimator(data, "kernel svm", "predict") for data in ("cancer", "digits")),
    ],
    "kernel": [
        *(Kernel(data, width) for data in ("cancer_300", "digits_binary") for width in (0.1, 1, 10)),
        *(Kernel("covertype_10k", width) for width in (0.1, 1, 10)),
        Kernel("adult_3k", 1),
        Kernel("usps_1k", 1, C=10),
        Kernel("letter_10k", 1, C=10),
    ],
    "programmes": [
        Programme("cancer", "hinge", "l1", 0.01, intercept=True),
        Programme("adult_10k", "hinge", "l1", 0.01),
        Programme("ccat_2k", "hinge", "l1", 0.05, intercept=True),
        Programme("usps_1k", "hinge", "l1", 0.01),
        Programme("diabetes", "quantile", "l1", 0.01, intercept=True),
        Programme("elevation_5k", "quantile", "l1", 0.01, intercept=True),
        Programme("letter_5k", "epsilon_insensitive", "l1", 0.01),
    ],
    "named": [
        AgainstNamed("mnist_classes_100", "multiclass_hinge", "l2", 1),
        AgainstNamed("news20_3k", "multiclass_hinge", "l2", 1),
        AgainstNamed("cancer", "hinge", "l2", 1),
        AgainstNamed("ccat", "hinge", "l2", 1),
        AgainstNamed("wide", "hinge", "l2", 1),
        AgainstNamed("wide", "squared_hinge", "l2", 1),
        AgainstNamed("ccat", "logistic", "l2", 1, intercept=True),
        AgainstNamed("tall", "logistic", "l2", 1, intercept=True),
        AgainstNamed("adult", "logistic", "l1", 0.01, intercept=True),
        AgainstNamed("mnist_classes_100", "softmax", "l2", 1, intercept=True),
        AgainstNamed("wide_targets", "least_squares", "l1", 0.05, intercept=True),
        AgainstNamed("ccat", "least_squares", "l1", 0.01),
    ],
    "threads": [
        Threads("tall", "logistic", "l2", 1, intercept=True),
        Threads("mnist_10k", "logistic", "l1", 0.01, intercept=True),
        Threads("covertype", "hinge", "l2", 1, intercept=True),
        Threads("ccat", "logistic", "l2", 10),
        Threads("tall_targets", "least_squares", "l1", 0.01),
    ],
    "first_fit": [
        FirstFit("cancer", "svm"),
        FirstFit("adult_3k", "logistic"),
        FirstFit("digits", "svm"),
        FirstFit("diabetes", "ridge"),
        FirstFit("cancer", "kernel svm"),
    ],
}

SET_ASIDE = {
    "single": [
        Linear("credit_raw", "logistic", "l2", 1, intercept=True),
        Linear("leukemia", "logistic", "l1", 0.05, intercept=True),
        Linear("kdd99", "logistic", "l2", 1),
        Linear("tmc2007", "logistic", "l1", 0.01),
        Linear("scene", "logistic", "l2", 1, intercept=True),
        Linear("concrete_raw", "least_squares", "l2", 1, intercept=True),
        Linear("ames", "least_squares", "l1", 0.01, intercept=True),
        Linear("leukemia", "least_squares", "l2", 0.001),
        Linear("ocr_vowels", "least_squares", "l1", 0.01),
        Linear("protein_classes", "softmax", "l1", 0.05),
        Linear("ocr_classes", "softmax", "l2", 1, intercept=True),
        Linear("ames_styles", "softmax", "l2", 1, intercept=True),
        Linear("ames_styles", "softmax", "l1", 0.01, intercept=True),
        Linear("tmc2007", "squared_hinge", "l2", 1, intercept=True),
        Linear("protein", "squared_hinge", "l1", 0.01),
        Linear("ocr_vowels", "squared_hinge", "l2", 1),
        Linear("credit", "hinge", "l2", 1, intercept=True),
        Linear("leukemia", "hinge", "l2", 1, intercept=True),
        Linear("tmc2007", "hinge", "l2", 1),
        Linear("protein_classes", "multiclass_hinge", "l2", 1),
        Linear("visits", "huber", "l2", 1, intercept=True),
        Linear("scene", "huber", "l1", 0.01),
        Linear("concrete", "epsilon_insensitive", "l2", 1, intercept=True),
        Linear("protein", "quantile", "l2", 1),
    ],
    "paths": [
        Path("ames", "least_squares", "l1"),
        Path("concrete", "least_squares", "l1"),
        Path("visits", "least_squares", "elastic_net"),
        Path("leukemia", "logistic", "l1"),
        Path("credit", "logistic", "l1"),
        Path("tmc2007", "logistic", "l1"),
        Path("scene", "logistic", "elastic_net"),
        Path("protein_classes", "softmax", "l1"),
        Path("ames_styles", "softmax", "l1"),
    ],
    "cross_validation": [
        CrossValidation("ames", "least_squares", "l1"),
        CrossValidation("concrete", "least_squares", "l1"),
        CrossValidation("credit", "logistic", "l1"),
        CrossValidation("credit", "logistic", "l2"),
        CrossValidation("leukemia", "logistic", "l1"),
    ],
    "poisson": [
        Poisson("visits", "poisson", "l2", 1, intercept=True),
        Poisson("visits", "poisson", "l1", 0.01, intercept=True),
        Poisson("concrete", "poisson", "elastic_net", 0.01, intercept=True),
    ],
    "estimators": [
        *(Estimator(data, "svm") for data in ("credit", "tmc2007", "protein_classes")),
        *(Estimator(data, "logistic") for data in ("credit", "scene", "ocr_classes", "kdd99")),
        *(Estimator(data, "ridge") for data in ("concrete_raw", "ames")),
        *(Estimator(data, "kernel svm") for data in ("scene", "credit")),
        Estimator("tmc2007", "logistic", "predict"),
        Estimator("ames", "ridge", "predict"),
        Estimator("scene", "kernel svm", "predict"),
    ],
    "kernel": [
        *(Kernel("scene", width) for width in (0.1, 1, 10)),
        Kernel("credit", 1),
        Kernel("ocr_vowels_10k", 1),
    ],
    "programmes": [
        Programme("credit", "hinge", "l1", 0.01, intercept=True),
        Programme("scene", "hinge", "l1", 0.01),
        Programme("visits", "quantile", "l1", 0.01, intercept=True),
        Programme("concrete", "epsilon_insensitive", "l1", 0.01, intercept=True),
    ],
    "named": [
        AgainstNamed("leukemia", "hinge", "l2", 1),
        AgainstNamed("tmc2007", "logistic", "l1", 0.01, intercept=True),
        AgainstNamed("protein_classes", "multiclass_hinge", "l2", 1),
    ],
    "threads": [Threads("kdd99", "logistic", "l2", 1, intercept=True)],
}


def by_name(sections: dict[str, list[Any]]) -> dict[str, Any]:
    """A name begins with its section, and says if the data is a stand-in, a subset or generated."""
    return {
        f"{section}: {datasets.label(case.data)} {case}": case
        for section, cases in sections.items()
        for case in cases
    }
