description: Chain CRF with a kernel (Gaussian-process sequence labeling), for up to 8,000 positions
target: solvers.problems.structured.kernel_crf:KernelChainCRF
label: kernel chain CRF
auto: [whitened_lbfgs]
