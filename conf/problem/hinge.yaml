description: L2-regularized binary hinge loss (the linear SVM)
target: solvers.problems.hinge:Hinge
auto: ["solvers.methods.auto.hinge:auto_hinge"]
