description: Letter recognition in LIBSVM's split, 26 classes, 15,000 × 16
label: Letter (15,000 rows)
problem: multiclass_hinge
train:
  file: letter.scale
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/letter.scale
  size: 2630396
  rows: 15000
test:
  file: letter.scale.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/letter.scale.t
  size: 877223
  rows: 5000
features: 16
stands_in_for: Letter
credit: David J. Slate (UCI; Frey and Slate, 1991)
terms: CC BY 4.0, as commonly stated
