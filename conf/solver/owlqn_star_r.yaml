description: OWL-QN* from random subgradients
target: solvers.methods.quasi_newton.owlqn:owlqn_star
label: OWL-QN*r
settings: {random_subgradients: true}
