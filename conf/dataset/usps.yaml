description: USPS digits, 10 classes, 7,291 × 256
label: USPS
problem: multiclass_hinge
train:
  file: usps
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/usps.bz2
  checksum: md5:ec16c51db3855ca6c91edd34d0e9b197
  rows: 7291
test:
  file: usps.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/usps.t.bz2
  checksum: md5:8ea070ee2aca1ac39742fdd1ef5ed118
  rows: 2007
features: 256
stand_in: usps_esl
credit: LeCun et al. (1990) and Hull (1994), from US Postal Service envelopes
terms: none known
