description: Figures 15 and 16 of sublbfgs-2008, the multilabel hinge loss
overrides: [problem=multilabel_hinge, "solver=sublbfgs,bmrm,ocas", stop=optimum, budget.seconds=20, reference.tol=1e-5,
            repeats=3, repeat_misses=false]
scales:
  quick: [budget.seconds=2, reference.seconds=5, repeats=1]
  paper: [budget.seconds=10000, reference.seconds=10000]
blocks:
  - name: multilabel_curves
    overrides: [dataset=scene, lam=1e-1, &four "solver=sublbfgs,bmrm,ocas,hybrid", &deep tol=1e-4]
  - {name: multilabel_curves, overrides: [dataset=tmc2007, lam=1e-5, *four, *deep]}
  - name: multilabel_curves
    overrides: [dataset=rcv1, lam=1e-5, *four, *deep, budget.seconds=60, reference.seconds=300]
    scales: {quick: [budget.seconds=4, reference.seconds=5], paper: [budget.seconds=10000, reference.seconds=10000]}
  - name: multilabel_sweep
    overrides: ["dataset=scene,tmc2007,rcv1", "lam=1e-6,1e-5,1e-4,1e-3,1e-2,1e-1", tol=0.02, reference.tol=1e-3]
    scales: {quick: ["lam=1e-3,1e-1"]}
figures:
  - name: figure_15
    kind: curves
    blocks: [multilabel_curves]
    where: solver != 'hybrid'
    y: least(objective)
    yscale: linear
    note: OCAS is the paper's ls-BMRM.
  - {name: figure_15_hybrid, kind: curves, blocks: [multilabel_curves], y: least(relative_suboptimality)}
  - {name: figure_16, kind: summary, blocks: [multilabel_sweep], note: OCAS is the paper's ls-BMRM.}
