description: "Peer: skglm's coordinate descent and proximal Newton method, with working sets"
target: solvers.peers.skglm_peer:skglm
label: skglm
requires: {package: skglm, install: pip install skglm}
