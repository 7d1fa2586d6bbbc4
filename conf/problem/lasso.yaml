description: Least squares with the L1 regularizer
target: solvers.losses.least_squares:LeastSquares
options: {regularizer: l1}
