description: Kernel SVM by dual decomposition with large working sets, each solved by SMO
target: solvers.kernel.smo:decomposition
label: Decomposition
