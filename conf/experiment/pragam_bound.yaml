description: Pragam's duality gap beside bound (26) of pragam-2009, with fixed and adaptive L
overrides:
  - stop=gap
  - alone=false
  - solver=pragam
  - solver.adaptive=false,true
  - problem.intercept=false,true
  - reference.seconds=0
  - tol=1e-9
  - budget.iterations=3000
  - budget.seconds=120
scales:
  quick: [budget.iterations=500, budget.seconds=5]
  paper: [budget.iterations=30000, budget.seconds=1000]
blocks:
  - {name: pragam_bound, overrides: ["dataset=adult9,web8", lam=1e-3]}
  - {name: pragam_bound, overrides: [dataset=reuters_moneyfx, lam=1e-4]}
  - name: pragam_random_start
    overrides: ["dataset=adult9,reuters_moneyfx", lam=1e-3, solver.adaptive=false, solver.random_start=true, repeats=3]
  - name: pragam_rate_in_lambda
    overrides: ["dataset=adult9,web8,reuters_moneyfx", problem.intercept=false, "lam=1e-2,1e-3,1e-4", tol=1e-3, budget.iterations=30000]
    scales: {quick: [budget.iterations=500]}
figures:
  - name: rate_in_lambda
    title: Pragam's iterations to a duality gap of 0.001
    kind: summary
    blocks: [pragam_rate_in_lambda]
    y: until(gap <= 1e-3, iteration)
    ylabel: iterations
    lines: [{y: "of(lam == 1e-2, until(gap <= 1e-3, iteration)) * sqrt(1e-2 / lam)", label: 1/√λ}]
  - &bound
    name: bound_26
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
  - <<: *bound
    name: bound_26_random_start
    title: Pragam's duality gap from a random start, and its bound
    blocks: [pragam_random_start]
