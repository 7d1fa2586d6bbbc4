description: Reuters-21578 (ApteMod), 90 topics, multilabel, 7,769 × 24,691
label: Reuters-21578
problem: multilabel_hinge
train:
  file: reuters21578-multilabel
  sha256: eb95d9a66cf830261ca54c7ed57b055a949c3ee4a66b61d0bad551c1d8492a42
  rows: 7769
test:
  file: reuters21578-multilabel.t
  sha256: 39c4973ce6efc859b71443f229bc55397cc2a4fb1a756cf116b6dd088c919512
  rows: 3019
features: 24691
obtain: 'It is rebuilt from public data: data/README.md has the recipe.'
credit: >-
  Reuters-21578, Distribution 1.0 (Reuters Ltd., Carnegie Group, David D. Lewis; research use only)
