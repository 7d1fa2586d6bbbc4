description: A balanced excerpt of real-sim, 3,000 × 20,950
label: real-sim 3k
problem: hinge
train:
  file: real-sim-3k
  rows: 3000
stands_in_for: real-sim
obtain: 'It is an excerpt by others: data/README.md says where it is.'
credit: SRAA posts (Andrew McCallum), with features by Vikas Sindhwani and Sathiya Keerthi
