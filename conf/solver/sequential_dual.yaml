description: Block coordinate ascent on the dual of the chain hinge (Balamurugan et al., 2011)
target: solvers.methods.structured.sequential_dual:sequential_dual
label: Sequential dual
style: {color: "#000000", line: longdash, marker: "*"}
