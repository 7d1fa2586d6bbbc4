description: "Peer: SciPy's HiGHS by its interior-point method, on the dual linear program"
target: solvers.peers.highs_peer:highs
label: HiGHS IPM
settings: {method: ipm}
requires: {package: scipy, install: pip install scipy}
