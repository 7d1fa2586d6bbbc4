description: Pragam and its rivals on Covertype's raw features, as pragam-2009 ran it, for a thousand iterations
overrides: [stop=gap, alone=false, cut=true, dataset=covertype, dataset.test_fraction=0.1, lam=7.62939453125e-06,
            "solver=pragam,bmrm_dual_ls,bmrm,pegasos_n", budget.iterations=1000, budget.seconds=600]
scales:
  quick: [budget.iterations=100, reference.seconds=10]
  paper: [budget.iterations=100000, budget.seconds=10000]
blocks:
  - {name: pragam_unscaled, overrides: []}
figures:
  - name: unscaled_covertype
    title: Least primal error so far on Covertype's raw features
    kind: curves
    blocks: [pragam_unscaled]
    x: iteration
    y: least(suboptimality)
