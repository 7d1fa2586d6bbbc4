description: A solver of your own against BMRM, on a loss of your own
overrides: [dataset=breast_cancer, problem=squared_hinge, budget.iterations=300]
blocks:
  - {name: trial, overrides: ["solver=subgradient,bmrm", "lam=1e-1,1e-2"]}
figures:
  - {name: convergence, kind: curves, blocks: [trial], x: iteration, y: least(relative_suboptimality)}
  - {name: times, kind: times, blocks: [trial]}
