description: subLBFGS until it slows down, then OCAS on the planes that it met
target: solvers.methods.quasi_newton.hybrid:hybrid
label: hybrid
