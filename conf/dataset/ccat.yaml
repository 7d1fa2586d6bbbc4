description: RCV1, topic CCAT against the rest, trained on the large part, 781,265 × 47,236
label: CCAT
problem: hinge
train:
  file: rcv1_topics_combined_test.svm
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/rcv1_topics_combined_test.svm.bz2
  rows: 781265
test:
  file: rcv1_topics_train.svm
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/rcv1_topics_train.svm.bz2
  rows: 23149
features: 47236
positive: [33]  # The 103 topics are numbered from 0, in alphabetical order.
stand_in: ccat_subset
cut: {sample: 30000}
credit: RCV1-v2 (Lewis, Yang, Rose and Li, 2004); the stories belong to Reuters
terms: for research, as commonly stated
