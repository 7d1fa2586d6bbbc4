description: Kernel SVM by dual decomposition with large working sets, each solved by SMO
target: solvers.methods.kernel.smo:decomposition
label: Decomposition
