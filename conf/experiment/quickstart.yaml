description: Four solvers for the linear SVM, on two small datasets that need no download
overrides:
  - dataset=digits_binary,breast_cancer
  - solver=sublbfgs,bmrm,ocas,dual_cd
  - budget.seconds=2
blocks:
  - {name: quickstart_curves, overrides: [lam=1e-4]}
  - {name: quickstart_sweep, overrides: ["lam=1e-5,1e-4,1e-3,1e-2,1e-1"]}
figures:
  - {name: objective, kind: curves, blocks: [quickstart_curves], y: objective}
  - name: suboptimality
    kind: curves
    blocks: [quickstart_curves]
    y: least(relative_suboptimality)
    views: [{x: cpu_seconds}, {x: iteration}]
  - {name: time_to_2_percent, kind: summary, blocks: [quickstart_sweep]}
  - {name: times, kind: times, blocks: [quickstart_sweep]}
