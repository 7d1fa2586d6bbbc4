description: L2-regularized linear-chain conditional random field
target: solvers.problems.structured.chain:ChainCRF
label: chain CRF
auto: [whitened_lbfgs]
