description: "Peer: skglm's coordinate descent on the Gram matrix, for least squares"
target: solvers.peers.skglm_peer:skglm
label: skglm Gram
settings: {gram: true}
requires: {package: skglm, install: pip install skglm}
