description: "Peer: LIBSVM, rerun at ever tighter tolerances"
target: solvers.peers.kernel_svms:libsvm
label: LIBSVM
requires: {package: libsvm, install: pip install libsvm-official}
