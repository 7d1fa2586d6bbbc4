description: Multinomial logistic regression
target: solvers.losses.softmax:Softmax
