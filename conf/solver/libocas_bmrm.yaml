description: "Peer: the C library libocas in its BMRM mode, binary and multiclass"
target: solvers.peers.libocas_peer:libocas
label: libocas (BMRM)
settings: {method: bmrm}
requires: {program: svmocas, install: apt install libocas-tools}
