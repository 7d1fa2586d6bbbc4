description: "Peer: scikit-learn's Newton-CG for logistic regression, and LSQR for ridge regression"
target: solvers.peers.sklearn_peer:sklearn_other
label: scikit-learn CG
settings: {method: cg}
requires: {package: sklearn, install: pip install scikit-learn}
