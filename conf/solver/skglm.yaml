description: "Peer: skglm's proximal Newton method for the L1 logistic loss"
target: solvers.peers.skglm_peer:skglm
label: skglm
requires: {package: skglm, install: pip install skglm}
