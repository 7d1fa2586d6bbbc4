description: KDD Cup 1999 intrusions, 3,398,431 × 127 (supply the file)
label: KDDCup-99
problem: hinge
train:
  file: kdd99
features: 127
stand_in: kdd99_10_percent
obtain: 'No public source is known for the 127-feature encoding: supply it as LIBSVM text.'
cut: {sample: 100000}
credit: KDD Cup 1999 (UCI)
terms: none known
