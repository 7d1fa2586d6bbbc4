description: OWL-QN* from random subgradients
target: solvers.quasi_newton.owlqn:owlqn_star
label: OWL-QN*r
settings: {random_subgradients: true}
