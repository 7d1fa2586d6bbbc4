description: Protein secondary structure, 3 classes, 14,895 × 357
label: Protein
problem: multiclass_hinge
train:
  file: protein.tr
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/protein.tr.bz2
  checksum: md5:ff0b0904aa0954ff620e5429e96b4790
  rows: 14895
test:
  file: protein.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/protein.t.bz2
  checksum: md5:bf94d04967234fc1f8ebf534e7678bb6
  rows: 6621
features: 357
stand_in: protein_2871
credit: From the LIBSVM data collection
terms: none known
