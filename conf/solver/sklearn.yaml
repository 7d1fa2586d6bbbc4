description: "Peer: scikit-learn's LinearSVC and LogisticRegression"
target: solvers.peers.sklearn_peer:sklearn
label: scikit-learn
requires: {package: sklearn, install: pip install scikit-learn}
