description: Stochastic dual coordinate ascent for the kernel SVM without a bias
target: solvers.methods.kernel.online:sdca
label: SDCA
