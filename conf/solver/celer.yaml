description: "Peer: celer's working sets, for the lasso and the L1 logistic loss"
target: solvers.peers.celer_peer:celer
label: celer
requires: {package: celer, install: pip install celer}
