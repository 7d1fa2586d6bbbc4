description: Table 2 of sbp-2012, with the ν that the certified optimum gives beside the printed one
paper: sbp-2012
overrides: [stop=gap, alone=false, cut=true, problem=kernel_hinge, solver=auto, test=true, budget.seconds=300, reference.seconds=0]
blocks:
  - {name: sbp_optima, overrides: [dataset=reuters_moneyfx, problem.sigma2=0.5, C=1]}
  - {name: sbp_optima, overrides: [dataset=adult9, problem.sigma2=10, C=1]}
  - {name: sbp_optima, overrides: [dataset=mnist_8, problem.sigma2=25, C=1]}
  - {name: sbp_optima, overrides: [dataset=adult9, problem.intercept=true, problem.sigma2=100, C=100]}
  - name: sbp_optima
    overrides: [dataset=mnist_8, problem.intercept=true, problem.sigma2=25, C=1000]
  - name: sbp_optima
    overrides: [dataset=covertype, dataset.test_fraction=0.1, dataset.rows=20000, problem.intercept=true, problem.sigma2=5000, C=10000]
    scales: {quick: [dataset.rows=5000], paper: [dataset.rows=null, budget.seconds=100000]}
figures:
  - name: table_2
    title: The datasets and their parameters
    kind: table
    blocks: [sbp_optima]
    note: >-
      ν is the optimum's mean hinge loss over its norm. With a bias, MNIST and Forest are separated with no loss at all,
      so that their ν, ours and the paper's, is only what the solver's tolerance leaves.
    columns:
      - {name: training rows, value: n_samples}
      - {name: test rows, value: n_test}
      - {name: σ², value: problem.sigma2, where: not problem.intercept}
      - {name: 1/(λn), value: 1 / (lam * n_samples), where: not problem.intercept}
      - {name: ν, value: last(at_best(nu)), where: not problem.intercept, format: .2e}
      - {name: ν (paper), printed: {reuters_moneyfx: 6.34e-4, adult9: 1.10e-2, mnist_8: 2.21e-4}, format: .2e}
      - {name: σ² with bias, value: problem.sigma2, where: problem.intercept}
      - {name: 1/(λn) with bias, value: 1 / (lam * n_samples), where: problem.intercept, format: .0f}
      - {name: ν with bias, value: last(at_best(nu)), where: problem.intercept, format: .2e}
      - {name: ν with bias (paper), printed: {adult9: 5.79e-4, mnist_8: 6.42e-11, covertype: 7.62e-10}, format: .2e}
