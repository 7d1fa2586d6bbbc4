description: "Peer: Cyanure's accelerated variance-reduced methods, by its own choice"
target: solvers.peers.cyanure_peer:cyanure
label: Cyanure
requires: {package: cyanure, install: pip install cyanure}
