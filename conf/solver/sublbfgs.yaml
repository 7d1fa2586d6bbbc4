description: Limited-memory subgradient BFGS (sublbfgs-2008)
target: solvers.methods.quasi_newton.subbfgs:sublbfgs
label: subLBFGS
