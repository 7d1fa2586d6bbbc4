description: Reuters-21578, money-fx against the rest, 7,770 × 8,315
label: Reuters money_fx
problem: hinge
train:
  file: reuters-moneyfx
  rows: 7770
test:
  file: reuters-moneyfx.t
  rows: 3299
features: 8315
obtain: 'It comes with LASVM, in an archive: data/README.md says where.'
credit: >-
  Reuters-21578, Distribution 1.0 (Reuters Ltd., Carnegie Group, David D. Lewis; research use only), with
  the features of LASVM (Bordes, Ertekin, Weston and Bottou, 2005)
