description: Reuters-21578, money-fx against the rest, 7,770 × 8,315
label: Reuters money_fx
problem: hinge
train:
  file: reuters-moneyfx
  url: https://raw.githubusercontent.com/X-DataInitiative/tick-datasets/9d959b6e53e17145e93e9849ff1f9f6d2de8ae51/binary/reuters/reuters.trn.bz2
  size: 3107267
  sha256: caacd2baf041b15b51ab65c0ec2ac834a439a561fb6708427c1c002c10ac7215
  rows: 7770
test:
  file: reuters-moneyfx.t
  url: https://raw.githubusercontent.com/X-DataInitiative/tick-datasets/9d959b6e53e17145e93e9849ff1f9f6d2de8ae51/binary/reuters/reuters.tst.bz2
  size: 763856
  sha256: 6e267dcb1f83c68bcb1c3f30d7a70dd9fe059e1da39b9c191456ff827507539f
  rows: 3299
features: 8315
credit: >-
  Reuters-21578, Distribution 1.0 (Reuters Ltd., Carnegie Group, David D. Lewis; research use only), with
  the features of LASVM (Bordes, Ertekin, Weston and Bottou, 2005)
terms: for research only; cite it as "Reuters-21578, Distribution 1.0"
