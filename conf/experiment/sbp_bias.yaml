description: Section 5 of sbp-2012, the SBP's test error in a quarter of LIBSVM's time, with a bias
# LIBSVM runs at its default tolerance. The SBP takes the ν of Table 2, and a budget above a quarter of that time.
# SMO is LIBSVM's method, and counts its kernel evaluations.
overrides: [stop=gap, cut=true, problem=kernel_hinge, problem.intercept=true, test=true, reference.seconds=0, repeats=3, alone=true]
scales:
  quick: [dataset.rows=10000, repeats=1, alone=false]
blocks:
  - name: sbp_bias
    overrides: [dataset=adult9, problem.sigma2=100, C=100, solver=libsvm, solver.eps=1e-3, budget.seconds=600]
  - name: sbp_bias
    overrides: [dataset=adult9, problem.sigma2=100, C=100, solver=sbp, solver.nu=5.79e-4, budget.seconds=60]
    scales: {quick: [budget.seconds=4]}
  - name: sbp_bias
    overrides: [dataset=mnist_8, problem.sigma2=25, C=1000, solver=libsvm, solver.eps=1e-3, budget.seconds=3600]
  - name: sbp_bias
    overrides: [dataset=mnist_8, problem.sigma2=25, C=1000, solver=sbp, solver.nu=6.42e-11, budget.seconds=200]
    scales: {quick: [budget.seconds=6]}
  - name: sbp_bias
    overrides: [dataset=covertype, dataset.test_fraction=0.1, dataset.rows=20000, problem.sigma2=5000, C=10000, solver=libsvm, solver.eps=1e-3, budget.seconds=1200]
    scales: {quick: [dataset.rows=10000], paper: [dataset.rows=null, budget.seconds=200000, repeats=1]}
  - name: sbp_bias
    overrides: [dataset=covertype, dataset.test_fraction=0.1, dataset.rows=20000, problem.sigma2=5000, C=10000, solver=sbp, solver.nu=7.62e-10, budget.seconds=45]
    scales: {quick: [dataset.rows=10000, budget.seconds=6], paper: [dataset.rows=null, budget.seconds=32000, repeats=1]}
  - name: sbp_smo
    overrides: [dataset=adult9, problem.sigma2=100, C=100, solver=smo, tol=1e-3, budget.seconds=600, repeats=1, alone=false]
  - name: sbp_smo
    overrides: [dataset=mnist_8, problem.sigma2=25, C=1000, solver=smo, tol=1e-3, budget.seconds=600, repeats=1, alone=false]
figures:
  - name: bias_comparison
    title: The SBP's test error in a quarter of LIBSVM's time
    kind: table
    blocks: [sbp_bias]
    note: The paper's figures are for the full datasets.
    columns:
      - {name: training rows, value: n_samples}
      - {name: LIBSVM seconds, value: cpu_seconds, where: solver == 'libsvm'}
      - {name: LIBSVM seconds (paper), printed: {adult9: 195, mnist_8: 1980, covertype: 126000}}
      - {name: LIBSVM error %, value: 100 * last(test_error), where: solver == 'libsvm'}
      - {name: LIBSVM error % (paper), printed: {adult9: 14.9, mnist_8: 0.44, covertype: 1.8}}
      - name: SBP error % in a quarter of the time
        value: 100 * last(test_error, cpu_seconds <= of(solver == 'libsvm', cpu_seconds) / 4)
        where: solver == 'sbp'
        spread: true
      - {name: SBP error % (paper), printed: {adult9: 15.0, mnist_8: 0.46, covertype: 1.6}}
