description: Forest cover type, unscaled, class 2 against the rest, 581,012 × 54, a tenth held out
label: Covertype
problem: hinge
train:
  file: covtype
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/covtype.bz2
  rows: 581012
features: 54
positive: [2]
test_fraction: 0.1
stand_in: covertype_100k
cut: {sample: 100000}
credit: Jock Blackard, Denis Dean and Charles Anderson (UCI; CC BY 4.0)
terms: CC BY 4.0
