description: Logistic regression
target: solvers.losses.logistic:Logistic
auto: ["solvers.methods.auto.linear:auto_linear", ocas]
