description: "Peer: scikit-learn's LinearSVC, LogisticRegression and ElasticNet"
target: ["solvers.peers.sklearn_peer:sklearn", "solvers.peers.sklearn_elastic_net:sklearn_elastic_net"]
label: scikit-learn
requires: {package: sklearn, install: pip install scikit-learn}
