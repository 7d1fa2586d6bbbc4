description: "Peer: the C library libocas in its OCAS mode, binary and multiclass"
target: solvers.peers.libocas_peer:libocas
label: libocas (OCAS)
requires: {program: svmocas, install: apt install libocas-tools}
