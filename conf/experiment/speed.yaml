description: auto beside every installed peer, on the linear problems
# Peers have no certificate, so they stop within tol of the certified optimum. auto stops on its own gap.
overrides: [alone=true, repeats=3, tol=1e-6, stop=optimum, budget.seconds=5, reference.tol=1e-8, "solver=liblinear,sklearn,libocas"]
scales:
  quick: [repeats=1, budget.seconds=3]
  paper: [repeats=5, budget.seconds=120]
blocks:
  - {name: speed, overrides: [dataset=adult9, "lam=1e-3,1e-5", &ascent "solver=liblinear,sklearn"]}
  - {name: speed, overrides: ["dataset=web8,reuters_moneyfx", lam=1e-5, *ascent]}
  - {name: speed, overrides: [dataset=ccat_subset, lam=1e-4, *ascent]}
  - {name: speed, overrides: [dataset=news20_bigrams, lam=6.103515625e-5, *ascent]}
  # libocas is far behind those two here, so a run of it that uses up its budget is not repeated.
  - {name: speed, overrides: [dataset=adult9, "lam=1e-3,1e-5", solver=libocas, repeat_misses=false], scales: &all {paper: [repeat_misses=true]}}
  - {name: speed, overrides: ["dataset=web8,reuters_moneyfx", lam=1e-5, solver=libocas, repeat_misses=false], scales: *all}
  - {name: speed, overrides: [dataset=ccat_subset, lam=1e-4, solver=libocas, repeat_misses=false], scales: *all}
  - {name: speed, overrides: [dataset=news20_bigrams, lam=6.103515625e-5, solver=libocas, repeat_misses=false], scales: *all}
  - {name: speed, overrides: [dataset=adult9, problem=l1_logistic, lam=1e-4, "solver=liblinear,sklearn,skglm"]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=l1_logistic, lam=1e-6, solver=liblinear]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=l1_logistic, lam=1e-6, "solver=sklearn,skglm", repeat_misses=false], scales: *all}
  # Here a peer's trace takes minutes, so the standard scale runs each of them once, and not alone.
  - name: speed
    overrides: ["dataset=letter,mnist_binary,covertype_100k", lam=1e-6, budget.seconds=120, repeats=1, alone=false]
    scales: &slow {quick: [budget.seconds=3], paper: [repeats=5, alone=true, budget.seconds=120]}
  - {name: speed, overrides: [dataset=usps_esl, lam=1e-3, budget.seconds=40, repeats=1, alone=false], scales: *slow}
  - {name: speed, overrides: [dataset=adult9, "lam=1e-3,1e-5", solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed, overrides: ["dataset=web8,reuters_moneyfx", lam=1e-5, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed, overrides: [dataset=ccat_subset, lam=1e-4, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed, overrides: [dataset=news20_bigrams, lam=6.103515625e-5, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed, overrides: [dataset=usps_esl, lam=1e-3, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed, overrides: [dataset=adult9, problem=l1_logistic, lam=1e-4, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed, overrides: [dataset=ccat_subset, problem=l1_logistic, lam=1e-6, solver=auto, stop=gap, budget.seconds=120]}
  - {name: speed, overrides: ["dataset=mnist_binary,covertype_100k,letter", lam=1e-6, solver=auto, stop=gap, budget.seconds=120]}
figures:
  - name: speed
    title: CPU seconds to come within 1e-4 of the optimum
    kind: table
    blocks: [speed]
    rows: [dataset, problem, lam]
    columns:
      - {name: seconds, value: time_to(1e-4), across: label}
      - name: fastest peer / auto
        value: "of(solver != 'auto', time_to(1e-4)) / time_to(1e-4)"
        where: solver == 'auto'
      - name: auto certifies 1e-6
        value: "until(gap <= 1e-6 * optimum_lower, cpu_seconds)"
        where: solver == 'auto'
  - {name: speed_times, kind: times, blocks: [speed], targets: [0.02, 1e-4, 1e-6]}
  - name: speed_profile
    title: The share of cases solved within a factor of the fastest solver's time
    kind: profile
    blocks: [speed]
    views: [{cost: time_to(0.02)}, {cost: time_to(1e-4)}, {cost: time_to(1e-6)}]
  - {name: speed_curves, kind: curves, blocks: [speed], y: least(relative_suboptimality), columns: 4}
