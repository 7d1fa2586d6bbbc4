description: The logistic loss with the L1 regularizer
target: solvers.losses.logistic:Logistic
options: {regularizer: l1}
