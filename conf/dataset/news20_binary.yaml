description: 20 Newsgroups in two classes, 19,996 × 1,355,191, a fifth held out
label: news20
problem: hinge
train:
  file: news20.binary
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/news20.binary.bz2
  rows: 19996
features: 1355191
test_fraction: 0.2
stand_in: news20_bigrams
credit: 20 Newsgroups (Ken Lang, 1995), as prepared by Keerthi and DeCoste (2005)
terms: none known
