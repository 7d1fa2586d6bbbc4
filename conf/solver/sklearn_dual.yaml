description: "Peer: scikit-learn's copy of LIBLINEAR's dual coordinate descent, for smooth losses"
target: solvers.peers.sklearn_peer:sklearn_other
label: scikit-learn dual
settings: {method: dual}
requires: {package: sklearn, install: pip install scikit-learn}
