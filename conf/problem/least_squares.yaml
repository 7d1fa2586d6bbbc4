description: L2-regularized least-squares regression (ridge)
target: solvers.problems.regression:LeastSquares
auto: [ocas, bmrm]
