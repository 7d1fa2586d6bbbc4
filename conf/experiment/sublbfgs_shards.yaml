description: subLBFGS on 4 GB, on one Dask worker and on two (sublbfgs-2008, Section 8). It needs --scheduler
overrides: [stop=gap, dataset=gaussian_parts, lam=1e-6, solver=sublbfgs, solver.scaled=true, budget.iterations=8, repeats=3,
            alone=true, reference.seconds=0]
blocks:
  - {name: sublbfgs_shards, overrides: ["dataset.shards=1,2"]}
figures:
  - name: shards
    title: subLBFGS on one Dask worker and on two
    kind: table
    blocks: [sublbfgs_shards]
    rows: [dataset.shards]
    columns:
      - {name: iterations, value: iterations}
      - {name: wall seconds, value: wall_seconds, spread: true}
      - {name: round trips, value: last(round_trips)}
      - {name: bytes, value: last(bytes)}
      - {name: speed-up, value: "of(dataset.shards == 1, wall_seconds) / wall_seconds"}
