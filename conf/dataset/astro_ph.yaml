description: Abstracts of the physics arXiv, 29,882 × 99,757 (supply the files)
label: Astro-physics
problem: hinge
train:
  file: astro-ph
test:
  file: astro-ph.t
features: 99757
stand_in: reuters_moneyfx
obtain: 'No public source is known: supply it as LIBSVM text.'
credit: Thorsten Joachims (2006)
terms: none known
