description: "Peer: scikit-learn's linear models, each with its usual solver, and SVC"
target:
  - solvers.peers.sklearn_peer:sklearn
  - solvers.peers.sklearn_peer:sklearn_quantile
  - solvers.peers.sklearn_elastic_net:sklearn_elastic_net
  - solvers.peers.kernel_svms:sklearn
label: scikit-learn
requires: {package: sklearn, install: pip install scikit-learn}
