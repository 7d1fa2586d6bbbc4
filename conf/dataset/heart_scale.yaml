description: Statlog Heart, LIBSVM's sample file, 270 × 13
label: Heart
problem: hinge
train:
  file: heart_scale
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/heart_scale
  size: 27670
  rows: 270
features: 13
credit: Statlog (UCI), as scaled for LIBSVM
terms: CC BY 4.0, as commonly stated
