description: OWL-QN from random subgradients, which is expected to break down
target: solvers.methods.quasi_newton.owlqn:owlqn
label: OWL-QNr
settings: {random_subgradients: true}
