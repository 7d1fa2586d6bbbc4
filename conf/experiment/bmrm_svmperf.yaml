description: The first twenty steps of BMRM beside those of our own SVMPerf (bmrm-2007, Section 3.4)
overrides: [stop=gap, alone=false, "dataset=adult9,web8", "solver=bmrm,svmperf", "lam=1e-2,1e-3", tol=1e-12,
            budget.iterations=20, reference.seconds=0]
blocks:
  - {name: bmrm_svmperf, overrides: []}
figures:
  - name: svmperf
    title: BMRM and SVMPerf, step by step
    kind: curves
    blocks: [bmrm_svmperf]
    x: iteration
    xscale: linear
    views: [{y: objective}, {y: lower_bound, yscale: linear}]
    columns: 4
