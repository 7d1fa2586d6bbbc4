description: ‖w‖₁
target: solvers.regularizers.l1:L1
