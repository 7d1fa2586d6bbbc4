description: Max-margin Markov network on sequences (the structured hinge on a linear chain)
target: solvers.problems.structured.chain:ChainHinge
label: chain hinge
auto: [sequential_dual]
