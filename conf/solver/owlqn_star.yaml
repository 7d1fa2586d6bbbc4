description: OWL-QN with the direction finding of sublbfgs-2008
target: solvers.methods.quasi_newton.owlqn:owlqn_star
label: OWL-QN*
