description: Iteration counts beside the bound of Theorem 5 in bmrm-2007, on a nonsmooth and a smooth loss
overrides:
  - stop=gap
  - alone=false
  - dataset=adult9,web8
  - solver=bmrm
  - lam=1,1e-1,1e-2,1e-3,1e-4
  - tol=1e-6
  - budget.seconds=30
  - reference.seconds=0
scales:
  quick: [budget.seconds=3]
  paper: ["dataset=adult9,web8,astro_ph,ccat", budget.seconds=1000]
blocks:
  - {name: bmrm_bound_nonsmooth, overrides: [problem=hinge]}
  - {name: bmrm_bound_smooth, overrides: [problem=logistic]}
figures:
  # G is the largest subgradient that the run met, and H* = 1. docs/bmrm-2007.md has both bounds.
  - name: theorem_5
    title: Iterations until the gap ε is 0.0001
    kind: summary
    blocks: [bmrm_bound_nonsmooth, bmrm_bound_smooth]
    y: &observed until(epsilon <= 1e-4, iteration)
    ylabel: iterations
    columns: 2
    lines:
      - label: bound (13), for any loss
        y: &general >-
          ceil(log2(lam * first(objective) / highest(gradient_norm)**2)
          + 8 * highest(gradient_norm)**2 / (lam * 1e-4) - 4)
      - label: bound (14), for a smooth loss
        where: problem == 'logistic'
        y: &smooth >-
          ceil(max(0, log2(lam * first(objective) / (4 * highest(gradient_norm)**2)))
          + 4 / lam * max(0, 8 * highest(gradient_norm)**2 / lam - hessian_bound)
          + 4 * hessian_bound / lam * log(hessian_bound / 2e-4))
  - name: theorem_5_counts
    title: Iterations until the gap ε is 0.0001
    kind: table
    blocks: [bmrm_bound_nonsmooth, bmrm_bound_smooth]
    rows: [dataset, problem, lam]
    columns:
      - {name: G, value: highest(gradient_norm)}
      - {name: observed, value: *observed}
      - {name: bound (13), value: *general}
      - {name: bound (14), value: *smooth, where: problem == 'logistic'}
