description: The whole call of riskbench.solve beside every installed peer, on the cases that auto was tuned on
# Each case runs at the λ that `python -m benchmarks.speed_lambdas` chooses, and at a tenth of it.
# A regression loss takes the labels ±1 as its targets. docs/speed.md has the rules.
overrides:
  - "solver=solve,liblinear,liblinear_dual,snapml,snapml_primal,cyanure,rehline,celer,sklearn,sklearn_dual,sklearn_cg,sklearn_cholesky,sklearn_saga,skglm,skglm_gram,libocas,highs,highs_ipm"
  - alone=true
  - repeats=3
  - repeat_misses=false
  - race=1.5
  - stop=optimum
  - tol=1e-4
  - budget.seconds=20
  - reference.tol=1e-6
scales:
  quick: [repeats=1, budget.seconds=2, reference.seconds=10]
  paper: [repeats=5, budget.seconds=300, reference.seconds=600]
blocks:
  # Sparse text.
  - {name: speed, overrides: [dataset=ccat_subset, problem=hinge, problem.regularizer=l2, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=hinge, problem.regularizer=l1, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=squared_hinge, problem.regularizer=l2, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=squared_hinge, problem.regularizer=l1, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=logistic, problem.regularizer=l2, "lam=1e-5,1e-6"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=logistic, problem.regularizer=l1, "lam=1e-5,1e-6"]}
  # Here a peer arrives and we need longer.
  - {name: speed, overrides: [dataset=news20_counts, dataset.normalize=rows, problem=softmax, problem.regularizer=l2, lam=1e-7, budget.seconds=120],
     scales: {quick: [budget.seconds=2], paper: [budget.seconds=300]}}
  - {name: speed, overrides: [dataset=news20_counts, dataset.normalize=rows, problem=softmax, problem.regularizer=l2, lam=1e-8]}
  - {name: speed, overrides: [dataset=news20_counts, dataset.normalize=rows, problem=softmax, problem.regularizer=l1, "lam=1e-6,1e-7"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=least_squares, problem.regularizer=l2, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=least_squares, problem.regularizer=l1, "lam=1e-5,1e-6"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=huber, problem.regularizer=l2, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=huber, problem.regularizer=l1, "lam=1e-5,1e-6"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=quantile, problem.regularizer=l2, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=quantile, problem.regularizer=l1, "lam=1e-5,1e-6"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=epsilon_insensitive, problem.regularizer=l2, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=epsilon_insensitive, problem.regularizer=l1, "lam=1e-4,1e-5"]}
  # Dense and real-valued.
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=hinge, problem.regularizer=l2, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=hinge, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=squared_hinge, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=squared_hinge, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=logistic, problem.regularizer=l2, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=logistic, problem.regularizer=l1, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=mnist_dense, problem=softmax, problem.regularizer=l2, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=mnist_dense, problem=softmax, problem.regularizer=l1, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=least_squares, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=least_squares, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=huber, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=huber, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=quantile, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=quantile, problem.regularizer=l1, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=epsilon_insensitive, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=mnist_dense_binary, problem=epsilon_insensitive, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  # Tall and narrow.
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=hinge, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=hinge, problem.regularizer=l1, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=squared_hinge, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=squared_hinge, problem.regularizer=l1, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=logistic, problem.regularizer=l2, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=logistic, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=covertype_standard, problem=softmax, problem.regularizer=l2, "lam=1e-5,1e-6"]}
  - {name: speed, overrides: [dataset=covertype_standard, problem=softmax, problem.regularizer=l1, "lam=1e-4,1e-5"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=least_squares, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=least_squares, problem.regularizer=l1, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=huber, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=huber, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=quantile, problem.regularizer=l2, "lam=1e-2,1e-3"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=quantile, problem.regularizer=l1, "lam=1e-3,1e-4"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=epsilon_insensitive, problem.regularizer=l2, "lam=1e-1,1e-2"]}
  - {name: speed, overrides: [dataset=covertype_standard_binary, problem=epsilon_insensitive, problem.regularizer=l1, "lam=1e-2,1e-3"]}
figures:
  - name: speed_summary
    title: The fastest peer's time over ours
    kind: race_summary
    blocks: [speed]
    rows: [dataset, problem]
  - name: speed
    title: CPU seconds to 1e-4 of the optimum, which for us includes the certificate
    kind: race
    blocks: [speed]
  - {name: speed_times, kind: times, blocks: [speed], targets: [1e-4]}
