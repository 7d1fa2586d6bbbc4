description: "Peer: LIBLINEAR's hinge, Crammer-Singer, logistic and L1 logistic solvers"
target: solvers.peers.liblinear_peer:liblinear
label: LIBLINEAR
requires: {package: liblinear, install: pip install liblinear-official}
