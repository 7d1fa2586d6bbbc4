description: SciPy's L-BFGS-B, on riskbench's value and gradient of a smooth objective
target: solvers.peers.scipy_lbfgs:scipy_lbfgs
label: SciPy L-BFGS
requires: {package: scipy, install: pip install scipy}
