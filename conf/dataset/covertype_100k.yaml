description: A sample of Covertype, unscaled, class 2 against the rest, 100,000 × 54
label: Covertype 100k
problem: hinge
train:
  file: covtype-100k
  sha256: e2915ccd0f486789dbc70fd84a332e2a7d4b9f33270572baad913c36c25eb81f
  rows: 100000
features: 54
positive: [2]
stands_in_for: Covertype
obtain: 'It is rebuilt from public data: data/README.md has the recipe.'
credit: Jock Blackard, Denis Dean and Charles Anderson (UCI; CC BY 4.0)
