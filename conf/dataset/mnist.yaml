description: MNIST digits, pixels / 255, 10 classes, 60,000 × 780
label: MNIST
problem: multiclass_hinge
train:
  file: mnist
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/mnist.bz2
  size: 15179306
  checksum: md5:1eca9ecabee216ae06b3e2f811f4cfd7
  sha256: c42b75fcb54dda11d97af9bd6e3950b41c93b4f44eeb9608aa115f79a5979e88
  rows: 60000
test:
  file: mnist.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/mnist.t.bz2
  size: 2508388
  checksum: md5:a4aafe182113f147e3068d37760ece9d
  sha256: 31ffc3cfb1824d0994d57172bb8ca68882e578859e1ee1bd9fc1f2f15bfd06a2
  rows: 10000
features: 780
divide_by: 255
credit: Yann LeCun, Corinna Cortes and Christopher Burges, from NIST data
terms: CC BY-SA 3.0, as commonly stated
