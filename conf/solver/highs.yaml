description: "Peer: SciPy's HiGHS on the whole linear program of the L1-regularized hinge"
target: solvers.methods.accelerated.linear_program:highs
label: HiGHS
requires: {package: scipy, install: pip install scipy}
