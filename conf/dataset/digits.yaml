description: 8 × 8 handwritten digits, 10 classes, 1,797 × 64 (no download)
label: Digits
problem: multiclass_hinge
loader: harness.data.builtin:digits
divide_by: 16
credit: E. Alpaydin and C. Kaynak (UCI), as shipped with scikit-learn
