description: USPS digits with the pixel values of The Elements of Statistical Learning, 7,291 × 256
label: USPS (ESL)
problem: multiclass_hinge
train:
  file: usps-esl
  sha256: 83b3e2490d0da05237ce1f63477763c3ae116bff90700822d6ed810791432fa9
  rows: 7291
test:
  file: usps-esl.t
  sha256: a92340313639767be7580f70aa1d68f16ae41342f290e8ef501183225fb00a28
  rows: 2007
features: 256
stands_in_for: USPS
obtain: 'It is rebuilt from public data: data/README.md has the recipe.'
credit: LeCun et al. (1990) and Hull (1994), from US Postal Service envelopes
