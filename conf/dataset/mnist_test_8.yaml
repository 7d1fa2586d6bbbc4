description: MNIST's test images as a training set, 8 against the rest, 10,000 × 780
label: MNIST test set, 8 vs. rest
problem: hinge
train:
  file: mnist.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/mnist.t.bz2
  size: 2508388
  checksum: md5:a4aafe182113f147e3068d37760ece9d
  sha256: 31ffc3cfb1824d0994d57172bb8ca68882e578859e1ee1bd9fc1f2f15bfd06a2
  rows: 10000
features: 780
divide_by: 255
positive: [8]
credit: Yann LeCun, Corinna Cortes and Christopher Burges, from NIST data
terms: CC BY-SA 3.0, as commonly stated
