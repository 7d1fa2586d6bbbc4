description: "Peer: LIBLINEAR, with its primal solver where it has two"
target: solvers.peers.liblinear_peer:liblinear
label: LIBLINEAR
requires: {package: liblinear, install: pip install liblinear-official}
