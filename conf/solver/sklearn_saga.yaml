description: "Peer: scikit-learn's SAGA, for logistic and ridge regression"
target: solvers.peers.sklearn_peer:sklearn_other
label: scikit-learn SAGA
settings: {method: saga}
requires: {package: sklearn, install: pip install scikit-learn}
