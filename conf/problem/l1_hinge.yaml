description: L1-regularized binary hinge loss, with an optional intercept
target: solvers.problems.l1_hinge:L1Hinge
auto: ["solvers.methods.accelerated.linear_program:auto_l1_hinge"]
