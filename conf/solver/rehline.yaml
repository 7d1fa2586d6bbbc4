description: "Peer: ReHLine's dual coordinate descent, for piecewise linear-quadratic losses with L2"
target: solvers.peers.rehline_peer:rehline
label: ReHLine
requires: {package: rehline, install: pip install rehline}
