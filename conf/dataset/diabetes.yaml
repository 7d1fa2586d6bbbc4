description: Diabetes progression, a standardised regression, 442 × 10 (no download)
label: Diabetes
problem: least_squares
loader: harness.data.builtin:diabetes
normalize: standard
credit: Efron, Hastie, Johnstone and Tibshirani (2004), as shipped with scikit-learn
