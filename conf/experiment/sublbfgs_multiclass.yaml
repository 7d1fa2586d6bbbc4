description: Figures 13 and 14 of sublbfgs-2008, the multiclass hinge loss
overrides: [problem=multiclass_hinge, "solver=sublbfgs,bmrm,ocas", stop=optimum, budget.seconds=20, reference.tol=1e-5,
            repeats=3, repeat_misses=false]
scales:
  quick: [budget.seconds=2, reference.seconds=5, repeats=1]
  paper: [budget.seconds=10000, reference.seconds=10000]
blocks:
  - name: multiclass_curves
    overrides: [dataset=letter, lam=1e-6, &four "solver=sublbfgs,bmrm,ocas,hybrid", &deep tol=1e-4]
  - {name: multiclass_curves, overrides: ["dataset=usps,mnist", lam=1e-3, *four, *deep]}
  - {name: multiclass_curves, overrides: ["dataset=protein,news20", lam=1e-2, *four, *deep]}
  - name: multiclass_curves
    overrides: [dataset=inex, lam=1e-6, *four, *deep, budget.seconds=60, reference.seconds=300]
    scales: {quick: [budget.seconds=4, reference.seconds=5], paper: [budget.seconds=10000, reference.seconds=10000]}
  - name: multiclass_sweep
    overrides: ["dataset=letter,usps,protein,mnist,inex,news20", "lam=1e-6,1e-5,1e-4,1e-3,1e-2,1e-1", tol=0.02, reference.tol=1e-3]
    scales: {quick: ["lam=1e-3,1e-1"]}
figures:
  - name: figure_13
    kind: curves
    blocks: [multiclass_curves]
    where: solver != 'hybrid'
    y: least(objective)
    yscale: linear
    note: OCAS is the paper's ls-BMRM.
  - {name: figure_13_hybrid, kind: curves, blocks: [multiclass_curves], y: least(relative_suboptimality)}
  - {name: figure_14, kind: summary, blocks: [multiclass_sweep], note: OCAS is the paper's ls-BMRM.}
