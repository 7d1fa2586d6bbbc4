description: INEX XML documents, 18 classes, 6,053 × 167,295 (supply the files)
label: INEX
problem: multiclass_hinge
train:
  file: inex
test:
  file: inex.t
features: 167295
stand_in: sector
obtain: 'No address is known (data/README.md has a lead): supply it as LIBSVM text.'
credit: The INEX initiative
terms: none known
