description: "Peer: SciPy's HiGHS on the primal linear program of a piecewise linear loss with L1"
target: solvers.peers.highs_peer:highs
label: HiGHS primal
settings: {form: primal}
requires: {package: scipy, install: pip install scipy}
