description: Figures 9 and 10 of sublbfgs-2008, the binary SVM comparison, with web8 added
overrides: [cut=true, "solver=sublbfgs,bmrm,ocas", stop=optimum, budget.seconds=30, repeats=3, repeat_misses=false]
scales:
  quick: [budget.seconds=2, reference.seconds=10, repeats=1]
  paper: [budget.seconds=3600, reference.seconds=3600]
blocks:
  # The λ of the paper's Table 2. web8 takes that of adult9.
  - {name: binary_curves, overrides: ["dataset=covertype,ccat", lam=1e-6, tol=1e-5, repeats=1]}
  - {name: binary_curves, overrides: [dataset=astro_ph, lam=1e-4, tol=1e-5, repeats=1]}
  - {name: binary_curves, overrides: [dataset=mnist_binary, lam=1e-6, tol=1e-5, repeats=1]}
  - {name: binary_curves, overrides: ["dataset=adult9,real_sim,web8", lam=1e-5, tol=1e-5, repeats=1]}
  - name: binary_sweep
    overrides:
      - dataset=covertype,ccat,astro_ph,mnist_binary,adult9,real_sim,web8
      - lam=1e-6,1e-5,1e-4,1e-3,1e-2,1e-1
      - tol=0.02
      - reference.tol=1e-4
    scales: {quick: ["lam=1e-5,1e-3,1e-1"]}
figures:
  - name: figure_09
    title: Objective against CPU time, L2-regularized binary hinge
    kind: curves
    blocks: [binary_curves]
    y: objective
  - name: figure_09_suboptimality
    title: The least suboptimality so far, L2-regularized binary hinge
    kind: curves
    blocks: [binary_curves]
    y: least(relative_suboptimality)
    views: [{x: cpu_seconds}, {x: iteration}]
    columns: 4
  - name: figure_10
    title: CPU time to come within 2% of the optimum, L2-regularized binary hinge
    kind: summary
    blocks: [binary_sweep]
  - {name: figure_10_times, kind: times, blocks: [binary_sweep], targets: [0.02]}
