description: Wisconsin diagnostic breast cancer, standardised, 569 × 30 (no download)
label: Breast cancer
problem: hinge
loader: harness.data.builtin:breast_cancer
normalize: standard
credit: W. Wolberg, W. N. Street and O. Mangasarian (UCI), as shipped with scikit-learn
