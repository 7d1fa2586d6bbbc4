description: Support vector regression, with the ε-insensitive loss
target: solvers.problems.regression:EpsilonInsensitive
auto: [ocas, bmrm]
