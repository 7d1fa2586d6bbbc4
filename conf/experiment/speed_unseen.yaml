description: The speed trial on problems that played no part in tuning auto
# Peers have no certificate, so they stop within tol of the certified optimum. auto stops on its own gap.
overrides: [alone=true, repeats=3, repeat_misses=false, tol=1e-6, stop=optimum, budget.seconds=5, reference.tol=1e-8, "solver=liblinear,sklearn,libocas"]
scales:
  quick: [repeats=1, budget.seconds=3]
  paper: [repeats=5, repeat_misses=true, budget.seconds=120]
blocks:
  - {name: speed_unseen, overrides: [dataset=real_sim_3k, lam=1e-4]}
  - {name: speed_unseen, overrides: [dataset=mnist_test_8, lam=1e-3]}
  - {name: speed_unseen, overrides: [dataset=sector, dataset.positive=1, problem=hinge, lam=1e-4]}
  - {name: speed_unseen, overrides: [dataset=generated, dataset.n=100000, dataset.d=5000, dataset.density=0.004, lam=1e-5]}
  - {name: speed_unseen, overrides: [dataset=digits, lam=1e-3]}
  - {name: speed_unseen, overrides: [dataset=real_sim_3k, problem=l1_logistic, lam=1e-4, "solver=liblinear,sklearn,skglm"]}
  - {name: speed_unseen, overrides: [dataset=usps_esl, dataset.positive=3, problem=l1_logistic, lam=1e-3, "solver=liblinear,sklearn,skglm"]}
  - {name: speed_unseen, overrides: [dataset=real_sim_3k, lam=1e-4, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed_unseen, overrides: [dataset=mnist_test_8, lam=1e-3, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed_unseen, overrides: [dataset=sector, dataset.positive=1, problem=hinge, lam=1e-4, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed_unseen, overrides: [dataset=generated, dataset.n=100000, dataset.d=5000, dataset.density=0.004, lam=1e-5, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed_unseen, overrides: [dataset=digits, lam=1e-3, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed_unseen, overrides: [dataset=real_sim_3k, problem=l1_logistic, lam=1e-4, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed_unseen, overrides: [dataset=usps_esl, dataset.positive=3, problem=l1_logistic, lam=1e-3, solver=auto, stop=gap, budget.seconds=120]}
figures:
  - name: speed_unseen
    title: CPU seconds to come within 1e-4 of the optimum
    kind: table
    blocks: [speed_unseen]
    rows: [dataset, problem, lam]
    columns:
      - {name: seconds, value: time_to(1e-4), across: label}
      - name: fastest peer / auto
        value: "of(solver != 'auto', time_to(1e-4)) / time_to(1e-4)"
        where: solver == 'auto'
      - name: auto certifies 1e-6
        value: "until(gap <= 1e-6 * optimum_lower, cpu_seconds)"
        where: solver == 'auto'
  - {name: speed_unseen_times, kind: times, blocks: [speed_unseen], targets: [0.02, 1e-4, 1e-6]}
