description: Pragam on the multiclass hinge, and on the two models of pragam-2009's Appendix E
overrides: [stop=gap, alone=false, solver=pragam, "solver.adaptive=true,false", tol=1e-4, budget.iterations=2000, budget.seconds=120]
scales:
  quick: [budget.iterations=200, budget.seconds=2, reference.seconds=8]
  paper: [budget.iterations=30000, budget.seconds=1000]
blocks:
  - {name: pragam_multiclass, overrides: ["dataset=digits,usps", lam=1e-1, "solver=pragam,bmrm"]}
  # Its steps on a chain are so dear that it needs a few words to show its rate.
  - name: structured_pragam
    overrides: [dataset=ocr_letters, problem=chain_hinge, dataset.shuffle=true, dataset.rows=100, lam=1, "solver=pragam,bmrm"]
  - name: pragam_crf
    overrides: [dataset=ocr_letters, problem=kernel_chain_crf, dataset.shuffle=true, dataset.rows=1500, lam=1e-2, "solver=pragam,bmrm"]
figures:
  - name: structured
    title: The duality gap beyond the binary hinge
    kind: curves
    blocks: [pragam_multiclass, structured_pragam, pragam_crf]
    x: iteration
    y: gap
    columns: 2
    lines: [{y: mu * spread, label: bound (26), where: solver == 'pragam'}]
