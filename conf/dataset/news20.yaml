description: 20 Newsgroups, 20 classes, 15,935 × 62,061
label: News20
problem: multiclass_hinge
train:
  file: news20
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/news20.bz2
  rows: 15935
test:
  file: news20.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/news20.t.bz2
  rows: 3993
features: 62061
stand_in: news20_counts
credit: 20 Newsgroups (Ken Lang, 1995)
terms: none known
