description: subLBFGS on ten-class MNIST with one thread and with two (sublbfgs-2008, Section 8)
overrides: [stop=gap, dataset=mnist, lam=1e-3, solver=sublbfgs, solver.scaled=true, budget.iterations=150, repeats=5, alone=true]
scales:
  quick: [budget.iterations=40, repeats=1, reference.seconds=5]
blocks:
  - {name: sublbfgs_threads, overrides: ["threads=1,2"]}
figures:
  - name: threads
    title: subLBFGS on one thread and on two
    kind: table
    blocks: [sublbfgs_threads]
    rows: [threads]
    columns:
      - {name: iterations, value: iterations}
      - {name: wall seconds, value: wall_seconds, spread: true}
      - {name: speed-up, value: "of(threads == 1, wall_seconds) / wall_seconds"}
