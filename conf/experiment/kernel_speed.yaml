description: The kernel SVM with a bias, side by side with LIBSVM and scikit-learn-intelex
# One thread and a cache of 1 GiB for all. The peers are rerun at ever tighter tolerances until they are within tol of J*.
overrides: [problem=kernel_hinge, problem.intercept=true, "solver=auto,smo,libsvm,intelex", tol=1e-3, stop=optimum, repeats=3, alone=true, budget.seconds=120]
scales:
  quick: [repeats=1]
blocks:
  - {name: kernel_speed, overrides: [dataset=mnist_test_8, problem.sigma2=25, C=1000]}
  - {name: kernel_speed, overrides: [dataset=adult9, dataset.rows=16000, problem.sigma2=100, C=100]}
figures:
  - name: kernel_speed
    kind: times
    blocks: [kernel_speed]
    targets: [1e-3]
    columns:
      - {name: times as long as auto, value: "time_to(1e-3) / of(solver == 'auto', time_to(1e-3))"}
  - {name: kernel_speed_curves, kind: curves, blocks: [kernel_speed], y: least(relative_suboptimality)}
