description: A balanced excerpt of real-sim, 3,000 × 20,950
label: real-sim 3k
problem: hinge
train:
  file: real-sim-3k
  sha256: e17aa63d9c1fdc3714157a3d2cf3ce1266c9001d67c093d29255bc8f6a2035a6
  rows: 3000
stands_in_for: real-sim
obtain: 'It is an excerpt by others: data/README.md says where it is.'
credit: SRAA posts (Andrew McCallum), with features by Vikas Sindhwani and Sathiya Keerthi
