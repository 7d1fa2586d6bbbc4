description: L1-regularized logistic loss
target: solvers.problems.l1_logistic:L1Logistic
auto: ["solvers.methods.auto.l1:auto_l1"]
