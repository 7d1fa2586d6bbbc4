description: RCV1, topic C11 against the rest, 23,149 × 47,236
label: reuters-c11
problem: hinge
train:
  file: rcv1_topics_train.svm
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/rcv1_topics_train.svm.bz2
  rows: 23149
test:
  file: rcv1_topics_combined_test.svm
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/rcv1_topics_combined_test.svm.bz2
  rows: 781265
features: 47236
positive: [0]  # The 103 topics are numbered from 0, in alphabetical order.
stand_in: c11_subset
cut: {test_rows: 20000}
credit: RCV1-v2 (Lewis, Yang, Rose and Li, 2004); the stories belong to Reuters
terms: for research, as commonly stated
