description: Aviation safety reports, 22 labels, multilabel, 21,519 × 30,438
label: TMC2007
problem: multilabel_hinge
train:
  file: tmc2007_train.svm
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/tmc2007_train.svm.bz2
  rows: 21519
test:
  file: tmc2007_test.svm
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/tmc2007_test.svm.bz2
  rows: 7077
features: 30438
stand_in: tmc2007_500
credit: SIAM 2007 text mining competition (NASA; Srivastava and Zane-Ulman, 2005)
terms: none known
