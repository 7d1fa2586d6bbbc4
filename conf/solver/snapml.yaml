description: "Peer: Snap ML's coordinate descent, in the dual where it can"
target: solvers.peers.snapml_peer:snapml
label: Snap ML
requires: {package: snapml, install: pip install snapml}
