description: Quantile regression
target: solvers.losses.quantile:Quantile
