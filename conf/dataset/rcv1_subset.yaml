description: RCV1 subsets, 101 topics, multilabel, 27,613 × 47,236
label: RCV1 subset
problem: multilabel_hinge
train:
  file: rcv1-subsets-topics
  sha256: 84a9b4ad804f54c5a0250e2fdf2b98bb78e3ada33e83d52c8702c162bdb857f9
  rows: 27613
features: 47236
stands_in_for: RCV1
obtain: 'It is rebuilt from public data: data/README.md has the recipe.'
credit: >-
  RCV1-v2 (Lewis, Yang, Rose and Li, 2004); the stories belong to Reuters; from the subsets of the Mulan
  collection
