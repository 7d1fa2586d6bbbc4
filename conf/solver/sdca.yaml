description: Stochastic dual coordinate ascent, for a kernel SVM or a linear problem with no intercept
target:
  - solvers.methods.kernel.online:sdca
  - solvers.methods.coordinate.sdca:sdca
label: SDCA
