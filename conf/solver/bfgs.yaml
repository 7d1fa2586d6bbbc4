description: Plain BFGS, which ignores hinges (sublbfgs-2008, Section 2.4)
target: solvers.methods.quasi_newton.bfgs:bfgs
label: BFGS
