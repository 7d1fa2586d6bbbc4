description: L-BFGS with whitened features, for the chain CRFs
target: solvers.methods.structured.whitened_lbfgs:whitened_lbfgs
label: Whitened L-BFGS
style: {color: "#000000", line: longdash, marker: "*"}
