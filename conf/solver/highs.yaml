description: "Peer: SciPy's HiGHS on the whole linear program of a piecewise linear loss with L1"
target: solvers.peers.highs_peer:highs
label: HiGHS
requires: {package: scipy, install: pip install scipy}
