description: The kernel SVM with a bias, by the whole call of riskbench.solve, beside LIBSVM and scikit-learn-intelex
# One thread and a cache of 1 GiB for all. The peers are rerun at ever tighter tolerances until they are within tol of J*.
overrides: [problem=kernel_hinge, problem.intercept=true, "solver=solve,libsvm,intelex", "solver.single=false,true", tol=1e-3,
            stop=optimum, repeats=3, repeat_misses=false, alone=true, budget.seconds=300]
scales:
  quick: [repeats=1]
blocks:
  # Real values.
  - {name: kernel_speed, overrides: [dataset=covertype_standard_binary, dataset.rows=20000, C=10]}
  - {name: kernel_speed, overrides: [dataset=mnist_dense_binary, dataset.rows=10000, dataset.normalize=standard, C=10]}
  # Values that fit in bytes.
  - {name: kernel_speed, overrides: [dataset=mnist_test_8, problem.sigma2=25, C=1000]}
  - {name: kernel_speed, overrides: [dataset=adult9, dataset.rows=16000, problem.sigma2=100, C=100]}
figures:
  - name: kernel_speed
    kind: times
    blocks: [kernel_speed]
    targets: [1e-3]
    columns:
      - {name: times as long as ours, value: "time_to(1e-3) / of(solver == 'solve', time_to(1e-3))"}
  - {name: kernel_speed_curves, kind: curves, blocks: [kernel_speed], y: least(relative_suboptimality)}
