description: The multiclass solvers of sublbfgs-2008 beside libocas's msvmocas and LIBLINEAR
overrides:
  - solver=sublbfgs,ocas,hybrid,libocas,liblinear
  - stop=optimum
  - tol=0.02
  - budget.seconds=30
  - repeats=3
  - alone=true
scales:
  quick: [budget.seconds=10, repeats=1]
blocks:
  - {name: multiclass_peers, overrides: [dataset=letter, lam=1e-6]}
  - {name: multiclass_peers, overrides: [dataset=usps_esl, lam=1e-3]}
figures:
  - {name: times, kind: times, blocks: [multiclass_peers], targets: [0.02]}
