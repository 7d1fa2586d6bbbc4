description: The search for a direction in sublbfgs-2008, beside Theorem 6 and from random subgradients
# No claim reads the times of these runs.
overrides: [stop=gap, alone=false, cut=true, reference.seconds=0, budget.seconds=600]
scales:
  quick: [budget.seconds=2]
blocks:
  # Algorithm 2 goes on to a precision of 1e-8, or for a thousand turns.
  - name: direction_bound
    overrides: [dataset=letter, "problem=multiclass_hinge,slack_rescaled", lam=1e-2, &long solver=sublbfgs, &k solver.k_max=1000,
                &eps solver.eps=1e-8, &few budget.iterations=30]
  - {name: direction_bound, overrides: [dataset=scene, problem=multilabel_hinge, lam=1e-1, *long, *k, *eps, *few]}
  - {name: direction_bound, overrides: [dataset=adult9, problem=hinge, lam=1e-2, *long, *k, *eps, *few]}
  - name: l1_without_reset
    overrides: ["dataset=adult9,mnist_binary", problem=l1_logistic, lam=1e-4, "solver=owlqn,owlqn_r", solver.reset=false,
                solver.min_progress=1e-5, solver.certify=false, tol=1e-9, repeats=3]
figures:
  - name: theorem_6
    title: Algorithm 2's turns, and the most that it leaves of the gap that Theorem 6 allows
    kind: table
    blocks: [direction_bound]
    rows: [dataset, problem, lam]
    columns:
      - {name: turns, value: last(direction_iterations)}
      - {name: share of the bound, value: last(direction_bound_share)}
  - name: owlqn_without_reset
    title: OWL-QN from its own and from random subgradients, if it ends where a line search fails
    kind: table
    blocks: [l1_without_reset]
    rows: [dataset, lam, label]
    columns:
      - {name: iterations, value: iterations, spread: true}
      - {name: objective, value: objective, format: .5f, spread: true}
