description: Subgradient BFGS with a full matrix (sublbfgs-2008, Algorithm 1)
target: solvers.methods.quasi_newton.subbfgs:subbfgs
label: subBFGS
