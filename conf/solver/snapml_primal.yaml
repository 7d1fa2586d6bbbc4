description: "Peer: Snap ML's primal coordinate descent"
target: solvers.peers.snapml_peer:snapml
label: Snap ML primal
settings: {primal: true}
requires: {package: snapml, install: pip install snapml}
