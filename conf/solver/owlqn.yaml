description: Orthant-wise LBFGS for the L1 regularizer or the elastic net (Andrew and Gao, 2007)
target: solvers.methods.quasi_newton.owlqn:owlqn
label: OWL-QN
