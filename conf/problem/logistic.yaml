description: L2-regularized logistic regression
target: solvers.problems.logistic:Logistic
auto: ["solvers.methods.auto.logistic:auto_logistic", ocas]
