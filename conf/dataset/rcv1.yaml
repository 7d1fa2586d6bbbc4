description: RCV1 topics, multilabel, 23,149 × 47,236, with 2,000 rows held out
label: RCV1
problem: multilabel_hinge
train:
  file: rcv1_topics_train.svm
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/rcv1_topics_train.svm.bz2
  rows: 23149
features: 47236
test_fraction: 0.0864
stand_in: rcv1_subset
credit: RCV1-v2 (Lewis, Yang, Rose and Li, 2004); the stories belong to Reuters
terms: for research, as commonly stated
