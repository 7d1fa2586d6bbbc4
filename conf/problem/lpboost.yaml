description: Entropy-regularized LPBoost over decision stumps, on the capped simplex
target: solvers.problems.lpboost:LPBoost
auto: [bmrm]
