description: "Peer: scikit-learn's Cholesky solvers, for logistic and ridge regression"
target: solvers.peers.sklearn_peer:sklearn_other
label: scikit-learn Cholesky
settings: {method: cholesky}
requires: {package: sklearn, install: pip install scikit-learn}
