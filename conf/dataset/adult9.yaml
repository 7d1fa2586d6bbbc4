description: Adult census income (a9a), 32,561 × 123
label: Adult9
problem: hinge
train:
  file: a9a
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/a9a
  size: 2329875
  sha256: f5d5ffd8d865ff41328e7ee043e4b020816914ff6843ff15b98905ddbedce906
  rows: 32561
test:
  file: a9a.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/a9a.t
  size: 1164628
  sha256: 1f448a153f0320399a7e40836eb207655b0bde0f21fc941cc472193daa9f5de9
  rows: 16281
features: 123
credit: Barry Becker and Ronny Kohavi (UCI), in John Platt's encoding (1998)
terms: CC BY 4.0, as commonly stated
