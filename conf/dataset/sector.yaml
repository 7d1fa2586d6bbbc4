description: Industry Sector web pages, 105 classes, 6,412 × 55,197
label: Sector
problem: multiclass_hinge
train:
  file: sector.scale
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/sector/sector.scale.bz2
  size: 3829564
  rows: 6412
test:
  file: sector.t.scale
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/sector/sector.t.scale.bz2
  size: 1926378
  rows: 3207
features: 55197
stands_in_for: INEX
credit: McCallum and Nigam (1998), in Jason Rennie's split
terms: none known
