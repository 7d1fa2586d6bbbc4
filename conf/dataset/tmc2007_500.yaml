description: Aviation safety reports with 500 selected words, 22 labels, multilabel, 21,519 × 500
label: TMC2007-500
problem: multilabel_hinge
train:
  file: tmc2007-500_train
  sha256: 39a1d1429da4b32482170a5395b005e96da3ed9202bcd04d8d8cc5a926f5033b
  rows: 21519
test:
  file: tmc2007-500_test
  sha256: 52e300f68144d4635eed8d084cc13335a94ebb428af6b86194c97e9dd5863300
  rows: 7077
features: 500
stands_in_for: TMC2007
obtain: 'It is rebuilt from public data: data/README.md has the recipe.'
credit: SIAM 2007 text mining competition (NASA; Srivastava and Zane-Ulman, 2005), in Mulan's version
