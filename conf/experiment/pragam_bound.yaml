description: Pragam's duality gap beside bound (26) of pragam-2009, with fixed and adaptive L
overrides:
  - solver=pragam
  - solver.adaptive=false,true
  - problem.intercept=false,true
  - reference.seconds=0
  - tol=1e-9
  - budget.iterations=3000
  - budget.seconds=20
scales:
  quick: [budget.iterations=500, budget.seconds=5]
  paper: [budget.iterations=30000, budget.seconds=1000]
blocks:
  - {name: pragam_bound, overrides: ["dataset=adult9,web8", lam=1e-3]}
  - {name: pragam_bound, overrides: [dataset=reuters_moneyfx, lam=1e-4]}
figures:
  - name: bound_26
    title: Pragam's duality gap and its bound
    kind: curves
    blocks: [pragam_bound]
    panels: [problem_label, dataset, lam]
    x: iteration
    y: duality_gap
    ylabel: J(w) − D(α)
    lines:
      - y: 4 * lipschitz * spread / ((iteration + 1) * (iteration + 2))
        where: not solver.adaptive
        label: bound (26)
