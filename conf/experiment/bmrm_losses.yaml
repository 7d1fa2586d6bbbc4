description: The bundle method on other losses and regularizers (bmrm-2007, Sections 2 and 3), with no download
overrides: [stop=gap, alone=false, solver=bmrm, lam=1e-3, tol=1e-6, budget.seconds=10, reference.seconds=0]
scales:
  quick: [budget.seconds=5]
blocks:
  - name: bmrm_losses
    overrides: [dataset=digits_binary, "problem=hinge,logistic,roc_area", "solver=bmrm,ocas,bmrm_dual_ls"]
  - name: bmrm_losses
    overrides: [dataset=diabetes, "problem=least_squares,epsilon_insensitive", "solver=bmrm,ocas,bmrm_dual_ls"]
  - {name: bmrm_multivariate, overrides: [dataset=digits_binary, "problem=precision_at_k,roc_area,f1"]}
  - {name: bmrm_multivariate, overrides: [dataset=digits_binary, "problem=hinge,nu_hinge", problem.intercept=true]}
  - name: bmrm_regularizers
    overrides:
      - dataset=diabetes
      - problem=least_squares,epsilon_insensitive
      - problem.regularizer=l2,p_norm,entropy,unnormalized_entropy
figures:
  - name: losses
    title: The gap on five losses
    kind: curves
    blocks: [bmrm_losses]
    x: iteration
    y: epsilon
    ylabel: gap ε
  - name: multivariate
    title: The bundle method's gap on risks that are no sum over examples
    kind: curves
    blocks: [bmrm_multivariate]
    x: iteration
    xscale: linear
    y: epsilon / abs(last(least(objective)))
    ylabel: gap ε over |J|
    panels: [dataset, lam]
    series: [problem_label]
  - name: regularizers
    title: The bundle method's gap with four regularizers
    kind: curves
    blocks: [bmrm_regularizers]
    x: iteration
    xscale: linear
    y: epsilon
    ylabel: gap ε
    panels: [dataset, problem, lam]
    series: [problem.regularizer]
