description: "Peer: LIBLINEAR's dual coordinate descent"
target: solvers.peers.liblinear_peer:liblinear
label: LIBLINEAR dual
settings: {dual: true}
requires: {package: liblinear, install: pip install liblinear-official}
