description: Figures 13 and 14 of sublbfgs-2008, the multiclass hinge loss
paper: sublbfgs-2008
overrides: [problem=multiclass_hinge, "solver=sublbfgs,bmrm,ocas", solver.scaled=true, stop=optimum, budget.seconds=60,
            reference.tol=1e-5, reference.seconds=1200, repeats=3, alone=true]
scales:
  quick: [budget.seconds=2, reference.seconds=5, repeats=1, alone=false]
  paper: [budget.seconds=10000, reference.seconds=10000]
blocks:
  - {name: multiclass_curves, overrides: ["dataset=letter,inex", lam=1e-6, &four "solver=sublbfgs,bmrm,ocas,hybrid", tol=1e-3]}
  - {name: multiclass_curves, overrides: ["dataset=usps,mnist", lam=1e-3, *four, tol=1e-3]}
  - {name: multiclass_curves, overrides: ["dataset=protein,news20", lam=1e-2, *four, tol=1e-3]}
  - {name: multiclass_identity, overrides: ["dataset=letter,inex", lam=1e-6, solver=sublbfgs, solver.scaled=false, tol=0.02]}
  - {name: multiclass_identity, overrides: ["dataset=usps,mnist", lam=1e-3, solver=sublbfgs, solver.scaled=false, tol=0.02]}
  - {name: multiclass_identity, overrides: ["dataset=protein,news20", lam=1e-2, solver=sublbfgs, solver.scaled=false, tol=0.02]}
  - name: multiclass_sweep
    overrides: ["dataset=letter,usps,protein,mnist,inex,news20", "lam=1e-6,1e-5,1e-4,1e-3,1e-2,1e-1", tol=0.02, reference.tol=1e-3]
    scales: {quick: ["lam=1e-3,1e-1"]}
figures:
  - name: figure_13
    title: The least objective so far, L2-regularized multiclass hinge
    kind: curves
    blocks: [multiclass_curves]
    where: solver != 'hybrid'
    y: least(objective)
    lines: [{y: optimum_lower, label: certified lower bound on J*}]
    note: A curve that ends above the line has used up its budget, which is far shorter than the paper's, and has not converged.
    labels: &labels {subLBFGS (scaled=true): subLBFGS, hybrid (scaled=true): hybrid, ocas: ls-BMRM (OCAS)}
  - name: figure_13_hybrid
    title: The least suboptimality so far, with the hybrid
    kind: curves
    blocks: [multiclass_curves]
    y: least(relative_suboptimality)
    labels: *labels
  - name: figure_14
    title: CPU time to come within 2% of the optimum, L2-regularized multiclass hinge
    kind: summary
    blocks: [multiclass_sweep]
    where: iterations > 0
    note: >-
      No point is drawn where w = 0 is already within 2% of the optimum. On News20 counts at λ = 10⁻⁵, ls-BMRM starts as fast
      as at 10⁻⁶, but slows sharply just short of the target.
    labels: *labels
