description: Limited-memory subgradient BFGS (sublbfgs-2008)
target: solvers.quasi_newton.subbfgs:sublbfgs
label: subLBFGS
