description: "Peer: LIBSVM, rerun at ever tighter tolerances"
target: solvers.kernel.peers:libsvm
label: LIBSVM
requires: {package: libsvm, install: pip install libsvm-official}
